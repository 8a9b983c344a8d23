"""What holds for every component, tested through the two pipelines that hold them all."""

import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.util import load_model_from_config

from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.pipeline.annotations import get_mentions, get_skipped

TEXTS = [
    "I can't sleep and I hate myself. My sister has no appetite.",
    "The bus leaves at nine.\nI'm not suicidal, but I am always exhausted",
    "",
]


@pytest.fixture(params=["rules", "nlp"], scope="module")
def pipeline(request):
    return request.getfixturevalue(request.param)


def summarize(docs):
    return [
        (
            doc._.symptoms,
            get_mentions(doc),
            get_skipped(doc),
            [(s.text, s._.phq9_reason, s._.phq9_cue) for s in doc.spans["symptoms_excluded"]],
        )
        for doc in docs
    ]


@pytest.fixture(scope="module")
def expected(pipeline):
    return summarize(pipeline.pipe(TEXTS))


def test_the_example_of_the_readme(pipeline):
    doc = pipeline(TEXTS[0])
    assert tuple(doc._.symptoms) == SYMPTOMS
    assert [s for s, score in doc._.symptoms.items() if score >= 0.5] == ["sleep", "self_esteem"]
    assert [span.label_ for span in doc.spans["symptoms"]] == ["sleep", "self_esteem"]
    [span] = doc.spans["symptoms_excluded"]
    assert (span.label_, span._.phq9_reason) == ("eating", "other_person")
    assert "sister" in span._.phq9_cue


def test_disk(pipeline, expected, tmp_path):
    pipeline.to_disk(tmp_path)
    assert summarize(spacy.load(tmp_path).pipe(TEXTS)) == expected
    assert sum(path.stat().st_size for path in tmp_path.glob("phq9_*/*")) < 10_000_000


def test_bytes(pipeline, expected):
    copy = load_model_from_config(pipeline.config).from_bytes(pipeline.to_bytes())
    assert summarize(copy.pipe(TEXTS)) == expected


def test_pickle(pipeline, expected):
    assert summarize(pickle.loads(pickle.dumps(pipeline)).pipe(TEXTS)) == expected


def test_docbin_needs_no_user_data(pipeline, expected):
    data = DocBin(docs=pipeline.pipe(TEXTS)).to_bytes()
    assert summarize(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)) == expected


def test_two_processes(pipeline, expected):
    docs = pipeline.pipe(TEXTS, n_process=2, batch_size=1)
    for got, wanted in zip(summarize(docs), expected, strict=True):
        assert got[0] == pytest.approx(wanted[0], abs=1e-3)
        assert got[2:] == wanted[2:]


def test_spawned_processes_that_import_only_spacy(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing, spacy\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    docs = spacy.load('en_phq9').pipe(['I hate myself.'] * 2, n_process=2, batch_size=1)\n"
        "    print([doc._.symptoms['self_esteem'] > 0.5 for doc in docs])\n"
    )
    output = subprocess.check_output([sys.executable, script], cwd=tmp_path, timeout=200)
    assert output.strip() == b"[True, True]"


def test_running_twice_changes_nothing(pipeline, expected):
    assert summarize(pipeline.pipe(pipeline.pipe(TEXTS))) == expected
    docs = list(pipeline.pipe(TEXTS))
    for _, component in pipeline.pipeline[2:]:
        docs = [component(doc) for doc in docs]
    for got, wanted in zip(summarize(docs), expected, strict=True):
        assert got[0] == pytest.approx(wanted[0], abs=1e-3)
        assert got[2:] == wanted[2:]


def test_initialize_keeps_the_rules(rules):
    copy = pickle.loads(pickle.dumps(rules))
    copy.initialize()
    assert summarize(copy.pipe(TEXTS)) == summarize(rules.pipe(TEXTS))


@pytest.mark.parametrize("text", ["", " \n ", "https://example.org", "**"])
def test_no_words_score_zero(pipeline, text):
    assert pipeline(text)._.symptoms == dict.fromkeys(SYMPTOMS, 0)


def test_symptoms_are_none_until_assessed(pipeline):
    assert pipeline.make_doc("I can't sleep.")._.symptoms is None


@pytest.mark.parametrize(
    "before",
    [
        "We drove to the coast. " * 13_000,
        "!" * 300_000 + "x",
        "😭" * 10_000,
        "https://a.org/" + "x/" * 9000,
    ],
    ids=["long", "punctuation", "emoji", "url"],
)
def test_a_symptom_after_much_else(pipeline, before):
    doc = pipeline(f"{before} I can't sleep at night.")
    assert doc._.symptoms["sleep"] >= 0.5
    assert any("can't sleep" in span.text for span in doc.spans["symptoms"])


@given(st.lists(st.sampled_from(["I can't sleep", " ", "\n", "!" * 70, "x" * 70]) | st.text()))
@settings(derandomize=True, deadline=None, max_examples=50)
def test_any_text_is_kept_whole(pipeline, parts):
    doc = pipeline("".join(parts))
    assert doc.text == "".join(parts)
    assert all(0 <= m.start < m.end <= len(doc.text) for m in get_mentions(doc))


def test_newer_formats_are_refused(nlp, tmp_path):
    doc = nlp(TEXTS[0])
    doc.spans["symptoms"].attrs["phq9_format"] += 1
    with pytest.raises(Phq9Error, match="newer"):
        doc._.symptoms  # noqa: B018
    nlp.to_disk(tmp_path)
    cfg = tmp_path / "phq9_heads" / "cfg"
    cfg.write_text(cfg.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(Phq9Error, match="newer"):
        spacy.load(tmp_path)


def test_the_shipped_rules_are_the_current_ones(nlp, rules):
    for name in rules.pipe_names[1:]:
        same = nlp.get_pipe(name).to_bytes() == rules.get_pipe(name).to_bytes()
        assert same, "Run: spacy project run refresh-rules"

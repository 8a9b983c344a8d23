"""The shipped heads and gate, on the real encoder."""

import os
import subprocess
import sys

import numpy
import pytest
import spacy
import srsly
from safetensors.numpy import load_file, save_file

import spacy_phq9
from spacy_phq9 import Phq9Error
from spacy_phq9.ml.encoder.source import DEFAULT_ENCODER, copy_model
from spacy_phq9.pipeline.annotations import get_skipped

ORDINARY = "The new bakery opens to customers in March."
TEXTS = [
    "I can't sleep and I feel hopeless.",
    f"{ORDINARY} Lately I stare at the same page for an hour and none of it goes in.",
    "honestly everyone would be happier if i just stopped existing",
    "My brother is exhausted all the time, and I worry about him.",
]


@pytest.fixture(scope="module")
def exact():
    return spacy_phq9.load(exact=True)


def shown(doc):
    return {symptom for symptom, score in doc._.symptoms.items() if score >= 0.5}


def scores(docs):
    return numpy.array([list(doc._.symptoms.values()) for doc in docs])


def test_default_and_exact_agree(nlp, exact):
    expected = [{"sleep", "mood"}, {"concentration"}, {"self_harm"}, set()]
    for pipeline in (nlp, exact):
        assert [shown(doc) for doc in pipeline.pipe(TEXTS)] == expected


def test_the_heads_find_what_no_pattern_does(nlp):
    nlp_without_patterns = spacy.load("en_phq9", exclude=["phq9_ruler"])
    doc = nlp_without_patterns(f"{ORDINARY} I hate myself so much.")
    [span] = doc.spans["symptoms"]
    assert (span.text, span.label_, span.id_) == ("I hate myself so much.", "self_esteem", "heads")
    assert doc.cats == doc._.symptoms


@pytest.mark.parametrize("name", ["nlp", "exact"])
def test_a_result_does_not_depend_on_its_batch(name, request):
    pipeline = request.getfixturevalue(name)
    together = scores(pipeline.pipe([*TEXTS, "I am so sad!!! " * 50, "I want to die"] * 2))
    alone = scores(map(pipeline, TEXTS))
    assert together[: len(TEXTS)] == pytest.approx(alone, abs=2e-3)
    assert scores(pipeline.pipe(TEXTS, batch_size=1)) == pytest.approx(alone, abs=2e-3)


def test_a_skipped_sentence_is_flagged(nlp, exact):
    text = f"{ORDINARY} I am not suicidal."
    assert [s._.phq9_skipped for s in nlp(text).sents] == [True, False]
    assert [s._.phq9_skipped for s in exact(text).sents] == [False, False]
    assert max(nlp(ORDINARY)._.symptoms.values()) == 0
    [row] = spacy_phq9.score_posts([{"text": text}], nlp)
    assert (row.sentences, row.skipped) == (2, 1)


def test_every_pattern_match_passes_the_gate():
    nlp = spacy.load("en_phq9")
    nlp.get_pipe("phq9_ruler").add_patterns([{"label": "mood", "id": "x", "pattern": "new bakery"}])
    doc = nlp(ORDINARY)
    assert get_skipped(doc) == []
    assert [span._.phq9_reason for span in doc.spans["symptoms_excluded"]] == ["low_score"]


def test_exact_in_config(exact):
    nlp = spacy.load("en_phq9", config={"components.phq9_heads.exact": True})
    assert scores(nlp.pipe(TEXTS)) == pytest.approx(scores(exact.pipe(TEXTS)))


def test_whose_symptoms_count(nlp):
    patient = spacy_phq9.load(subject="patient")
    assert shown(nlp("She cannot sleep at night.")) == set()
    assert shown(patient("She cannot sleep at night.")) == {"sleep"}
    assert shown(patient("Her mother cannot sleep at night.")) == set()
    assert shown(patient("FAMILY HISTORY:\nDepression.")) == set()
    assert shown(patient("Feeling down, depressed or hopeless?\nNot at all")) == set()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("If she leaves I will kill myself.", "conditional"),
        ("Unless something changes I will end it all.", "conditional"),
        ("If I had the means I would kill myself.", "conditional"),
        ("I survived a suicide attempt in college.", "past"),
        ("I survived a suicide attempt.", "past"),
        ("I was suicidal after the divorce.", "past"),
        ("I used to cut.", "past"),
        ("I used to cut in high school.", "past"),
        ("I never stopped cutting myself.", None),
        ("I never stopped wanting to die.", None),
        ("If anyone cares, I'm going to kill myself tonight.", None),
        ("I will kill myself.", None),
    ],
)
def test_self_harm_that_does_not_count_keeps_its_reason(nlp, text, reason):
    doc = nlp(text)
    assert ("self_harm" in shown(doc)) == (reason is None)
    assert {span._.phq9_reason for span in doc.spans["symptoms_excluded"]} == {reason} - {None}


def test_the_heads_past_is_their_own_to_take_back():
    nlp = spacy_phq9.load(subject="patient")
    doc = nlp("He was suicidal after his divorce.")
    assert [span._.phq9_reason for span in doc.spans["symptoms_excluded"]] == ["past"]
    heads = nlp.get_pipe("phq9_heads")
    heads.set_annotations([doc], [heads.predict([doc])[0] + 20])
    assert "suicidal" in [span.text for span in doc.spans["symptoms"]]


def test_the_shared_cases(shared):
    cases = list(srsly.read_jsonl(shared / "cases" / "context.jsonl"))
    pipelines = {s: spacy_phq9.load(subject=s) for s in ("writer", "patient")}
    right = [
        shown(pipelines[c.get("subject", "writer")](c["text"])) == {*c["shown"]} for c in cases
    ]
    assert numpy.mean(right) >= 0.95


def test_a_machine_with_no_network(nlp, tmp_path):
    def phq9(*arguments, **env):
        command = [sys.executable, "-m", "spacy_phq9.cli", *arguments]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    assert phq9("download", tmp_path / "encoder").returncode == 0
    empty = str(tmp_path / "cache")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": empty, "HF_HUB_CACHE": empty}
    failed = phq9("symptoms", "--example", **offline)
    assert failed.returncode == 1 and not failed.stdout
    assert "phq9 download" in failed.stderr and "Traceback" not in failed.stderr
    for options in ([], ["--exact"]):
        done = phq9("symptoms", "--example", "--encoder", tmp_path / "encoder", *options, **offline)
        assert done.returncode == 0 and '"source"' in done.stdout


def test_another_encoder_is_refused(tmp_path):
    copy_model(DEFAULT_ENCODER, tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    save_file({k: v[::-1].copy() for k, v in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(Phq9Error, match="not the encoder"):
        spacy_phq9.load(encoder=tmp_path)(TEXTS[0])


def test_download_replaces_no_other_model(tmp_path):
    copy_model(DEFAULT_ENCODER, tmp_path)
    copy_model(DEFAULT_ENCODER, tmp_path)
    (tmp_path / "model.safetensors").write_text("mine")
    with pytest.raises(Phq9Error, match="another model"):
        copy_model(DEFAULT_ENCODER, tmp_path)
    assert (tmp_path / "model.safetensors").read_text() == "mine"
    with pytest.raises(Phq9Error, match="damaged"):
        spacy_phq9.load(encoder=tmp_path)(TEXTS[0])


def test_symptom_vectors_pool_over_sentences(exact):
    heads = exact.get_pipe("phq9_heads")
    both, *parts = map(
        heads.get_vectors, exact.pipe([f"{ORDINARY} {TEXTS[0]}", ORDINARY, TEXTS[0]])
    )
    assert both.shape == (9, 5)
    assert both == pytest.approx(numpy.maximum(*parts), abs=1e-3)
    assert parts[1][2].sum() > parts[0][2].sum()  # Sleep.


@pytest.mark.parametrize(
    "options, message",
    [
        ({"model": "no_such_model"}, "no_such_model"),
        ({"model": "numpy"}, "numpy"),
        ({"subject": "mother"}, "mother"),
        ({"device": "tpu"}, "tpu"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(Phq9Error, match=message):
        spacy_phq9.load(**options)


@pytest.mark.parametrize("name", ["phq9_gate", "phq9_heads"])
def test_an_untrained_component_says_so(name):
    nlp = spacy_phq9.load("rules")
    nlp.add_pipe(name)
    with pytest.raises(Phq9Error, match=f"{name} is not trained"):
        nlp(TEXTS[0])

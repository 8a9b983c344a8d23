"""The `phq9` component inside a pipeline that has its own parser, entities and categories."""

import json
import pickle
import re
import shutil
import subprocess
import sys

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.util import fix_random_seed, load_model_from_config

import spacy_phq9
from spacy_phq9 import Phq9Error, score_posts, score_users
from spacy_phq9.pipeline.annotations import get_mentions

TEXTS = [
    "Since we left New York City I can't sleep and I hate myself. My sister has no appetite.",
    "The bus leaves at nine\n\nI'm not suicidal,but I am **always exhausted**...  ",
    "",
]
NOTE = "She can't sleep. Her mother has no appetite."


@pytest.fixture(params=["rules", "en_phq9"], scope="module")
def model(request):
    return request.param


@pytest.fixture(scope="module")
def own(request, model):
    return request.getfixturevalue("rules" if model == "rules" else "nlp")


@pytest.fixture(scope="module")
def host(model):
    host = make_host()
    host.add_pipe("phq9", config={"model": model})
    return host


def make_host():
    """Its weights are random, which is enough to set sentences, entities and categories."""
    fix_random_seed(0)
    host = spacy.blank("en")
    host.add_pipe("parser").add_label("nsubj")
    host.add_pipe("entity_ruler")
    host.add_pipe("ner").add_label("PLACE")
    textcat = host.add_pipe("textcat")
    textcat.add_label("sleep")  # One of our labels too.
    textcat.add_label("travel")
    host.initialize()
    city = [{"ORTH": word} for word in ("New", "York", "City")]
    host.get_pipe("entity_ruler").add_patterns([{"label": "PLACE", "pattern": city}])
    return host


def make_blank_host(**config):
    host = spacy.blank("en")
    host.add_pipe("phq9", config=config)
    return host


def ours(docs):
    return [(doc._.symptoms, get_mentions(doc)) for doc in docs]


def theirs(docs):
    return [{key: value for key, value in d.to_json().items() if key != "spans"} for d in docs]


def shown(doc):
    return [span.label_ for span in doc.spans["symptoms"]]


@pytest.mark.parametrize("place", ["first", "last"])
def test_each_side_keeps_its_own_results(model, own, place):
    host = make_host()
    before = theirs(map(host, TEXTS))
    assert all(before[0][key] for key in ("sents", "ents", "cats"))
    host.add_pipe("phq9", config={"model": model}, **{place: True})
    docs = list(map(host, TEXTS))
    assert theirs(docs) == before
    assert ours(docs) == ours(host.pipe(TEXTS)) == ours(own.pipe(TEXTS))
    assert shown(docs[0]) == ["sleep", "self_esteem"]


def test_a_host_with_no_sentences_gets_none(host):
    doc = host.get_pipe("phq9")(host.make_doc(TEXTS[0]))
    assert not doc.has_annotation("SENT_START")


def test_other_span_groups_and_user_data_survive(host):
    doc = host.make_doc(TEXTS[0])
    doc.spans["sc"] = [doc[3:6]]
    doc.user_data["ward"] = 7
    doc = host(doc)
    assert [span.text for span in doc.spans["sc"]] == ["New York City"]
    assert doc.user_data == {"ward": 7}


def test_the_patient_as_subject(model, host):
    assert shown(make_blank_host(model=model, subject="patient")(NOTE)) == ["sleep"]
    assert shown(host(NOTE)) == []


def test_the_default_model_is_the_trained_one(nlp):
    assert ours(make_blank_host().pipe(TEXTS)) == ours(nlp.pipe(TEXTS))


def test_a_fresh_process_loads_it_after_the_model_is_gone(own, tmp_path):
    own.to_disk(tmp_path / "model")
    host = make_host()
    host.add_pipe("phq9", config={"model": str(tmp_path / "model")}, first=True)
    host.to_disk(tmp_path / "host")
    shutil.rmtree(tmp_path / "model")
    script = (
        "import json, spacy, sys\n"
        "doc = spacy.load('host')(sys.argv[1])\n"
        "print(json.dumps([doc._.symptoms, doc.to_json()]))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, TEXTS[0]], cwd=tmp_path)
    assert json.loads(output) == [own(TEXTS[0])._.symptoms, host(TEXTS[0]).to_json()]


def test_a_saved_host_keeps_added_patterns_and_takes_another_subject(tmp_path):
    host = make_blank_host(model="rules")
    pattern = {"label": "fatigue", "id": "crackered", "pattern": "cream crackered"}
    host.get_pipe("phq9").nlp.get_pipe("phq9_ruler").add_patterns([pattern])
    host.to_disk(tmp_path)
    assert shown(spacy_phq9.load(tmp_path, subject="patient")("He is cream crackered.")) == [
        "fatigue"
    ]


@pytest.mark.parametrize(
    "copy",
    [
        lambda host: load_model_from_config(host.config).from_bytes(host.to_bytes()),
        lambda host: pickle.loads(pickle.dumps(host)),
    ],
    ids=["bytes", "pickle"],
)
def test_a_copy_gives_the_same(host, copy):
    docs = list(host.pipe(TEXTS))
    copied = list(copy(host).pipe(TEXTS))
    assert ours(copied) == ours(docs)
    assert theirs(copied) == theirs(docs)


def test_initializing_the_host_keeps_our_weights(host, own):
    copy = pickle.loads(pickle.dumps(host))
    copy.remove_pipe("entity_ruler")  # It would warn that it has lost its patterns.
    copy.initialize()
    assert ours(copy.pipe(TEXTS)) == ours(own.pipe(TEXTS))


def test_two_processes(host, own):
    assert ours(host.pipe(TEXTS, n_process=2, batch_size=1)) == ours(own.pipe(TEXTS))


def test_docbin(host, own):
    data = DocBin(docs=host.pipe(TEXTS)).to_bytes()
    docs = DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert ours(docs) == ours(own.pipe(TEXTS))


def split_at_spaces(vocab):
    return spacy.tokenizer.Tokenizer(vocab)


def split_into_characters(vocab):
    return lambda text: Doc(vocab, words=list(text), spaces=[False] * len(text))


def split_into_lines(vocab):
    def split(text):
        lines = re.findall(r".+|\n", text)
        return Doc(vocab, words=lines, spaces=[False] * len(lines))

    return split


@pytest.mark.parametrize("create", [split_at_spaces, split_into_characters, split_into_lines])
def test_any_tokens_give_the_same_offsets(host, own, create):
    tokenize = create(host.vocab)
    docs = list(host.get_pipe("phq9").pipe(map(tokenize, TEXTS)))
    assert ours(docs) == ours(own.pipe(TEXTS))
    assert "can't sleep" in docs[0].spans["symptoms"][0].text


def test_tokens_merged_before_ours(rules):
    host = make_host()
    host.add_pipe("merge_entities")
    host.add_pipe("phq9", config={"model": "rules"})
    doc = host(TEXTS[0])
    assert "New York City" in [token.text for token in doc]
    assert ours([doc]) == ours([rules(TEXTS[0])])


def test_merging_tokens_after_ours_is_refused():
    host = make_blank_host(model="rules")
    host.add_pipe("merge_entities")
    for run in (host, lambda text: list(host.pipe([text]))):
        with pytest.raises(Phq9Error, match="Add 'phq9' after 'merge_entities'"):
            run(NOTE)
    host.disable_pipe("merge_entities")
    assert host(NOTE)._.symptoms is not None


def test_posts_and_users_score_as_in_our_own_pipeline(host, own):
    posts = [{"user": "ana", "text": text} for text in TEXTS]
    assert list(score_posts(posts, host)) == list(score_posts(posts, own))
    assert score_users(posts, host) == score_users(posts, own)


def test_the_inner_user_model_is_the_one_used():
    host = make_blank_host(model="rules")
    host.get_pipe("phq9").nlp.add_pipe("phq9_users")
    with pytest.raises(Phq9Error, match="'phq9_users' has no weights"):
        score_users([{"user": "ana", "text": NOTE}], host)


def test_a_bad_subject():
    with pytest.raises(Phq9Error, match=r"^Unknown subject 'nurse'\. Use .*$"):
        make_blank_host(subject="nurse")


def test_a_bad_model_name():
    host = make_blank_host(model="en_phq8")
    for run in (host, lambda text: list(host.pipe([text])), lambda _: host.to_bytes()):
        with pytest.raises(Phq9Error, match=r"^The model 'en_phq8' is neither .*$"):
            run(NOTE)


def test_a_model_that_is_not_ours(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(Phq9Error, match="has no phq9_sentencizer"):
        make_blank_host(model=str(tmp_path))(NOTE)


def test_a_newer_format_is_refused():
    component = make_blank_host(model="rules").get_pipe("phq9")
    state = srsly.msgpack_loads(component.to_bytes())
    with pytest.raises(Phq9Error, match="newer"):
        component.from_bytes(srsly.msgpack_dumps(state | {"format": state["format"] + 1}))

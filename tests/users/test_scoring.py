import itertools
import os
import random

import numpy
import pandas
import pytest
import spacy
import srsly
from spacy.language import Language

import spacy_phq9
from spacy_phq9 import SYMPTOMS, Phq9Error, score_posts, score_users
from spacy_phq9.pipeline.annotations import get_passage, set_skipped
from spacy_phq9.users.findings import find_symptoms
from spacy_phq9.users.posts import Post
from spacy_phq9.users.scored import Findings


def score_user(rules, *texts):
    (user,) = score_users([{"user": "a", "text": text} for text in texts], rules)
    return user


def test_a_posts_row(rules):
    text = "Hi. I hate myself. I'm not suicidal."
    first, second = score_posts([Post(text, "a", id="x"), {"Body": None}], rules)
    row = first.to_dict()
    assert list(row) == "id user time words sentences skipped symptoms evidence".split()
    assert (first.sentences, first.skipped, second.sentences) == (3, 0, 0)
    assert row["symptoms"] == {symptom: float(symptom == "self_esteem") for symptom in SYMPTOMS}
    counted, denied = first.evidence
    assert (counted.excluded, counted.cue, counted.sentence) == (None, None, "I hate myself.")
    assert (denied.symptom, denied.excluded) == ("self_harm", "negated")
    assert "not" in denied.cue
    assert all(text[e.start : e.end] == e.text for e in first.evidence)
    assert (second.id, second.user, max(second.symptoms.values())) == (1, None, 0)


def test_skipped_sentences_are_counted():
    @Language.component("skip_all_but_the_first")
    def skip(doc):
        set_skipped(doc, list(range(1, len(get_passage(doc).sentences))))
        return doc

    nlp = spacy_phq9.load("rules")
    nlp.add_pipe("skip_all_but_the_first")
    texts = ["It rained. We stayed in. I read.", " ", "It cleared up. We went out."]
    posts = score_posts([{"text": text} for text in texts], nlp)
    assert [(post.sentences, post.skipped) for post in posts] == [(3, 2), (0, 0), (2, 1)]
    user = score_user(nlp, *texts)
    assert (user.sentences, user.skipped) == (5, 3)


def test_the_pipeline_sets_the_size_of_its_batches():
    class Recorder:
        def __call__(self, doc):
            return doc

        def pipe(self, docs, batch_size):
            sizes.append(batch_size)
            return docs

    sizes = []
    Language.component("batch_size_recorder", func=Recorder())
    nlp = spacy_phq9.load("rules")
    nlp.add_pipe("batch_size_recorder")
    nlp.batch_size = 2
    score_user(nlp, *["Hello."] * 5)
    assert sizes == [2]


def test_posts_are_scored_lazily(rules):
    endless = ({"text": "Hello."} for _ in itertools.count())
    assert [row.id for row in itertools.islice(score_posts(endless, rules), 2)] == [0, 1]


def test_users_are_gathered_and_scored_by_their_count(rules):
    posts = [
        {"user": "007", "text": "I can't sleep. I hate myself. I can't sleep."},
        {"user": 7, "text": " "},
        {"user": "long", "text": "word " * 50},
        {"user": "007", "text": "I can't sleep."},
        {"user": "007", "text": ""},
    ]
    users = score_users(posts, rules)
    assert [(u.user, u.score, u.status, u.posts, u.posts_used) for u in users] == [
        ("007", 3 / 8, "little_text", 3, 2),
        ("7", None, "no_text", 1, 0),
        ("long", 0, "ok", 1, 1),
    ]
    flat = users[0].to_dict(flat=True)
    assert (flat["sleep"], flat["self_harm"], flat["self_harm_posts"]) == (2, "none", 0)


SELF_HARM = {
    "none": "My brother is suicidal.",
    "denied": "I'm not suicidal.",
    "past": "I used to be suicidal.",
    "conditional": "If I fail the exam I will kill myself.",
    "shown": "I want to kill myself.",
}


@pytest.mark.parametrize("count", range(1, 6))
def test_self_harm_is_the_first_state_that_applies_and_is_always_quoted(rules, count):
    states = list(SELF_HARM)[:count]
    user = score_user(rules, "I can't sleep.", *(SELF_HARM[state] for state in states))
    assert user.self_harm == states[-1]
    assert (user.evidence[0].sentence, user.evidence[0].id) == (SELF_HARM[states[-1]], count)
    assert {e.id for e in user.evidence} == set(range(count + 1))
    assert [e.sentence for e in user.self_harm_evidence] == [SELF_HARM[s] for s in states[:0:-1]]


def test_the_latest_self_harm_is_quoted_beside_the_strongest(rules):
    posts = [
        {"user": "a", "time": f"2024-03-0{i}", "id": i, "text": f"Day {i}, and I feel suicidal."}
        for i in range(1, 8)
    ]
    (user,) = score_users(posts, rules)
    assert [e.id for e in user.self_harm_evidence] == [1, 2, 3, 7]


def test_a_users_evidence_is_bounded(rules):
    user = score_user(rules, *(f"Night {i}, and I can't sleep." for i in range(50)))
    assert (user.symptoms["sleep"], [e.id for e in user.evidence]) == (50, [0, 1, 2])


PIECES = [*SELF_HARM.values(), "I can’t sleep.", "Café 🙂🙂.", "I hate myself", "so " * 150, "\r\n"]


def make_posts(seed, count):
    rng = random.Random(seed)
    return [
        {
            "id": f"p{i}",
            "user": rng.choice("ab"),
            "time": f"2024-03-{rng.randrange(1, 30, 4):02}",
            "text": " ".join(rng.choices(PIECES, k=rng.randrange(4))),
        }
        for i in range(count)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_offset_points_at_its_quotation(rules, seed):
    posts = make_posts(seed, 40)
    texts = {post["id"]: post["text"] for post in posts}
    quoted = [(row.id, e) for row in score_posts(posts, rules) for e in row.evidence]
    for user in score_users(posts, rules, excerpts=True):
        assert user.excerpts and all(post.text == texts[post.id] for post in user.excerpts)
        quoted += [(p.id, e) for p in [*user.top_posts, *user.excerpts] for e in p.evidence]
        quoted += [(e.id, e) for window in user.timeline for e in window.evidence]
        quoted += [(e.id, e) for e in [*user.evidence, *user.self_harm_evidence]]
    assert any(e.cue for _, e in quoted)
    for post_id, e in quoted:
        text = texts[post_id]
        assert text[e.start : e.end] == e.text
        assert text.startswith(e.sentence, e.sentence_start)
        assert e.sentence[e.start - e.sentence_start : e.end - e.sentence_start] == e.text
        assert e.cue is None or text[e.cue_start : e.cue_end] == e.cue


def test_findings_hold_no_text_and_survive_msgpack(rules):
    (findings,) = find_symptoms(rules, ["Zebras aside, I'm not suicidal."])
    assert b"Zebra" not in (packed := srsly.msgpack_dumps(findings))
    assert Findings.restore(srsly.msgpack_loads(packed)) == findings and findings.evidence


def test_the_order_of_the_input_does_not_matter(nlp):
    posts = make_posts(0, 24)
    rows = {user.user: user for user in score_users(posts, nlp)}
    assert {user.user: user for user in score_users(posts[::-1], nlp)} == rows


def test_a_data_frame_in_and_out(rules):
    frame = pandas.DataFrame(
        {
            "Author": [7.0, 7.0, 8.0],
            "body": pandas.array(["I can't sleep.", pandas.NA, "NA"], dtype="string"),
            "date": pandas.to_datetime(["2024-01-02", None, "2024-01-01"]),
            "id": numpy.array([10, 11, 12]),
        }
    )
    users = score_users(frame, rules)
    assert users == score_users(frame.to_dict("records"), rules)
    assert users[0].evidence[0].id == 10
    out = pandas.DataFrame(user.to_dict(flat=True) for user in users)
    assert out[["user", "sleep", "words"]].values.tolist() == [["7", 1, 3], ["8", 0, 1]]


@pytest.mark.parametrize(
    ("posts", "message"),
    [
        ("a string", "list of records"),
        (["a string"], "Record 0: It is a str"),
        ([{"text": "secret"}], "no user column"),
        ([{"text": "secret", "user": None}], "user is empty"),
        ([{"text": ["secret"], "user": "a"}], "text is a list"),
        ([{"text": "secret" * 200_000, "user": "a", "id": "big"}], "'big' has 1,200,000"),
    ],
)
def test_bad_records(rules, posts, message):
    with pytest.raises(Phq9Error, match=message) as error:
        score_users(posts, rules)
    assert "secret" not in str(error.value)


def test_a_pipeline_without_our_components():
    with pytest.raises(Phq9Error, match="add_pipe"):
        score_user(spacy.blank("en"), "Hello.")


def test_the_vocabulary_stops_growing():
    nlp = spacy_phq9.load("rules")
    words = (f"w{i}" for i in itertools.count())
    sizes = []
    for _ in range(3):
        texts = [" ".join(itertools.islice(words, 320)) + ". I can't sleep." for _ in range(100)]
        assert score_user(nlp, *texts).symptoms["sleep"] == 100
        sizes.append((sum(1 for _ in nlp.vocab), len(nlp.vocab.strings)))
    assert sizes[0] < sizes[1] == sizes[2]
    doc = nlp("I hate myself.")
    assert doc.spans["symptoms"][0].label_ == "self_esteem"


def test_workers_give_the_same_rows_in_the_same_order(rules):
    posts = [{"text": "Fine." if i % 7 else "I can't sleep."} for i in range(5_500)]
    assert list(score_posts(posts, rules, workers=2)) == list(score_posts(posts, rules))


def test_a_dead_worker_is_an_error_not_a_hang():
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    nlp = spacy.blank("en")
    nlp.fatal = Fatal()
    with pytest.raises(Phq9Error, match="worker process died"):
        list(score_posts([{"text": "Hello."}], nlp, workers=2))

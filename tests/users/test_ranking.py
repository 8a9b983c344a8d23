from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy
import pytest
from thinc.api import Ragged, fix_random_seed

from spacy_phq9 import SYMPTOMS, Phq9Error, score_users
from spacy_phq9.ml.omission import omit_each_post
from spacy_phq9.ml.pattern_count import build_pattern_count
from spacy_phq9.ml.user_cnn import build_user_cnn
from spacy_phq9.pipeline.user_scorer import UserScorer
from spacy_phq9.users.findings import find_scorer
from spacy_phq9.users.ranking import explain
from spacy_phq9.users.summary import Settings, summarize_user, summarize_users

START = datetime(2024, 1, 1, tzinfo=UTC)


def make_scorer(reads="scores", *, widths=(2, 3, 4, 5, 6), max_posts=12):
    """Random weights of both signs, which are a harder test than the shipped ones."""
    fix_random_seed(0)
    X = Ragged(numpy.eye(2, 27, dtype="f"), numpy.array([1, 1], dtype="i"))
    if reads == "count":
        model = build_pattern_count(10).initialize(X=X, Y=numpy.array([0, 1]))
    else:
        model = build_user_cnn(widths, 4, 5, True, False, 0.15, reads).initialize(X=X)
        output = model.layers[2].get_param("W")  # It starts at zero.
        output[0, :-1] = numpy.random.normal(0, 0.3, output.size - 1)
        for layer in model.walk():
            if layer.has_param("b"):
                layer.get_param("b")[:] = numpy.random.normal(0, 0.1, layer.get_param("b").shape)
    scorer = UserScorer(model, max_posts=max_posts)
    scorer.is_trained = True
    return scorer


def draw(seed, count, width=9):
    rng = numpy.random.default_rng(seed)
    rows = rng.random((count, width)) ** 4 * (rng.random((count, 1)) < 0.6)
    return (rows.round() if seed % 2 else rows).astype("f")  # Rounding makes ties.


@pytest.mark.parametrize("reads", ["scores", "vectors", "plus", "embeddings", "count"])
@pytest.mark.parametrize("widths", [(2, 3, 4, 5, 6), (1,), (3,)])
def test_omission_equals_running_the_model_again(reads, widths):
    scorer = make_scorer(reads, widths=widths)
    for seed, count in enumerate([2, 3, 5, 6, 7, 12, 40, 41]):
        X = draw(seed, count, 9 if reads == "count" else 27)
        whole, without = omit_each_post(scorer.model, X)
        again = scorer.predict([*(numpy.delete(X, i, axis=0) for i in range(count)), X])
        assert [*without, whole] == pytest.approx(again, abs=2e-6)


def test_omission_from_an_unknown_architecture():
    model, X = make_scorer().model, draw(0, 9)
    whole, without = omit_each_post(model, X)
    model.name = "their_own"
    slow_whole, slow_without = omit_each_post(model, X)
    assert [slow_whole, *slow_without] == pytest.approx([whole, *without], abs=2e-6)


def test_omission_with_the_shipped_model_and_a_long_history(nlp):
    scorer, X = find_scorer(nlp), draw(0, 450, 54) / 3
    _, without = omit_each_post(scorer.model, X)
    rows = [0, 449, *without.argsort()[:5]]
    again = scorer.predict([numpy.delete(X, i, axis=0) for i in rows])
    assert without[rows] == pytest.approx(again, abs=2e-6) and numpy.ptp(again) > 1e-4


@pytest.mark.parametrize("read", ["first", "latest", "all"])
@pytest.mark.parametrize("dated", [0, 7, 20])
@pytest.mark.parametrize("reads", [None, "scores", "vectors"])
def test_a_drop_is_what_scoring_without_the_post_gives(make_post, reads, dated, read):
    scorer = reads and make_scorer(reads)
    posts = [
        make_post(
            i,
            START + timedelta(i) if i < dated else None,
            row[:9],
            features=row.tobytes() if reads == "vectors" else None,
        )
        for i, row in enumerate(draw(2, 20, 27))
    ]
    whole = explain(posts, scorer, read)
    drops = {post.id: drop for post, drop in zip(whole.posts, whole.post_drops, strict=True)}
    for i in range(len(posts)):
        again = explain(posts[:i] + posts[i + 1 :], scorer, read, drops=False)
        assert drops.get(i, 0) == pytest.approx(whole.score - again.score, abs=2e-6)
    highest = sorted((drop for drop in drops.values() if drop > 0), reverse=True)[:2]
    (user,) = summarize_user(posts, scorer, Settings(read=read, top=2))
    assert [post.drop for post in user.top_posts] == highest


@pytest.mark.parametrize("reads", [None, "scores"])
def test_a_symptoms_drop_is_what_scoring_without_it_gives(make_post, reads):
    scorer = reads and make_scorer(reads)
    posts = [make_post(i, None, row) for i, row in enumerate(draw(4, 20))]
    whole = explain(posts, scorer, "first")
    for symptom in SYMPTOMS:
        rest = [replace(post, symptoms=post.symptoms | {symptom: 0}) for post in posts]
        drop = whole.score - explain(rest, scorer, "first").score
        assert whole.symptom_drops[symptom] == pytest.approx(drop)


@pytest.mark.parametrize(
    ("read", "used", "first", "last"),
    [("first", 12, 1, 12), ("latest", 12, 9, 20), ("all", 21, 1, 20)],
)
def test_the_row_says_which_posts_were_read_and_the_rest_still_count(
    make_post, read, used, first, last
):
    posts = [make_post(i, START + timedelta(i), [0] * 9) for i in range(20)]
    posts.append(make_post("undated", None, [0] * 8 + [1]))
    said = []
    (user,) = summarize_users([posts], make_scorer(), Settings(read=read), warn=said.append)
    assert [f"their {read} 12 posts" in message for message in said] == [True] * (read != "all")
    assert (user.read, user.posts_used, user.undated, user.self_harm) == (read, used, 1, "shown")
    assert (user.read_from[:10], user.read_to[:10]) == (f"2024-01-{first:02}", f"2024-01-{last}")
    assert sum(window.posts for window in user.timeline) == 20
    (short,) = summarize_user(posts[:12], make_scorer(), Settings(read=read))
    assert short.read == "all"


def test_the_top_post_is_quoted(nlp):
    texts = ["We walked to the lake.", "I can't sleep and I hate myself.", "The bus was late."]
    posts = [{"user": "a", "text": text} for text in texts]
    (user,) = score_users(posts, nlp)
    (without,) = score_users(posts[::2], nlp, top=0)
    top = user.top_posts[0]
    assert (top.id, top.drop) == (1, pytest.approx(user.score - without.score, abs=1e-4))
    assert {"sleep", "self_esteem"} <= {e.symptom for e in top.evidence}
    assert (without.top_posts, without.symptom_drops) == ([], None)


@pytest.mark.parametrize(
    "bad", [{"read": "last"}, {"top": -1}, {"timezone": "../Mars"}, {"timezone": None}]
)
def test_bad_settings(rules, bad):
    with pytest.raises(Phq9Error, match="Use"):
        score_users([], rules, **bad)

import json
import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy
import pandas
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import recall_score, roc_auc_score
from typer.testing import CliRunner

from spacy_phq9 import Phq9Error, score_users
from spacy_phq9.cli import app
from spacy_phq9.training.evaluation import evaluate_assessments
from spacy_phq9.users.posts import Post
from spacy_phq9.users.summary import Settings, summarize_user


def test_the_fourteen_days_before_each_assessment(rules):
    posts = [
        {"user": user, "time": time, "text": text}
        for user, time, text in [
            (7, "2024-02-29T23:59:59", "I want to kill myself."),
            (7, "2024-03-01T00:00", "I can't sleep."),
            (7, "2024-03-14T23:59:59", "I hate myself."),
            (7, "2024-03-15T00:00", "I'm exhausted."),
            (7, None, "I feel hopeless."),
            ("unassessed", "2024-03-02", "I used to be suicidal."),
            ("no row", "2024-03-02", "I can't sleep."),
        ]
    ]
    frame = pandas.DataFrame(
        {
            "Participant": [7.0, 7.0, 8.0],
            "Date": pandas.to_datetime(
                ["2024-06-01 00:00", "2024-03-15 18:00", "2024-03-15 00:00"]
            ),
            "PHQ-9 total": [0, 14, None],
        }
    )
    with pytest.warns(UserWarning) as caught:
        march, june, never, absent = score_users(posts, rules, assessments=frame)
    undated, unseen, unassessed = (str(warning.message) for warning in caught)
    assert "no assessment: 1" in undated and "no posts at all: 1" in unseen
    assert "not scored: 2" in unassessed and "no date: 1" in unassessed
    assert (never.assessment_date, never.score, never.self_harm_any_time) == (None, None, "past")
    quoted = [[e.sentence for e in row.self_harm_elsewhere] for row in (march, june, never, absent)]
    assert quoted == [[posts[0]["text"]], [posts[0]["text"]], [posts[5]["text"]], []]
    assert (march.assessment_date, march.phq9_total, march.score) == ("2024-03-15", 14, 2 / 7)
    assert [(w.start, w.end, w.posts) for w in march.timeline] == [("2024-03-01", "2024-03-14", 2)]
    assert (march.self_harm, march.self_harm_any_time, march.undated) == ("none", "shown", 1)
    assert (june.score, june.status, june.phq9_total) == (None, "no_text", 0)
    assert (absent.user, absent.status, absent.phq9_total) == ("8", "no_text", None)


@pytest.mark.parametrize("seed", range(10))
def test_an_assessment_scores_as_its_posts_alone_would(make_post, seed):
    rng, start = random.Random(seed), datetime(2024, 1, 1, tzinfo=UTC)
    posts = [
        make_post(i, start + timedelta(hours=rng.randrange(0, 960, 12)), rng.choices([0, 1], k=9))
        for i in range(80)
    ]
    days = {date(2024, 1, 8) + timedelta(rng.randrange(35)): 5.0 for _ in range(5)}
    rows = summarize_user(posts, None, Settings(assessments={"a": days}))
    for day, row in zip(sorted(days), rows, strict=True):
        inside = [post for post in posts if 1 <= (day - post.time.date()).days <= 14]
        (alone,) = summarize_user(inside, None, Settings())
        assert (row.score, row.posts, row.top_posts) == (alone.score, alone.posts, alone.top_posts)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"total": 28}, "from 0 to 27"),
        ({"total": "secret"}, "from 0 to 27"),
        ({"date": "secret"}, "--assessments-format"),
        ({"date": None}, "date is empty"),
        ({"user": " "}, "user is empty"),
        ({}, "another assessment on that day"),
    ],
)
def test_bad_assessments(rules, change, message):
    good = {"user": "a", "date": "2024-03-15", "total": 3}
    second = good | {"date": "2024-04-15" if change else "2024-03-15T12:00"} | change
    with pytest.raises(Phq9Error, match=f"Assessment 1: .*{message}") as error:
        score_users([], rules, assessments=[good, second])
    assert "secret" not in str(error.value)


def test_figures_equal_the_libraries_and_repeats_do_not_narrow_the_intervals(make_post):
    rng = numpy.random.default_rng(0)
    totals = rng.integers(0, 28, 40)
    scores = (totals / 40 + rng.random(40) / 2).round(1)
    settings = Settings(assessments={"a": {date(2024, 3, 1): 5}})
    (blank,) = summarize_user([make_post(0, None, [0] * 9)], None, settings)
    rows = [
        replace(blank, user=f"u{i}", score=score, phq9_total=total)
        for i, (score, total) in enumerate(zip(scores, totals, strict=True))
    ]
    once = evaluate_assessments([*rows, blank])
    cases, flagged = totals >= 10, scores >= 0.5
    expected = {
        "pearson": pearsonr(scores, totals)[0],
        "spearman": spearmanr(scores, totals)[0],
        "auc": roc_auc_score(cases, scores),
        "sensitivity": recall_score(cases, flagged),
        "specificity": recall_score(~cases, ~flagged),
    }
    repeated = evaluate_assessments(rows * 5)
    assert (once.left_out, repeated.assessments, repeated.participants) == (1, 200, 40)
    for name, value in expected.items():
        one, five = getattr(once, name), getattr(repeated, name)
        assert one.low < one.value == pytest.approx(value)
        assert (five.low, five.high) == pytest.approx((one.low, one.high))
    level = evaluate_assessments([replace(row, phq9_total=3) for row in rows])
    assert (level.pearson, level.auc, level.sensitivity) == (None, None, None)
    with pytest.raises(Phq9Error, match="Fewer than two participants"):
        evaluate_assessments(rows[:1] * 5)


def test_a_user_with_no_posts_has_the_kept_columns_too(rules):
    posts = [Post("Hello.", user="a", kept={"site": "north"})]
    assessments = [{"user": user, "date": "2024-03-15", "total": 3} for user in "ab"]
    with pytest.warns(UserWarning):
        rows = score_users(posts, rules, assessments=assessments)
    assert [row.to_dict()["site"] for row in rows] == ["north", None]


def test_the_command_evaluates_assessments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text(
        "user,date,text\na,2024-03-02,I can't sleep.\nb,2024-03-02,It rained.\n"
        "c,2024-03-02,I want to die.\n"
    )
    (tmp_path / "phq.tsv").write_text(
        "user\tdate\tphq9\na\t04/03/2024\t12\nb\t04/03/2024\t9\nb\t04/05/2024\t9\na\t05/03/2024\tNA\n"
    )
    command = "evaluate posts.csv --model rules --assessments phq.tsv --assessments-format %d/%m/%Y"
    done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    figures = json.loads(done.stdout)
    assert (figures["kind"], figures["left_out"], figures["auc"]["value"]) == ("assessments", 2, 1)
    with pytest.raises(Phq9Error, match=r"phq\.tsv, line 2: The date"):
        CliRunner().invoke(app, command.split()[:-2], catch_exceptions=False)

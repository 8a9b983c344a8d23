import json
import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pandas
import pytest

from spacy_phq9 import SYMPTOMS, score_users
from spacy_phq9.users.summary import Settings, summarize_user


def get_timeline(rules, posts, **settings):
    records = [{"user": "a", "time": time, "text": text} for time, text in posts]
    return score_users(records, rules, **settings)[0].timeline


def test_days_are_counted_and_a_silence_is_not_a_zero(rules):
    first, silent, last = get_timeline(
        rules,
        [
            ("2024-03-01T08:00", "I can't sleep."),
            ("2024-03-01T23:59", "Again I can't sleep."),
            ("2024-03-14T23:59", "I used to be suicidal."),
            ("2024-03-20", " "),
            ("2024-03-29", "It rained."),
        ],
    )
    assert (first.start, first.end, first.posts) == ("2024-03-01", "2024-03-14", 3)
    assert (first.days_written, first.symptoms["sleep"], first.self_harm) == (2, 1, "past")
    assert [(e.symptom, e.id) for e in first.evidence] == [("self_harm", 2), ("sleep", 0)]
    assert (silent.days_written, silent.symptoms, silent.self_harm) == (0, None, None)
    rows = [window.to_dict(flat=True) for window in (silent, last)]
    assert [(row["sleep"], row["self_harm_days"]) for row in rows] == [(None, None), (0, 0)]
    assert list(rows[0]) == list(rows[1])


@pytest.mark.parametrize("seed", range(30))
def test_windows_hold_each_dated_post_once(make_post, seed):
    rng = random.Random(seed)
    zone = rng.choice(["UTC", "America/New_York", "Pacific/Kiritimati"])
    time, posts = datetime(2023, 10, 20, tzinfo=UTC), []
    for i in range(rng.randrange(1, 60)):
        time += timedelta(hours=rng.choice([0, 1, 7, 23, 24 * 14, 24 * 40, 24 * 380]))
        scores = rng.choices([0, 0.49, 0.5], k=9)
        posts.append(make_post(i, time if rng.random() < 0.9 else None, scores))
    rng.shuffle(posts)
    (user,) = summarize_user(posts, None, Settings(timezone=zone))
    dated = [(p.time.astimezone(ZoneInfo(zone)).date(), p) for p in posts if p.time]
    bounds = [(date.fromisoformat(w.start), date.fromisoformat(w.end)) for w in user.timeline]
    assert sum(window.posts for window in user.timeline) + user.undated == len(posts)
    assert all(start - end == timedelta(1) for (_, end), (start, _) in pairwise(bounds))
    for window, (start, end) in zip(user.timeline, bounds, strict=True):
        inside = [(day, post) for day, post in dated if start <= day <= end]
        shown = {s: len({day for day, p in inside if p.symptoms[s] >= 0.5}) for s in SYMPTOMS}
        assert window.symptoms == (shown if inside else None)
        assert window.days_written == len({day for day, _ in inside})
        assert (end - start).days == 13 or (not inside and (end - start).days > 365)


@pytest.mark.parametrize(
    "stray", ["1970-01-01", "0001-01-01T00:00+05:00", "9999-12-31T23:00-05:00"]
)
def test_a_stray_date_adds_two_rows_and_moves_none(rules, stray):
    posts = [("2024-03-01", "I can't sleep."), ("2024-04-20", "It rained.")]
    plain = get_timeline(rules, posts, timezone="Asia/Tokyo")
    odd = get_timeline(rules, [*posts, (stray, "Hello.")], timezone="Asia/Tokyo")
    assert len(plain) == 4 and plain in (odd[2:], odd[:-2])


def test_a_day_is_in_utc_unless_a_zone_is_named(rules):
    posts = [("2024-03-01T09:00-08:00", "Hi."), ("2024-03-01T23:00-08:00", "Bye.")]
    assert get_timeline(rules, posts)[0].days_written == 2
    assert get_timeline(rules, posts, timezone="America/Los_Angeles")[0].days_written == 1


@pytest.mark.parametrize(
    ("time", "day"),
    [
        ("2024-03-01", "2024-03-01"),
        (date(2024, 3, 1), "2024-03-01"),
        (pandas.Timestamp("2024-03-01"), "2024-03-01"),
        ("2024-03-01T00:00Z", "2024-02-29"),
        ("2024-03-01T00:01", "2024-02-29"),
    ],
)
def test_a_zone_moves_an_instant_but_not_a_plain_date(rules, time, day):
    assert get_timeline(rules, [(time, "Hi.")], timezone="America/Chicago")[0].start == day


def test_the_latest_self_harm_is_quoted_though_ids_repeat(rules):
    posts = [
        {"user": "a", "id": "diary", "time": f"2024-0{i}-01", "text": f"I want to die, day {i}."}
        for i in range(1, 7)
    ]
    (user,) = score_users(posts, rules)
    assert [e.time[6] for e in user.self_harm_evidence] == ["1", "2", "3", "6"]


def test_a_flat_row_has_a_compact_timeline(rules):
    (user,) = score_users([{"user": "a", "time": "2024-03-01", "text": "I can't sleep."}], rules)
    (window,) = user.to_dict(flat=True)["timeline"]
    assert window["symptoms"] == {"sleep": 1} and window["evidence"]
    assert user.to_dict()["timeline"] == [user.timeline[0].to_dict()]
    years = replace(user, timeline=user.timeline * 200).to_dict(flat=True)["timeline"]
    assert len(years) == 200 and len(json.dumps(years)) < 32_767

"""Count the days on which each symptom was shown, two weeks at a time."""

from collections.abc import Iterator, Sequence
from datetime import date

from ..symptoms import SYMPTOMS, THRESHOLD
from .quoting import SELF_HARM_STATES, choose_evidence, get_self_harm
from .results import Window
from .scored import ScoredPost

WINDOW_DAYS = 14
# A silence of more windows than this is one row, so a stray date adds two rows and moves none.
_MAX_EMPTY_WINDOWS = 26


def group_by_day(posts: Sequence[ScoredPost]) -> dict[int, list[ScoredPost]]:
    """The dated posts, by the ordinal of their date."""
    days: dict[int, list[ScoredPost]] = {}
    for post in posts:
        if post.time:
            days.setdefault(post.time.toordinal(), []).append(post)
    return days


def make_timeline(user: str, posts: Sequence[ScoredPost]) -> list[Window]:
    """Windows from the day of the first post to that of the last, with no day left out."""
    days = group_by_day([post for post in posts if post.words])
    return [_make_window(user, first, last, days) for first, last in _cut(sorted(days))]


def make_window(user: str, first: int, posts: Sequence[ScoredPost]) -> Window:
    """The two weeks that start on the day with this ordinal."""
    days = group_by_day([post for post in posts if post.words])
    return _make_window(user, first, first + WINDOW_DAYS - 1, days)


def _cut(days: list[int]) -> Iterator[tuple[int, int]]:
    start = days[0] if days else 0
    for day in days:
        if (day - start) // WINDOW_DAYS > _MAX_EMPTY_WINDOWS:
            yield start, day - 1
            start = day
        while start <= day:
            yield start, min(start + WINDOW_DAYS - 1, date.max.toordinal())
            start += WINDOW_DAYS


def _make_window(user: str, first: int, last: int, days: dict[int, list[ScoredPost]]) -> Window:
    # Only a silence is longer than two weeks.
    written = [days[day] for day in range(first, last + 1)[:WINDOW_DAYS] if day in days]
    posts = [post for day in written for post in day]
    counts = dict.fromkeys(SYMPTOMS, 0)
    for day in written:
        for symptom in {s for p in day for s, score in p.symptoms.items() if score >= THRESHOLD}:
            counts[symptom] += 1
    return Window(
        user=user,
        start=date.fromordinal(first).isoformat(),
        end=date.fromordinal(last).isoformat(),
        posts=len(posts),
        days_written=len(written),
        symptoms=counts if posts else None,
        self_harm=get_self_harm(posts) if posts else None,
        evidence=[e for e in choose_evidence(posts, 1) if e.excluded in SELF_HARM_STATES],
    )

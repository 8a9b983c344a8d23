"""From all of a user's scored posts to their row."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, tzinfo
from typing import TYPE_CHECKING, Any, get_args
from zoneinfo import ZoneInfo

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, THRESHOLD
from .assessments import Assessments
from .quoting import choose_evidence, choose_self_harm, format_time, get_self_harm
from .ranking import Explanation, explain
from .results import AssessmentResult, Evidence, Excerpt, RankedPost, Reading, UserResult
from .scored import ScoredPost, sort_posts
from .timeline import WINDOW_DAYS, group_by_day, make_timeline, make_window
from .times import move_to_zone

if TYPE_CHECKING:
    from ..pipeline.user_scorer import UserScorer

# A user with fewer words than this has the status `little_text`.
_MIN_WORDS = 50
# The most evidence in a row for one symptom, and for each reason for excluding self-harm.
_MAX_EVIDENCE = 3


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How posts become rows. `score_users` describes each."""

    read: Reading = "first"
    top: int = 3
    timezone: str = "UTC"
    excerpts: bool = False
    assessments: Assessments | None = None

    def __post_init__(self) -> None:
        if self.read not in get_args(Reading):
            raise Phq9Error(f"Cannot read {self.read!r} posts. Use 'first', 'latest' or 'all'.")
        if self.top < 0:
            raise Phq9Error(f"Cannot list the top {self.top} posts. Use 0 or more.")
        _find_zone(self.timezone)


def summarize_users(
    users: Iterable[Sequence[ScoredPost]],
    scorer: "UserScorer | None",
    settings: Settings,
    *,
    warn: Callable[[str], object] = warnings.warn,
) -> Iterator[UserResult]:
    """The rows of each user's posts in turn, then those of assessed users who have no posts."""
    unseen = dict.fromkeys(settings.assessments or ())
    unassessed = with_self_harm = cut = undated = 0
    no_kept: dict[str, None] = {}
    for posts in users:
        unseen.pop(posts[0].user, None)
        results = summarize_user(posts, scorer, settings)
        no_kept |= dict.fromkeys(posts[0].kept)
        if settings.assessments is not None and posts[0].user not in settings.assessments:
            unassessed += 1
            with_self_harm += bool(results)
        cut += any(result.read != "all" for result in results)
        undated += results[0].undated if results else 0
        yield from results
    for user in unseen:
        for result in _summarize_assessments(user, [], scorer, settings):
            yield replace(result, kept=dict(no_kept))
    if cut and scorer:
        warn(
            f"Users whose score rests on only their {settings.read} {scorer.max_posts} posts: "
            f"{cut:,}. Choose with --read first, latest or all."
        )
    if undated and settings.assessments is not None:
        warn(f"Posts with no time, which count towards no assessment: {undated:,}.")
    if unseen:
        warn(f"Assessed users with no posts at all: {len(unseen):,}. Check that the ids match.")
    if unassessed:
        warn(
            f"Users with no assessment, who are not scored: {unassessed:,}. Those who mention "
            f"self-harm have a row with no date: {with_self_harm:,}."
        )


def summarize_user(
    posts: Sequence[ScoredPost], scorer: "UserScorer | None", settings: Settings
) -> list[UserResult]:
    """One user's row, or one for each of their assessments. Posts may come in any order."""
    zone = _find_zone(settings.timezone)
    user, posts = posts[0].user, sort_posts(_move_to_zone(post, zone) for post in posts)
    if settings.assessments is not None:
        return list(_summarize_assessments(user, posts, scorer, settings))
    summary = _summarize(user, posts, scorer, settings)
    return [UserResult(**summary, timeline=make_timeline(user, posts), kept=_get_kept(posts))]


def _summarize_assessments(
    user: str, posts: Sequence[ScoredPost], scorer: "UserScorer | None", settings: Settings
) -> Iterator[AssessmentResult]:
    days, kept, self_harm = group_by_day(posts), _get_kept(posts), get_self_harm(posts)
    undated = sum(post.time is None for post in posts if post.words)
    quotable = [post for post in posts if post.evidence]
    assessed: Sequence[tuple[date | None, float | None]]
    assessed = sorted((settings.assessments or {}).get(user, {}).items())
    if not assessed and self_harm != "none":
        assessed = [(None, None)]
    for day, total in assessed:
        window = range(day.toordinal() - WINDOW_DAYS, day.toordinal()) if day else range(0)
        recent = [post for ordinal in window for post in days.get(ordinal, ())]
        others = [post for post in quotable if not post.time or post.time.toordinal() not in window]
        summary = _summarize(user, recent, scorer, settings)
        summary["undated"] = undated
        yield AssessmentResult(
            **summary,
            timeline=[make_window(user, window.start, recent)] if day else [],
            kept=kept | {name: v for name, v in _get_kept(recent).items() if v not in (None, "")},
            assessment_date=day.isoformat() if day else None,
            phq9_total=total,
            self_harm_any_time=self_harm,
            self_harm_elsewhere=choose_self_harm(others, _MAX_EVIDENCE),
        )


def _summarize(
    user: str, posts: Sequence[ScoredPost], scorer: "UserScorer | None", settings: Settings
) -> dict[str, Any]:
    written = [post for post in posts if post.words]
    explanation = explain(written, scorer, settings.read, drops=settings.top > 0)
    dated = [post for post in explanation.posts if post.time]
    words = sum(post.words for post in written)
    quotable = [post for post in written if post.evidence]
    return {
        "user": user,
        "score": explanation.score,
        "status": "ok" if words >= _MIN_WORDS else "little_text" if words else "no_text",
        "posts": len(posts),
        "posts_used": len(explanation.posts),
        "read": "all" if len(explanation.posts) == len(written) else settings.read,
        "read_from": format_time(dated[0]) if dated else None,
        "read_to": format_time(dated[-1]) if dated else None,
        "undated": sum(post.time is None for post in written),
        "words": words,
        "sentences": sum(post.sentences for post in written),
        "skipped": sum(post.skipped for post in written),
        "symptoms": {s: sum(p.symptoms[s] >= THRESHOLD for p in written) for s in SYMPTOMS},
        "self_harm": get_self_harm(written),
        "self_harm_evidence": choose_self_harm(quotable, _MAX_EVIDENCE),
        "evidence": choose_evidence(quotable, _MAX_EVIDENCE),
        "symptom_drops": explanation.symptom_drops,
        "top_posts": _rank_posts(explanation, settings.top),
        "timezone": settings.timezone,
        "excerpts": [_make_excerpt(post) for post in quotable] if settings.excerpts else None,
    }


def _rank_posts(explanation: Explanation, top: int) -> list[RankedPost]:
    pairs = zip(explanation.posts, explanation.post_drops, strict=False)
    ranked = sorted((pair for pair in pairs if pair[1] > 0), key=lambda pair: -pair[1])
    return [_make_ranked_post(post, drop) for post, drop in ranked[:top]]


def _make_ranked_post(post: ScoredPost, drop: float) -> RankedPost:
    best: dict[str, Evidence] = {}
    for evidence in sorted(post.evidence, key=lambda e: -e.score):
        if not evidence.excluded:
            best.setdefault(evidence.symptom, evidence)
    return RankedPost(
        id=post.id,
        time=format_time(post),
        drop=drop,
        symptoms=post.symptoms,
        evidence=list(best.values()),
    )


def _make_excerpt(post: ScoredPost) -> Excerpt:
    return Excerpt(id=post.id, time=format_time(post), text=post.text, evidence=post.evidence)


def _get_kept(posts: Sequence[ScoredPost]) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    for post in posts:
        for name, value in post.kept.items():
            if kept.get(name) in (None, ""):
                kept[name] = value
    return kept


def _find_zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, TypeError, ValueError, OSError):
        raise Phq9Error(f"Unknown time zone {name!r}. Use a name like 'Europe/Paris'.") from None


def _move_to_zone(post: ScoredPost, zone: tzinfo) -> ScoredPost:
    if post.time and post.time.tzinfo is not zone:
        return replace(post, time=move_to_zone(post.time, zone))
    return post

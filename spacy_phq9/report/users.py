"""A user's or an assessment's row, as the list and the page show it."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import Any, get_args

from ..symptoms import SYMPTOMS
from ..users.grouping import group_items
from ..users.quoting import SELF_HARM_STATES
from ..users.results import Evidence, SelfHarm
from ..users.scored import ScoredPost
from ..users.summary import Settings, summarize_user
from .posts import QuotedPost, fit_posts, gather_posts, parse_instant
from .quotes import quote_post
from .rows import Row, expect_intact, find_kind
from .wording import SYMPTOM_NAMES, count, name_reason

_STATES = get_args(SelfHarm)
# A post of no more characters than this is quoted whole at the top of the page.
_SHORT_POST = 280
# A post with no evidence and less effect than this is not worth a line.
_MIN_EFFECT = 0.005


def rank_user(row: Row) -> tuple[Any, ...]:
    """Lower comes first: any statement about self-harm, then the score, then the symptoms."""
    state = _STATES.index(row["self_harm"])
    strongest = _STATES.index(row.get("self_harm_any_time", row["self_harm"]))
    return strongest, state, -(row["score"] or 0), -sum(row["symptoms"].values())


def mentions_self_harm(row: Row) -> bool:
    return row.get("self_harm_any_time", row["self_harm"]) != "none"


def summarize_posts(rows: Iterable[Row]) -> Iterator[Row]:
    """Users' rows from the rows of their posts. A post with no user stands for itself.

    They have no score, which would take the user model.
    """
    items = (
        (f"text {i}" if row.get("user") is None else f"user {row['user']}", row)
        for i, row in enumerate(rows)
    )
    settings = Settings(top=0, excerpts=True)
    with closing(group_items(items)) as groups:
        for group in groups:
            (user,) = summarize_user(list(map(_restore_post, group)), None, settings)
            unscored = {"score": None, "symptom_drops": None, "is_text": group[0]["user"] is None}
            yield user.to_dict() | unscored | {"kept": user.kept}


def list_user(row: Row) -> dict[str, Any]:
    entry = {
        "name": str(row["user"]),
        "score": row["score"],
        "status": row["status"],
        "posts": row["posts"],
        "self_harm": row["self_harm"],
        "symptoms": [row["symptoms"][symptom] for symptom in SYMPTOMS],
    }
    if find_kind(row) != "assessment":
        return entry
    any_time = row["self_harm_any_time"]
    return entry | {
        "date": row["assessment_date"],
        "total": row["phq9_total"],
        "elsewhere": None if any_time == row["self_harm"] else any_time,
        # Its page draws the windows of all of its user's assessments.
        "window": _describe_window(row["timeline"][0]) if row["timeline"] else None,
    }


def describe_user(row: Row, room: int) -> dict[str, Any]:
    """The data of a page, in about `room` characters."""
    found = gather_posts(row)
    whole = {post for post in found if post.text is not None}
    posts = fit_posts(found, room)
    shortened = sum(post.text is None for post in whole.intersection(posts))
    partly_read = row["read"] != "all" and row["read_from"]
    return {
        "words": row["words"],
        "undated": row["undated"],
        "timezone": row["timezone"],
        "reading": _describe_reading(row),
        "read": [row["read_from"][:10], row["read_to"][:10]] if partly_read else None,
        "effects": row["symptom_drops"],
        "top": [
            _describe_ranked(post, posts)
            for post in row["top_posts"]
            if post["evidence"] or post["drop"] >= _MIN_EFFECT
        ],
        "windows": [_describe_window(window) for window in row["timeline"]],
        "posts": [_describe_post(post, row) for post in posts],
        "partial": len(posts) < len(found) or row.get("excerpts") is None,
        "notices": list(_tell_omissions(row, len(found) - len(posts), shortened)),
        "statements": list(_list_statements(posts)),
        "elsewhere": list(map(_describe_elsewhere, row.get("self_harm_elsewhere", ()))),
        "statements_notice": _tell_missing_statements(row, found, posts),
    }


@expect_intact()
def _restore_post(row: Row) -> ScoredPost:
    evidence = [Evidence(*(e[name] for name in Evidence.__match_args__)) for e in row["evidence"]]
    # `--keep text` carries the whole post along.
    text = row.get("text")
    is_post = isinstance(text, str) and all(text[e.start : e.end] == e.text for e in evidence)
    return ScoredPost(
        id=row["id"],
        user=str(row["id"] if row["user"] is None else row["user"]),
        time=row["time"] and datetime.fromisoformat(row["time"]),
        words=row["words"],
        sentences=row["sentences"],
        skipped=row["skipped"],
        symptoms=row["symptoms"],
        evidence=evidence,
        text=text if is_post and evidence else None,
        kept=row["kept"],
    )


def _describe_reading(row: Row) -> str:
    used = count(row["posts_used"], "post")
    if row["read"] == "all":
        if row["posts_used"] < row["posts"]:
            return f"The score rests on the {used} with text."
        return f"The score rests on {'the only post' if row['posts'] == 1 else f'all {used}'}."
    return (
        f"The model read only the {row['read']} {used} of {row['posts']:,}. "
        "Self-harm, the timeline and the counts cover them all."
    )


def _describe_ranked(post: Row, quoted: list[QuotedPost]) -> dict[str, Any]:
    places = (i for i, other in enumerate(quoted) if other.could_be(post, post["evidence"]))
    nearest = max(SYMPTOMS, key=post["symptoms"].get)
    remark = f"Nothing shown. Nearest: {SYMPTOM_NAMES[nearest]}, {post['symptoms'][nearest]:.2f}."
    return {
        "id": str(post["id"]),
        "date": post["time"] and post["time"][:10],
        "place": next(places, None),
        "effect": post["drop"],
        "runs": quote_post(None, post["evidence"], numbered=False),
        "remark": None if post["evidence"] else remark,
    }


def _describe_window(window: Row) -> dict[str, Any]:
    days = window["symptoms"] or {}
    return {
        "start": window["start"],
        "end": window["end"],
        "days": window["days_written"],
        "self_harm": window["self_harm"],
        "shown": [days.get(symptom, 0) for symptom in SYMPTOMS],
    }


def _describe_post(post: QuotedPost, row: Row) -> dict[str, Any]:
    runs = quote_post(post.text, post.evidence)
    marks = [
        {
            "symptom": item["symptom"],
            "score": item["score"],
            "reason": item["excluded"] and name_reason(item["excluded"]),
            "cue": item["cue"],
        }
        for item in post.evidence
    ]
    return {
        "id": post.id,
        "date": post.time and post.time[:10],
        "runs": runs,
        "marks": marks,
        "extract": bool(runs) and post.text is None,
        "unread": _is_unread(post, row),
    }


def _is_unread(post: QuotedPost, row: Row) -> bool:
    """Whether the score is known not to rest on it. Of an undated post, the row cannot tell."""
    if row["read"] == "all" or not (row["read_from"] and post.time):
        return False
    first, time, last = map(parse_instant, (row["read_from"], post.time, row["read_to"]))
    return not first <= time <= last


def _list_statements(posts: list[QuotedPost]) -> Iterator[dict[str, Any]]:
    """Each sentence about self-harm, once for each state that it gives. The latest comes first."""
    for place, post in sorted(enumerate(posts), key=lambda p: (p[1].time is None, -p[0])):
        sentences: dict[tuple[int, Any], list[Row]] = {}
        for item in post.self_harm:
            sentences.setdefault((item["sentence_start"], item["excluded"]), []).append(item)
        text = post.text if len(post.text or "") <= _SHORT_POST and len(sentences) == 1 else None
        for (_, reason), evidence in sentences.items():
            yield {
                "post": place,
                "state": SELF_HARM_STATES.get(reason, "other"),
                "reason": None if reason in SELF_HARM_STATES else name_reason(reason),
                "cue": evidence[0]["cue"],
                "runs": quote_post(text, evidence, numbered=False),
            }


def _describe_elsewhere(item: Row) -> dict[str, Any]:
    """A statement from outside an assessment's two weeks, whose post is not on the page."""
    return {
        "id": str(item["id"]),
        "date": item["time"] and item["time"][:10],
        "state": SELF_HARM_STATES[item["excluded"]],
        "cue": item["cue"],
        "runs": quote_post(None, [item], numbered=False),
    }


def _tell_omissions(row: Row, left_out: int, shortened: int) -> Iterator[str]:
    if row.get("excerpts") is None and row["evidence"]:
        yield "Only the strongest evidence is listed here. The counts cover every post."
    losses = [f"leaves out {count(left_out, 'post')} with evidence"] * bool(left_out)
    losses += [f"cuts {count(shortened, 'post')} down to extracts"] * bool(shortened)
    if losses:
        yield (
            f"To keep the file small, this page {' and '.join(losses)}. The counts cover every "
            "post. A report made with --user has more room."
        )


def _tell_missing_statements(
    row: Row, found: list[QuotedPost], posts: list[QuotedPost]
) -> str | None:
    quoted = sum(any(not item["excluded"] for item in post.self_harm) for post in posts)
    if quoted < (shown := row["symptoms"]["self_harm"]):
        return f"Self-harm is shown in {count(shown, 'post')}, and this file has {quoted} of them."
    if missing := sum(bool(p.self_harm) for p in found) - sum(bool(p.self_harm) for p in posts):
        return f"This file has no room for {count(missing, 'more post')} with such a statement."
    return None

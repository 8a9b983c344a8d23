"""Gather the posts that a user's row quotes, and choose those that a page has room for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any

from .rows import Row

# About how many characters of the file a post takes, and each piece of evidence, beside their text.
_POST_SIZE = 120
_EVIDENCE_SIZE = 100


@dataclass(eq=False)
class QuotedPost:
    id: str
    time: str | None
    #: The whole of it, if the row has that and the page has room.
    text: str | None = None
    #: In the order of the text.
    evidence: list[Row] = field(default_factory=list)
    #: The row itself picks it out, so it is kept even if there is no room.
    essential: bool = False
    #: It holds a window's best evidence, so a cell of the heat map leads to it.
    in_timeline: bool = False

    @property
    def self_harm(self) -> list[Row]:
        return [item for item in self.evidence if item["symptom"] == "self_harm"]

    @property
    def extract_length(self) -> int:
        return sum(map(len, {item["sentence"] or "" for item in self.evidence}))

    def could_be(self, item: Row, evidence: Sequence[Row]) -> bool:
        """Whether a ranked post or a user's evidence fits it. Posts may share an id and a time."""
        if (self.id, self.time) != _identify(item):
            return False
        if self.text is not None:
            return all(self.text.startswith(e["sentence"], e["sentence_start"]) for e in evidence)
        return all(_agree(own, other) for own in self.evidence for other in evidence)


def gather_posts(row: Row) -> list[QuotedPost]:
    """In time order, with undated posts last."""
    posts: dict[tuple[str, str | None], list[QuotedPost]] = defaultdict(list)
    for excerpt in row.get("excerpts") or ():
        key = _identify(excerpt)
        posts[key].append(QuotedPost(*key, excerpt["text"], list(excerpt["evidence"])))
    complete = set(posts)

    def add(item: Row, evidence: Sequence[Row]) -> QuotedPost:
        key = _identify(item)
        post = next((post for post in posts[key] if post.could_be(item, evidence)), None)
        if post is None:
            posts[key].append(post := QuotedPost(*key, evidence=list(evidence)))
        if key not in complete:
            known = set(map(_locate, post.evidence))
            post.evidence += [e for e in evidence if _locate(e) not in known]
            post.evidence.sort(key=_locate)
        return post

    for item in (*row["self_harm_evidence"], *row["evidence"]):
        add(item, [item]).essential = True
    for ranked in row["top_posts"]:
        if ranked["evidence"]:
            add(ranked, ranked["evidence"]).essential = True
    for window in row["timeline"]:
        for item in window.get("evidence", ()):
            add(item, [item]).in_timeline = True
    found = chain.from_iterable(posts.values())
    return sorted(
        found, key=lambda post: (post.time is None, post.time and parse_instant(post.time))
    )


def fit_posts(posts: list[QuotedPost], room: int) -> list[QuotedPost]:
    """As many as `room` characters can hold, in their order. Some may lose their whole `text`.

    Self-harm comes first, then what the heat map leads to, and the latest before the earliest.
    No post is given whole while another cannot have its sentences.
    """
    kept = []
    for post in sorted(posts, key=_rank)[::-1]:
        size = _POST_SIZE + _EVIDENCE_SIZE * len(post.evidence) + post.extract_length
        if size > room and not post.essential:
            break
        room -= size
        kept.append(post)
    for post in kept:
        rest = len(post.text or "") - post.extract_length
        # So little costs no more than the gaps of an extract.
        if rest > max(room, _POST_SIZE):
            post.text = None
        elif post.text:
            room -= rest
    chosen = set(kept)
    return [post for post in posts if post in chosen]


def parse_instant(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _identify(item: Row) -> tuple[str, str | None]:
    return str(item["id"]), item["time"]


def _agree(*pair: Row) -> bool:
    """Whether two pieces of evidence quote the same characters where their sentences overlap."""
    start = max(item["sentence_start"] for item in pair)
    first, second = ((item["sentence"] or "")[start - item["sentence_start"] :] for item in pair)
    return first.startswith(second) or second.startswith(first)


def _rank(post: QuotedPost) -> tuple[bool, ...]:
    return post.essential, bool(post.self_harm), post.in_timeline


def _locate(evidence: Row) -> tuple[Any, ...]:
    return evidence["start"], evidence["end"], evidence["symptom"], evidence["excluded"] or ""

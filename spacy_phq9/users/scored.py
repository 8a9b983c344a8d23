"""What a pipeline finds in a text, and the post that quotes it."""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self

from ..symptoms import Reason
from .posts import Post
from .results import Evidence, PostResult


class Match(NamedTuple):
    """A piece of evidence, by its offsets alone."""

    symptom: str
    start: int
    end: int
    score: float
    source: str
    excluded: Reason | None
    cue_start: int | None
    cue_end: int | None
    sentence_start: int
    sentence_end: int

    def quote(self, text: str) -> Evidence:
        return Evidence(
            symptom=self.symptom,
            text=text[self.start : self.end],
            start=self.start,
            end=self.end,
            score=self.score,
            source=self.source,
            excluded=self.excluded,
            cue=None if self.cue_start is None else text[self.cue_start : self.cue_end],
            cue_start=self.cue_start,
            cue_end=self.cue_end,
            sentence=text[self.sentence_start : self.sentence_end],
            sentence_start=self.sentence_start,
        )


class Findings(NamedTuple):
    """Plain values that hold none of the text, so that they can be stored anywhere."""

    symptoms: dict[str, float]
    evidence: list[Match]
    sentences: int
    skipped: int
    #: What the user model reads, as little-endian float32, unless that is the nine scores.
    features: bytes | None = None

    @classmethod
    def restore(cls, unpacked: Sequence[Any]) -> Self:
        """From the nested lists that msgpack makes of it."""
        symptoms, evidence, *rest = unpacked
        return cls(symptoms, [Match(*match) for match in evidence], *rest)


@dataclass(slots=True, kw_only=True)
class ScoredPost:
    """All that a user's row needs of one post."""

    id: str | int
    user: str
    time: datetime | None
    words: int
    sentences: int
    skipped: int
    symptoms: dict[str, float]
    evidence: list[Evidence]
    features: bytes | None = None
    #: Of the text. It orders the posts of one time, whatever the order of the input.
    checksum: int = 0
    #: Only if it holds evidence, and excerpts were asked for.
    text: str | None = None
    kept: dict[str, Any] = field(default_factory=dict)


def make_scored_post(post: Post, findings: Findings, *, excerpts: bool = False) -> ScoredPost:
    assert post.id is not None and post.user is not None
    return ScoredPost(
        id=post.id,
        user=post.user,
        time=post.time,
        words=len(post.text.split()),
        sentences=findings.sentences,
        skipped=findings.skipped,
        symptoms=findings.symptoms,
        evidence=[match.quote(post.text) for match in findings.evidence],
        features=findings.features,
        checksum=zlib.crc32(post.text.encode(errors="replace")),
        text=post.text if excerpts and findings.evidence else None,
        kept=post.kept,
    )


def make_post_result(post: Post, findings: Findings) -> PostResult:
    assert post.id is not None
    return PostResult(
        id=post.id,
        user=post.user,
        time=post.time.isoformat() if post.time else None,
        words=len(post.text.split()),
        sentences=findings.sentences,
        skipped=findings.skipped,
        symptoms=findings.symptoms,
        evidence=[match.quote(post.text) for match in findings.evidence],
        kept=post.kept,
    )


def sort_posts(posts: Iterable[ScoredPost]) -> list[ScoredPost]:
    """In time order. Undated posts come last, in the order given."""
    return sorted(
        posts, key=lambda p: (p.time.timestamp(), p.checksum, str(p.id)) if p.time else (math.inf,)
    )

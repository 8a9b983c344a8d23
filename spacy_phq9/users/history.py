"""What is remembered of a user while posts stream past. Its size is bounded."""

import math
from array import array
from dataclasses import fields
from typing import Any

import numpy
from numpy.typing import NDArray

from ..symptoms import SYMPTOMS, THRESHOLD, Reason
from .findings import Findings
from .posts import Post
from .results import Evidence, SelfHarm, Status, UserEvidence, UserResult

#: A user with fewer words than this has the status `little_text`.
MIN_WORDS = 50
#: The most evidence in a row for one symptom, and for each reason for excluding self-harm.
MAX_EVIDENCE = 3

# In order of precedence.
_SELF_HARM_STATES: dict[Reason, SelfHarm] = {
    "conditional": "conditional",
    "past": "past",
    "negated": "denied",
}


class History:
    """A user's counts, strongest evidence, and the scores of their first `max_posts` posts."""

    def __init__(self, user: str, max_posts: int) -> None:
        self.user = user
        self.max_posts = max_posts
        self.posts = 0
        self.posts_with_text = 0
        self.words = 0
        self.sentences = 0
        self.skipped = 0
        self.counts = dict.fromkeys(SYMPTOMS, 0)
        self._kept: dict[str, Any] = {}
        self._evidence: dict[tuple[str, Reason | None], list[UserEvidence]] = {}
        self._times = array("d")
        self._scores = array("f")

    def add(self, post: Post, findings: Findings) -> None:
        self.posts += 1
        for name, value in post.kept.items():
            if self._kept.get(name) in (None, ""):
                self._kept[name] = value
        words = len(post.text.split())
        if not words:
            return
        self.posts_with_text += 1
        self.words += words
        self.sentences += findings.sentences
        self.skipped += findings.skipped
        for symptom, score in findings.symptoms.items():
            self.counts[symptom] += score >= THRESHOLD
        for evidence in findings.evidence:
            if not evidence.excluded or evidence.symptom == "self_harm":
                self._add_evidence(evidence, post)
        self._times.append(post.time.timestamp() if post.time else math.inf)
        self._scores.extend(findings.symptoms[symptom] for symptom in SYMPTOMS)
        if len(self._times) > 2 * self.max_posts:
            self._scores = array("f", self.get_scores().tobytes())
            self._times = array("d", sorted(self._times)[: self.max_posts])

    def get_scores(self) -> NDArray[numpy.float32]:
        """Shape (posts, 9), in time order. Undated posts come last; ties keep the input order."""
        order = numpy.argsort(self._times, kind="stable")[: self.max_posts]
        return numpy.array(self._scores, dtype="float32").reshape(-1, len(SYMPTOMS))[order]

    def make_result(self, score: float | None, posts_used: int) -> UserResult:
        status: Status = "ok" if self.words >= MIN_WORDS else "little_text"
        evidence = [e for group in self._evidence.values() for e in group]
        evidence.sort(key=_order_in_row)
        return UserResult(
            user=self.user,
            score=score,
            status=status if self.words else "no_text",
            posts=self.posts,
            posts_used=posts_used,
            words=self.words,
            sentences=self.sentences,
            skipped=self.skipped,
            symptoms=self.counts,
            self_harm=self._get_self_harm(),
            evidence=evidence,
            kept=self._kept,
        )

    def _add_evidence(self, evidence: Evidence, post: Post) -> None:
        group = self._evidence.setdefault((evidence.symptom, evidence.excluded), [])
        if any(e.sentence == evidence.sentence and e.score >= evidence.score for e in group):
            return
        values = {f.name: getattr(evidence, f.name) for f in fields(evidence)}
        assert post.id is not None
        group[:] = [e for e in group if e.sentence != evidence.sentence]
        group.append(UserEvidence(**values, id=post.id))
        group.sort(key=lambda e: -e.score)
        del group[MAX_EVIDENCE:]

    def _get_self_harm(self) -> SelfHarm:
        if self.counts["self_harm"]:
            return "shown"
        for reason, state in _SELF_HARM_STATES.items():
            if ("self_harm", reason) in self._evidence:
                return state
        return "none"


def _order_in_row(evidence: Evidence) -> tuple[bool, int, int]:
    reasons = [None, *_SELF_HARM_STATES]
    rank = reasons.index(evidence.excluded) if evidence.excluded in reasons else len(reasons)
    return evidence.symptom != "self_harm", SYMPTOMS.index(evidence.symptom), rank

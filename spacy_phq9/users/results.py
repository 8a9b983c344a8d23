"""The rows that scoring gives. docs/formats.md describes each field."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from ..symptoms import Reason

Status = Literal["ok", "little_text", "no_text"]
SelfHarm = Literal["shown", "conditional", "past", "denied", "none"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """Words that show a symptom, or would but for the reason in `excluded`."""

    symptom: str
    text: str
    start: int
    end: int
    score: float
    source: str
    excluded: Reason | None
    #: The words that gave the reason.
    cue: str | None
    sentence: str


@dataclass(frozen=True, slots=True)
class UserEvidence(Evidence):
    #: The id of the post that `start` and `end` point into.
    id: str | int


@dataclass(frozen=True, slots=True, kw_only=True)
class PostResult:
    id: str | int
    user: str | None
    sentences: int
    #: The number of sentences that the gate kept from the heads.
    skipped: int
    symptoms: dict[str, float]
    evidence: list[Evidence]
    kept: dict[str, Any] = field(default_factory=dict)

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """The row in plain values. With `flat`, each symptom's score is a key of its own."""
        return _to_dict(self, self.symptoms if flat else None)


@dataclass(frozen=True, slots=True, kw_only=True)
class UserResult:
    user: str
    score: float | None
    status: Status
    posts: int
    posts_used: int
    words: int
    sentences: int
    #: The number of sentences that the gate kept from the heads.
    skipped: int
    #: The number of posts that show each.
    symptoms: dict[str, int]
    self_harm: SelfHarm
    evidence: list[UserEvidence]
    kept: dict[str, Any] = field(default_factory=dict)

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """The row in plain values. With `flat`, each symptom's count is a key of its own.

        That of self-harm is `self_harm_posts`, as `self_harm` is taken.
        """
        counts = dict(self.symptoms)
        counts["self_harm_posts"] = counts.pop("self_harm")
        return _to_dict(self, counts if flat else None)


Result = PostResult | UserResult


def _to_dict(result: Result, flat_symptoms: dict[str, Any] | None) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, value in _get_fields(result).items():
        if name == "symptoms":
            row |= flat_symptoms or {name: dict(value)}
        elif name == "evidence":
            row[name] = [_get_fields(evidence) for evidence in value]
        elif name == "kept":
            row |= {key: kept for key, kept in value.items() if key not in row}
        else:
            row[name] = value
    return row


def _get_fields(record: Any) -> dict[str, Any]:
    # Several times faster than `dataclasses.asdict`, which copies deeply.
    return {f.name: getattr(record, f.name) for f in fields(record)}

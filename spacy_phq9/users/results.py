"""The rows that scoring gives. docs/formats.md describes each field. Times are ISO 8601."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from ..symptoms import SYMPTOMS, Reason

Status = Literal["ok", "little_text", "no_text"]
SelfHarm = Literal["shown", "conditional", "past", "denied", "none"]
#: Which posts the user model reads, of a user who has more than it takes.
Reading = Literal["first", "latest", "all"]

_MAX_CELL_LENGTH = 32_767  # Excel's.


@dataclass(frozen=True, slots=True)
class Evidence:
    """Words that show a symptom, or would but for the reason in `excluded`.

    Offsets are characters of the post. Quotations are `None` once `Privacy` has removed them.
    """

    symptom: str
    text: str | None
    start: int
    end: int
    score: float
    source: str
    excluded: Reason | None
    #: The words that gave the reason.
    cue: str | None
    cue_start: int | None
    cue_end: int | None
    sentence: str | None
    sentence_start: int


@dataclass(frozen=True, slots=True)
class UserEvidence(Evidence):
    #: The id of the post that the offsets point into.
    id: str | int
    time: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class PostResult:
    id: str | int
    user: str | None
    time: str | None
    words: int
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
class RankedPost:
    id: str | int
    time: str | None
    #: The user's score, less their score without this post.
    drop: float
    #: Scores under 0.5 have no evidence, but raise a user model's score too.
    symptoms: dict[str, float]
    #: The best for each symptom that the post shows.
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    """A whole post, with all of its evidence, counted and excluded."""

    id: str | int
    time: str | None
    text: str | None
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True, kw_only=True)
class Window:
    """Two weeks of a user's posts, or a longer silence. It holds both `start` and `end`."""

    user: str
    start: str
    end: str
    posts: int
    days_written: int
    #: The number of days on which each was shown. `None` if nothing was written.
    symptoms: dict[str, int] | None
    self_harm: SelfHarm | None
    #: The best for each symptom shown, and for self-harm that is conditional, past or denied.
    evidence: list[UserEvidence]

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """The row in plain values. With `flat`, each symptom's days are a key of their own."""
        days = self.symptoms or dict.fromkeys(SYMPTOMS)
        return _to_dict(self, _rename_self_harm(days, "self_harm_days") if flat else None)


@dataclass(frozen=True, slots=True, kw_only=True)
class UserResult:
    user: str
    score: float | None
    status: Status
    posts: int
    posts_used: int
    #: Which posts with text the score rests on.
    read: Reading
    #: The times of the first and the last of them that have one.
    read_from: str | None
    read_to: str | None
    #: The number of posts with text that the timeline lacks, as they have no time.
    undated: int
    words: int
    sentences: int
    #: The number of sentences that the gate kept from the heads.
    skipped: int
    #: The number of posts that show each.
    symptoms: dict[str, int]
    self_harm: SelfHarm
    self_harm_evidence: list[UserEvidence]
    evidence: list[UserEvidence]
    #: The score, less the score without each symptom. `None` if that cannot be said.
    symptom_drops: dict[str, float] | None
    top_posts: list[RankedPost]
    #: The zone of the row's days and times.
    timezone: str
    timeline: list[Window]
    #: Every post that holds evidence, if that was asked for.
    excerpts: list[Excerpt] | None = None
    kept: dict[str, Any] = field(default_factory=dict)

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """The row in plain values. With `flat`, each symptom's count is a key of its own.

        That of self-harm is `self_harm_posts`, as `self_harm` is taken.
        """
        row = _to_dict(self, _rename_self_harm(self.symptoms, "self_harm_posts") if flat else None)
        if self.excerpts is None:
            del row["excerpts"]
        if flat:
            _shorten_timeline(row["timeline"])
        return row


@dataclass(frozen=True, slots=True, kw_only=True)
class AssessmentResult(UserResult):
    """A user's row for the 14 days before one assessment, which are its timeline's one window.

    A user who mentions self-harm and has no assessment gets a row too, with no date and no days.
    """

    assessment_date: str | None
    phq9_total: float | None
    #: As `self_harm`, but over all of the user's posts, whenever they were written.
    self_harm_any_time: SelfHarm
    #: As `self_harm_evidence`, but from the user's other posts.
    self_harm_elsewhere: list[UserEvidence]

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """As a user's, with the assessment ahead of the long fields."""
        first = dict.fromkeys(["user", "assessment_date", "phq9_total", "self_harm_any_time"])
        return first | UserResult.to_dict(self, flat=flat)


Result = PostResult | UserResult


def _shorten_timeline(windows: list[dict[str, Any]]) -> None:
    """So that years of it fit in a spreadsheet's cell. Its evidence goes only if it must."""
    for window in windows:
        del window["user"]
        if window["symptoms"]:
            window["symptoms"] = {s: days for s, days in window["symptoms"].items() if days}
    if len(json.dumps(windows)) > _MAX_CELL_LENGTH:
        for window in windows:
            del window["evidence"]


def _rename_self_harm(counts: dict[str, Any], name: str) -> dict[str, Any]:
    return {name if symptom == "self_harm" else symptom: n for symptom, n in counts.items()}


def _to_dict(record: Any, flat_symptoms: dict[str, Any] | None = None) -> dict[str, Any]:
    # Several times faster than `dataclasses.asdict`, which copies deeply.
    row: dict[str, Any] = {}
    for name in record.__dataclass_fields__:
        value = getattr(record, name)
        if name == "symptoms" and flat_symptoms:
            row |= flat_symptoms
        elif isinstance(value, list):
            row[name] = [_to_dict(item) for item in value]
        elif name != "kept":
            row[name] = dict(value) if isinstance(value, dict) else value
    for name, value in getattr(record, "kept", {}).items():
        row.setdefault(name, value)
    return row

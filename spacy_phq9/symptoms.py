"""The nine labels, and the terms in which every other module speaks of them."""

from typing import Literal, get_args

from .errors import Phq9Error

#: In the questionnaire's own order.
SYMPTOMS = (
    "anhedonia",
    "mood",
    "sleep",
    "fatigue",
    "eating",
    "self_esteem",
    "concentration",
    "psychomotor",
    "self_harm",
)

#: A symptom with this score or more is shown.
THRESHOLD = 0.5

#: Whose symptoms count: the writer of a post, or the patient of a clinical note.
Subject = Literal["writer", "patient"]

#: Why a pattern match does not count.
Reason = Literal[
    "other_sense", "other_person", "negated", "conditional", "past", "positive", "low_score"
]


def check_subject(subject: str) -> Subject:
    for known in get_args(Subject):
        if subject == known:
            return known
    raise Phq9Error(f"Unknown subject {subject!r}. Use 'writer' or 'patient'.")

"""The words in which every view names the labels."""

SYMPTOM_NAMES = {
    "anhedonia": "Little interest",
    "mood": "Low mood",
    "sleep": "Sleep",
    "fatigue": "Fatigue",
    "eating": "Appetite",
    "self_esteem": "Self-worth",
    "concentration": "Concentration",
    "psychomotor": "Slow or restless",
    "self_harm": "Self-harm",
}

_REASONS = {
    "other_sense": "meant in another sense",
    "other_person": "about someone else",
    "negated": "denied",
    "conditional": "conditional",
    "past": "in the past",
    "positive": "said of something good",
    "low_score": "scored low by the model",
}

_CONTEXTS = {
    "past": "in the past",
    "relative": "about a relative",
    "other_sense": "another sense",
    "related": "a related term",
}

#: The contexts in which a note's keyword is true of the patient, now or once.
OWN_CONTEXTS = ("affirmed", "past", "implied")

NOTHING_FOUND = "No symptom was found. That does not show that there is none."


def name_reason(reason: str) -> str:
    """Why a match does not count, to follow "not counted:"."""
    return _REASONS.get(reason, reason.replace("_", " "))


def name_context(context: str) -> str:
    """The context of a note's keyword."""
    return _CONTEXTS.get(context, context.replace("_", " "))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

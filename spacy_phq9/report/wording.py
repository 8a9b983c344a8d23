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

NOTHING_FOUND = "No symptom was found. That does not show that there is none."


def name_reason(reason: str) -> str:
    """Why a match does not count, to follow "not counted:"."""
    return _REASONS.get(reason, reason.replace("_", " "))

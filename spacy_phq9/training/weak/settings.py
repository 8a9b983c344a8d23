"""The names of the filters and heuristics. The command line reads them without loading spaCy."""

from collections.abc import Collection, Iterable

from ...errors import Phq9Error

#: Each false-positive filter, and the component of the rules that does its work. "sentiment" runs
#: a model too.
FILTERS = {
    "conditional": "phq9_conditional",
    "other_person": "phq9_other_person",
    "negation": "phq9_negation",
    "sentiment": "phq9_positive",
    "past": "phq9_past",
}
#: The first makes positives, and the rest negatives.
HEURISTICS = ("pattern", "keyword", "pronoun", "other_symptom", "negation", "positive_text")
UNITS = ("sentence", "post")
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
CAP = 1000


def check_names(names: Iterable[str], known: Collection[str], kind: str) -> set[str]:
    chosen = {names} if isinstance(names, str) else set(names)
    if unknown := sorted(chosen.difference(known)):
        raise Phq9Error(f"Unknown {kind} {unknown[0]!r}. Use one of {', '.join(known)}.")
    return chosen

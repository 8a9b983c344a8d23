"""Choose and write the examples: positives by pattern, and five kinds of negatives."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ...errors import Phq9Error
from ...pipeline.annotations import get_mentions
from ...pipeline.loading import load
from ...symptoms import SYMPTOMS, Subject
from .candidates import Candidate, find_candidates
from .negation import propose_negations
from .pronouns import swap_pronouns
from .sentiment import SentimentModel
from .settings import CAP, FILTERS, HEURISTICS, SENTIMENT_MODEL, UNITS, check_names

_CHUNK_SIZE = 512

#: A text, and the symptoms that a heuristic can label in it.
_Offer = tuple[str, Set[str]]


@dataclass(frozen=True, slots=True)
class WeakExample:
    text: str
    #: All nine symptoms, in order: 1, 0, or `None` where the heuristic says nothing.
    labels: dict[str, int | None]
    heuristic: str
    subject: Subject = "writer"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def weak_label(
    texts: Iterable[str],
    *,
    positive_texts: Iterable[str] = (),
    unit: str = "sentence",
    filters: Iterable[str] = tuple(FILTERS),
    heuristics: Iterable[str] = HEURISTICS,
    cap: int = CAP,
    seed: int = 0,
    sentiment_model: str | Path = SENTIMENT_MODEL,
    device: str = "cpu",
) -> list[WeakExample]:
    """Make training examples from unlabelled posts, grouped by heuristic.

    positive_texts: Texts of positive or neutral sentiment, as `read_goemotions` gives.
    unit: "sentence", or "post" to label each text whole, as the paper does.
    filters, heuristics: The names of those to use.
    cap: The most labels that one heuristic gives for one symptom.
    device: Where the sentiment model runs.
    """
    check_names([unit], UNITS, "unit")
    filters = check_names(filters, FILTERS, "filter")
    heuristics = check_names(heuristics, HEURISTICS, "heuristic")
    if not heuristics:
        raise Phq9Error("Every heuristic is switched off. Leave at least one on.")
    if cap < 1:
        raise Phq9Error(f"The cap is {cap}. Make it 1 or more.")
    needs_positives = bool(heuristics - {"keyword", "positive_text"})
    sentiment = None
    if needs_positives and "sentiment" in filters:
        sentiment = SentimentModel(str(sentiment_model), device)
    nlp = load("rules")
    nlp.max_length = sys.maxsize  # The limit guards a parser's memory, and the rules have none.

    disable = [component for name, component in FILTERS.items() if name not in filters]
    found = find_candidates(texts, nlp, unit, disable)
    pool = _shuffle((c for c in found if c.hits or c.near), seed)
    positives = _choose_positives(pool, sentiment, cap)
    # Generators, so that one that is switched off does no work.
    offers: dict[str, Iterable[_Offer]] = {
        "pattern": ((c.text, c.shown) for c in positives),
        "keyword": ((c.text, c.near) for c in pool),
        "pronoun": _swap(positives, nlp, seed),
        "other_symptom": ((c.text, set(SYMPTOMS) - c.matched) for c in positives),
        "negation": _negate(positives, nlp),
        "positive_text": _read_untroubled(positive_texts, nlp, unit, seed),
    }
    return [
        example
        for heuristic in HEURISTICS
        if heuristic in heuristics
        for example in _take(offers[heuristic], heuristic, cap)
    ]


def _draw(text: str, seed: int) -> bytes:
    """Random bytes that depend on no other text, so that no setting reshuffles the rest."""
    return hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest()


def _shuffle(candidates: Iterable[Candidate], seed: int) -> list[Candidate]:
    return sorted(candidates, key=lambda c: _draw(c.text, seed))


def _take(offers: Iterable[_Offer], heuristic: str, cap: int) -> Iterator[WeakExample]:
    value = int(heuristic == "pattern")
    counts: Counter[str] = Counter()
    seen = set()
    for text, symptoms in offers:
        if text not in seen and (wanted := {s for s in symptoms if counts[s] < cap}):
            seen.add(text)
            counts.update(wanted)
            yield WeakExample(
                text, {s: value if s in wanted else None for s in SYMPTOMS}, heuristic
            )


def _choose_positives(
    pool: list[Candidate], sentiment: SentimentModel | None, cap: int
) -> list[Candidate]:
    """The candidates that fill the caps. The model does not read those of a full symptom."""
    counts: Counter[str] = Counter()

    def is_wanted(candidate: Candidate) -> bool:
        return any(counts[symptom] < cap for symptom in candidate.shown)

    positives = []
    for chunk in minibatch(filter(is_wanted, pool), _CHUNK_SIZE):
        glad = sentiment.find_positive([c.text for c in chunk]) if sentiment else []
        for i, candidate in enumerate(chunk):
            if glad and glad[i]:
                # Self-harm is often stated calmly, or with relief, and must still be learnt.
                hits = tuple(hit for hit in candidate.hits if hit.symptom == "self_harm")
                candidate = replace(candidate, hits=hits)
            if is_wanted(candidate):
                counts.update(candidate.shown)
                positives.append(candidate)
    return positives


def _find_shown(text: str, nlp: Language) -> set[str]:
    """A rewrite is a negative only for symptoms that the rules, all filters on, no longer count."""
    return {m.symptom for m in get_mentions(nlp(text)) if not m.reason}


def _swap(positives: list[Candidate], nlp: Language, seed: int) -> Iterator[_Offer]:
    for c in positives:
        text = swap_pronouns(c.text, "she" if _draw(c.text, seed)[-1] % 2 else "he")
        if text != c.text:
            yield text, c.shown - _find_shown(text, nlp)


def _negate(positives: list[Candidate], nlp: Language) -> Iterator[_Offer]:
    """Sentences, even of whole posts: the rest of a post would contradict the denial."""
    for candidate in positives:
        for hit in candidate.hits:
            rewrites = propose_negations(hit.sentence, hit.start, hit.end)
            if text := next((t for t in rewrites if hit.symptom not in _find_shown(t, nlp)), None):
                yield text, {hit.symptom}


def _read_untroubled(texts: Iterable[str], nlp: Language, unit: str, seed: int) -> Iterator[_Offer]:
    for candidate in _shuffle(find_candidates(texts, nlp, unit), seed):
        if not candidate.hits:
            yield candidate.text, set(SYMPTOMS) - candidate.matched

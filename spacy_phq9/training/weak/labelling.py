"""Choose and write the examples: positives by pattern, and five kinds of negatives."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy.util import minibatch

from ...errors import Phq9Error
from ...pipeline.annotations import get_mentions
from ...pipeline.loading import load
from ...symptoms import SYMPTOMS, Subject
from .candidates import Candidate, Hit, find_candidates
from .negation import propose_negations
from .pronouns import swap_pronouns
from .sentiment import SentimentModel
from .settings import CAP, FILTERS, HEURISTICS, SENTIMENT_MODEL, UNITS, check_names

_CHUNK_SIZE = 512


class _Offer(NamedTuple):
    text: str
    #: Those that the heuristic can label in it.
    symptoms: Set[str]
    hits: Sequence[Hit] = ()


@dataclass(frozen=True, slots=True)
class WeakExample:
    text: str
    #: All nine symptoms, in order: 1, 0, or `None` where the heuristic says nothing.
    labels: dict[str, int | None]
    heuristic: str
    #: The ids of the patterns behind a positive's labels, or behind those of its rewrite.
    patterns: tuple[str, ...] = ()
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
    labeller = Labeller(unit, seed, sentiment)
    pool, untroubled = labeller.read_posts(texts), labeller.read_untroubled(positive_texts)
    return labeller.label(pool, untroubled, filters, heuristics, cap)


class Labeller:
    """The steps of `weak_label`, apart, so that one reading serves any filters and heuristics."""

    def __init__(self, unit: str, seed: int, sentiment: SentimentModel | None) -> None:
        check_names([unit], UNITS, "unit")
        self.unit = unit
        self.seed = seed
        self.sentiment = sentiment
        self._nlp = load("rules")
        self._nlp.max_length = sys.maxsize  # It guards a parser's memory, and the rules have none.
        self._shown: dict[str, set[str]] = {}

    def read_posts(self, texts: Iterable[str]) -> list[Candidate]:
        return [c for c in find_candidates(texts, self._nlp, self.unit) if c.hits or c.near]

    def read_untroubled(self, texts: Iterable[str]) -> list[Candidate]:
        found = find_candidates(texts, self._nlp, self.unit)
        return [c for c in found if not c.apply(FILTERS.keys()).hits]

    def label(
        self,
        pool: Iterable[Candidate],
        untroubled: Iterable[Candidate],
        filters: Set[str],
        heuristics: Set[str],
        cap: int,
    ) -> list[WeakExample]:
        pool, untroubled = _shuffle(pool, self.seed), _shuffle(untroubled, self.seed)
        sentiment = self.sentiment if "sentiment" in filters else None
        positives = _choose_positives((c.apply(filters) for c in pool if c.hits), sentiment, cap)
        # Generators, so that one that is switched off does no work.
        offers: dict[str, Iterable[_Offer]] = {
            "pattern": (_Offer(c.text, c.shown, c.hits) for c in positives),
            "keyword": (_Offer(c.text, c.near) for c in pool),
            "pronoun": self._swap(positives),
            "other_symptom": map(_offer_unmatched, positives),
            "negation": self._negate(positives),
            "positive_text": map(_offer_unmatched, untroubled),
        }
        return [
            example
            for heuristic in HEURISTICS
            if heuristic in heuristics
            for example in _take(offers[heuristic], heuristic, cap)
        ]

    def _find_shown(self, text: str) -> set[str]:
        """A rewrite is a negative only for what the rules, all filters on, no longer count."""
        if text not in self._shown:
            self._shown[text] = {m.symptom for m in get_mentions(self._nlp(text)) if not m.reason}
        return self._shown[text]

    def _swap(self, positives: list[Candidate]) -> Iterator[_Offer]:
        for c in positives:
            text = swap_pronouns(c.text, "she" if _draw(c.text, self.seed)[-1] % 2 else "he")
            if text != c.text:
                yield _Offer(text, c.shown - self._find_shown(text), c.hits)

    def _negate(self, positives: list[Candidate]) -> Iterator[_Offer]:
        """Sentences, even of whole posts: the rest of a post would contradict the denial."""
        for hit in (hit for candidate in positives for hit in candidate.hits):
            for text in propose_negations(hit.sentence, hit.start, hit.end):
                if hit.symptom not in self._find_shown(text):
                    yield _Offer(text, {hit.symptom}, [hit])
                    break


def _draw(text: str, seed: int) -> bytes:
    """Random bytes that depend on no other text, so that no setting reshuffles the rest."""
    return hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest()


def _shuffle(candidates: Iterable[Candidate], seed: int) -> list[Candidate]:
    return sorted(candidates, key=lambda c: _draw(c.text, seed))


def _offer_unmatched(candidate: Candidate) -> _Offer:
    return _Offer(candidate.text, set(SYMPTOMS) - candidate.matched)


def _take(offers: Iterable[_Offer], heuristic: str, cap: int) -> Iterator[WeakExample]:
    value = int(heuristic == "pattern")
    counts: Counter[str] = Counter()
    seen = set()
    for text, symptoms, hits in offers:
        if text not in seen and (wanted := {s for s in symptoms if counts[s] < cap}):
            seen.add(text)
            counts.update(wanted)
            labels = {s: value if s in wanted else None for s in SYMPTOMS}
            patterns = sorted({hit.pattern for hit in hits if hit.symptom in wanted})
            yield WeakExample(text, labels, heuristic, tuple(patterns))


def _choose_positives(
    pool: Iterable[Candidate], sentiment: SentimentModel | None, cap: int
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

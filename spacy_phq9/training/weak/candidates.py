"""Run the rules over a corpus, and keep what the heuristics need of each sentence or post."""

import tomllib
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...errors import Phq9Error
from ...pipeline.annotations import get_mentions, get_passage, set_mentions
from ...resources import PATTERNS
from .settings import FILTERS


class Hit(NamedTuple):
    """A match, with its offsets in its sentence."""

    symptom: str
    pattern: str
    sentence: str
    start: int
    end: int
    #: The filters whose rules exclude it.
    filters: frozenset[str]


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    hits: tuple[Hit, ...]
    #: The symptoms with any match, even one in another sense or that a filter removed.
    matched: frozenset[str]
    #: The symptoms with a keyword and no match.
    near: frozenset[str]

    @property
    def shown(self) -> frozenset[str]:
        return frozenset(hit.symptom for hit in self.hits)

    def apply(self, filters: Set[str]) -> "Candidate":
        """Without the hits that any of these filters excludes."""
        return replace(self, hits=tuple(h for h in self.hits if h.filters.isdisjoint(filters)))


def find_candidates(texts: Iterable[str], nlp: Language, unit: str) -> Iterator[Candidate]:
    """Each sentence or post that has a word, once however often it recurs."""
    seen = set()
    for doc in nlp.pipe(_check_texts(texts), disable=list(FILTERS.values())):
        passage, mentions = get_passage(doc), get_mentions(doc)
        sentences, found = passage.sentences, _find_hits(doc, nlp)
        for group in [sentences] if unit == "post" else ([sentence] for sentence in sentences):
            words = tuple(n for sentence in group for n in sentence.norms if n[0].isalnum())
            if not words or hash(words) in seen:
                continue
            seen.add(hash(words))
            start, end = group[0].start, group[-1].end
            matched = frozenset(m.symptom for m in mentions if start <= m.start < end)
            near = {s for s, keywords in _read_keywords().items() if not keywords.isdisjoint(words)}
            hits = tuple(hit for offset, hit in found if start <= offset < end)
            yield Candidate(passage.text[start:end], hits, matched, frozenset(near - matched))


def _find_hits(doc: Doc, nlp: Language) -> list[tuple[int, Hit]]:
    """Each hit with its offset in `doc`. Every filter judges every match, whatever the rest say."""
    passage, mentions = get_passage(doc), get_mentions(doc)
    if not mentions:
        return []
    passed = {}
    for name, component in FILTERS.items():
        set_mentions(doc, mentions)
        passed[name] = set(get_mentions(nlp.get_pipe(component)(doc)))
    hits = []
    for m in mentions:
        if not m.reason:
            start, end, _ = passage.sentences[passage.index_at(m.start)]
            filters = frozenset(name for name in FILTERS if m not in passed[name])
            place = passage.text[start:end], m.start - start, m.end - start
            hits.append((m.start, Hit(m.symptom, m.source, *place, filters)))
    return hits


def _check_texts(texts: Iterable[str]) -> Iterator[str]:
    if isinstance(texts, str):
        raise Phq9Error("The texts are one string. Give a list of strings.")
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise Phq9Error(f"Text {number} is a {type(text).__name__}. Give strings only.")
        # No tokenizer accepts a lone surrogate.
        yield text.encode(errors="replace").decode()


@cache
def _read_keywords() -> dict[str, frozenset[str]]:
    lists = tomllib.loads((PATTERNS / "weak" / "keywords.toml").read_text(encoding="utf-8"))
    return {symptom: frozenset(words.split()) for symptom, words in lists.items()}

"""Run the rules over a corpus, and keep what the heuristics need of each sentence or post."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from spacy.language import Language

from ...errors import Phq9Error
from ...pipeline.annotations import Mention, Passage, get_mentions, get_passage
from ...resources import PATTERNS


class Hit(NamedTuple):
    """A match that counts, with its offsets in its sentence."""

    symptom: str
    sentence: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    hits: tuple[Hit, ...]
    #: The symptoms with any match, even one that a filter excluded.
    matched: frozenset[str]
    #: The symptoms with a keyword and no match.
    near: frozenset[str]

    @property
    def shown(self) -> frozenset[str]:
        return frozenset(hit.symptom for hit in self.hits)


def find_candidates(
    texts: Iterable[str], nlp: Language, unit: str, disable: Sequence[str] = ()
) -> Iterator[Candidate]:
    """Each sentence or post that has a word, once however often it recurs."""
    seen = set()
    for doc in nlp.pipe(_check_texts(texts), disable=disable):
        passage, mentions = get_passage(doc), get_mentions(doc)
        sentences = passage.sentences
        for group in [sentences] if unit == "post" else ([sentence] for sentence in sentences):
            words = tuple(n for sentence in group for n in sentence.norms if n[0].isalnum())
            if not words or hash(words) in seen:
                continue
            seen.add(hash(words))
            start, end = group[0].start, group[-1].end
            inside = [m for m in mentions if start <= m.start < end]
            matched = frozenset(m.symptom for m in inside)
            near = {s for s, keywords in _read_keywords().items() if not keywords.isdisjoint(words)}
            hits = tuple(_make_hit(passage, m) for m in inside if not m.reason)
            yield Candidate(passage.text[start:end], hits, matched, frozenset(near - matched))


def _make_hit(passage: Passage, mention: Mention) -> Hit:
    start, end, _ = passage.sentences[passage.index_at(mention.start)]
    return Hit(mention.symptom, passage.text[start:end], mention.start - start, mention.end - start)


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

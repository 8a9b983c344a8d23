from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from negspacy.negation import Negex
from spacy.attrs import LOWER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import Phq9Error
from ..annotations import Mention
from .base import ContextFilter
from .cues import Cue, CueMatcher, Hit
from .phrases import ANY, Keys
from .scope import Offsets, Reading, Target

_TERM_KINDS = {
    "pseudo": "pseudo_negations",
    "forward": "preceding_negations",
    "both": "preceding_negations",
    "backward": "following_negations",
    "terminate": "termination",
}
# negspacy's time is quadratic in the number of terms found, so it reads a long sentence in windows.
_WINDOW, _MARGIN = 200, 20
_FIELD_MARKS = frozenset([":", "?", "-", "=", "(", "|", ".", "…"])


class NegationFilter(ContextFilter):
    """Exclude matches that are denied, or that a question or a form asks about and is told "no"."""

    def __init__(self) -> None:
        super().__init__("negated")

    def _find_cue(self, reading: Reading, mention: Mention) -> Offsets | None:
        return super()._find_cue(reading, mention) or self._find_answer(reading, mention)

    def _find_hits(self, keys: Keys) -> list[Hit]:
        return self._terms(keys) + self._matcher(keys)

    def _find_answer(self, reading: Reading, mention: Mention) -> Offsets | None:
        target = reading.locate(mention)
        for hit in reading.near(target):
            if hit.cue.direction == "answer" and hit.start >= target.end:
                is_field = reading.keys[hit.start - 1] in _FIELD_MARKS
                if is_field and _is_question(reading, target, hit.start, hit.cue):
                    return reading.offsets(hit.start, hit.end)
        last = len(reading.keys) - 1
        is_open = reading.keys[-2] in ("?", ":") or not (
            reading.is_personal or reading.keys[-2] in (".", "!", ",")
        )
        if (
            is_open
            and last - target.end < _WINDOW
            and reading.index + 1 < len(reading.passage.sentences)
        ):
            return self._find_reply(reading, target)
        return None

    def _find_reply(self, reading: Reading, target: Target) -> Offsets | None:
        """The answer that opens the next sentence."""
        if len(reading.passage.sentences[reading.index + 1].norms) > _WINDOW:
            return None
        reply = Reading(reading.passage, reading.index + 1, (), self._matcher)
        for hit in reply.hits:
            if (
                hit.cue.direction == "answer"
                and hit.cue.applies_to(target.symptom)
                and hit.cue.through.issuperset(reply.keys[1 : hit.start])
                and _is_question(reading, target, len(reading.keys) - 1, hit.cue)
            ):
                return reply.offsets(hit.start, hit.end)
        return None

    def _parse(self, entry: Mapping[str, Any]) -> Cue:
        cue = super()._parse(entry)
        if cue.direction in _TERM_KINDS and any(ANY in phrase for phrase in entry["phrases"]):
            raise Phq9Error("negspacy's terms cannot hold '*'. Name the words, as in 'a|b'.")
        return cue

    @cached_property
    def _terms(self) -> "NegexMatcher":
        return NegexMatcher(cue for cue in self._cues if cue.direction in _TERM_KINDS)

    @cached_property
    def _matcher(self) -> CueMatcher:
        return CueMatcher(cue for cue in self._cues if cue.direction in ("answer", "veto"))


class NegexMatcher:
    """negspacy with our terms: it finds negations and terminations, less the pseudo-negations.

    It has a vocabulary of its own, which holds the words of the terms and never any other.
    """

    def __init__(self, cues: Iterable[Cue]) -> None:
        termset: dict[str, list[str]] = {kind: [] for kind in _TERM_KINDS.values()}
        self._cues: dict[Keys, list[tuple[int, int, Cue]]] = defaultdict(list)
        for cue in cues:
            for phrase in cue.phrases:
                for before, core, after in phrase.spell_out():
                    term = before + core + after
                    termset[_TERM_KINDS[cue.direction]].append(" ".join(term))
                    self._cues[term].append((len(before), len(after), cue))
        self._words = {word for term in self._cues for word in term}
        self._vocab = Vocab(lex_attr_getters={LOWER: str.lower})
        nlp = Language(self._vocab, create_tokenizer=lambda nlp: Tokenizer(nlp.vocab))
        self._negex = Negex(nlp, "negex", neg_termset=termset)

    def __call__(self, keys: Keys) -> list[Hit]:
        words = [key if key in self._words else ANY for key in keys]
        found = set()
        for first in range(0, len(words), _WINDOW):
            offset = max(0, first - _MARGIN)
            doc = Doc(self._vocab, words=words[offset : first + _WINDOW + _MARGIN])
            for matches in self._negex.process_negations(doc):
                bounds = ((offset + start, offset + end) for _, start, end in matches)
                found |= {(i, j) for i, j in bounds if first <= i < first + _WINDOW}
        return [
            Hit(start + before, end - after, before + after, cue)
            for start, end in found
            for before, after, cue in self._cues[keys[start:end]]
        ]


def _is_question(reading: Reading, target: Target, answer: int, cue: Cue) -> bool:
    """Whether the words from the target up to word `answer` are one question or one field."""
    if answer - target.end > cue.scope:
        return False
    words = list(reading.keys[target.end : answer])
    while words and words[-1] in cue.through:
        words.pop()
    if reading.is_personal and "?" not in reading.keys[target.end : answer]:
        return not words and ":" in reading.keys[target.end : answer]
    # In "Insomnia: yes, SI: no" and "Has insomnia, SI: no", the answer is another field's.
    is_one_field = {":", "=", ";", "yes", "+"}.isdisjoint(words)
    return is_one_field and ("," not in words or "or" in reading.keys[target.start : answer])

"""Cues that reach past their sentence: "FAMILY HISTORY:", or "Denies:" above a list."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ...text.words import find_words
from ..annotations import Passage, Sentence
from .cues import Cue, CueMatcher, keep_longest
from .phrases import NUMBER
from .scope import Offsets, to_keys

_MAX_TITLE_WORDS = 6
_BULLET = re.compile(r"[-*+•]|\d{1,2}[.)]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class Section(NamedTuple):
    start: int
    end: int
    cue: Cue
    header: Offsets


class Sections:
    """The stretches of a text that stand under a section cue."""

    def __init__(self, passage: Passage, matcher: CueMatcher, titles: frozenset[str]) -> None:
        self._passage = passage
        self._titles = titles
        self._sections: list[Section] = []
        headers = list(self._find_headers(matcher))
        limits = [*(header[0] for _, _, header in headers), len(passage.text)][1:]
        for (index, cue, header), limit in zip(headers, limits, strict=True):
            end = self._find_end(index, cue, header[1], limit)
            self._sections.append(Section(header[1], end, cue, header))

    def at(self, offset: int) -> Section | None:
        i = bisect_right(self._sections, offset, key=lambda section: section.start) - 1
        return self._sections[i] if i >= 0 and offset < self._sections[i].end else None

    def _find_headers(self, matcher: CueMatcher) -> Iterator[tuple[int, Cue, Offsets]]:
        for index, (start, end, norms) in enumerate(self._passage.sentences):
            could_head = ":" in norms or "-" in norms[:5] or len(norms) <= _MAX_TITLE_WORDS
            if could_head and (hits := keep_longest(matcher(to_keys(norms)))):
                words = find_words(self._passage.text, start, end)
                for hit in hits:
                    own = words[max(hit.start - 1, 0) : hit.end - 1]
                    yield index, hit.cue, (own[0].start, own[-1].end)

    def _find_end(self, index: int, cue: Cue, start: int, limit: int) -> int:
        text, sentences = self._passage.text, self._passage.sentences
        for i in range(index, len(sentences)):
            sentence = sentences[i]
            if sentence.start >= limit:
                break
            if i > index and self._is_title(sentence, cue):
                return sentence.start
            if i > index and cue.extent == "list" and not self._is_item(i, first=i == index + 1):
                return sentence.start
            if ":" in sentence.norms:
                words = find_words(text, max(start, sentence.start), min(limit, sentence.end))
                keys = to_keys(word.norm for word in words)
                for j in range(1, len(words)):
                    if keys[j + 1] == ":" and keys[j] != NUMBER and keys[j] not in cue.through:
                        return words[j - 1].start
        return limit

    def _is_title(self, sentence: Sentence, cue: Cue) -> bool:
        """Whether this is a header with no colon: a line of capitals, or of header words."""
        line = self._passage.text[sentence.start : sentence.end]
        words = [norm for norm in sentence.norms if norm.isalpha()]
        if not 0 < len(words) <= _MAX_TITLE_WORDS or cue.through.issuperset(words):
            return False
        in_capitals = line.isupper() and len(line) > 4 and line[0].isalpha() and line[-1].isalpha()
        return in_capitals or line.startswith("#") or self._titles.issuperset(words)

    def _is_item(self, index: int, *, first: bool) -> bool:
        text = self._passage.text
        previous, sentence = self._passage.sentences[index - 1 : index + 1]
        if first and previous.norms[-1] not in (":", ","):
            return False
        if not first and _BLANK_LINE.search(text, previous.end, sentence.start):
            return False
        if _BULLET.match(text, sentence.start):
            return True
        is_bare = len(sentence.norms) <= _MAX_TITLE_WORDS and text[sentence.end - 1].isalpha()
        return first or (is_bare and not _BULLET.match(text, previous.start))

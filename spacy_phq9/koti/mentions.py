"""Find a task's keywords in a note, each with its sentence, its section and its context."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..pipeline.context.scope import Offsets
from ..text.sentences import split_sentences
from .context import ContextReader, read_cues
from .keywords import KeywordMatcher, Match
from .layout import find_headers, restore_lines
from .task import Context, Task


class KeywordMention(NamedTuple):
    """A keyword in a note. It holds none of the note's text, only character offsets into it."""

    start: int
    end: int
    #: With the answer that follows a form's field, or the "He quit in 1990." that bears on it.
    sentence: Offsets
    #: The header of the section that holds the keyword, without its colon.
    section: Offsets | None
    context: Context
    #: The words that gave the context.
    cue: Offsets | None
    #: The task's entry that matched, such as "smok*".
    keyword: str

    @classmethod
    def from_row(cls, row: Iterable[Any]) -> "KeywordMention":
        """Read one back from msgpack or JSON, which turn tuples into lists."""
        return cls._make(tuple(value) if isinstance(value, list) else value for value in row)


class MentionFinder:
    """Call it on a note's text, for its mentions in order. It needs no Doc."""

    def __init__(self, task: Task) -> None:
        self.task = task
        paper = task.paper_keywords if task.use_paper_keywords else ()
        lists: dict[Context, tuple[str, ...]] = {
            "affirmed": task.keywords,
            "denied": task.denied,
            "past": task.past,
            "implied": task.implied,
            "related": task.related + paper,
        }
        self._contexts: dict[str, Context] = {}
        for context, keywords in lists.items():
            for keyword in keywords:
                self._contexts.setdefault(keyword, context)
        self._keywords = KeywordMatcher(self._contexts, task.case_sensitive)
        self._paper_keywords = KeywordMatcher(paper) if paper else None
        self._other_senses = KeywordMatcher(task.other_senses)
        self._read_contexts = ContextReader(task)
        self._titles = frozenset(read_cues("clinical")["words"]["title"].split())

    def __call__(self, text: str) -> list[KeywordMention]:
        matches = self._keywords(text)
        if self._paper_keywords:
            paper = self._paper_keywords(text)
            matches = [match for match in matches if _find_overlap(paper, match)]
        if not matches:
            return []
        lines = restore_lines(text, (match[:2] for match in matches))
        sentences = split_sentences(lines)
        headers = find_headers(lines, self._titles)
        senses = self._other_senses(text)
        found: dict[Match, tuple[Context, Offsets | None]] = {
            match: ("other_sense", sense[:2])
            if (sense := _find_overlap(senses, match))
            else (self._contexts[match.keyword], None)
            for match in matches
        }
        found |= self._read_contexts(lines, sentences, {m: c for m, (c, _) in found.items()})
        return [
            KeywordMention(
                start=match.start,
                end=match.end,
                sentence=_find_sentence(lines, sentences, match, cue),
                section=_find_section(headers, match),
                context=context,
                cue=cue,
                keyword=match.keyword,
            )
            for match, (context, cue) in found.items()
        ]


def _find_overlap(matches: list[Match], other: Match) -> Match | None:
    i = bisect_right(matches, other.start, key=lambda match: match.end)
    return matches[i] if i < len(matches) and matches[i].start < other.end else None


def _find_sentence(
    text: str, sentences: list[Offsets], match: Match, cue: Offsets | None
) -> Offsets:
    first = max(0, bisect_right(sentences, match.start, key=lambda bounds: bounds[0]) - 1)
    end = max(match.end, cue[1] if cue else 0)
    last = bisect_left(sentences, end, first, len(sentences) - 1, key=lambda bounds: bounds[1])
    if text[sentences[last][1] - 1] == ":" and last + 1 < len(sentences):
        last += 1
    return sentences[first][0], sentences[last][1]


def _find_section(headers: list[Offsets], match: Match) -> Offsets | None:
    i = bisect_right(headers, match.start, key=lambda header: header[0])
    return headers[i - 1] if i else None

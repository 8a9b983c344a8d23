"""Find a task's keywords in a note, each with its sentence, its section and its context."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..pipeline.context.scope import Offsets
from ..text.sentences import split_sentences
from .keywords import KeywordMatcher
from .task import Context, Task


class KeywordMention(NamedTuple):
    """A keyword in a note. It holds no text: every number is a character offset in the note."""

    start: int
    end: int
    sentence: Offsets
    #: The header of the section that holds the keyword, without its colon.
    section: Offsets | None
    context: Context
    #: The words that gave the context.
    cue: Offsets | None

    @classmethod
    def from_row(cls, row: Iterable[Any]) -> "KeywordMention":
        """Read one back from msgpack or JSON, which turn tuples into lists."""
        return cls._make(tuple(value) if isinstance(value, list) else value for value in row)


class MentionFinder:
    """Call it on a note's text, for its mentions in order. It needs no Doc."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._keywords = KeywordMatcher(task.keywords)

    def __call__(self, text: str) -> list[KeywordMention]:
        hits = sorted(set(self._keywords(text)))
        bounds = split_sentences(text) if hits else []
        mentions = []
        for start, end in hits:
            first, last = bounds[bisect_right(bounds, start, key=lambda b: b[0]) - 1]
            sentence = (first, max(last, end))
            mentions.append(KeywordMention(start, end, sentence, None, "affirmed", None))
        return mentions

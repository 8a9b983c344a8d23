"""Sentence boundaries for forum text and clinical notes, with no reliance on capitals."""

import re
from collections.abc import Iterator

from .words import normalize

#: A longer sentence is a run-on, and is cut between clauses.
MAX_WORDS = 60
_MIN_CLAUSE_WORDS = 12

# Each alternative ends where a sentence may end.
_BOUNDARY = re.compile(
    r"""[.!?\n\r\u2028\u2029]
    (?: (?<=[\n\r\u2028\u2029]) \s*+
      | (?<![.!?]{2}) [.!?]*+ (?:["'”’)\]*_~] | &quot; | &\#39;)*+
        (?: ,?+ (?:\s++|&nbsp;)  # A stop, and perhaps the comma of a flattened line break.
          | (?<=\.), (?=\w)
          | (?<=[^\W\d]{2}[.!?]) (?=[A-Z][a-z] | [Ii][\s'’])  # A stop with no space after it.
        )
    )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|pt|pts|approx|appt|hx|dx|rx|sx|wt|esp|incl|yo|neg|pos)"
    r"|\b[a-z]\.[a-z])\.$",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"(?:\W*|.*:,\s*)\d{1,2}\.")
_LIST_ITEM = re.compile(r"[-*+•>#]+\s|\d{1,2}[.)]\s|[\w /]{1,40}:")
# A line that ends in one of these goes on in the next.
_UNFINISHED = frozenset(
    ", a an the and or nor of any with without my denies denied very been because".split()
)
_SUBJECTS = frozenset("i he she we they you it my".split())
_CONJUNCTIONS = frozenset("and but so because cause then yet now though although".split())
# The lengths, in characters, of a line that an editor has wrapped.
_WRAPPED = range(60, 101)
# A word: a URL of any length, or at most 40 characters, so that text with no spaces is cut too.
_CHUNK = re.compile(
    r"\S{0,40}?(?:https?://|www\.)[^\s)\]]+|\S{1,40}(?!\S)|\S{0,39}[^\w\s]|\S{1,40}"
)
_MAX_CHARACTERS = 40 * MAX_WORDS


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. Every character but white space is in exactly one."""
    bounds: list[tuple[int, int]] = []
    start = 0
    for end in (*_find_ends(text), len(text)):
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            last = first + len(stripped)
            size = len(stripped)
            if size > 2 * MAX_WORDS and (
                size > _MAX_CHARACTERS or len(stripped.split()) > MAX_WORDS
            ):
                bounds.extend(_split_run_on(text, first, last))
            else:
                bounds.append((first, last))
        start = end
    return bounds


def _find_ends(text: str) -> Iterator[int]:
    start = 0
    for match in _BOUNDARY.finditer(text):
        mark = match.group()
        stop, end = match.span()
        if mark[0].isspace():
            ends = mark.replace("\r\n", "\n").count("\n") > 1 or not _is_wrapped(text, stop, end)
        elif mark[0] != "." or "\n" in mark:
            ends = True
        elif mark.startswith(".."):
            # An ellipsis is a pause, unless a new subject follows.
            ends = _first_word(text, end) in _SUBJECTS
        elif _ABBREVIATION.search(text, max(start, stop - 7), stop + 1):
            ends = _first_word(text, end) in _SUBJECTS and "." in text[max(0, stop - 2) : stop]
        else:
            ends = stop - start > 60 or not _LIST_NUMBER.fullmatch(text, start, stop + 1)
        if ends:
            start = end
            yield end


def _is_wrapped(text: str, stop: int, end: int) -> bool:
    """Whether the single line break at `text[stop:end]` falls inside a sentence."""
    if _LIST_ITEM.match(text, end) or _first_word(text, end) in _SUBJECTS:
        return False
    line = text[max(0, stop - _WRAPPED.stop) : stop].rpartition("\n")[2]
    words = normalize(line)
    if words and words[-1] in _UNFINISHED:
        return True
    return len(line) in _WRAPPED and text[end : end + 1].islower()


def _first_word(text: str, start: int) -> str:
    return next(iter(normalize(text[start : start + 20])), "")


def _split_run_on(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    chunks = list(_CHUNK.finditer(text, start, end))
    words = [normalize(chunk.group()) or ("",) for chunk in chunks]
    first = 0
    while len(chunks) - first > MAX_WORDS:
        last = min(first + MAX_WORDS, len(chunks) - _MIN_CLAUSE_WORDS)
        cut = max(
            range(first + _MIN_CLAUSE_WORDS, last + 1),
            key=lambda i: (_clause_strength(words[i - 1][-1], words[i][0], words[i + 1][0]), i),
        )
        yield chunks[first].start(), chunks[cut - 1].end()
        first = cut
    yield chunks[first].start(), end


def _clause_strength(before: str, word: str, after: str) -> int:
    """How surely a new clause starts at `word`."""
    paused = before in (",", ";", ".", "-")
    if before in (";", ".") or (word in _CONJUNCTIONS and after in _SUBJECTS):
        return 4
    if word in _SUBJECTS and paused:
        return 3
    if word == "but" or (word == "i" and before not in ("if", "that", "when", "like", "think")):
        return 2
    return int(paused or word in _CONJUNCTIONS)

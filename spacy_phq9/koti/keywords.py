"""Keywords: whole words or stated prefixes, in any case, across line wraps and hyphens."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ..errors import Phq9Error

_PART = re.compile(r"[^\s-]+")
_PIECE = re.compile(r"[^\W_]{6,}~|[^\W_]+\*?|\S")
_LETTER = r"[^\W\d_]"
_GAP = r"(?:[^\S\n]|[_\-‐‑–]){0,20}+\n?[^\S\n]{0,20}+"
# A word that a typesetter broke: "depres-" and, on the next line, "sion".
_BREAK = r"(?:-\r?\n[ \t]*|\u00ad)?"
_OPENING = 3
_VOWELS = "aeiouy"
_AMOUNT = re.compile(
    rf"(?:\d[\d./]*\+?|[½¼¾]|\b(?:one|two|three|four|five|half|quarter)){_GAP}\Z", re.IGNORECASE
)
_MAX_AMOUNT_LENGTH = 16


class Match(NamedTuple):
    start: int
    end: int
    keyword: str


def check_keyword(keyword: str) -> None:
    parts = [part.split("|") for part in _PART.findall(keyword.removeprefix("# "))]
    if (
        not parts
        or not all(choice[:1].isalnum() for choice in parts[0])
        or not all(choice and "*" not in choice[:-1] for part in parts for choice in part)
        or not {"*", "~"}.isdisjoint(_PIECE.findall(keyword))
    ):
        raise Phq9Error(
            f"The keyword {keyword!r} is not valid. Start it with a word, and put '*' only at"
            " the end of one, as in 'smok*', and '~' only after one of six letters or more."
        )


class KeywordMatcher:
    """Finds phrases such as "OA", "smok*", "tobacco~", "pack|packs per day" and "# ppd".

    A space or hyphen in a phrase stands for any run of them with one line break, or for none.
    """

    def __init__(self, keywords: Iterable[str], case_sensitive: Container[str] = ()) -> None:
        self._by_opening = defaultdict(list)
        for keyword in keywords:
            parts = [part.split("|") for part in _PART.findall(keyword.removeprefix("# "))]
            body = _GAP.join(f"(?:{'|'.join(map(_spell, part))})" for part in parts)
            # A digit may touch a letter, as in "2ppd", but not another digit.
            pattern = re.compile(
                rf"(?<!{_LETTER})(?!(?<=\d)\d){body}(?!{_LETTER}|(?<=\d)\d)",
                0 if keyword in case_sensitive else re.IGNORECASE,
            )
            for opening in {_lower(_PIECE.findall(c)[0].rstrip("*"))[:_OPENING] for c in parts[0]}:
                self._by_opening[opening].append((keyword, pattern))

    def __call__(self, text: str) -> list[Match]:
        """The matches in order. Of two that overlap, the earlier stays, or else the longer."""
        kept: list[Match] = []
        for match in sorted(self._find_all(text), key=lambda match: (match.start, -match.end)):
            if not kept or match.start >= kept[-1].end:
                kept.append(match)
        return kept

    def _find_all(self, text: str) -> Iterator[Match]:
        # Searching for a few letters is many times faster than searching for a pattern.
        lower = _lower(text)
        for opening, patterns in self._by_opening.items():
            start = -1
            while (start := lower.find(opening, start + 1)) >= 0:
                for keyword, pattern in patterns:
                    if not (found := pattern.match(text, start)):
                        continue
                    if not keyword.startswith("# "):
                        yield Match(start, found.end(), keyword)
                    elif amount := _AMOUNT.search(text, max(0, start - _MAX_AMOUNT_LENGTH), start):
                        yield Match(amount.start(), found.end(), keyword)


def _lower(text: str) -> str:
    """Lower case of the same length: only "İ" would grow."""
    return text.replace("İ", "i").lower()


def _spell(choice: str) -> str:
    return _GAP.join(map(_spell_piece, _PIECE.findall(choice)))


def _spell_piece(piece: str) -> str:
    stem = piece.rstrip("*~")
    pattern = re.escape(stem)
    if len(stem) >= 2 * _OPENING:
        pattern = _BREAK.join([stem[:_OPENING], *stem[_OPENING:]])
    if piece.endswith("~"):
        return f"(?:{'|'.join([pattern, *_misspell(stem)])})s?"
    return pattern if stem == piece else f"{pattern}{_LETTER}*+"


def _misspell(word: str) -> Iterator[str]:
    """Patterns for a word with one slip after its opening. A letter may be double or single."""
    letters = [letter for letter, _ in groupby(word[_OPENING - 1 :])]
    runs = [f"{letter}{{1,2}}" for letter in letters]
    for i in range(1, len(runs)):
        before, after = word[: _OPENING - 1] + "".join(runs[:i]), "".join(runs[i + 1 :])
        # Only a vowel may be added or wrong, or "tobacco" would find Tobago and "tobasco".
        wrong = f"|[{_VOWELS}]" if letters[i] in _VOWELS else ""
        yield f"{before}(?:[{_VOWELS}]{runs[i]}|{runs[i]}{wrong})?{after}"
        if after:
            yield f"{before}{runs[i + 1]}{runs[i]}{''.join(runs[i + 2 :])}"

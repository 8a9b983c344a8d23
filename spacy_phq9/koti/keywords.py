"""Keywords: whole words or stated prefixes, in any case, across line wraps and hyphens."""

import re
from collections.abc import Iterable, Iterator

from ..errors import Phq9Error

_WORD = re.compile(r"[^\W_]+\*?|[^\w\s-]")
_LETTER = r"[^\W\d_]"
_GAP = r"[\s_\-‐‑–]{0,40}"
# A word that a typesetter broke: "depres-" and, on the next line, "sion".
_BREAK = r"(?:-\r?\n[ \t]*|\u00ad)?"
_MIN_BROKEN_LENGTH = 6


def check_keyword(keyword: str) -> None:
    words = _WORD.findall(keyword)
    if not words or not words[0][0].isalnum() or "*" in words:
        raise Phq9Error(
            f"The keyword {keyword!r} is not valid. Start it with a letter or digit, and put"
            " '*' only at the end of a word, as in 'smok*'."
        )


class KeywordMatcher:
    """Finds phrases such as "peripheral vascular", "smok*" and "OA".

    A space or hyphen in a phrase stands for any run of them, or for none. A digit may touch a
    keyword, as in "2ppd".
    """

    def __init__(self, keywords: Iterable[str]) -> None:
        self._patterns = []
        for keyword in keywords:
            words = _WORD.findall(keyword)
            pattern = _GAP.join(map(_spell, words))
            start = r"(?<![^\W_])" if keyword[0].isdigit() else f"(?<!{_LETTER})"
            end = r"(?![^\W_])" if keyword[-1].isdigit() else f"(?!{_LETTER})"
            compiled = re.compile(start + pattern + end, re.IGNORECASE)
            self._patterns.append((words[0].rstrip("*").lower()[:3], compiled))

    def __call__(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of every match. Matches may overlap, and come in no order."""
        # Searching for three letters is many times faster than searching for a pattern.
        # Only "İ" changes its length in lower case.
        lower = text.replace("İ", "i").lower()
        for opening, pattern in self._patterns:
            start = lower.find(opening)
            while start >= 0:
                if match := pattern.match(text, start):
                    yield match.span()
                start = lower.find(opening, start + 1)


def _spell(word: str) -> str:
    stem = word.removesuffix("*") or word
    pattern = re.escape(stem)
    if len(stem) >= _MIN_BROKEN_LENGTH:
        pattern = _BREAK.join([stem[:3], *stem[3:]])
    return pattern + (f"{_LETTER}*+" if stem != word else "")

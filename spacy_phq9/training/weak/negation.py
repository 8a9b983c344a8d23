"""Rewrite a sentence so that it denies the symptom that a pattern found in it."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ...resources import PATTERNS

_Rewrite = tuple[re.Pattern[str], str]


@dataclass(frozen=True)
class _Mappings:
    """The entries of patterns/weak/negations.toml, which explains each."""

    negative: re.Pattern[str]
    link: re.Pattern[str]
    unsafe: re.Pattern[str]
    remove: list[_Rewrite]
    add: list[_Rewrite]


def propose_negations(sentence: str, start: int, end: int) -> Iterator[str]:
    """Rewrites that may deny `sentence[start:end]`, the likeliest first."""
    mappings = _read_mappings()
    if mappings.unsafe.search(sentence):
        return
    negative = mappings.negative.search(sentence, start, end)
    for pattern, replacement in mappings.remove if negative else mappings.add:
        for found in pattern.finditer(sentence):
            first, last = found.span()
            if first < end and (last > start or mappings.link.fullmatch(sentence, last, start)):
                new = found.expand(replacement)
                if found[0][0].isupper():
                    new = new[0].upper() + new[1:]
                yield sentence[:first] + new + sentence[last:]


@cache
def _read_mappings() -> _Mappings:
    data = tomllib.loads((PATTERNS / "weak" / "negations.toml").read_text(encoding="utf-8"))
    return _Mappings(
        negative=_compile_words(data["negative"]),
        link=re.compile(rf"(?:\s+(?:{data['link']}))*\s*", re.IGNORECASE),
        unsafe=re.compile(data["unsafe"], re.IGNORECASE),
        remove=[(_compile_words(old), new) for old, new in data["remove"]],
        add=[(_compile_words(old), new) for old, new in data["add"]],
    )


def _compile_words(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("'", "['’]?")
    return re.compile(rf"\b(?:{pattern})\b(?!['’])", re.IGNORECASE)

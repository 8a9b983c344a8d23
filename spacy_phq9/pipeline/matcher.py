"""spaCy's token patterns, matched on normalised words.

spaCy's own Matcher tries every pattern at every token, which for a thousand patterns is twenty
times slower than tokenizing, and it needs a vocabulary that grows with the text.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

from spacy.lang.en.lex_attrs import like_num
from spacy.lang.lex_attrs import is_punct

from ..errors import Phq9Error
from ..text.sentences import MAX_WORDS
from ..text.words import normalize

_FLAGS = {"IS_ALPHA": str.isalpha, "IS_PUNCT": is_punct, "LIKE_NUM": like_num}
# An open-ended operator stops at the length of a sentence, which keeps the time linear.
_OPERATORS = {"": (1, 1), "?": (0, 1), "*": (0, MAX_WORDS), "+": (1, MAX_WORDS)}
_RANGE = re.compile(r"\{(?=,?\d)(\d*)(,?)(\d*)\}")


class Step(NamedTuple):
    """One token of a pattern: from `least` to `most` words, each of them in `words`."""

    words: Container[str]
    least: int = 1
    most: int = 1
    #: Whether the word must, or must not, be the sentence's first.
    first: bool | None = None


class Match(NamedTuple):
    """A pattern's place in the matcher's list, and the slice of the words that it matched."""

    pattern: int
    start: int
    end: int


class WordMatcher:
    """Match many patterns at once, trying only those whose required words are all present.

    One long integer does that sifting. Each pattern has a field in it: a bit for each set of words
    that it requires, then a spare bit. A word's mask has the bits of the sets that hold it. Once
    a sentence's masks are or-ed together, adding 1 to each field carries into the spare bit of
    just those that are full.
    """

    def __init__(self, patterns: Sequence[Sequence[Step]]) -> None:
        self._patterns = patterns
        self._masks: dict[str, int] = {}
        self._ones = 0
        self._spares = 0
        self._pattern_at: dict[int, int] = {}
        set_masks: dict[frozenset[str], int] = {}
        bit = 0
        for i, steps in enumerate(patterns):
            self._ones |= 1 << bit
            for step in steps:
                if step.least and isinstance(step.words, frozenset):
                    set_masks[step.words] = set_masks.get(step.words, 0) | 1 << bit
                    bit += 1
            self._spares |= 1 << bit
            self._pattern_at[bit] = i
            bit += 1
        for words, mask in set_masks.items():
            for word in words:
                self._masks[word] = self._masks.get(word, 0) | mask

    def __call__(self, norms: Sequence[str]) -> list[Match]:
        """For each pattern, the longest match that ends at each word."""
        present = reduce(or_, filter(None, map(self._masks.get, norms)), 0)
        full = (present + self._ones) & self._spares
        matches = []
        while full:
            bit = full.bit_length() - 1
            full ^= 1 << bit
            i = self._pattern_at[bit]
            for end, start in _match(self._patterns[i], norms).items():
                if start < end:
                    matches.append(Match(i, start, end))
        return matches


def _match(steps: Sequence[Step], norms: Sequence[str]) -> dict[int, int]:
    """The earliest start of a match, by its end."""
    size = len(norms)
    opening = steps[0]
    reached = {i: i for i, norm in enumerate(norms) if norm in opening.words or not opening.least}
    for words, least, most, first in steps:
        if not reached:
            break
        before, reached = reached, {}
        for at, start in before.items():
            end = at
            while True:
                if end - at >= least and start <= reached.get(end, start):
                    reached[end] = start
                if end - at == most or end == size or norms[end] not in words or first is (end > 0):
                    break
                end += 1
    return reached


def compile_pattern(pattern: str | Sequence[Mapping[str, Any]]) -> tuple[Step, ...]:
    """The steps of a phrase, or of a token pattern in spaCy's format."""
    if isinstance(pattern, str):
        steps = tuple(Step(frozenset([norm])) for norm in normalize(pattern))
    elif isinstance(pattern, list | tuple) and all(isinstance(token, dict) for token in pattern):
        steps = tuple(map(_compile_token, pattern))
    else:
        raise Phq9Error("Its 'pattern' must be a string or a list of token dictionaries.")
    if not any(step.least for step in steps):
        raise Phq9Error("It requires no word. Give it at least one that is not optional.")
    return steps


@dataclass(frozen=True)
class _Conditions:
    """The words that meet some conditions, where they cannot be listed."""

    without: frozenset[str]
    regexes: tuple[re.Pattern[str], ...]
    flags: tuple[tuple[str, bool], ...]

    def __contains__(self, norm: Any) -> bool:
        return (
            norm not in self.without
            and (not self.regexes or all(regex.search(norm) for regex in self.regexes))
            and (not self.flags or all(_FLAGS[name](norm) == want for name, want in self.flags))
        )


def _compile_token(token: Mapping[str, Any]) -> Step:
    listed = []
    without: frozenset[str] = frozenset()
    regexes = []
    flags = []
    least = most = 1
    first = None
    for key, test, value in _read_token(token):
        if key == "OP" and not test:
            least, most = _read_operator(value)
        elif key == "IS_SENT_START" and isinstance(value, bool) and not test:
            first = value
        elif key in _FLAGS and isinstance(value, bool) and not test:
            flags.append((key, value))
        elif key not in ("NORM", "LOWER"):
            known = ", ".join(["NORM", "LOWER", *_FLAGS, "IS_SENT_START"])
            raise Phq9Error(f"Its {key} cannot be matched on normalised words. Use {known} or OP.")
        elif test in ("", "IN"):
            listed.append(_read_words(value if test else [value]))
        elif test == "NOT_IN":
            without |= _read_words(value)
        elif test == "REGEX":
            try:
                regexes.append(re.compile(value))
            except (re.error, TypeError) as error:
                raise Phq9Error(f"Its REGEX is not valid: {error}.") from None
        else:
            raise Phq9Error(f"{test} is not supported. Use a string, IN, NOT_IN or REGEX.")
    if len(listed) == 1 and not (without or regexes or flags):
        return Step(listed[0], least, most, first)
    conditions = _Conditions(without, tuple(regexes), tuple(flags))
    if not listed:
        return Step(conditions, least, most, first)
    words = frozenset(word for word in frozenset.intersection(*listed) if word in conditions)
    return Step(words, least, most, first)


def _read_token(token: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Each attribute, the name of its test (empty for equality), and the value to test for."""
    for key, value in token.items():
        for test, operand in value.items() if isinstance(value, dict) else [("", value)]:
            yield str(key).upper(), str(test).upper(), operand


def _read_operator(operator: Any) -> tuple[int, int]:
    if str(operator) in _OPERATORS:
        return _OPERATORS[operator]
    if bounds := _RANGE.fullmatch(str(operator)):
        least = int(bounds[1] or 0)
        most = int(bounds[3] or max(least, MAX_WORDS)) if bounds[2] else least
        if least <= most:
            return least, most
    raise Phq9Error(f"The OP {operator!r} is not supported. Use ?, *, +, {{n}} or {{n,m}}.")


def _read_words(words: Any) -> frozenset[str]:
    if not isinstance(words, list | tuple) or not set(map(type, words)) <= {str}:
        raise Phq9Error("Its words must be strings, in a list for IN and NOT_IN.")
    return _normalize_words(tuple(words))


@lru_cache(maxsize=2**12)
def _normalize_words(words: tuple[str, ...]) -> frozenset[str]:
    """The words as `normalize` spells them. Many patterns share a list, hence the cache."""
    spelt = list(map(normalize, words))
    for word, norms in zip(words, spelt, strict=True):
        if len(norms) != 1:
            raise Phq9Error(f"{word!r} is read as {list(norms)}. Give each token one such word.")
    return frozenset([norms[0] for norms in spelt])

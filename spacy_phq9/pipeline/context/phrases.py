"""The notation of cue phrases, such as `^ < never [really] been|felt > @degree`.

docs/context.md describes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import NamedTuple

from ...errors import Phq9Error
from ...text.words import normalize

START, END, NUMBER, YEAR, ANY = _SIGNS = ("^", "$", "#", "####", "*")

Keys = tuple[str, ...]
WordLists = Mapping[str, frozenset[str]]


class Slot(NamedTuple):
    words: frozenset[str]
    optional: bool


@dataclass(frozen=True)
class Phrase:
    """The words of a cue (`core`), and those that must stand `before` and `after` them."""

    before: tuple[Slot, ...]
    core: tuple[Slot, ...]
    after: tuple[Slot, ...]

    def first_words(self) -> Iterator[str]:
        for slot in self.core:
            yield from slot.words
            if not slot.optional:
                return

    def match(self, keys: Keys, start: int) -> tuple[int, int] | None:
        """The end of the longest core at `start`, and the number of words matched around it."""
        ends = _advance(self.core, keys, start, 1)
        if ends and (lefts := _advance(self.before[::-1], keys, start - 1, -1)):
            for end in sorted(ends, reverse=True):
                if rights := _advance(self.after, keys, end, 1):
                    return end, start - 1 - min(lefts) + max(rights) - end
        return None

    def spell_out(self) -> Iterator[tuple[Keys, Keys, Keys]]:
        """Every wording of the three parts."""
        return product(_spell_out(self.before), _spell_out(self.core), _spell_out(self.after))


def to_key(norm: str) -> str:
    """A normalised word as phrases see it. Zero stays itself, since it is an answer."""
    if norm.isdigit() and norm != "0":
        return YEAR if len(norm) == 4 and norm.startswith(("19", "20")) else NUMBER
    return "dollar" if norm == END else norm


def parse_phrase(notation: str, lists: WordLists) -> Phrase:
    before, _, rest = notation.rpartition(" < ")
    core, _, after = rest.partition(" > ")
    phrase = Phrase(*(tuple(_parse_slots(part, lists)) for part in (before, core, after)))
    if all(slot.optional for slot in phrase.core) or ANY in phrase.first_words():
        raise Phq9Error(f"The cue {notation!r} does not start with a word. Give it one.")
    return phrase


def get_list(name: str, lists: WordLists) -> frozenset[str]:
    if name not in lists:
        raise Phq9Error(f"Unknown word list {name!r}. Use one of: {', '.join(sorted(lists))}.")
    return lists[name]


def _parse_slots(notation: str, lists: WordLists) -> Iterator[Slot]:
    for part in notation.split():
        optional = part.startswith("[")
        choices = part.strip("[]").split("|")
        if len(choices) == 1 and part[0] not in "[@" and part not in _SIGNS:
            yield from (Slot(frozenset([to_key(norm)]), False) for norm in normalize(part))
        else:
            yield Slot(frozenset().union(*(_parse_choice(c, lists) for c in choices)), optional)


def _parse_choice(choice: str, lists: WordLists) -> frozenset[str]:
    if choice.startswith("@"):
        return get_list(choice[1:], lists)
    norms = (choice,) if choice in _SIGNS else tuple(map(to_key, normalize(choice)))
    if len(norms) != 1:
        raise Phq9Error(f"The choice {choice!r} in a cue is not one word. Give it its own phrase.")
    return frozenset(norms)


def _advance(slots: Sequence[Slot], keys: Keys, start: int, step: int) -> list[int]:
    """Every position that is left next after `slots` have matched from `start`."""
    positions = [start]
    for words, optional in slots:
        moved = [
            i + step for i in positions if 0 <= i < len(keys) and (keys[i] in words or ANY in words)
        ]
        positions = list({*positions, *moved}) if optional else moved
        if not positions:
            break
    return positions


def _spell_out(slots: Sequence[Slot]) -> list[Keys]:
    choices = [[(word,) for word in slot.words] + [()] * slot.optional for slot in slots]
    return [tuple(chain.from_iterable(wording)) for wording in product(*choices)]

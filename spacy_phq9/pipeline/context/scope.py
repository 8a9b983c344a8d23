"""Which cue of a sentence, if any, reaches a match."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...text.words import find_words
from ..annotations import Mention, Passage
from .cues import MAX_SCOPE, Hit, keep_longest
from .phrases import END, START, Keys, to_key

#: The start and end of a cue, in characters.
Offsets = tuple[int, int]

FIRST_PERSON = frozenset(["i", "me", "my", "myself"])
_OR = frozenset(["or", "nor", "/"])
_PHRASE_ENDS = frozenset([",", "and", "&"])
_STOPS = ("terminate", "pseudo")
# The most words in an item of "not anxious or sad", and of "no chest pain or fatigue".
_ITEM_WORDS = {"adjacent": 1, "list": 3}


class Target(NamedTuple):
    """A match at words `start:end` of a sentence."""

    start: int
    end: int
    symptom: str


class Reading:
    """One sentence as a filter sees it: its words between `^` and `$`, its matches and its cues."""

    def __init__(
        self,
        passage: Passage,
        index: int,
        mentions: Iterable[Mention],
        find_hits: Callable[[Keys], list[Hit]],
    ) -> None:
        self.passage = passage
        self.index = index
        start, end, norms = passage.sentences[index]
        self.keys = to_keys(norms)
        words = find_words(passage.text, start, end)
        self._starts = [start, *(word.start for word in words), end]
        self._ends = [start, *(word.end for word in words), end]
        self.matched = {i for m in mentions for i in range(*self.locate(m)[:2])}
        self.hits = keep_longest(filter(self._is_cue, find_hits(self.keys)))

    def locate(self, mention: Mention) -> Target:
        start = self.word_at(mention.start)
        end = bisect_left(self._starts, mention.end, start, len(self.keys) - 1)
        return Target(start, end, mention.symptom)

    def word_at(self, offset: int) -> int:
        return bisect_right(self._ends, offset, 1, len(self.keys) - 1)

    def offsets(self, start: int, end: int) -> Offsets:
        return self._starts[start], self._ends[end - 1]

    @cached_property
    def is_personal(self) -> bool:
        return not FIRST_PERSON.isdisjoint(self.keys)

    def near(self, target: Target) -> list[Hit]:
        """The hits that could reach the target, in order."""
        first = bisect_left(self.hits, target.start - 2 * MAX_SCOPE, key=lambda hit: hit.start)
        last = bisect_right(self.hits, target.end + MAX_SCOPE, key=lambda hit: hit.start)
        return [hit for hit in self.hits[first:last] if hit.cue.applies_to(target.symptom)]

    def find_governor(self, target: Target) -> Hit | None:
        """The nearest cue before the target that reaches it, or else the nearest after it."""
        if self.is_vetoed(target):
            return None
        facing = _facing(self.near(target), target)
        return next((hit for hit in facing if self._reaches(hit, target)), None)

    def is_vetoed(self, target: Target) -> bool:
        return any(
            hit.cue.direction == "veto" and _gap(hit, target) <= hit.cue.scope
            for hit in self.near(target)
        )

    def find_needed(self, hit: Hit) -> int:
        """The place of the nearest word that meets the `needs` of a hit's cue."""
        places = (i for i in self._cue_starts if self.keys[i] in hit.cue.needs)
        return min(places, key=lambda i: abs(i - hit.start))

    def is_stopped(self, start: int, end: int, symptom: str) -> bool:
        """Whether a scope ends anywhere in words `start:end`."""
        return any(
            hit.cue.direction in _STOPS and start <= hit.start < end
            for hit in self.near(Target(start, end, symptom))
        )

    def _is_cue(self, hit: Hit) -> bool:
        """The "no" of "no energy" belongs to the symptom, and says nothing of its neighbours."""
        if hit.cue.direction in ("forward", "both"):
            return hit.start not in self.matched
        return hit.cue.direction != "backward" or hit.end - 1 not in self.matched

    @cached_property
    def _cue_starts(self) -> list[int]:
        return [hit.start for hit in self.hits if hit.cue.direction not in _STOPS]

    @cached_property
    def _cue_words(self) -> set[str]:
        return {self.keys[i] for i in self._cue_starts}

    def _reaches(self, hit: Hit, target: Target) -> bool:
        cue = hit.cue
        if _gap(hit, target) > cue.scope or (cue.needs and cue.needs.isdisjoint(self._cue_words)):
            return False
        forward = hit.start < target.start
        between = range(hit.end, target.start) if forward else range(target.end, hit.start)
        words = [self.keys[i] for i in between if i not in self.matched]
        words = [word for word in words if word not in cue.through]
        # Notes list findings with commas alone. In a post, such a comma starts a new thought.
        if not words or cue.extent == "clause" or (cue.extent == "list" and not self.is_personal):
            return True
        if cue.extent == "phrase":
            return _PHRASE_ENDS.isdisjoint(words)
        ahead = self.keys[target.end : target.end + 12] if forward else ()
        return _is_or_list(words if forward else words[::-1], ahead, _ITEM_WORDS[cue.extent])


def to_keys(norms: Iterable[str]) -> Keys:
    return (START, *map(to_key, norms), END)


def _gap(hit: Hit, target: Target) -> int:
    return max(target.start - hit.end, hit.start - target.end, 0)


def _facing(hits: list[Hit], target: Target) -> Iterator[Hit]:
    """The hits that point at the target with no stop between, outwards from it."""
    before = [
        hit
        for hit in reversed(hits)
        if hit.start < target.start or (hit.start == target.start and hit.cue.direction in _STOPS)
    ]
    after = [hit for hit in hits if hit.end > target.end]
    for side, direction in ((before, "forward"), (after, "backward")):
        for hit in side:
            if hit.cue.direction in _STOPS:
                break
            if hit.cue.direction in (direction, "both"):
                yield hit


def _is_or_list(words: list[str], ahead: Keys, item_words: int) -> bool:
    """Whether `words` are short items of a list with an "or", of which the target is the next."""
    length = 0
    for word in words:
        length = 0 if word == "," or word in _OR else length + 1
        if length > item_words or word in ("and", "to"):
            return False
    goes_on = bool(ahead) and (ahead[0] == "," or ahead[0] in _OR) and not _OR.isdisjoint(ahead)
    return length == 0 and (goes_on or not _OR.isdisjoint(words))

"""Cues as data: reading them from patterns/cues/, checking them, and finding them in words."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from ...errors import Phq9Error
from ...resources import PATTERNS
from ...symptoms import Subject
from .phrases import Keys, Phrase, WordLists, get_list, parse_phrase

Direction = Literal[
    "forward", "backward", "both", "pseudo", "terminate", "veto", "section", "answer", "speaker"
]
Extent = Literal["adjacent", "phrase", "list", "clause"]

#: No cue reaches over more words than this, which keeps the work for one match bounded.
MAX_SCOPE = 60
_CHOICES = {
    "direction": get_args(Direction),
    "extent": get_args(Extent),
    "subject": get_args(Subject),
}
_STRING_LISTS = ("phrases", "only", "never", "needs")
_FIELDS = (*_CHOICES, *_STRING_LISTS, "scope", "through")


@dataclass(frozen=True)
class Cue:
    """Phrases that act alike. docs/context.md describes the fields."""

    phrases: tuple[Phrase, ...]
    direction: Direction
    scope: int
    extent: Extent
    through: frozenset[str]
    only: frozenset[str]
    never: frozenset[str]
    needs: frozenset[str]

    def applies_to(self, symptom: str) -> bool:
        return symptom not in self.never and (not self.only or symptom in self.only)


class Hit(NamedTuple):
    """A cue at words `start:end` of a sentence, which matched `around` more words beside them."""

    start: int
    end: int
    around: int
    cue: Cue


class CueMatcher:
    def __init__(self, cues: Iterable[Cue]) -> None:
        index = defaultdict(list)
        for cue in cues:
            for phrase in cue.phrases:
                for word in set(phrase.first_words()):
                    index[word].append((phrase, cue))
        self._index = dict(index)

    def __call__(self, keys: Keys) -> list[Hit]:
        return [
            Hit(start, *found, cue)
            for start, key in enumerate(keys)
            for phrase, cue in self._index.get(key, ())
            if (found := phrase.match(keys, start))
        ]


def keep_longest(hits: Iterable[Hit]) -> list[Hit]:
    """The hits that lie in no longer one, in order. Of equals, those with most context stay."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end, -hit.around)):
        if not kept or hit.end > kept[-1].end or hit[:3] == kept[-1][:3]:
            kept.append(hit)
    return kept


def read_cues(name: str) -> dict[str, Any]:
    """The `cues` of one file, and its `words` together with those that all files share."""
    shared, own = (
        tomllib.loads((PATTERNS / "cues" / f"{stem}.toml").read_text(encoding="utf-8"))
        for stem in ("words", name)
    )
    return {"words": shared["words"] | own.get("words", {}), "cues": own.get("cues", [])}


def parse_lists(words: Mapping[str, str]) -> WordLists:
    """Each list is words between spaces, where `@name` stands for an earlier list."""
    lists: dict[str, frozenset[str]] = {}
    for name, text in words.items():
        parts = (get_list(w[1:], lists) if w.startswith("@") else [w] for w in text.split())
        lists[name] = frozenset().union(*parts)
    return lists


def parse_cue(entry: Mapping[str, Any], lists: WordLists) -> Cue:
    _check_cue(entry)
    return Cue(
        phrases=tuple(parse_phrase(phrase, lists) for phrase in entry["phrases"]),
        direction=entry["direction"],
        scope=entry.get("scope", 5),
        extent=entry.get("extent", "phrase"),
        through=get_list(entry["through"], lists) if "through" in entry else frozenset(),
        only=frozenset(entry.get("only", ())),
        never=frozenset(entry.get("never", ())),
        needs=frozenset(entry.get("needs", ())),
    )


def _check_cue(entry: Mapping[str, Any]) -> None:
    if not isinstance(entry, Mapping) or not {"phrases", "direction"} <= entry.keys():
        raise Phq9Error("Give cues as a list of dictionaries, each with 'phrases' and 'direction'.")
    for field, value in entry.items():
        if field not in _FIELDS:
            raise Phq9Error(f"Unknown cue field {field!r}. Use one of: {', '.join(_FIELDS)}.")
        if field in _CHOICES and value not in _CHOICES[field]:
            raise Phq9Error(f"Unknown {field} {value!r}. Use one of: {', '.join(_CHOICES[field])}.")
        if field in _STRING_LISTS and not (
            isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
        ):
            raise Phq9Error(f"A cue's {field!r} is not a list of strings. Make it one.")
        if field == "scope" and value not in range(MAX_SCOPE + 1):
            raise Phq9Error(f"A cue's scope is {value!r}. Give 0 to {MAX_SCOPE} words.")

"""The little English grammar that rewriting a sentence takes, from word lists and no tagger."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from ...resources import PATTERNS

#: A word, with its inner apostrophes and hyphens, or one mark of punctuation.
TOKEN = re.compile(r"\b[iI]\.[eE]\b|\w+(?:['’‘`´-]\w+)*|[^\w\s]|\n")
_APOSTROPHES = str.maketrans("", "", "'’‘`´")


@dataclass(frozen=True)
class Grammar:
    """The lists of patterns/weak/grammar.toml, which explains each."""

    verbs: frozenset[str]
    noun_verbs: frozenset[str]
    stative: frozenset[str]
    adverbs: frozenset[str]
    modals: frozenset[str]
    subjects: frozenset[str]
    numbered: frozenset[str]
    companions: frozenset[str]
    irregular: dict[str, str]

    def is_verb(self, word: str) -> bool:
        return word in self.verbs or word in self.noun_verbs or word in self.irregular

    def is_adverb(self, word: str) -> bool:
        return word in self.adverbs or (word.endswith("ly") and not self.is_verb(word))

    def third_person(self, verb: str) -> str:
        if verb in self.irregular:
            return self.irregular[verb]
        if verb.endswith(("s", "x", "z", "ch", "sh")):
            return verb + "es"
        if verb.endswith("y") and verb[-2] not in "aeiou":
            return verb[:-1] + "ies"
        return verb + "s"


@cache
def read_grammar() -> Grammar:
    lists = tomllib.loads((PATTERNS / "weak" / "grammar.toml").read_text(encoding="utf-8"))
    irregular = lists.pop("irregular")
    return Grammar(irregular=irregular, **{k: frozenset(v.split()) for k, v in lists.items()})


def fold(word: str) -> str:
    """A word as the lists spell it."""
    return word.lower().translate(_APOSTROPHES)

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import Phq9Error
from ..resources import PATTERNS
from ..symptoms import SYMPTOMS
from ..text.words import Word, find_words
from .annotations import Mention, get_passage, set_mentions
from .matcher import Match, Step, WordMatcher, compile_pattern
from .storage import Stored

#: The label of a pattern that excludes the matches that it overlaps.
OTHER_SENSE = "other_sense"
LABELS = (*SYMPTOMS, OTHER_SENSE)
_CONJUNCTIONS = frozenset(["and", "or", "but", "because"])


@Language.factory("phq9_ruler", default_config={"builtin": True}, assigns=["doc.spans"])
def make_ruler(nlp: Language, name: str, builtin: bool) -> "Ruler":
    return Ruler(builtin=builtin)


def read_patterns() -> list[dict[str, Any]]:
    """The built-in patterns."""
    files = (PATTERNS / f"{label}.jsonl" for label in LABELS)
    return [pattern for file in files for pattern in srsly.read_jsonl(file)]  # type: ignore[misc]


@dataclass(frozen=True)
class _Rule:
    label: str
    id: str
    steps: tuple[Step, ...]
    #: The symptoms whose matches it excludes.
    excludes: tuple[str, ...]


class Ruler(Stored):
    """Find the symptoms' patterns in each sentence's normalised words.

    Without `builtin`, it starts with no patterns.
    """

    def __init__(self, *, builtin: bool = True) -> None:
        self.set_state({"patterns": read_patterns() if builtin else []})

    def __len__(self) -> int:
        return len(self._patterns)

    @property
    def patterns(self) -> list[dict[str, Any]]:
        """A copy of the patterns, in the format that `add_patterns` takes."""
        return deepcopy(self._patterns)

    def add_patterns(self, patterns: Iterable[Mapping[str, Any]]) -> None:
        """Add EntityRuler patterns, each with an id. If one is at fault, none is added."""
        added = list(patterns)
        rules = _compile_rules(added)
        self._use(self._patterns + [deepcopy(dict(p)) for p in added], self._rules + rules)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations(doc, self.match(doc))
        return doc

    def match(self, doc: Doc) -> list[Mention]:
        """The Doc's matches in the order of its text, without changing it."""
        passage = get_passage(doc)
        mentions: list[Mention] = []
        for start, end, norms in passage.sentences:
            # The added stop lets a pattern ask for the end of a clause, however that was typed.
            matches = self._matcher((*norms, "."))
            if matches and (found := self._longest(matches)):
                words = find_words(passage.text, start, end)
                mentions.extend(self._make_mentions(found, matches, words))
        return sorted(mentions, key=lambda m: (m.start, m.end, m.symptom))

    def set_annotations(self, doc: Doc, mentions: Iterable[Mention]) -> None:
        """Make these mentions the Doc's only evidence."""
        set_mentions(doc, mentions)

    def get_state(self) -> dict[str, Any]:
        return {"patterns": self._patterns}

    def set_state(self, state: dict[str, Any]) -> None:
        # A saved pipeline most often holds the patterns that are compiled already.
        if state["patterns"] != getattr(self, "_patterns", None):
            self._use(state["patterns"], _compile_rules(state["patterns"]))

    def _use(self, patterns: list[dict[str, Any]], rules: list[_Rule]) -> None:
        self._patterns = patterns
        self._rules = rules
        self._matcher = WordMatcher([rule.steps for rule in rules])

    def _longest(self, matches: list[Match]) -> list[Match]:
        """The symptoms' matches, less those that overlap a longer one of the same symptom."""
        kept = []
        taken: set[tuple[str, int]] = set()
        # Of equals the later wins: "no sleep problems" is about sleep problems, not no sleep.
        for match in sorted(matches, key=lambda m: (m.start - m.end, -m.start, m.pattern)):
            label = self._rules[match.pattern].label
            places = [(label, i) for i in range(match.start, match.end)]
            if label != OTHER_SENSE and taken.isdisjoint(places):
                taken.update(places)
                kept.append(match)
        return kept

    def _make_mentions(
        self, found: list[Match], matches: list[Match], words: list[Word]
    ) -> Iterator[Mention]:
        senses = {
            (symptom, i): match
            for match in sorted(matches, key=lambda m: m.end - m.start)
            for symptom in self._rules[match.pattern].excludes
            for i in range(match.start, match.end)
        }
        for match in found:
            rule = self._rules[match.pattern]
            if places := _trim(match, words):
                start, end = _offsets(places, words)
                sense = next(
                    (senses[rule.label, i] for i in places if (rule.label, i) in senses), None
                )
                if sense and (cue := _trim(sense, words)):
                    yield Mention(
                        rule.label, start, end, rule.id, 1.0, "other_sense", _offsets(cue, words)
                    )
                else:
                    yield Mention(rule.label, start, end, rule.id)


def _trim(match: Match, words: Sequence[Word]) -> range:
    """The places of a match's words, less punctuation and conjunctions at either end."""
    places = range(match.start, min(match.end, len(words)))
    worded = [
        i for i in places if words[i].norm[0].isalnum() and words[i].norm not in _CONJUNCTIONS
    ]
    return range(worded[0], worded[-1] + 1) if worded else places


def _offsets(places: range, words: Sequence[Word]) -> tuple[int, int]:
    return words[places[0]].start, words[places[-1]].end


def _compile_rules(patterns: Iterable[Any]) -> list[_Rule]:
    rules = []
    for number, pattern in enumerate(patterns, 1):
        if not isinstance(pattern, Mapping):
            raise Phq9Error("Give a list of dictionaries, each with a label, a pattern and an id.")
        if not pattern.get("id") or not isinstance(pattern["id"], str):
            raise Phq9Error(f"Pattern {number} has no id. Give it a string as its 'id'.")
        try:
            rules.append(_compile_rule(pattern))
        except Phq9Error as error:
            raise Phq9Error(f"Pattern {pattern['id']!r}: {error}") from None
    return rules


def _compile_rule(pattern: Mapping[str, Any]) -> _Rule:
    label = pattern.get("label")
    if label not in LABELS:
        raise Phq9Error(f"Its label {label!r} is unknown. Use one of {', '.join(LABELS)}.")
    excludes = pattern.get("excludes", SYMPTOMS) if label == OTHER_SENSE else ()
    if not isinstance(excludes, list | tuple) or any(name not in SYMPTOMS for name in excludes):
        raise Phq9Error(f"Its 'excludes' must be a list drawn from {', '.join(SYMPTOMS)}.")
    return _Rule(label, pattern["id"], compile_pattern(pattern.get("pattern", "")), tuple(excludes))

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

from spacy.tokens import Doc

from ...symptoms import Reason
from ..annotations import HEADS, SHOWN, Mention, Passage, get_mentions, get_passage, set_mentions
from ..storage import Stored
from .cues import Cue, CueMatcher, Hit, parse_cue, parse_lists, read_cues
from .phrases import Keys, WordLists
from .scope import Offsets, Reading
from .sections import Sections


class ContextFilter(Stored):
    """Exclude, for `reason`, each match that a cue of patterns/cues/`reason`.toml reaches.

    No cue excludes a symptom in `spares`. Without `built_in`, it starts with no cues at all.
    """

    def __init__(
        self, reason: Reason, *, spares: Iterable[str] = (), built_in: bool = True
    ) -> None:
        self.reason = reason
        self._spares = frozenset(spares)
        self._state = read_cues(reason if built_in else "words")

    def __call__(self, doc: Doc) -> Doc:
        if doc.spans.get(SHOWN):
            mentions = get_mentions(doc)
            if cues := self.find_cues(get_passage(doc), mentions):
                excluded = {m: replace(m, reason=self.reason, cue=cue) for m, cue in cues.items()}
                set_mentions(doc, [excluded.get(m, m) for m in mentions])
        return doc

    def add_cues(self, cues: Iterable[Mapping[str, Any]]) -> None:
        """Add cues with the fields of those in patterns/cues/. If one is wrong, none is added."""
        cues = list(cues)
        for entry in cues:
            self._parse(entry)
        added = [deepcopy(dict(entry)) for entry in cues]
        self.set_state(self._state | {"cues": self._state["cues"] + added})

    def get_state(self) -> dict[str, Any]:
        return self._state

    def set_state(self, state: dict[str, Any]) -> None:
        self.__dict__ = self.__getstate__() | {"_state": state}

    def __getstate__(self) -> dict[str, Any]:
        """The attributes, less the matchers, which are built from the state at first use."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def find_cues(self, passage: Passage, mentions: list[Mention]) -> dict[Mention, Offsets]:
        """The cue that reaches each mention, for those that have no reason yet."""
        if not passage.sentences:
            return {}
        by_sentence = defaultdict(list)
        for mention in mentions:
            if mention.source != HEADS:
                by_sentence[passage.index_at(mention.start)].append(mention)
        sections = self._find_sections(passage)
        cues = {}
        for index, group in by_sentence.items():
            if counted := [m for m in group if not m.reason and m.symptom not in self._spares]:
                reading = Reading(passage, index, group, self._find_hits)
                for mention in counted:
                    cue = self._find_cue(reading, mention)
                    if cue is None and sections:
                        cue = _find_header(sections, reading, mention)
                    if cue:
                        cues[mention] = cue
        return cues

    def _find_cue(self, reading: Reading, mention: Mention) -> Offsets | None:
        hit = reading.find_governor(reading.locate(mention))
        if hit and hit.cue.needs:
            # "If" tells a reader more than the "will" that needs it.
            start = reading.find_needed(hit)
            return reading.offsets(start, start + 1)
        return hit and reading.offsets(hit.start, hit.end)

    def _find_hits(self, keys: Keys) -> list[Hit]:
        return self._matcher(keys)

    def _find_sections(self, passage: Passage) -> Sections | None:
        matcher = self._section_matcher
        return Sections(passage, matcher, self._lists["title"]) if matcher else None

    def _parse(self, entry: Mapping[str, Any]) -> Cue:
        return parse_cue(entry, self._lists)

    @cached_property
    def _lists(self) -> WordLists:
        return parse_lists(self._state["words"])

    @cached_property
    def _cues(self) -> list[Cue]:
        return [self._parse(entry) for entry in self._state["cues"]]

    @cached_property
    def _matcher(self) -> CueMatcher:
        return CueMatcher(cue for cue in self._cues if cue.direction not in ("section", "speaker"))

    @cached_property
    def _section_matcher(self) -> CueMatcher | None:
        cues = [cue for cue in self._cues if cue.direction == "section"]
        return CueMatcher(cues) if cues else None


def _find_header(sections: Sections, reading: Reading, mention: Mention) -> Offsets | None:
    section = sections.at(mention.start)
    if section is None or not section.cue.applies_to(mention.symptom):
        return None
    if reading.is_vetoed(reading.locate(mention)):
        return None
    if section.cue.extent == "list":
        # An item may speak for itself: "- reports insomnia".
        first, last = reading.word_at(section.start), reading.word_at(mention.start)
        if reading.is_stopped(max(first, last - section.cue.scope), last, mention.symptom):
            return None
    return section.header

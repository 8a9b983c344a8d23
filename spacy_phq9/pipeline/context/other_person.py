import re
from functools import cached_property

from ...symptoms import Subject
from ...text.words import find_words
from ..annotations import Mention
from .base import ContextFilter
from .cues import Cue, CueMatcher
from .phrases import to_key
from .scope import FIRST_PERSON, Offsets, Reading

_QUOTE = re.compile(r'["“”]|&quot;')
# In characters: the longest quotation, and the longest "my sister once said".
_QUOTATION, _ATTRIBUTION = 300, 60


class OtherPersonFilter(ContextFilter):
    """Exclude matches that are not the `subject`'s own."""

    def __init__(self, *, subject: Subject = "writer") -> None:
        super().__init__("other_person")
        self.subject = subject

    def _find_cue(self, reading: Reading, mention: Mention) -> Offsets | None:
        # In a note, a relative who is quoted as saying "he can't sleep" speaks of the patient.
        can_be_quoted = self.subject == "writer" or reading.is_personal
        if can_be_quoted and (speaker := self._find_speaker(reading.passage.text, mention)):
            return speaker
        start, end, _ = reading.locate(mention)
        if not FIRST_PERSON.isdisjoint(reading.keys[start:end]):
            return None
        cue = super()._find_cue(reading, mention)
        if cue is None and self.subject == "writer":
            # The match may name its own owner: "hates herself".
            owners = (i for i in range(start, end) if reading.keys[i] in self._lists["not_writer"])
            return next((reading.offsets(i, i + 1) for i in owners), None)
        return cue

    def _find_speaker(self, text: str, mention: Mention) -> Offsets | None:
        """The "she said" before or after a quotation that holds the mention."""
        marks = list(_QUOTE.finditer(text, max(0, mention.start - _QUOTATION), mention.start))
        if not marks or not text[marks[-1].end() : marks[-1].end() + 1].isalnum():
            return None
        windows = [(max(0, marks[-1].start() - _ATTRIBUTION), marks[-1].end())]
        if closing := _QUOTE.search(text, mention.end, mention.end + _QUOTATION):
            windows.append((closing.start(), closing.end() + _ATTRIBUTION))
        for is_after, window in enumerate(windows):
            words = find_words(text, *window)
            for hit in self._speaker_matcher(tuple(to_key(word.norm) for word in words)):
                if hit.start == 1 if is_after else hit.end == len(words) - 1:
                    return words[hit.start].start, words[hit.end - 1].end
        return None

    @cached_property
    def _cues(self) -> list[Cue]:
        entries = self._state["cues"]
        return [self._parse(e) for e in entries if e.get("subject", self.subject) == self.subject]

    @cached_property
    def _speaker_matcher(self) -> CueMatcher:
        return CueMatcher(cue for cue in self._cues if cue.direction == "speaker")

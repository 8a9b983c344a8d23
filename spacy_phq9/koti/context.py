"""What a note says by a keyword: the context filters, with clinical cues and the task's own."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from ..errors import Phq9Error
from ..pipeline.annotations import Mention, Passage, Sentence
from ..pipeline.context.base import ContextFilter
from ..pipeline.context.negation import NegationFilter
from ..pipeline.context.other_person import OtherPersonFilter
from ..pipeline.context.scope import Offsets
from ..resources import PATTERNS
from ..text.words import normalize
from .keywords import Match
from .task import Context, Task

# In characters: how far a family history reaches when no header follows it.
_MAX_REACH = 600
# The sentences before and after its own that a wide step reads.
_BEFORE, _AFTER = 2, 3


class Step(NamedTuple):
    """Cues that move a keyword from one of the contexts `reads` to `gives`."""

    gives: Context
    reads: tuple[Context, ...]
    #: The filter of the symptom pipeline whose cues it starts from.
    base: Callable[[], ContextFilter] | None = None
    #: Whether it reads the neighbouring sentences too, with "¶" for a line break.
    wide: bool = False


_STATED: tuple[Context, ...] = ("affirmed", "implied", "past")
_ANY: tuple[Context, ...] = (*_STATED, "denied")
#: In order. But for `naming`, the first step whose cue reaches a keyword settles its context.
STEPS = {
    "naming": Step("implied", ("related",), wide=True),
    "other_sense": Step("other_sense", _ANY),
    "relative": Step("relative", _ANY, partial(OtherPersonFilter, subject="patient")),
    "resumed": Step("affirmed", _STATED, wide=True),
    "hypothetical": Step("hypothetical", _ANY, partial(ContextFilter, "conditional")),
    "ended": Step("past", _ANY, wide=True),
    "denied": Step("denied", _STATED, NegationFilter),
    "past": Step("past", _STATED, partial(ContextFilter, "past")),
    "affirmed": Step("affirmed", ("implied",)),
}


class ContextReader:
    def __init__(self, task: Task) -> None:
        own = read_cues(f"tasks/{task.cues}") if isinstance(task.cues, str) else task.cues
        try:
            _check_tables(own)
            filters = {name: _make_filter(name, own) for name in STEPS}
        except Phq9Error as error:
            raise Phq9Error(f"Task {task.name!r}: {error}") from None
        self._filters = {name: found for name, found in filters.items() if found}

    def __call__(
        self, text: str, sentences: list[Offsets], contexts: Mapping[Match, Context]
    ) -> dict[Match, tuple[Context, Offsets]]:
        """The context and cue of each keyword that a cue moves from where it starts."""
        steps = {name: STEPS[name] for name in self._filters}
        if not any(
            context in step.reads for step in steps.values() for context in contexts.values()
        ):
            return {}
        passage = Passage(text, [Sentence(i, j, normalize(text[i:j])) for i, j in sentences])
        matches = {Mention(m.keyword, m.start, m.end, source="keyword"): m for m in contexts}
        unsettled = {mention: contexts[match] for mention, match in matches.items()}
        moved = {}
        for name, step in steps.items():
            asked = [mention for mention, context in unsettled.items() if context in step.reads]
            for mention, cue in self._find_cues(name, passage, asked):
                moved[matches[mention]] = (step.gives, cue)
                if name == "naming":
                    unsettled[mention] = step.gives
                else:
                    del unsettled[mention]
        return moved

    def _find_cues(
        self, name: str, passage: Passage, mentions: list[Mention]
    ) -> Iterator[tuple[Mention, Offsets]]:
        if not mentions:
            return
        parts = _widen(passage, mentions) if STEPS[name].wide else [(passage, mentions)]
        for part in parts:
            for mention, cue in self._filters[name].find_cues(*part).items():
                if mention.start - cue[1] <= _MAX_REACH:
                    yield mention, cue


@cache
def read_cues(name: str) -> dict[str, Any]:
    return tomllib.loads((PATTERNS / "koti" / f"{name}.toml").read_text(encoding="utf-8"))


def _check_tables(cues: Mapping[str, Any]) -> None:
    for name, value in cues.items():
        if name == "words":
            if not isinstance(value, Mapping) or not all(
                isinstance(v, str) for v in value.values()
            ):
                raise Phq9Error("The cues' 'words' must map names to strings of words.")
        elif name not in STEPS:
            raise Phq9Error(f"Unknown kind of cue {name!r}. Use one of: {', '.join(STEPS)}.")
        elif not isinstance(value, list):
            raise Phq9Error(f"The cues {name!r} are not a list. Head each with [[cues.{name}]].")


def _make_filter(name: str, own: Mapping[str, Any]) -> ContextFilter | None:
    clinical, base = read_cues("clinical"), STEPS[name].base
    if base is None and name not in own:
        return None
    found = base() if base else ContextFilter("other_sense", built_in=False)
    state = found.get_state()
    # The clinical cues have a family-history header of their own, which "social" may share.
    cues = [c for c in state["cues"] if c["direction"] != "section" or c.get("extent") == "list"]
    words = state["words"] | clinical["words"] | own.get("words", {})
    found.set_state({"words": words, "cues": cues + clinical.get(name, [])})
    found.add_cues(own.get(name, []))
    return found


def _widen(passage: Passage, mentions: list[Mention]) -> Iterator[tuple[Passage, list[Mention]]]:
    """For each sentence that has mentions: it and its neighbours as one sentence."""
    text, sentences = passage.text.replace("\n", "¶"), passage.sentences
    by_sentence = defaultdict(list)
    for mention in mentions:
        by_sentence[passage.index_at(mention.start)].append(mention)
    for index, group in by_sentence.items():
        near = sentences[max(0, index - _BEFORE) : index + _AFTER + 1]
        start, end = near[0].start, near[-1].end
        yield Passage(text, [Sentence(start, end, normalize(text[start:end]))]), group

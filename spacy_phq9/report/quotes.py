"""Quotations as the page draws them: runs of text, plain or marked."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .rows import Row
from .spans import cut_text

#: Each is a string, or [text, CSS classes], and then the numbers of the notes that end with it.
Runs = list[str | list[Any]]

# Where highlights overlap, the first of these shows. Self-harm is never painted over.
_KINDS = ("harm", "harm excluded", "shown", "excluded", "cue")
# Sentences this close have only white space between them.
_MAX_SPACE = 2


class Highlight(NamedTuple):
    start: int
    end: int
    kind: str
    number: int | None = None


def mark_text(text: str, highlights: Sequence[Highlight], offset: int = 0) -> Runs:
    """`text` starts at `offset` in the document that the highlights point into."""
    runs: Runs = []
    for run in cut_text(text, [(h.start - offset, h.end - offset) for h in highlights]):
        if not run.inside:
            runs.append(run.text)
            continue
        kind = min((highlights[i].kind for i in run.inside), key=_KINDS.index)
        numbers = [highlights[i].number for i in run.closes if highlights[i].number]
        runs.append([run.text, kind, numbers] if numbers else [run.text, kind])
    return runs


def quote_post(text: str | None, evidence: Sequence[Row], *, numbered: bool = True) -> Runs | None:
    """A post with its evidence marked. With no `text`, the evidence's own sentences stand in."""
    highlights = []
    for number, item in enumerate(evidence, 1):
        harm, excluded = item["symptom"] == "self_harm", bool(item["excluded"])
        kind = " ".join(["harm"] * harm + ["excluded"] * excluded) or "shown"
        highlights.append(Highlight(item["start"], item["end"], kind, number if numbered else None))
        if item["cue_start"] is not None:
            # pandas makes floats of a field that may be null.
            highlights.append(Highlight(int(item["cue_start"]), int(item["cue_end"]), "cue"))
    if text is not None:
        return mark_text(text, highlights)
    runs: Runs = []
    end = 0
    for start, passage in _join_sentences(evidence):
        if start - end > _MAX_SPACE:
            runs.append([" … " if runs else "… ", "gap"])
        elif runs:
            runs.append(" ")
        runs += mark_text(passage, highlights, start)
        end = start + len(passage)
    return runs or None


def _join_sentences(evidence: Iterable[Row]) -> list[tuple[int, str]]:
    passages: list[tuple[int, str]] = []
    for start, text in sorted(
        {(e["sentence_start"], e["sentence"]) for e in evidence if e["text"]}
    ):
        if passages and (overlap := passages[-1][0] + len(passages[-1][1]) - start) > 0:
            passages[-1] = passages[-1][0], passages[-1][1] + text[overlap:]
        else:
            passages.append((start, text))
    return passages

"""Cut a text at the edges of its highlights, which may overlap."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Run(NamedTuple):
    text: str
    #: The indices of the spans that cover it.
    inside: list[int]
    #: Those of them that end where it does.
    closes: list[int]


def cut_text(text: str, spans: Sequence[tuple[int, int]]) -> list[Run]:
    """Runs that add up to `text`. Whatever part of a span lies outside the text is ignored."""
    starts, ends = defaultdict(list), defaultdict(list)
    for index, (start, end) in enumerate(spans):
        start, end = max(start, 0), min(end, len(text))
        if start < end:
            starts[start].append(index)
            ends[end].append(index)
    runs = []
    inside: set[int] = set()
    for start, end in pairwise(sorted({0, len(text), *starts, *ends})):
        inside = inside.difference(ends[start]).union(starts[start])
        runs.append(Run(text[start:end], sorted(inside), ends[end]))
    return runs

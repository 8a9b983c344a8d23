"""One text's evidence, drawn for a terminal."""

import re
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from .wording import NOTHING_FOUND, name_reason

# Control characters could move the cursor, and bidirectional overrides reorder the line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def make_printable(text: str) -> str:
    """Put a space for each character that a terminal would obey. Offsets stay as they were."""
    return _UNPRINTABLE.sub(" ", text)


def draw_evidence(text: str | None, row: Mapping[str, Any]) -> Group:
    """The text with its evidence marked, over a table that says the same without colour.

    `row` is a post's row, as `to_dict` gives it. With no `text`, there is only the table.
    """
    evidence = row["evidence"]
    parts: list[Text | Table] = []
    if text is not None:
        marked = Text("\n".join(map(make_printable, text.split("\n"))))
        for item in evidence:
            style = "underline" if item["excluded"] else "bold reverse"
            marked.stylize(style, item["start"], item["end"])
        parts.append(marked)
    if evidence:
        columns = [Column(name, overflow="fold") for name in ("symptom", "words", "counted")]
        table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
        for item in sorted(evidence, key=lambda item: item["symptom"] != "self_harm"):
            stress = item["symptom"] == "self_harm" or not item["excluded"]
            cells = item["symptom"], _quote(item["text"]), _give_verdict(item)
            table.add_row(*map(Text, cells), style="bold" if stress else None)
        parts.append(table)
    if all(item["excluded"] for item in evidence):
        parts.append(Text(NOTHING_FOUND))
    return Group(*parts)


def _give_verdict(item: Mapping[str, Any]) -> str:
    if not item["excluded"]:
        return f"yes, score {item['score']:.2f}"
    cue = f" (cue {_quote(item['cue'])})" if item["cue"] else ""
    return f"no, {name_reason(item['excluded'])}{cue}"


def _quote(words: str | None) -> str:
    return f'"{make_printable(words)}"' if words else ""

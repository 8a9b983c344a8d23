"""A command's input and output: checked before any model loads, then read and written."""

import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..corpus.writers import Row, check_output, format_json_line, write_results
from ..errors import Phq9Error
from ..resources import EXAMPLES
from ..symptoms import SYMPTOMS
from .terminal import print_note, print_results


def choose_inputs(files: list[Path] | None, example: bool = False) -> list[Path]:
    if files and example:
        raise Phq9Error("--example takes the place of FILE. Give one or the other.")
    if not files and not example:
        raise Phq9Error("There is no input. Name a file of posts, or try: phq9 score --example")
    return files or [EXAMPLES / "posts.jsonl"]


def check_outputs(outputs: Iterable[Path | None], inputs: Collection[Path]) -> None:
    named = [path for path in outputs if path]
    for path in named:
        check_output(path, inputs)
    if len({str(path.resolve()).casefold() for path in named}) < len(named):
        raise Phq9Error(f"{named[-1]}: Two outputs have this name. Choose another for one.")


def check_kept(names: Iterable[str], row: type[Any]) -> None:
    """Refuse a kept column that one of the dataclass `row`'s own would hide."""
    taken = {field.name for field in fields(row)}
    if "symptoms" in taken:
        taken |= {*SYMPTOMS, "self_harm_posts"}
    for name in names:
        # A row's own id, user and time are those of the input, so nothing is lost.
        if name in taken - {"id", "user", "time", "kept"}:
            raise Phq9Error(f"The output has its own {name!r}. To keep that column, rename it.")


def deliver(
    results: Iterable[Row], output: Path | None, show: Callable[[Any], None] = print_results
) -> None:
    """Write the rows to `output`. With none, `show` them on a terminal, or give a pipe JSON."""
    if output:
        write_results(results, output)
        print_note(f"Wrote {output}")
    elif sys.stdout.isatty():
        show(results)
    else:
        # As bytes, so that a pipe gets UTF-8 whatever the locale.
        sys.stdout.buffer.writelines(map(format_json_line, results))
        sys.stdout.buffer.flush()

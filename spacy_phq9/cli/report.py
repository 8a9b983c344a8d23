from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..corpus.writers import check_output
from ..errors import Phq9Error
from ..report.limits import MAX_ROWS, SUFFIXES
from ..report.rows import Row, holds_results, read_rows
from ..runs.manifest import remove_manifest
from ..users.columns import Columns
from . import options
from .files import choose_inputs
from .options import ModelOptions
from .privacy import PrivacyOptions
from .reading import ReadOptions
from .running import RunOptions
from .score import run_score
from .summary import SummaryOptions
from .terminal import print_note, print_warning

# Of the options for reading, those that apply to an earlier run's rows too.
_ROW_OPTIONS = ("keep", "user", "limit")


def report(
    files: options.Files = None,
    output: Annotated[Path, Option("--output", "-o", help="The .html file.")] = Path("report.html"),
    example: options.Example = False,
    max_rows: Annotated[
        int, Option(min=1, metavar="N", help="The most users or notes. Self-harm is kept first.")
    ] = MAX_ROWS,
    *,
    model: ModelOptions,
    summary: SummaryOptions,
    privacy: PrivacyOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Write a page to read, from posts or from the output of score, symptoms or notes classify."""
    paths = choose_inputs(files, example)
    others = [*summary.files, *privacy.files]
    earlier = [path for path in paths if holds_results(path)]
    if earlier and len(earlier) < len(paths):
        raise Phq9Error(f"{earlier[0]}: This holds results, and another input does not. Drop one.")

    from ..report.page import write_report

    if earlier:
        check_output(output, [*paths, *others], SUFFIXES)
        _warn_of_unused(model, summary, reading, running)
        keep = tuple(reading.keep or ())
        protection = privacy.make_privacy(Columns(keep=keep))
        rows = map(protection.apply, _select(read_rows(paths), reading))
        notices = write_report(rows, output, max_rows=max_rows, keep=keep)
        remove_manifest(output)
    else:
        source = reading.open(paths)
        check_output(output, [*source.files, *others], SUFFIXES)
        with run_score(
            source, output, model, summary, privacy, running, command="report", excerpts=True
        ) as users:
            notices = write_report(users, output, max_rows=max_rows)
    for notice in notices:
        print_note(notice)
    print_note(f"Wrote {output}")


def _select(rows: Iterable[Row], reading: ReadOptions) -> Iterator[Row]:
    users = set(reading.user or ())
    return islice((row for row in rows if not users or row.get("user") in users), reading.limit)


def _warn_of_unused(*groups: Any) -> None:
    unused = [
        f"--{field.name.replace('_', '-')}"
        for group in groups
        for field in fields(group)
        if getattr(group, field.name) != field.default and field.name not in _ROW_OPTIONS
    ]
    if unused:
        print_warning(f"The input is scored already, so these do nothing: {', '.join(unused)}.")

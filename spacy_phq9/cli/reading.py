"""The options of every command that reads posts or notes."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from ..corpus.files import Paths
from ..corpus.source import Source
from ..errors import Phq9Error
from ..users.columns import Columns, get_value
from .groups import panel
from .terminal import print_note, print_warning

_columns = panel("Columns (found by their usual names, unless named here)")
_column = partial(_columns, metavar="COLUMN")
_reading = panel("Reading")


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Source`."""

    text_column: Annotated[str | None, _column("The text of a post or note.")] = None
    user_column: Annotated[str | None, _column("Who wrote it.")] = None
    id_column: Annotated[str | None, _column("The id of a post or note.")] = None
    time_column: Annotated[str | None, _column("When it was written.")] = None
    time_format: Annotated[
        str | None, _columns("As '%d/%m/%Y' or 'excel', for times neither ISO nor epoch.", "FORMAT")
    ] = None
    label_column: Annotated[str | None, _column("The label of a user or a note.")] = None
    keep: Annotated[list[str] | None, _column("Carry this to the output. Repeatable.")] = None
    user: Annotated[list[str] | None, _reading("Only this user. Repeatable.", "ID")] = None
    subreddit: Annotated[list[str] | None, _reading("Only this one. Repeatable.", "NAME")] = None
    since: Annotated[str | None, _reading("Only posts from this time on.", "DATE")] = None
    before: Annotated[str | None, _reading("Only posts before this time.", "DATE")] = None
    limit: Annotated[int | None, _reading("Stop after this many texts.", "N", min=1)] = None
    skip_bad: Annotated[bool, _reading("Count bad rows and go on.", None, "--skip-bad")] = False
    encoding: Annotated[str, _reading("Such as 'cp1252' or 'utf-16'.", "NAME")] = "utf-8"
    sheet: Annotated[str | None, _reading("A workbook's sheet.", "NAME")] = None
    literal_quotes: Annotated[
        bool, _reading('In a CSV or TSV, a " is only text.', None, "--literal-quotes")
    ] = False
    labels: Annotated[
        list[Path] | None, _reading("eRisk's labels or n2c2's judgments. Repeatable.", "FILE")
    ] = None

    def open(self, files: Paths, *, split: str | None = None, disease: str | None = None) -> Source:
        columns = Columns(
            text=self.text_column,
            user=self.user_column,
            id=self.id_column,
            time=self.time_column,
            time_format=self.time_format,
            label=self.label_column,
            keep=tuple(self.keep or ()),
        )
        return Source(
            files,
            columns,
            users=self.user or (),
            subreddits=self.subreddit or (),
            since=_parse_date(self.since, "--since"),
            before=_parse_date(self.before, "--before"),
            split=split,
            limit=self.limit,
            skip_bad=self.skip_bad,
            encoding=self.encoding,
            sheet=self.sheet,
            literal_quotes=self.literal_quotes,
            labels=self.labels or (),
            disease=disease,
        )


def report_counts(source: Source) -> None:
    """Say on standard error which files and rows the last read left out, if any."""
    if others := source.passed_over:
        print_note(
            f"Passed over {others[0]}" + (f" and {len(others) - 1:,} more." if others[1:] else ".")
        )
    counts = source.counts
    if left_out := counts.describe_left_out():
        print_note(f"Read {counts.posts:,} of {counts.rows:,} rows. Left out: {left_out}.")
    for problem in source.problems:
        print_note(f"Skipped {problem}")
    if source.undated:
        print_note(f"Some times are left empty. {source.undated}")
    if source.early:
        print_warning(
            f"{source.early} A number is read as seconds since then, which keeps the posts' order. "
            "For true dates, give --time-column or --time-format."
        )


def warn_of_splits(source: Source) -> None:
    first = islice(source.read_rows(), 1)
    if source.split is None and any(get_value(record.values, "split") for record, _ in first):
        print_warning("Rows of every split will train, test rows too. Choose with --split train.")


def _parse_date(text: str | None, flag: str) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise Phq9Error(f"{text!r} is not a date. Write it as {flag} 2024-04-03.") from None

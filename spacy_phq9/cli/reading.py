"""The options of every command that reads posts or notes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..corpus.records import Paths
from ..corpus.source import Source
from ..users.posts import Columns
from ..users.times import parse_time
from .terminal import print_note

_COLUMNS = "Columns (found by their usual names, unless named here)"


def _column(help: str, metavar: str = "COLUMN") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel=_COLUMNS)


def _reading(help: str, metavar: str | None = None, *names: str, **settings: Any) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Reading", **settings)


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Source`."""

    text_column: Annotated[str | None, _column("The text of a post.")] = None
    user_column: Annotated[str | None, _column("Who wrote it.")] = None
    id_column: Annotated[str | None, _column("The id of a post.")] = None
    time_column: Annotated[str | None, _column("When it was written.")] = None
    time_format: Annotated[
        str | None, _column("As '%d/%m/%Y', for times neither ISO nor epoch.", "FORMAT")
    ] = None
    label_column: Annotated[str | None, _column("The label of a user or a note.")] = None
    keep: Annotated[list[str] | None, _column("Carry this to the output. Repeatable.")] = None
    user: Annotated[list[str] | None, _reading("Only this user. Repeatable.", "ID")] = None
    subreddit: Annotated[list[str] | None, _reading("Only this one. Repeatable.", "NAME")] = None
    since: Annotated[str | None, _reading("Only posts from this time on.", "DATE")] = None
    before: Annotated[str | None, _reading("Only posts before this time.", "DATE")] = None
    limit: Annotated[int | None, _reading("Stop after this many posts.", "N", min=1)] = None
    skip_bad: Annotated[bool, _reading("Count bad rows and go on.", None, "--skip-bad")] = False
    encoding: Annotated[str, _reading("Such as 'cp1252' or 'utf-16'.", "NAME")] = "utf-8"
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
            since=parse_time(self.since),
            before=parse_time(self.before),
            split=split,
            limit=self.limit,
            skip_bad=self.skip_bad,
            encoding=self.encoding,
            labels=self.labels or (),
            disease=disease,
        )


def report_counts(source: Source) -> None:
    """Say on standard error which rows the last read left out, if any."""
    counts = source.counts
    if counts.rows != counts.posts:
        print_note(f"Read {counts.posts:,} of {counts.rows:,} rows.")

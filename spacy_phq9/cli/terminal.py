"""Tables, notes and the progress bar. Anything from an input is printed as plain text."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, islice
from typing import Any

from rich import box, progress
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from ..report.terminal import make_printable
from ..users.results import AssessmentResult, Evidence, PostResult, Result, UserResult

_ROWS_PER_TABLE = 1_000
_SCORE_CAPTION = (
    "A score is not a diagnosis, a PHQ-9 total or a probability. -o saves all evidence."
)


def print_note(message: str) -> None:
    print(make_printable(message), file=sys.stderr)


def print_warning(message: str) -> None:
    print_note(f"Warning: {message}")


@contextmanager
def show_progress(
    total: int, *, unit: str = "posts", enabled: bool = True
) -> Iterator[Callable[[Iterable[Any]], Iterable[Any]]]:
    """Give a wrapper for the stream of posts, which moves a bar if stderr is a terminal."""
    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not (enabled and sys.stderr.isatty()),
    ) as bar:
        yield partial(bar.track, total=total)


def make_table(*headers: str, caption: str | None = None) -> Table:
    columns = [Column(Text(_plain(header)), overflow="fold") for header in headers]
    return Table(*columns, box=box.SIMPLE_HEAD, caption=caption, caption_justify="left")


def print_table(table: RenderableType) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy code page has no emoji.
    Console().print(table)


def print_results(results: Iterable[Result]) -> None:
    remaining = iter(results)
    while rows := list(islice(remaining, _ROWS_PER_TABLE)):
        kept = list(rows[0].kept)
        if isinstance(rows[0], UserResult):
            headers = ["user", *kept, "score", "posts", "self-harm", "evidence (posts)"]
            if isinstance(rows[0], AssessmentResult):
                headers.insert(1 + len(kept), "assessed (PHQ-9)")
            table = make_table(*headers, caption=_SCORE_CAPTION)
        else:
            table = make_table("id", *kept, "user", "evidence (score)")
        for row in rows:
            name, *cells = (
                _describe_user(row) if isinstance(row, UserResult) else _describe_post(row)
            )
            table.add_row(name, *(Text(_plain(row.kept.get(key))) for key in kept), *cells)
        print_table(table)


def _describe_user(user: UserResult) -> list[Text]:
    score = "" if user.score is None else f"{user.score:.2f}"
    status = "" if user.status == "ok" else user.status.replace("_", " ")
    groups = groupby(user.evidence, key=lambda evidence: evidence.symptom)
    lines = [_describe_evidence(next(group), user.symptoms[symptom]) for symptom, group in groups]
    self_harm = Text(user.self_harm, style="" if user.self_harm == "none" else "bold")
    read = "" if user.read == "all" else f"{user.read} {user.posts_used} of "
    posts = f"{read}{user.posts}"
    assessment = []
    if isinstance(user, AssessmentResult):
        total = "" if user.phq9_total is None else f" ({user.phq9_total:g})"
        assessment.append(Text((user.assessment_date or "never") + total))
        if user.assessment_date is None:  # There are no two weeks to count in.
            status = posts = ""
        if user.self_harm_any_time != user.self_harm:
            self_harm.append(f"\n{user.self_harm_any_time} at another time", style="bold")
            lines[:0] = [
                _describe_evidence(e, "another time") for e in user.self_harm_elsewhere[:1]
            ]
    return [
        Text(_plain(user.user)),
        *assessment,
        Text(f"{score}\n{status}".strip()),
        Text(posts),
        self_harm,
        Text("\n").join(lines),
    ]


def _describe_post(post: PostResult) -> list[Text]:
    lines = [_describe_evidence(e, f"{e.score:.2f}") for e in post.evidence]
    return [Text(_plain(post.id)), Text(_plain(post.user)), Text("\n").join(lines)]


def _describe_evidence(evidence: Evidence, figure: object) -> Text:
    quote = f': "{_plain(evidence.text)}"' if evidence.text else ""
    if evidence.excluded:
        reason = evidence.excluded.replace("_", " ")
        return Text(f"{evidence.symptom}, not counted ({reason}){quote}", style="dim")
    return Text.assemble((evidence.symptom, "bold"), f" ({figure}){quote}")


def _plain(value: object) -> str:
    return "" if value is None else make_printable(str(value))

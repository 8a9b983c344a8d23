from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus.source import Source
from ..corpus.writers import Write, open_writer, sweep_partials
from ..runs.symptoms import make_job, summarize_run
from ..users.results import AssessmentResult, UserResult
from . import options
from .files import check_kept, check_outputs, choose_inputs, deliver
from .options import ModelOptions
from .privacy import PrivacyOptions
from .reading import ReadOptions
from .running import RunOptions, describe_privacy
from .summary import SummaryOptions
from .terminal import print_note, print_warning


def score(
    files: options.Files = None,
    output: options.Output = None,
    timeline: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write a row for each user's every two weeks."),
    ] = None,
    example: options.Example = False,
    *,
    model: ModelOptions,
    summary: SummaryOptions,
    privacy: PrivacyOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Score each user from their posts, with the evidence."""
    source = reading.open(choose_inputs(files, example))
    check_outputs([output, timeline], [*source.files, *summary.files, *privacy.files])
    check_kept(source.columns.keep, AssessmentResult if summary.assessments else UserResult)
    with run_score(source, output, model, summary, privacy, running) as users:
        if timeline:
            sweep_partials(timeline)
        with open_writer(timeline) if timeline else nullcontext() as write:
            deliver(_copy_windows(users, write) if write else users, output)
    if timeline:
        print_note(f"Wrote {timeline}")


@contextmanager
def run_score(
    source: Source,
    output: Path | None,
    model: ModelOptions,
    summary: SummaryOptions,
    privacy: PrivacyOptions,
    running: RunOptions,
    *,
    command: str = "score",
    excerpts: bool = False,
) -> Iterator[Iterator[UserResult]]:
    """Give the users' rows, with `privacy` applied. Write `output` within the block."""
    settings = summary.make_settings(excerpts=excerpts, users=source.users)
    protection = privacy.make_privacy(source.columns)
    with (
        running.start(
            make_job(**asdict(model)),
            source,
            output,
            command=command,
            settings=asdict(model) | asdict(summary) | describe_privacy(protection),
            anonymous=protection.key is not None,
            by_user=True,
            other_inputs=summary.files + privacy.files,
        ) as run,
        closing(summarize_run(run, settings, warn=print_warning)) as users,
    ):

        def count(user: UserResult) -> UserResult:
            run.counts[f"rows_{user.status}"] += 1
            return user

        yield map(protection.apply, map(count, users))


def _copy_windows(users: Iterator[UserResult], write: Write) -> Iterator[UserResult]:
    windows = 0
    for user in users:
        for window in user.timeline:
            write(window)
        windows += len(user.timeline)
        yield user
    if not windows:
        print_warning("The timeline is empty, as no post has a time. Check --time-column.")

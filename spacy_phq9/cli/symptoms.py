from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from os.path import lexists
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus.source import Source
from ..errors import Phq9Error
from ..report.terminal import draw_evidence
from ..runs.manifest import remove_manifest
from ..runs.symptoms import make_job
from ..users.columns import Columns
from ..users.results import PostResult
from ..users.scored import make_post_result
from . import options
from .files import check_kept, check_outputs, choose_inputs, deliver
from .options import ModelOptions
from .privacy import PrivacyOptions
from .reading import ReadOptions
from .running import RunOptions, describe_privacy
from .terminal import print_table


def symptoms(
    files: options.Files = None,
    output: options.Output = None,
    text: Annotated[
        str | None, Option(help="Show the evidence in this one text, in place of FILE.")
    ] = None,
    example: options.Example = False,
    *,
    model: ModelOptions,
    privacy: PrivacyOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Find the symptoms in each post, with the evidence."""
    if text is not None:
        if files or example:
            raise Phq9Error("--text takes the place of FILE. Give one or the other.")
        _show_text(text, output, model, privacy)
        return
    # A sentence in place of a file: "no such file" would quote it, and give no way forward.
    if any(
        " " in path.name and not path.suffix[1:].isalnum() and not lexists(path)
        for path in files or ()
    ):
        raise Phq9Error("There is no such file. Check the path, or give a text with --text.")
    source = reading.open(choose_inputs(files, example))
    check_outputs([output], [*source.files, *privacy.files])
    check_kept(source.columns.keep, PostResult)
    with run_symptoms(source, output, model, privacy, running) as posts:
        deliver(posts, output)


@contextmanager
def run_symptoms(
    source: Source,
    output: Path | None,
    model: ModelOptions,
    privacy: PrivacyOptions,
    running: RunOptions,
    *,
    command: str = "symptoms",
) -> Iterator[Iterator[PostResult]]:
    """Give the posts' rows, with `privacy` applied. Write `output` within the block."""
    protection = privacy.make_privacy(source.columns)
    with running.start(
        make_job(**asdict(model)),
        source,
        output,
        command=command,
        settings=asdict(model) | describe_privacy(protection),
        anonymous=protection.key is not None,
        other_inputs=privacy.files,
    ) as run:
        yield (protection.apply(make_post_result(post, findings)) for post, findings in run)


def _show_text(
    text: str, output: Path | None, model: ModelOptions, privacy: PrivacyOptions
) -> None:
    check_outputs([output], privacy.files)
    protection = privacy.make_privacy(Columns())

    from .. import score_posts

    (row,) = map(protection.apply, score_posts([{"text": text}], model.load()))
    shown = None if privacy.no_text else text
    deliver([row], output, show=lambda _: print_table(draw_evidence(shown, row.to_dict())))
    if output:
        remove_manifest(output)

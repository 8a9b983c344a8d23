"""The `phq9` command. No module here imports spaCy at its top, so that `--help` is quick."""

import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ..errors import Phq9Error
from .cohort import cohort
from .download import download
from .evaluate import evaluate
from .groups import expand_groups
from .notes import app as notes
from .report import report
from .score import score
from .symptoms import symptoms
from .terminal import print_note
from .train import train
from .weak_label import weak_label

app = typer.Typer(
    name="phq9",
    help="Find the nine PHQ-9 depression symptoms in text. A research aid: it does not diagnose.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    # Rich tracebacks can show local variables, which hold people's text.
    pretty_exceptions_enable=False,
)
for _command in (score, symptoms, report, evaluate, train, cohort, weak_label, download):
    app.command()(expand_groups(_command))
app.add_typer(notes)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"en_phq9 {version('en_phq9')}")
        raise typer.Exit


@app.callback()
def _take_version(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # As an exception, so that a half-written output is cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except (Phq9Error, OSError) as error:
        print_note(f"Error: {error}")
        sys.exit(1)

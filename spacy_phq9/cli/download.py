from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..ml.encoder.source import DEFAULT_ENCODER, copy_model
from .terminal import print_note


def download(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")],
    encoder: Annotated[str, Option(help="The hub name of the model to fetch.")] = DEFAULT_ENCODER,
) -> None:
    """Fetch the encoder, which is all that a machine with no network needs."""
    copy_model(encoder, folder)
    print_note(f"Wrote {folder}. Use it with: --encoder {folder}")

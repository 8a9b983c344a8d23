from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import Phq9Error
from ..koti.settings import DEFAULT_MODEL
from ..ml.encoder.source import DEFAULT_ENCODER, copy_model
from .terminal import print_note


def download(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")],
    encoder: Annotated[
        str,
        Option(metavar="NAME", help=f"The model's hub name. For phq9 notes, name {DEFAULT_MODEL}."),
    ] = DEFAULT_ENCODER,
) -> None:
    """Fetch an encoder into a folder, for a machine with no network."""
    if folder.is_file():
        raise Phq9Error(f"{folder}: This is a file. Name a folder to fill.")
    copy_model(encoder, folder)
    print_note(f"Wrote {folder}. Use it with: --encoder {folder}")

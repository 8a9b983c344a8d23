"""The arguments and options that the commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from spacy.language import Language

_MODEL = "Model"

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", help="Tables, archives, text files or folders.", show_default=False),
]
Example = Annotated[bool, Option("--example", help="Read the fictional posts that come with phq9.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="A .jsonl, .csv or .parquet file. With none, a terminal gets a table and a pipe gets "
        "JSON lines.",
    ),
]

Model = Annotated[str, Option(help="'rules', a package name or a folder.", rich_help_panel=_MODEL)]
Encoder = Annotated[
    str | None, Option(help="The encoder's hub name or folder.", rich_help_panel=_MODEL)
]
Subject = Annotated[
    str | None,
    Option(
        help="Whose symptoms count: 'writer' (posts) or 'patient' (clinical notes).",
        rich_help_panel=_MODEL,
    ),
]
Exact = Annotated[
    bool, Option("--exact", help="Read every sentence, at full precision.", rich_help_panel=_MODEL)
]
Device = Annotated[str, Option(help="'cpu' or 'cuda'.", rich_help_panel=_MODEL)]


@dataclass(frozen=True)
class ModelOptions:
    """The arguments of `spacy_phq9.load`."""

    model: Model = "en_phq9"
    encoder: Encoder = None
    subject: Subject = None
    exact: Exact = False
    device: Device = "cpu"

    def load(self) -> "Language":
        from .. import load

        return load(**asdict(self))

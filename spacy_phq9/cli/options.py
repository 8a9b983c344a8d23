"""The arguments and options that the commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from .groups import panel

if TYPE_CHECKING:
    from spacy.language import Language

_model = panel("Model")

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", help="Tables, archives, text files or folders.", show_default=False),
]
Example = Annotated[bool, Option("--example", help="Read the fictional posts that come with phq9.")]
Split = Annotated[
    str | None, Option(help="Use only the rows with this in their 'split' column.", metavar="NAME")
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .jsonl, .csv or .parquet file. With none, a terminal gets a table and a pipe gets "
        "JSON lines.",
    ),
]

Device = Annotated[str, _model("'cpu', or 'cuda' with the extra of that name.", "NAME")]


@dataclass(frozen=True)
class ModelOptions:
    """The arguments of `spacy_phq9.load`."""

    model: Annotated[str, _model("'rules', a package name or a folder.", "NAME")] = "en_phq9"
    encoder: Annotated[str | None, _model("The encoder's hub name or folder.", "NAME")] = None
    subject: Annotated[
        str | None,
        _model("Whose symptoms count: 'writer' (the default), or 'patient' for notes.", "NAME"),
    ] = None
    exact: Annotated[bool, _model("Read every sentence, at full precision.", None, "--exact")] = (
        False
    )
    device: Device = "cpu"

    def load(self) -> "Language":
        from .. import load

        return load(**asdict(self))

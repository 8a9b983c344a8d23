"""Where a pretrained encoder's files come from. Nothing else in the library uses the network."""

import filecmp
import shutil
from pathlib import Path

from ...errors import Phq9Error

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
#: The hub commits that our own pipelines and configs were built on.
REVISIONS = {
    DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": (
        "714eb0fa89d2f80546fda750413ed43d93601a13"
    ),
}
_NEEDED = ("config.json", "model.safetensors")
_FILES = (*_NEEDED, "tokenizer.json", "tokenizer_config.json", "vocab.txt")


def find_model(name: str) -> Path:
    """The folder of a model, given as a folder or a hub name. A cached one needs no network."""
    if Path(name).is_dir():
        if missing := _missing(Path(name)):
            raise Phq9Error(
                f"The encoder folder {name} has no {missing}. Fill it with 'phq9 download {name}'."
            )
        return Path(name)

    from huggingface_hub import snapshot_download

    for local in (True, False):
        try:
            folder = snapshot_download(
                name,
                revision=REVISIONS.get(name),
                allow_patterns=list(_FILES),
                local_files_only=local,
            )
        except Exception:  # The hub's client raises errors of many unrelated types.
            continue
        if not _missing(Path(folder)):
            return Path(folder)
    raise Phq9Error(
        f"The encoder {name!r} is not a folder and could not be fetched from the Hugging Face hub."
        " Check the name, or run 'phq9 download DIR' on a machine with a network and pass"
        " '--encoder DIR'."
    )


def copy_model(name: str, folder: Path) -> None:
    """Put a model's files in `folder`. It never replaces a file, and a file appears only whole."""
    model = find_model(name)
    sources = [model / file for file in _FILES if (model / file).is_file()]
    for source in sources:
        target = folder / source.name
        if target.exists() and not filecmp.cmp(source, target, shallow=False):
            raise Phq9Error(f"{target} is another model's file. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copyfile(source, folder / ".partial").replace(folder / source.name)


def _missing(folder: Path) -> str | None:
    if not (folder / "vocab.txt").is_file() and not (folder / "tokenizer.json").is_file():
        return "tokenizer.json"
    return next((name for name in _NEEDED if not (folder / name).is_file()), None)

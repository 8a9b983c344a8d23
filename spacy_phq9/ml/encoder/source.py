"""Where a pretrained encoder's files come from. Nothing else in the library downloads anything."""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from ...errors import Phq9Error

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
#: The hub commits that our own pipelines and configs were built on.
REVISIONS = {
    DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": (
        "714eb0fa89d2f80546fda750413ed43d93601a13"
    ),
}
# A model needs one file of each row. Older ones, such as GatorTron, have only the later names.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")
_NEEDED = (_VOCABULARIES, ("config.json",), _WEIGHTS)
_SMALL_FILES = (*_VOCABULARIES, "config.json", "tokenizer_config.json", "merges.txt")


def find_model(name: str) -> Path:
    """The folder of a model, given as a folder or a hub name. A cached one needs no network."""
    if Path(name).is_dir():
        if missing := _missing(Path(name)):
            raise Phq9Error(
                f"The encoder folder {name} has no {missing}. Fill it with 'phq9 download {name}'."
            )
        return Path(name)
    if Path(name).is_absolute():
        raise Phq9Error(f"The encoder {name!r} is not a folder. Name its place with --encoder.")

    from huggingface_hub import snapshot_download

    # Many models publish their weights in both forms, and one is enough.
    for local, weights in product((True, False), _WEIGHTS):
        try:
            folder = snapshot_download(
                name,
                revision=REVISIONS.get(name),
                allow_patterns=[*_SMALL_FILES, weights],
                local_files_only=local,
            )
        except Exception:  # The hub's client raises errors of many unrelated types.
            continue
        if not _missing(Path(folder)):
            return Path(folder)
    raise Phq9Error(
        f"The encoder {name!r} is not a folder and could not be fetched from the Hugging Face hub."
        f" Check the name, or run 'phq9 download DIR --encoder {name}' on a machine with a network"
        " and pass '--encoder DIR'."
    )


def copy_model(name: str, folder: Path) -> None:
    """Put a model's files in `folder`. It never replaces a file, and a file appears only whole."""
    model = find_model(name)
    weights = next(file for file in _WEIGHTS if (model / file).is_file())
    sources = [model / file for file in (*_SMALL_FILES, weights) if (model / file).is_file()]
    for file in (*_SMALL_FILES, *_WEIGHTS):
        source, target = model / file, folder / file
        if target.exists() and not (source.exists() and filecmp.cmp(source, target, shallow=False)):
            raise Phq9Error(f"{target} is another model's file. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copyfile(source, folder / ".partial").replace(folder / source.name)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Load with no progress bar, and no report of the layers and task heads that we leave out."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _missing(folder: Path) -> str | None:
    return next((row[0] for row in _NEEDED if not any((folder / f).is_file() for f in row)), None)

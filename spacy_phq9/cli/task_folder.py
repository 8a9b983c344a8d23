"""The folder that `phq9 notes train` writes: whole or not at all, and never over other files."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..errors import Phq9Error

if TYPE_CHECKING:
    from spacy.language import Language

FORMAT_VERSION = 1
_REPORT = "training.json"


def check_folder(folder: Path) -> None:
    """Refuse all but a new folder, an empty one, or one that holds a trained task and no more."""
    if Path.cwd().is_relative_to(folder.resolve()):
        raise Phq9Error(f"{folder}: This is, or holds, the current folder. Name a new folder.")
    own = set(_read_report(folder).get("files", ()))
    if folder.exists() and not (folder.is_dir() and _list_files(folder) <= own):
        raise Phq9Error(f"{folder}: This holds more than a trained task. Name a new folder.")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)


def write_folder(nlp: "Language", report: Mapping[str, Any], folder: Path) -> None:
    from ..training.saving import save_pipeline

    check_folder(folder)  # Training takes long enough for someone to put a file there.
    folder = folder.resolve()
    with TemporaryDirectory(dir=folder.parent) as scratch:
        new = Path(scratch) / "new"
        save_pipeline(nlp, new)
        files = sorted({*_list_files(new), _REPORT})
        (new / _REPORT).write_text(format_report({**report, "files": files}) + "\n")
        if folder.exists():
            folder.rename(Path(scratch) / "old")
        new.rename(folder)


def format_report(report: Mapping[str, Any]) -> str:
    return json.dumps({"koti_format": FORMAT_VERSION, **report})


def read_task_name(folder: Path) -> str | None:
    return _read_report(folder).get("task")


def _list_files(folder: Path) -> set[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in paths}


def _read_report(folder: Path) -> dict[str, Any]:
    try:
        report = json.loads((folder / _REPORT).read_bytes())
        return report if report["koti_format"] == FORMAT_VERSION else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}

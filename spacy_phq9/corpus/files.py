"""Which files a list of files and folders stands for, and which reader each of them takes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from ..errors import Phq9Error
from .formats.delimited import read_delimited, read_header
from .formats.header import is_reddit_export
from .formats.json_files import read_json
from .formats.label_files import is_label_file
from .formats.parquet import read_parquet
from .formats.plain import read_document
from .formats.record import Reading, Record, make_absolute
from .formats.streams import COMPRESSED, get_ending
from .formats.workbook import read_workbook
from .formats.xml_files import read_xml

Paths = str | Path | Iterable[str | Path]

READERS: dict[str, Callable[[Path, Reading], Iterator[Record]]] = {
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    # RSDD's and Pushshift's files have no ending but the archive's.
    **dict.fromkeys((".jsonl", ".ndjson", ".jl", ".json", ".js", ""), read_json),
    ".parquet": read_parquet,
    ".txt": read_document,
    ".xlsx": read_workbook,
    ".xml": read_xml,
}

#: The file that marks a folder of stored features.
FEATURES_HEADER = "features.json"

# What systems and programs leave in a folder, our own run files among them.
_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|_SUCCESS|Thumbs\.db|desktop\.ini|.*\.run\.json)$")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_TWEETS = re.compile(r"tweets?(-part\d+)?\.js(\.gz|\.zst)?")
_EXPORTED = re.compile(r"(posts|comments)\.csv(\.gz|\.zst)?")
_UNPACKED = re.compile(r"R[SC]_\d{4}-\d\d|training|validation|testing")


@dataclass
class Inputs:
    posts: list[Path] = field(default_factory=list)
    labels: list[Path] = field(default_factory=list)
    #: What the folders hold that is not read.
    passed_over: list[Path] = field(default_factory=list)


def get_manifest_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.run.json")


def list_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def find_common_folder(paths: list[Path]) -> Path:
    """The deepest folder that holds them all."""
    folders = [make_absolute(path if path.is_dir() else path.parent).parts for path in paths]
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return Path(*(names[0] for names in levels))


def find_inputs(paths: list[Path], labels: list[Path], reading: Reading) -> Inputs:
    inputs = Inputs(labels=list(labels))
    for path in paths + labels:
        if not path.exists():
            raise Phq9Error(f"{path}: There is no such file. Check the path.")
        if not path.is_file() and (path in labels or not path.is_dir()):
            raise Phq9Error(f"{path}: This is not a plain file. Save it as one, and name that.")
    labelling = {path.resolve() for path in labels}
    seen = set()
    for path in paths:
        files = _list_folder(path, reading, inputs) if path.is_dir() else [_check_ending(path)]
        for file in files:
            if (real := file.resolve()) in seen:
                raise Phq9Error(f"{file}: Named twice, so it would count twice. Name it once.")
            seen.add(real)
            if real not in labelling:
                inputs.posts.append(file)
    if any(get_ending(path) == ".xml" for path in inputs.posts):
        _set_labels_apart(inputs, set(paths), reading.encoding)
    if inputs.labels and not inputs.posts:
        raise Phq9Error(f"{inputs.labels[0]}: This holds only labels. Name the texts' files too.")
    return inputs


def _check_ending(path: Path) -> Path:
    if get_ending(path) in (".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz"):
        raise Phq9Error(f"{path}: Only .gz and .zst are unpacked. Unpack it, and name the result.")
    if get_ending(path) not in READERS:
        endings = ", ".join(sorted(filter(None, READERS)))
        raise Phq9Error(f"{path}: Unknown format. Use {endings}, or those with .gz or .zst.")
    return path


def _list_folder(folder: Path, reading: Reading, inputs: Inputs) -> list[Path]:
    files: list[Path] = []
    for path in _walk(folder, reading, set(), inputs):
        (files if _holds_posts(path) else inputs.passed_over).append(path)
    if not files:
        raise Phq9Error(
            f"{folder}: The folder has no file of a known format, earlier outputs aside. Check the "
            "path, or name a file."
        )
    return files


def _walk(folder: Path, reading: Reading, above: set[Path], inputs: Inputs) -> Iterator[Path]:
    """In an order that is the same on every system, with chunk2 before chunk10."""
    if (real := folder.resolve()) in above:
        return
    entries = _list_entries(folder)
    # An account's archive also holds other people's messages, and logs of addresses.
    data = _list_entries(folder / "data") if (folder / "data").is_dir() else []
    tweets = [path for path in entries + data if _TWEETS.fullmatch(path.name)]
    if own := tweets or [path for path in entries if _is_exported(path, reading)]:
        yield from own
        read = {*own, *(path.parent for path in own)}
        inputs.passed_over += [path for path in entries + data if path not in read]
    else:
        for path in entries:
            yield from _walk(path, reading, above | {real}, inputs) if path.is_dir() else [path]


def _list_entries(folder: Path) -> list[Path]:
    def order(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(30), path.name), path.name

    return sorted((path for path in folder.iterdir() if not _HIDDEN.match(path.name)), key=order)


def _is_exported(path: Path, reading: Reading) -> bool:
    header = _EXPORTED.fullmatch(path.name) and read_header(path, reading)
    return bool(header and is_reddit_export(header))


def _holds_posts(path: Path) -> bool:
    # An earlier run's output, or the features that it kept.
    if get_manifest_path(path).exists() or path.name == FEATURES_HEADER:
        return False
    ending = get_ending(path)
    if ending == ".js":
        return bool(_TWEETS.fullmatch(path.name))
    if not ending and path.suffix.lower() not in COMPRESSED:
        return bool(_UNPACKED.fullmatch(path.name))
    return ending in READERS and path.is_file() and not _ABOUT.fullmatch(path.stem)


def _set_labels_apart(inputs: Inputs, named: set[Path], encoding: str) -> None:
    """Beside XML, a folder's text files are labels or notes on the corpus, not documents."""
    files, inputs.posts = inputs.posts, []
    for path in files:
        if is_label_file(path, encoding):
            inputs.labels.append(path)
        elif get_ending(path) == ".txt" and path not in named:
            inputs.passed_over.append(path)
        else:
            inputs.posts.append(path)

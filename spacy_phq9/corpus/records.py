"""Read the rows of JSON lines, CSV and TSV files, gzipped or not."""

import csv
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Phq9Error

Paths = str | Path | Iterable[str | Path]

_JSON_LINES = (".jsonl", ".ndjson", ".jl", ".json")
_TABLES = (".csv", ".tsv")
_DELIMITERS = ",;\t|"
# Far above the limit on a post, so that a long post is refused by its id.
_MAX_CELL_LENGTH = 100_000_000
_UNDECODED = re.compile("[\udc80-\udcff]")


class Record(NamedTuple):
    values: dict[str, Any]
    path: Path
    #: Where the row starts, counted from 1.
    line: int

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Put this row's file and line in front of any error."""
        try:
            yield
        except Phq9Error as error:
            raise _make_error(self.path, self.line, str(error)) from None


def read_records(paths: Paths) -> Iterator[Record]:
    """Yield every row of the files that is not wholly empty. A table's values are all strings."""
    for path in check_inputs(paths):
        parse = _parse_table if _get_suffix(path) in _TABLES else _parse_json_lines
        yield from parse(path, _read_lines(path))


def check_inputs(paths: Paths) -> list[Path]:
    files = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    seen = set()
    for path in files:
        if not path.exists():
            raise Phq9Error(f"{path}: There is no such file. Check the path.")
        if not path.is_file():
            raise Phq9Error(f"{path}: This is not a plain file. Name the files to read.")
        if _get_suffix(path) not in _JSON_LINES + _TABLES:
            raise Phq9Error(f"{path}: Unknown format. Use .jsonl, .csv or .tsv, or those with .gz.")
        if path.resolve() in seen:
            raise Phq9Error(f"{path}: Named twice, so its posts would count twice. Name it once.")
        seen.add(path.resolve())
    return files


def _get_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _make_error(path: Path, line: int, message: str) -> Phq9Error:
    return Phq9Error(f"{path}, line {line}: {message}")


def _read_lines(path: Path) -> Iterator[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Bad bytes are let through as surrogates, so that the error can name their line.
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(file, 1):
                if not line.isascii() and _UNDECODED.search(line):
                    raise _make_error(path, number, "This is not UTF-8. Save the file as UTF-8.")
                yield line
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise Phq9Error(f"{path}: This is not a whole gzip file. Fetch or pack it again.") from None
    except OSError as error:
        raise Phq9Error(f"{path}: Cannot read the file ({error.strerror}).") from None


def _parse_json_lines(path: Path, lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        line = line.lstrip("\ufeff \t")  # Joined files each bring their own mark.
        if line.startswith("["):
            message = "This is a JSON array. Put one object on each line, as `jq -c '.[]'` does."
            raise _make_error(path, number, message)
        try:
            values = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or deep"
            message = f"This is not valid JSON ({cause}). Put one whole object on each line."
            raise _make_error(path, number, message) from None
        if not isinstance(values, dict):
            raise _make_error(path, number, "This is not a JSON object. Put one on each line.")
        yield Record(values, path, number)


def _parse_table(path: Path, lines: Iterator[str]) -> Iterator[Record]:
    rows = _split_rows(path, lines)
    number, header = next(rows, (0, []))
    names = Counter(name.strip() for name in header if name.strip())
    if any(count > 1 for count in names.values()):
        raise _make_error(path, number, "Two columns have the same name. Rename one.")
    width = max((i + 1 for i, name in enumerate(header) if name.strip()), default=0)
    for number, cells in rows:
        if len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            raise _make_error(
                path,
                number,
                f"The row has {len(cells)} cells and the header has {len(header)}. Make the header "
                "the first row, and put double quotes round a cell with a separator or line break.",
            )
        if cells == header:
            raise _make_error(path, number, "The header is repeated here. Remove the row.")
        yield Record(dict(zip(header, cells, strict=False)), path, number)


def _split_rows(path: Path, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    start = next(((n, line) for n, line in enumerate(lines, 1) if line.strip()), None)
    if start is None:
        return
    first, header = start
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))
    candidates = "\t" + _DELIMITERS if _get_suffix(path) == ".tsv" else _DELIMITERS
    delimiter = max(candidates, key=re.sub('"[^"]*"', "", header).count)
    # Only under a header typed as "user, text": elsewhere, offsets count a text's leading spaces.
    spaced = f"{delimiter} " in header
    reader = csv.reader(
        chain([header], lines), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    number = first
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield number, cells
            number = first + reader.line_num
    except csv.Error:
        message = 'A quoted cell is not closed properly. Close it, and write a " inside it as "".'
        raise _make_error(path, number, message) from None

"""Write results as JSON lines, CSV or Parquet, whole or not at all."""

import csv
import json
import os
import re
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Protocol, Union, get_args, get_origin, get_type_hints

from ..errors import Phq9Error
from ..scratch import hold_folder
from ..symptoms import SYMPTOMS

_SUFFIXES = (".jsonl", ".csv", ".parquet")

# The quote is escaped too, so that removing one leading quote always gives the value back.
# East Asian spreadsheets take the full-width signs as they do the others.
_FORMULA_START = re.compile(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20'\t\r\n]")
_ROW_GROUP_BYTES = 32_000_000
_ROWS_PER_BATCH = 200


class Row(Protocol):
    """A dataclass. Its type hints give Parquet's schema."""

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]: ...


Write = Callable[[Row], object]


def write_results(results: Iterable[Row], path: str | Path) -> None:
    """Write rows in the format that the path's ending names."""
    with open_writer(Path(path)) as write:
        for result in results:
            write(result)


@contextmanager
def open_writer(path: Path) -> Iterator[Write]:
    """Give a function that writes one row. The file appears if the block succeeds."""
    check_output(path)
    formats = {".jsonl": _open_json_lines, ".csv": _open_csv, ".parquet": _open_parquet}
    with replace_when_done(path) as partial, formats[path.suffix.lower()](partial) as write:
        yield write


def check_output(
    path: Path, inputs: Iterable[Path] = (), suffixes: Sequence[str] = _SUFFIXES
) -> None:
    """Fail now if writing to `path` would fail later, or would replace an input."""
    if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
        raise Phq9Error(f"{path}: The output would replace an input. Choose another name.")
    if path.exists() and not path.is_file():
        raise Phq9Error(f"{path}: This is not a plain file. Name a file to write.")
    if path.suffix.lower() not in suffixes:
        raise Phq9Error(f"{path}: Unknown output format. End the name in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise Phq9Error(f"{path}: There is no folder {path.parent}. Create it first.")
    _create_partial(path).unlink()


@contextmanager
def replace_when_done(path: Path) -> Iterator[Path]:
    """Give a private file to write, which takes the place of `path` if the block succeeds."""
    partial = _create_partial(path)
    try:
        # A file that its owner made private stays so.
        mode = (path if path.exists() else partial).stat().st_mode & 0o666
        partial.chmod(0o600)
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.chmod(mode)
        partial.replace(path.resolve())
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def hold_output(path: Path) -> Iterator[Path]:
    """Turn away other runs on `path`, and clear up after killed ones. Give a private folder."""
    folder = path.resolve().with_name(f".{path.resolve().name}.phq9")
    with hold_folder(folder):
        sweep_partials(path)
        yield folder


def sweep_partials(path: Path) -> None:
    """Remove what killed processes wrote towards `path`. No live one may be writing it."""
    for partial in path.resolve().parent.glob(_name_partial(path, "*")):
        partial.unlink(missing_ok=True)


def format_json_line(result: Row) -> bytes:
    return (_dump(result.to_dict()) + "\n").encode()


def _name_partial(path: Path, token: str) -> str:
    return f".phq9-{zlib.crc32(os.fsencode(path.resolve().name)):08x}-{token}.partial"


def _create_partial(path: Path) -> Path:
    partial = path.resolve().with_name(_name_partial(path, secrets.token_hex(6)))
    try:
        partial.touch(mode=path.stat().st_mode & 0o666 if path.exists() else 0o666, exist_ok=False)
        partial.open("ab").close()
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise Phq9Error(f"{path}: Cannot write here ({error.strerror}). Choose another.") from None
    return partial


def _dump(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    # Some readers take the first three for line breaks, and UTF-8 has no lone surrogates.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace").decode()


@contextmanager
def _open_json_lines(path: Path) -> Iterator[Write]:
    with path.open("wb") as file:
        yield lambda result: file.write(format_json_line(result))


@contextmanager
def _open_csv(path: Path) -> Iterator[Write]:
    header: list[str] = []

    def write(result: Row) -> None:
        row = result.to_dict(flat=True)
        if not header:
            header.extend(row)
            writer.writerow(map(_make_cell, header))
        writer.writerow(_make_cell(row.get(name)) for name in header)

    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        yield write


def _make_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _dump(value)
    if isinstance(value, str) and _FORMULA_START.match(value):
        return "'" + value
    return value


@contextmanager
def _open_parquet(path: Path) -> Iterator[Write]:
    with ExitStack() as stack:
        table = _ParquetTable(path, stack)
        yield table.add
        table.finish()


class _ParquetTable:
    """Rows are turned into Arrow's a few at a time, and written in groups of a bounded size."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        import pyarrow.parquet  # Slow to import, and seldom needed.

        self.arrow = pyarrow
        self.open = lambda schema: stack.enter_context(pyarrow.parquet.ParquetWriter(path, schema))
        self.writer: Any = None
        self.rows: list[dict[str, Any]] = []
        self.batches: list[Any] = []
        self.size = 0

    def add(self, result: Row) -> None:
        row = result.to_dict()
        if self.writer is None:
            hints = get_type_hints(type(result)) | {"kept": str}  # A kept column's name, too.
            shape = {name: _find_shape(hints.get(name, str), value) for name, value in row.items()}
            self.shape = shape
            self.writer = self.open(self.arrow.schema(self._make_type(shape)))
        self.rows.append(_conform(row, self.shape))
        if len(self.rows) == _ROWS_PER_BATCH:
            self._flush(_ROW_GROUP_BYTES)

    def finish(self) -> None:
        self.writer = self.writer or self.open(self.arrow.schema([]))
        self._flush(1)

    def _flush(self, min_size: int) -> None:
        self.batches.append(self.arrow.RecordBatch.from_pylist(self.rows, self.writer.schema))
        self.size += self.batches[-1].nbytes
        self.rows = []
        if self.size >= min_size:
            self.writer.write_table(self.arrow.Table.from_batches(self.batches))
            self.batches, self.size = [], 0

    def _make_type(self, shape: Any) -> Any:
        arrow = self.arrow
        if isinstance(shape, dict):
            return arrow.struct({name: self._make_type(part) for name, part in shape.items()})
        if isinstance(shape, list):
            return arrow.list_(self._make_type(shape[0]))
        types = {bool: arrow.bool_, int: arrow.int64, float: arrow.float64, str: arrow.string}
        return types[shape]()


def _find_shape(hint: Any, example: Any = None) -> Any:
    """A scalar type, a list of one shape, or a dict of shapes.

    It comes from the hint, since the first rows may hold only nulls and empty lists. The keys of
    a dict are the example's, or else the symptoms.
    """
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        first, *others = (argument for argument in arguments if argument is not NoneType)
        return str if others else _find_shape(first, example)
    if origin is list:
        return [_find_shape(arguments[0])]
    if origin is dict:
        return dict.fromkeys(example or SYMPTOMS, _find_shape(arguments[1]))
    if is_dataclass(hint):
        return {name: _find_shape(part) for name, part in get_type_hints(hint).items()}
    return hint if hint in (bool, int, float) else str


def _conform(value: Any, shape: Any) -> Any:
    if value is None:
        return None
    if isinstance(shape, dict):
        return {name: _conform(value.get(name), part) for name, part in shape.items()}
    if isinstance(shape, list):
        return [_conform(item, shape[0]) for item in value]
    if shape is str:
        return value.encode(errors="replace").decode() if isinstance(value, str) else _dump(value)
    return value

"""Write results as JSON lines, CSV or Parquet, whole or not at all."""

import csv
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS
from ..users.results import Result, UserResult

SUFFIXES = (".jsonl", ".csv", ".parquet")

# The quote is escaped too, so that removing one leading quote always gives the value back.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_ROW_GROUP_SIZE = 5_000


def write_results(results: Iterable[Result], path: str | Path) -> None:
    """Write rows in the format that the path's ending names."""
    path = Path(path)
    check_output(path)
    write = {".jsonl": _write_json_lines, ".csv": _write_csv, ".parquet": _write_parquet}
    with replace_when_done(path) as partial:
        write[path.suffix.lower()](iter(results), partial)


def check_output(
    path: Path, inputs: Iterable[Path] = (), suffixes: Sequence[str] = SUFFIXES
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
    """Give a file to write, which takes the place of `path` only if the block succeeds."""
    partial = _create_partial(path)
    try:
        yield partial
        partial.replace(path.resolve())
    finally:
        partial.unlink(missing_ok=True)


def format_json_line(result: Result) -> bytes:
    return (_dump(result.to_dict()) + "\n").encode()


def _create_partial(path: Path) -> Path:
    partial = path.resolve().with_name(f".phq9-{secrets.token_hex(6)}.partial")
    try:
        # A file that its owner made private stays so.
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


def _write_json_lines(results: Iterator[Result], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(format_json_line, results))


def _write_csv(results: Iterator[Result], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        header: list[str] = []
        for result in results:
            row = result.to_dict(flat=True)
            if not header:
                header = list(row)
                writer.writerow(map(_make_cell, header))
            writer.writerow(_make_cell(row.get(name)) for name in header)


def _make_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _dump(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value
    return value


def _write_parquet(results: Iterator[Result], path: Path) -> None:
    import pyarrow.parquet  # Slow to import, and seldom needed.

    first = list(islice(results, 1))
    schema = _make_schema(first[0]) if first else pyarrow.schema([])
    strings = [field.name for field in schema if field.type == pyarrow.string()]
    rows = (_make_parquet_row(result, strings) for result in chain(first, results))
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _ROW_GROUP_SIZE)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _make_schema(result: Result) -> Any:
    """Declared, not inferred: the first rows may have no evidence, or nulls, to infer from."""
    import pyarrow

    string, integer, real = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
    of_user = isinstance(result, UserResult)
    evidence = {"symptom": string, "text": string, "start": integer, "end": integer, "score": real}
    evidence |= dict.fromkeys(["source", "excluded", "cue", "sentence"], string)
    types = {"sentences": integer, "skipped": integer}
    if of_user:
        evidence["id"] = string
        types |= {"score": real, "posts": integer, "posts_used": integer, "words": integer}
    types["symptoms"] = pyarrow.struct(dict.fromkeys(SYMPTOMS, integer if of_user else real))
    types["evidence"] = pyarrow.list_(pyarrow.struct(evidence))
    return pyarrow.schema({name: types.get(name, string) for name in result.to_dict()})


def _make_parquet_row(result: Result, strings: list[str]) -> dict[str, Any]:
    row = result.to_dict()
    for name in strings:
        if isinstance(value := row.get(name), str):
            row[name] = value.encode(errors="replace").decode()
        elif value is not None:
            row[name] = _dump(value)
    if isinstance(result, UserResult):
        for evidence in row["evidence"]:
            evidence["id"] = str(evidence["id"])
    return row

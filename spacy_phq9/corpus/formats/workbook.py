"""Excel workbooks."""

import warnings
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ...errors import Phq9Error
from .header import HEADER_ROWS, Header, find_header, is_blank, make_records
from .record import Reading, Record
from .streams import open_seekable

# In bytes, unpacked. A workbook's texts lie in one table, which has to be held in memory.
_MAX_WORKBOOK_SIZE = 1_000_000_000

# What openpyxl lets through from a damaged file.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    OSError,
    AttributeError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
)


def read_workbook(path: Path, reading: Reading) -> Iterator[Record]:
    from openpyxl import load_workbook

    with open_seekable(path) as file:
        try:
            if sum(member.file_size for member in ZipFile(file).infolist()) > _MAX_WORKBOOK_SIZE:
                limit = f"the limit of {_MAX_WORKBOOK_SIZE:,} bytes"
                raise Phq9Error(f"{path}: The workbook unpacks to over {limit}. Save it as CSV.")
            # The warnings are about styles and the like, which would be lost on saving.
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(file, read_only=True, data_only=True)
                sheet, header = _choose_sheet(path, book.worksheets, reading)
                typed = load_workbook(file, read_only=True)[sheet.title]
            rows = _read_rows(sheet, typed, header)
            yield from make_records(path, header, rows, reading, "row")
        except Phq9Error:
            raise
        except _DAMAGE:
            message = "This is not a whole .xlsx workbook. Save it again, with no password."
            raise Phq9Error(f"{path}: {message}") from None


def _choose_sheet(path: Path, sheets: list[Any], reading: Reading) -> tuple[Any, Header]:
    if reading.sheet is not None:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        sheets = [s for s in sheets if s.title.strip().lower() == reading.sheet.strip().lower()]
        if not sheets:
            raise Phq9Error(f"{path}: There is no sheet {reading.sheet!r}. Give --sheet: {titles}.")
    found = []
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state too small a size, which would cut it short.
        if header := find_header(list(islice(sheet.values, HEADER_ROWS)), reading):
            found.append((sheet, header))
    if not found:
        raise Phq9Error(f"{path}: {reading.describe_no_header()}")
    if len(found) > 1:
        first, second = (sheet.title for sheet, _ in found[:2])
        raise Phq9Error(f"{path}: Both {first!r} and {second!r} hold texts. Choose with --sheet.")
    return found[0]


def _read_rows(sheet: Any, typed: Any, header: Header) -> Iterator[tuple[int, list[Any]]]:
    """`typed` is the same sheet, with formulas in place of their values."""
    typed.reset_dimensions()
    width = len(header.names)
    rows = enumerate(zip(sheet.rows, typed.values, strict=True), 1)
    for number, (saved, formulas) in islice(rows, header.index + 1, None):
        row = list(map(_read_cell, saved, formulas))
        if not is_blank(row):
            yield number, row[:width] + [None] * (width - len(row))


def _read_cell(cell: Any, typed: Any) -> Any:
    value = cell.value
    # A post that starts with "=" is taken for a formula, which fails or is never worked out.
    if isinstance(typed, str) and (value == "#NAME?" or (value is None and cell.data_type == "n")):
        return typed
    if isinstance(value, str):
        # Excel escapes a carriage return so, and openpyxl leaves it.
        return value.replace("_x000D_", "\r")
    # The usual way to keep the zeros of 007 is the format "000".
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return value

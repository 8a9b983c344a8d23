"""CSV and TSV. Every value is a string."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...errors import Phq9Error
from ...users.posts import has_surrogates
from .header import HEADER_ROWS, Header, find_header, make_records
from .record import Reading, Record, locate
from .streams import describe_undecoded, get_ending, is_undecoded, read_lines

# In characters, of a line or a cell. It is far above a post's, so that a post is refused by id.
_MAX_ROW_LENGTH = 10_000_000

_DELIMITERS = ",;\t|"
_TOO_LONG = f"A cell is over the limit of {_MAX_ROW_LENGTH:,} characters. Close its quote."
_UNCLOSED = (
    'A quoted cell is not closed properly. Close it, and write a " inside it as "". '
    "If no cell of the file is quoted, use --literal-quotes."
)


def read_delimited(path: Path, reading: Reading) -> Iterator[Record]:
    lines = _read_lines(path, reading)
    head = list(islice(lines, HEADER_ROWS))
    if not "".join(head).strip():
        return
    found = _find_dialect(path, head, reading)
    if found is None:
        undecoded = [n for n, line in enumerate(head, 1) if is_undecoded(line)]
        if undecoded:
            raise Phq9Error(locate(path, undecoded[0], describe_undecoded(reading.encoding)))
        raise Phq9Error(locate(path, 1, reading.describe_no_header()))
    header, delimiter = found
    # Only under a header typed as "user, text": elsewhere, offsets count a text's leading spaces.
    spaced = f"{delimiter} " in head[header.index]
    rows = _split_rows(path, chain(head, lines), header, delimiter, spaced, reading)
    yield from make_records(path, header, rows, reading)


def read_header(path: Path, reading: Reading) -> Header | None:
    found = _find_dialect(path, list(islice(_read_lines(path, reading), HEADER_ROWS)), reading)
    return found[0] if found else None


def _read_lines(path: Path, reading: Reading) -> Iterator[str]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_ROW_LENGTH))
    return read_lines(path, reading.encoding, limit=_MAX_ROW_LENGTH, newline="")


def _find_dialect(path: Path, head: list[str], reading: Reading) -> tuple[Header, str] | None:
    """The separator is the one under which the header makes most sense."""
    found = []
    for delimiter in dict.fromkeys(("\t" if get_ending(path) == ".tsv" else ",") + _DELIMITERS):
        try:
            rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        if header := find_header(rows, reading):
            found.append((header, delimiter))
    return max(found, key=lambda f: (f[0].roles, -f[0].index, len(f[0].names)), default=None)


def _split_rows(
    path: Path, lines: Iterator[str], header: Header, delimiter: str, spaced: bool, reading: Reading
) -> Iterator[tuple[int, list[str]] | Record]:
    """The rows below the header that hold anything, each with the line on which it starts."""
    above = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for _ in range(header.index + 1):
        next(above)
    quote = None if reading.literal_quotes else '"'
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=spaced, strict=True
    )
    while True:
        number = above.line_num + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise Phq9Error(locate(path, number, _TOO_LONG)) from None
            # Past its first line, there is no telling how many rows the cell has swallowed.
            if above.line_num + reader.line_num > number:
                raise Phq9Error(locate(path, number, _UNCLOSED)) from None
            yield Record({}, path, number, problem=_UNCLOSED)
            continue
        content = "".join(cells)
        if has_surrogates(content):
            yield Record({}, path, number, problem=describe_undecoded(reading.encoding))
        elif content.strip():
            yield number, cells

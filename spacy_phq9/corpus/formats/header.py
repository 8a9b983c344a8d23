"""A table's header, which may lie under a title, and the records below it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import Phq9Error
from ...users.columns import USUAL_NAMES, find_columns
from .record import Reading, Record, locate

#: The header is looked for in this many rows.
HEADER_ROWS = 30

_REDDIT_EXPORT = ("permalink", "ip", "subreddit", "body")


@dataclass(frozen=True)
class Header:
    #: Its place among the rows, counted from 0.
    index: int
    names: tuple[str, ...]
    #: How many roles its columns fill.
    roles: int


def find_header(rows: Sequence[Sequence[Any]], reading: Reading) -> Header | None:
    """The first row that names the text's column and the most others."""
    columns = reading.columns
    best = None
    ends: list[int] = []
    for index, cells in enumerate(rows):
        names = tuple("" if cell is None else str(cell).strip() for cell in cells)
        filled = [place for place, name in enumerate(names, 1) if name]
        end = max(filled, default=0)
        if find_columns(names, reading.key or columns.get_names("text")):
            roles = sum(bool(find_columns(names, columns.get_names(r))) for r in USUAL_NAMES)
            # Right under a row as wide as itself, "text" may be a value of some column.
            under_title = not ends or not ends[-1] or max(ends) < max(2, end)
            is_plain = roles > 2 or roles == len(filled) == 2
            if (under_title or is_plain) and (best is None or roles > best.roles):
                best = Header(index, names, roles)
        ends.append(end)
    return best


def is_reddit_export(header: Header) -> bool:
    return len(find_columns(header.names, _REDDIT_EXPORT)) == len(_REDDIT_EXPORT)


def make_records(
    path: Path,
    header: Header,
    rows: Iterable[tuple[int, Sequence[Any]] | Record],
    reading: Reading,
    unit: str = "line",
) -> Iterator[Record]:
    """A record for each numbered row below the header. Those that are bad already pass through."""
    names, columns = header.names, reading.columns
    named = [name for name in names if name]
    if len(set(named)) < len(named):
        message = "Two columns have the same name. Rename one."
        raise Phq9Error(locate(path, header.index + 1, message, unit))
    width = names.index(named[-1]) + 1
    ip = find_columns(names, ("ip",))[0] if is_reddit_export(header) else None
    asked = (columns.text, columns.user, columns.id, columns.label, *columns.keep)
    if ip and find_columns(asked, ("ip",)):
        raise Phq9Error(f"{path}: A Reddit export's 'ip' is never read. Leave that column out.")
    has_user = find_columns(names, columns.get_names("user"))
    owner = {columns.user or "user": reading.name_owner(path)} if ip and not has_user else {}
    for row in rows:
        if isinstance(row, Record):
            yield row
            continue
        number, cells = row
        if len(cells) != len(names) and (len(cells) < width or not is_blank(cells[len(names) :])):
            problem = (
                f"The header has {len(names)} cells and this row {len(cells)}. Give it one for "
                "each column, with double quotes round any that has a separator or line break."
            )
            yield Record({}, path, number, unit, problem)
        elif width == 1 or not _repeats(names[:width], cells):
            values = dict(zip(names, cells, strict=False))
            if ip:
                del values[ip]
                values |= owner
            yield Record(values, path, number, unit)


def is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in cells)


def _repeats(names: tuple[str, ...], cells: Sequence[Any]) -> bool:
    """Whether this is the header again, as where files were joined."""
    return str(cells[len(names) - 1]).strip() == names[-1] and all(
        str(cell or "").strip('\ufeff" \t') == name
        for name, cell in zip(names, cells, strict=False)
    )

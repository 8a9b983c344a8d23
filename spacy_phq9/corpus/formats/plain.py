"""Text files: one document each, and a folder a user."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import Phq9Error
from ...users.posts import MAX_POST_LENGTH
from .header import find_header
from .record import Reading, Record, locate, make_absolute
from .streams import COMPRESSED, describe_undecoded, is_undecoded, open_text


def read_document(path: Path, reading: Reading) -> Iterator[Record]:
    with open_text(path, reading.encoding) as file:
        text = file.read(MAX_POST_LENGTH + 1)
    if len(text) > MAX_POST_LENGTH:
        problem = f"The file is over the limit of {MAX_POST_LENGTH:,} characters. Split it."
        yield Record({}, path, problem=problem)
    elif is_undecoded(text):
        line = next(n for n, line in enumerate(text.split("\n"), 1) if is_undecoded(line))
        yield Record({}, path, line, problem=describe_undecoded(reading.encoding))
    elif _is_table(text, reading):
        problem = "This is a table, not one document. End its name in .csv or .tsv."
        raise Phq9Error(locate(path, 1, problem))
    else:
        name = make_absolute(path).relative_to(reading.root)
        name = name.with_suffix("") if name.suffix.lower() in COMPRESSED else name
        user = reading.name_user(path.parent)
        values = reading.name_values(text=text, user=user, id=name.with_suffix("").as_posix())
        yield Record(values, path)


def _is_table(text: str, reading: Reading) -> bool:
    """Spreadsheets save tab-separated tables as .txt. Read whole, one would merge its users."""
    first = text[:500].partition("\n")[0].replace('"', "")
    header = find_header([re.split(r"\t|[,;|](?!\s)", first)], reading)
    return header is not None and header.roles > 1

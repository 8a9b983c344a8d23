"""Text files: one document each, and a folder a user."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...users.posts import MAX_POST_LENGTH, has_surrogates
from .record import Reading, Record
from .streams import COMPRESSED, describe_undecoded, open_text


def read_document(path: Path, reading: Reading) -> Iterator[Record]:
    with open_text(path, reading.encoding) as file:
        text = file.read(MAX_POST_LENGTH + 1)
    if len(text) > MAX_POST_LENGTH:
        problem = f"The file is over the limit of {MAX_POST_LENGTH:,} characters a post. Split it."
        yield Record({}, path, problem=problem)
    elif has_surrogates(text):
        line = next(n for n, line in enumerate(text.splitlines(), 1) if has_surrogates(line))
        yield Record({}, path, line, problem=describe_undecoded(reading.encoding))
    else:
        name = make_absolute(path).relative_to(reading.root)
        name = name.with_suffix("") if name.suffix.lower() in COMPRESSED else name
        user = name.parent.as_posix() if name.parent.name else reading.root.name
        values = reading.name_values(text=text, user=user, id=name.with_suffix("").as_posix())
        yield Record(values, path)


def make_absolute(path: Path) -> Path:
    """Unlike `resolve`, this leaves a link the name that it was given."""
    return Path(os.path.normpath(path.absolute()))

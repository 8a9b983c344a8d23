"""What every reader is given, and what it yields."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...errors import Phq9Error
from ...users.columns import Columns, describe_missing

MAX_DEPTH = 100
TOO_DEEP = f"This is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."

_RENAMED = re.compile(r"(.+?)[-_ .]+(?:posts|comments|tweets?)\b")


@dataclass(frozen=True)
class Reading:
    """How to read a file."""

    columns: Columns
    #: The folder that holds all of the inputs. Text files and users' folders are named from it.
    root: Path
    encoding: str = "utf-8"
    sheet: str | None = None
    #: Whether a '"' in a CSV or TSV is only text.
    literal_quotes: bool = False
    #: Each n2c2 2008 note's class, if the notes with none are to be left out.
    judgments: Mapping[str, str] | None = None
    #: In a table that does not hold posts, the names that mark its header in place of the text's.
    key: tuple[str, ...] = ()

    def describe_no_header(self) -> str:
        if self.key:
            missing = f"No row near the top names a column {self.key[0]!r}. Rename one."
        else:
            missing = describe_missing("text", self.columns)
        return f"{missing} Only a title may stand right above the header."

    def name_user(self, folder: Path) -> str:
        """The user whose folder this is. Two folders never give one name."""
        folder = make_absolute(folder)
        is_below = self.root in folder.parents
        return folder.relative_to(self.root).as_posix() if is_below else folder.name

    def name_owner(self, path: Path) -> str:
        """The user whose account's export this is: its folder, or the "ann" of ann_posts.csv."""
        folder = make_absolute(path).parent
        if renamed := _RENAMED.match(path.name):
            return self.name_user(folder / renamed[1])
        is_in_archive = folder.name == "data" and ".js" in path.suffixes
        return self.name_user(folder.parent if is_in_archive else folder)

    def name_values(self, **values: Any) -> dict[str, Any]:
        """A fixed layout's values, under the names that were asked of any tables beside it."""
        return {getattr(self.columns, role) or role: value for role, value in values.items()}


@dataclass(slots=True)
class Record:
    """One row of a file."""

    values: dict[str, Any]
    path: Path
    #: Where it starts, counted from 1. A record that is a whole file has 0.
    number: int = 0
    unit: str = "line"
    #: What is wrong with a bad row, and how to mend it.
    problem: str | None = None
    #: The count that a sound row goes to in place of being read.
    left_out: Literal["retweets", "unjudged"] | None = None

    def locate(self, message: str) -> str:
        return locate(self.path, self.number, message, self.unit)

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Put this row's file and line in front of any error."""
        try:
            yield
        except Phq9Error as error:
            raise Phq9Error(self.locate(str(error))) from None


def make_absolute(path: Path) -> Path:
    """Unlike `resolve`, this leaves a link the name that it was given."""
    return Path(os.path.normpath(path.absolute()))


def locate(path: Path, number: int, message: str, unit: str = "line") -> str:
    return f"{path}, {unit} {number}: {message}" if number else f"{path}: {message}"

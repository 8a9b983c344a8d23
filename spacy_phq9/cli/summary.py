"""The options of every command that turns posts into users' rows."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from ..corpus.records import read_records
from ..errors import Phq9Error
from ..users.assessments import NAMES, Assessments, add_assessment
from ..users.results import Reading
from .groups import panel

if TYPE_CHECKING:
    from ..users.summary import Settings

_option = panel("Users")


@dataclass(frozen=True)
class SummaryOptions:
    """The arguments of `Settings`."""

    read: Annotated[
        str, _option("Of over 400 posts, the model reads 'first', 'latest' or 'all'.", "WHICH")
    ] = "first"
    top: Annotated[int, _option("List this many posts that most raise the score.", "N", min=0)] = 3
    timezone: Annotated[str, _option("Where days start, as in 'Europe/Paris'.", "ZONE")] = "UTC"
    assessments: Annotated[
        Path | None,
        _option("A table of user, date and PHQ-9 total. Score the 14 days before each.", "FILE"),
    ] = None
    assessments_format: Annotated[
        str | None, _option("As '%d/%m/%Y', if their dates are not ISO.", "FORMAT")
    ] = None

    @property
    def files(self) -> list[Path]:
        """The inputs that these options name, which no output may replace."""
        return [self.assessments] if self.assessments else []

    def make_settings(self, *, excerpts: bool = False, users: Collection[str] = ()) -> "Settings":
        """With `users`, the assessments of others are left out, as their posts are."""
        from ..users.summary import Settings

        return Settings(
            read=cast(Reading, self.read),
            top=self.top,
            timezone=self.timezone,
            excerpts=excerpts,
            assessments=self._read_assessments(users),
        )

    def _read_assessments(self, users: Collection[str]) -> Assessments | None:
        if (path := self.assessments) is None:
            return None
        if path.is_dir():
            raise Phq9Error(f"{path}: This is a folder. Name the one file of assessments.")
        assessments: Assessments = {}
        for record in read_records(path, NAMES["user"]):
            with record.locate_errors():
                add_assessment(assessments, record.values, self.assessments_format)
        if not assessments:
            raise Phq9Error(f"{path}: There are no assessments. Check that it is the right file.")
        return {user: days for user, days in assessments.items() if not users or user in users}

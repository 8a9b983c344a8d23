"""The questionnaires that the participants of a study filled in."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from ..errors import Phq9Error
from .columns import USUAL_NAMES, find_columns
from .posts import iter_frame
from .timeline import WINDOW_DAYS
from .times import parse_time

#: For each user, the PHQ-9 total on each date. A total that is missing is `None`.
Assessments = dict[str, dict[date, float | None]]

MAX_TOTAL = 27
# As spreadsheets, R, pandas, SQL, Stata and SAS write a missing number.
_MISSING = ("", "n/a", "na", "nan", "null", ".")
NAMES = {
    "user": (*USUAL_NAMES["user"], "participant", "participant_id"),
    "date": ("date", "assessment_date", "time", "timestamp"),
    "total": ("phq9_total", "phq_9_total", "phq9", "phq_9", "phq9_score", "total", "score"),
}


def make_assessments(records: Any) -> Assessments:
    """From dictionaries or a pandas data frame, with a user, a date and a total in each row."""
    if hasattr(records, "itertuples"):
        records = iter_frame(records)
    assessments: Assessments = {}
    for position, record in enumerate(records if isinstance(records, Iterable) else [records]):
        try:
            if not isinstance(record, Mapping):
                raise Phq9Error("It is not a dictionary. Pass a list of them, or a data frame.")
            add_assessment(assessments, record)
        except Phq9Error as error:
            raise Phq9Error(f"Assessment {position}: {error}") from None
    return assessments


def add_assessment(
    assessments: Assessments, record: Mapping[str, Any], date_format: str | None = None
) -> None:
    user, day, total = (_get_cell(record, role) for role in NAMES)
    if not user:
        raise Phq9Error("The user is empty. Fill it in, or remove the row.")
    totals = assessments.setdefault(user, {})
    assessed = _parse_date(day, date_format)
    if assessed in totals:
        raise Phq9Error("This user has another assessment on that day. Keep one.")
    totals[assessed] = _parse_total(total)


def _get_cell(record: Mapping[str, Any], role: str) -> str:
    found = next(filter(None, (find_columns(tuple(record), (n,)) for n in NAMES[role])), None)
    if not found:
        raise Phq9Error(f"There is no {role} column ({', '.join(NAMES[role])}). Rename one.")
    value = record[found[0]]
    # pandas turns a column of integers into floats as soon as one is missing.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or value != value else str(value).strip()


def _parse_date(text: str, date_format: str | None) -> date:
    """The date as it is written, whatever the time of day and the zone."""
    with suppress(Phq9Error):
        if (time := parse_time(text, date_format)) and time.toordinal() > WINDOW_DAYS:
            return time.date()
    raise Phq9Error(
        "The date is empty or cannot be read. Write it as 2024-04-03, or give its format, "
        "as in --assessments-format '%d/%m/%Y'."
    )


def _parse_total(text: str) -> float | None:
    if text.casefold() in _MISSING:
        return None
    with suppress(ValueError):
        if 0 <= float(text) <= MAX_TOTAL:
            return float(text)
    raise Phq9Error(f"The total is not a number from 0 to {MAX_TOTAL}. Correct it, or empty it.")

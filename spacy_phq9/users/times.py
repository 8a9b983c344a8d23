"""The time of a post, from the ways in which records give it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any

from ..errors import Phq9Error

# As seconds, this is past the year 5000. As milliseconds, it is 1973.
_MAX_EPOCH_SECONDS = 1e11
_MISSING = {"", "NA", "N/A", "NAN", "NAT", "NULL", "NONE"}
# It equals UTC, and marks a plain date, which is the same day in every zone.
_DATE_ZONE = timezone(timedelta(0), "date")
_X_FORMAT = "%a %b %d %H:%M:%S %z %Y"
_EXCEL_EPOCH = datetime(1899, 12, 30)
_NOT_PLAINLY_EPOCH = re.compile(
    r"""[2-7]\d{4}(\.\d*)?               # A spreadsheet's days, from 1954 to 2119
    | (19|20)\d{10}(\d\d)?               # 202403041200
    | [0-3]?\d[0-3]\d(19|20)\d\d         # 04032024
    | \d\d[0-3]\d(0[1-9]|[1-3]\d)        # 240304, 040324, 202403
    """,
    re.VERBOSE,
)


def parse_time(value: Any, time_format: str | None = None) -> datetime | None:
    """A time with a zone, UTC unless it has its own. An empty value gives `None`.

    An order of day and month is never guessed: 03/04/2024 needs a `time_format`, which is one of
    `strptime`'s, "excel" or "epoch". A time that does not fit it may still be in a standard form.
    """
    if isinstance(value, datetime):
        time = value
    elif isinstance(value, date):
        time = datetime(value.year, value.month, value.day)
    elif value is None or (text := str(value).strip()).upper() in _MISSING:
        return None
    else:
        try:
            time = _parse(text, time_format)
        except (ValueError, OverflowError, OSError, re.error):
            # The value is not quoted: in the wrong column, it is someone's text.
            raise Phq9Error(f"The time {_describe_problem(text, time_format)}.") from None
    if time.tzinfo:
        return time
    # Spreadsheets and pandas hold a plain date as its midnight.
    return time.replace(tzinfo=_DATE_ZONE if time.time() == datetime.min.time() else UTC)


def move_to_zone(time: datetime, zone: tzinfo) -> datetime:
    """The same instant, or for a plain date, the same day."""
    if time.tzname() == _DATE_ZONE.tzname(None):
        return time.replace(tzinfo=zone)
    try:
        return time.astimezone(zone)
    except OverflowError:  # The first and the last day of the calendar stay put.
        return time


def _parse(text: str, time_format: str | None) -> datetime:
    if time_format:
        with suppress(ValueError):
            if time_format == "excel":
                return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
            if time_format == "epoch":
                return _parse_epoch(text)
            return datetime.strptime(text, time_format)
    if text[0].isalpha():
        return datetime.strptime(text, _X_FORMAT)
    if text[4:5] in ("-", "/") or "T" in text or (len(text) == 8 and text[:2] in ("19", "20")):
        return datetime.fromisoformat(text.upper().removesuffix("UTC").rstrip().replace("/", "-"))
    if _NOT_PLAINLY_EPOCH.fullmatch(text):
        raise ValueError
    return _parse_epoch(text)


def _parse_epoch(text: str) -> datetime:
    seconds = float(text)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if abs(seconds) >= _MAX_EPOCH_SECONDS:
            seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)


def _describe_problem(text: str, time_format: str | None) -> str:
    if time_format:
        return f"does not fit the format {time_format!r}. Correct it or --time-format"
    if _NOT_PLAINLY_EPOCH.fullmatch(text):
        return (
            "is a number that may not be an epoch time. Say what it is with --time-format: "
            "'epoch', 'excel' (a spreadsheet's count of days) or the likes of '%Y%m%d%H%M'"
        )
    return (
        "is neither ISO 8601 (2024-04-03 18:30) nor an epoch time. Give its format, "
        "as in --time-format '%d/%m/%Y %H:%M', or choose another --time-column"
    )

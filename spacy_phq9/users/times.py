"""The time of a post, from the ways in which records give it."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from ..errors import Phq9Error

# As seconds, this is past the year 5000. As milliseconds, it is 1973.
_MAX_EPOCH_SECONDS = 1e11


def parse_time(value: Any, time_format: str | None = None) -> datetime | None:
    """A time with a zone, UTC unless it has its own. An empty value gives `None`.

    An order of day and month is never guessed: 03/04/2024 needs a `time_format`.
    """
    if isinstance(value, datetime):
        time = value
    elif isinstance(value, date):
        time = datetime(value.year, value.month, value.day)
    elif value is None or not (text := str(value).strip()):
        return None
    else:
        try:
            time = datetime.strptime(text, time_format) if time_format else _parse(text)
        except (ValueError, OverflowError, OSError):
            # The value is not quoted: in the wrong column, it is someone's text.
            problem = (
                f"does not fit the format {time_format!r}. Correct it or --time-format"
                if time_format
                else "is neither ISO 8601 (2024-04-03 18:30) nor an epoch time. Give its format, "
                "as in --time-format '%d/%m/%Y %H:%M', or choose another --time-column"
            )
            raise Phq9Error(f"The time {problem}.") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _parse(text: str) -> datetime:
    try:
        seconds = float(text)
    except ValueError:
        return datetime.fromisoformat(text.upper().removesuffix("UTC").rstrip().replace("/", "-"))
    if len(text) == len("YYYYMMDD"):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if abs(seconds) >= _MAX_EPOCH_SECONDS:
            seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)

"""Which column of a record holds what, going by the usual names or by those that are given."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import Phq9Error

USUAL_NAMES = {
    "text": ("text", "body", "selftext", "content", "post_text", "transcription"),
    "user": ("user", "user_id", "author", "username"),
    "time": ("time", "date", "created_utc", "created_at", "timestamp"),
    "id": ("id", "post_id"),
    "label": ("label",),
    "subreddit": ("subreddit",),
}
# The rows of one Reddit dump have some hundreds of different sets of fields.
_HEADERS = 4096
# Only between words: MongoDB's "_id" often stands beside "id".
_SEPARATOR = re.compile(r"(?<=[^\W_])[\s_-]+(?=[^\W_])")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns to read. One that is left as `None` is found by its usual names."""

    text: str | None = None
    user: str | None = None
    time: str | None = None
    id: str | None = None
    label: str | None = None
    keep: tuple[str, ...] = ()
    #: For times that are neither ISO 8601 nor epoch times: see `parse_time`.
    time_format: str | None = None

    def get_names(self, role: str) -> tuple[str, ...]:
        """The names that the column for `role` may go by."""
        named = getattr(self, role, None)
        return (named,) if named else USUAL_NAMES[role]


class Roles(NamedTuple):
    """The column that fills each role in one header, and what is asked of its values."""

    text: str
    #: A Reddit submission's, which opens its text.
    title: str | None
    user: str | None
    time: str | None
    id: str | None
    label: str | None
    subreddit: str | None
    keep: dict[str, str | None]
    time_format: str | None
    needs_user: bool
    #: Whether a time that cannot be read is an error, or only left out.
    needs_time: bool


@lru_cache(maxsize=_HEADERS)
def find_roles(
    header: tuple[str, ...], columns: Columns, needs_user: bool, needs_time: bool
) -> Roles:
    def find_first(*names: str) -> str | None:
        return next(iter(find_columns(header, names)), None)

    subreddit, title = find_first("subreddit"), find_first("title")
    # Some of Reddit's link submissions have a title and no field for a body.
    text = _find_role(header, "text", columns, required=not (subreddit and title)) or title
    assert text is not None
    is_submission = _fold(text) == "selftext" or (subreddit and text != title)
    user = _find_role(header, "user", columns, required=needs_user)
    # Under --user-column id, that column does not tell posts apart.
    others = header if columns.id else tuple(name for name in header if name != user)
    return Roles(
        text=text,
        title=title if is_submission and not columns.text else None,
        user=user,
        time=(
            _find_role(header, "time", columns)
            if needs_time
            else find_first(*columns.get_names("time"))
        ),
        id=_find_role(others, "id", columns),
        label=find_first(*columns.get_names("label")),
        subreddit=subreddit,
        keep={name: find_first(name) for name in columns.keep},
        time_format=columns.time_format,
        needs_user=needs_user,
        needs_time=needs_time,
    )


@lru_cache(maxsize=_HEADERS)
def find_columns(header: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns of `header` that go by one of `names`. "userID" goes by "user_id"."""
    wanted = {_fold(name) for name in names}
    return tuple(column for column in header if _fold(column) in wanted)


def get_value(record: Mapping[str, Any], name: str) -> Any:
    """The value in a column, whatever the case and padding of its name, or `None`."""
    found = find_columns(tuple(record), (name,))
    return record[found[0]] if found else None


def _find_role(
    header: tuple[str, ...], role: str, columns: Columns, *, required: bool = False
) -> str | None:
    named = getattr(columns, role)
    if named and named in header:
        return named
    names = columns.get_names(role)
    found = find_columns(header, names)
    if role != "text":
        # "user" beside "username" is plain enough. A second text would go unread.
        found = find_columns(found, (role,)) or found
    if len(found) > 1:
        raise Phq9Error(
            f"Both {found[0]!r} and {found[1]!r} could be the {role}. "
            f"Choose with --{role}-column, or rename one."
        )
    if not found and (named or required):
        raise Phq9Error(describe_missing(role, columns))
    return found[0] if found else None


def describe_missing(role: str, columns: Columns) -> str:
    # The header is not quoted: in a file without one, it is someone's text.
    if named := getattr(columns, role):
        return f"There is no column {named!r}. Check --{role}-column against the header."
    names = ", ".join(USUAL_NAMES[role])
    return f"There is no {role} column ({names}). Name it with --{role}-column, or rename it."


def _fold(name: object) -> str:
    return _SEPARATOR.sub("", str(name).replace("\ufeff", "").strip().casefold())

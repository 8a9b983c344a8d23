"""A post, and how one is made from a record whose columns go by any of their usual names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from ..errors import Phq9Error
from .times import parse_time

MAX_POST_LENGTH = 1_000_000

USUAL_NAMES = {
    "text": ("text", "body", "selftext", "content", "post_text", "transcription"),
    "user": ("user", "user_id", "author", "username"),
    "time": ("time", "date", "created_utc", "created_at", "timestamp"),
    "id": ("id", "post_id"),
    "label": ("label",),
    "subreddit": ("subreddit",),
}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Post:
    """One piece of writing. `kept` holds values to carry through to its row."""

    text: str
    user: str | None = None
    time: datetime | None = None
    id: str | int | None = None
    kept: dict[str, Any] = field(default_factory=dict)
    #: The label of the post's user, or of the note.
    label: str | None = None
    subreddit: str | None = None


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns to read. One that is left as `None` is found by its usual names."""

    text: str | None = None
    user: str | None = None
    time: str | None = None
    id: str | None = None
    label: str | None = None
    keep: tuple[str, ...] = ()
    #: A `strptime` format, for times that are neither ISO 8601 nor epoch times.
    time_format: str | None = None


def iter_posts(records: Iterable[Any], *, by_user: bool) -> Iterator[Post]:
    """Checked posts from Posts, dictionaries or a pandas data frame."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise Phq9Error("Pass a list of records, such as [{'user': ..., 'text': ...}].")
    if hasattr(records, "itertuples"):
        records = _iter_frame(records)
    for position, record in enumerate(records):
        try:
            if isinstance(record, Post):
                values = {role: getattr(record, role) for role in USUAL_NAMES}
                post = replace(make_post(values, position, by_user=by_user), kept=record.kept)
            elif isinstance(record, Mapping):
                post = make_post(record, position, by_user=by_user)
            else:
                raise Phq9Error(f"It is a {type(record).__name__}. Pass a dictionary with 'text'.")
        except Phq9Error as error:
            raise Phq9Error(f"Record {position}: {error}") from None
        yield post


def make_post(
    record: Mapping[str, Any], position: int, columns: Columns | None = None, *, by_user: bool
) -> Post:
    """With `by_user`, the post needs a user and its time is read. `position` is its default id."""
    columns = columns or Columns()

    def get(role: str, *, required: bool = False) -> Any:
        name = _find_role(tuple(record), role, getattr(columns, role, None), required)
        return None if name is None else _present(record[name])

    text = _as_text(get("text", required=True), "text")
    user = _as_text(get("user", required=by_user), "user").strip() or None
    given = get("id")
    post_id: str | int = int(given) if _is_whole(given) else _as_text(given, "id").strip()
    if post_id == "":
        post_id = position
    if len(text) > MAX_POST_LENGTH:
        raise Phq9Error(
            f"Post {post_id!r} has {len(text):,} characters, over the limit of "
            f"{MAX_POST_LENGTH:,}. Split it into shorter posts."
        )
    if by_user and user is None:
        raise Phq9Error("The user is empty. Fill it in, or remove the row.")
    time = parse_time(get("time"), columns.time_format) if by_user else None
    kept = {name: _present(get_value(record, name)) for name in columns.keep}
    label, subreddit = (get(role) for role in ("label", "subreddit"))
    label = None if label is None else str(label).strip() or None
    return Post(text, user, time, post_id, kept, label, subreddit or None)


def get_value(record: Mapping[str, Any], name: str) -> Any:
    """The value in a column, whatever the case and padding of its name, or `None`."""
    found = find_columns(tuple(record), (name,))
    return record[found[0]] if found else None


@lru_cache(maxsize=256)
def find_columns(header: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns of `header` that go by one of `names`. "User ID" goes by "user_id"."""
    wanted = {_fold(name) for name in names}
    return tuple(column for column in header if _fold(column) in wanted)


@lru_cache(maxsize=256)
def _find_role(header: tuple[str, ...], role: str, named: str | None, required: bool) -> str | None:
    if named in header:
        return named
    names = (named,) if named else USUAL_NAMES[role]
    found = find_columns(header, names)
    if role != "text":
        # "user" beside "username" is plain enough. A second text would go unread.
        found = find_columns(found, (role,)) or found
    if len(found) > 1:
        raise Phq9Error(
            f"Both {found[0]!r} and {found[1]!r} could be the {role}. "
            f"Choose with --{role}-column, or rename one."
        )
    # The header is not quoted: in a file without one, it is someone's text.
    if not found and named:
        raise Phq9Error(f"There is no column {named!r}. Check --{role}-column against the header.")
    if not found and required:
        raise Phq9Error(
            f"There is no {role} column ({', '.join(names)}). "
            f"Name it with --{role}-column, or rename it. A table's header must be its first row."
        )
    return found[0] if found else None


def _fold(name: object) -> str:
    return "_".join(str(name).replace("-", " ").casefold().split())


def _iter_frame(frame: Any) -> Iterator[dict[str, Any]]:
    if not frame.columns.is_unique:
        raise Phq9Error("Two columns of the data frame have the same name. Rename one.")
    names = list(frame.columns)
    rows = zip(frame.itertuples(index=False, name=None), frame.isna().to_numpy(), strict=True)
    for values, missing in rows:
        yield {n: None if m else v for n, v, m in zip(names, values, missing, strict=True)}


def _present(value: Any) -> Any:
    """`None` in place of NaN and NaT, which are how pandas spells a missing value."""
    return None if isinstance(value, float | date) and value != value else value


def _is_whole(value: Any) -> bool:
    # pandas turns a column of integers into floats as soon as one is missing.
    return isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())


def _as_text(value: Any, role: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        # Half an emoji, left by a cut in UTF-16, can be neither tokenized nor written.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if _is_whole(value) and not isinstance(value, bool):
        return str(int(value))
    if isinstance(value, Real) or (role != "text" and not isinstance(value, Iterable)):
        return str(value)
    raise Phq9Error(f"The {role} is a {type(value).__name__}. Make it a string.")

"""A post, and how one is made from a record."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from numbers import Integral
from typing import Any

from ..errors import Phq9Error
from .columns import USUAL_NAMES, Columns, Roles, find_roles
from .times import parse_time

MAX_POST_LENGTH = 1_000_000
#: What Reddit leaves in place of a text or an author.
DELETED = frozenset({"[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]"})

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Post:
    """One piece of writing. `kept` holds values to carry through to its row."""

    text: str
    user: str | None = None
    time: datetime | None = None
    id: str | int | None = None
    kept: dict[str, Any] = field(default_factory=dict)
    #: The label of the post's user, or of the note. A list of labels is joined by commas.
    label: str | None = None
    subreddit: str | None = None


def iter_posts(records: Iterable[Any], *, by_user: bool) -> Iterator[Post]:
    """Checked posts from Posts, dictionaries or a pandas data frame."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise Phq9Error("Pass a list of records, such as [{'user': ..., 'text': ...}].")
    if hasattr(records, "itertuples"):
        records = iter_frame(records)
    columns = Columns()
    for position, record in enumerate(records):
        try:
            values = record
            if isinstance(record, Post):
                values = {role: getattr(record, role) for role in USUAL_NAMES}
            elif not isinstance(record, Mapping):
                raise Phq9Error(f"It is a {type(record).__name__}. Pass a dictionary with 'text'.")
            post = make_post(values, find_roles(tuple(values), columns, by_user, by_user), position)
        except Phq9Error as error:
            raise Phq9Error(f"Record {position}: {error}") from None
        yield replace(post, kept=record.kept) if isinstance(record, Post) and record.kept else post


def make_post(record: Mapping[Any, Any], roles: Roles, position: int) -> Post:
    """`position` is the id of a post that has none."""
    get = record.get
    text = _as_text(record[roles.text], "text")
    if roles.title:
        text = join_title(_as_text(record[roles.title], "title"), text)
    user = _as_text(get(roles.user), "user").strip() or None
    given = get(roles.id)
    post_id: str | int = int(given or 0) if _is_whole(given) else _as_text(given, "id").strip()
    if post_id == "":
        post_id = position
    if len(text) > MAX_POST_LENGTH:
        raise Phq9Error(
            f"The text with id {post_id!r:.80} has {len(text):,} characters, over the limit of "
            f"{MAX_POST_LENGTH:,}. Split it."
        )
    if roles.needs_user and user is None:
        raise Phq9Error("The user is empty. Fill it in, or remove the row.")
    try:
        time = parse_time(_present(get(roles.time)), roles.time_format)
    except Phq9Error:
        if roles.needs_time:
            raise
        time = None
    kept = {name: _as_plain(get(key)) for name, key in roles.keep.items()} if roles.keep else {}
    label = _as_name(record[roles.label]) if roles.label else None
    subreddit = _as_name(record[roles.subreddit]) if roles.subreddit else None
    return Post(text, user, time, post_id, kept, label, subreddit)


def join_title(title: str, body: str) -> str:
    """A title, a blank line and a body. A deleted part is left out, unless it is all there is."""
    parts = [part for part in (title, body) if part.strip()]
    return "\n\n".join([part for part in parts if part.strip() not in DELETED] or parts[:1])


def fold_subreddit(name: str | None) -> str:
    """The same for "/r/AskReddit" and "askreddit"."""
    return (name or "").strip(" /").casefold().removeprefix("r/")


def has_surrogates(text: str) -> bool:
    if not text.isascii():
        try:
            text.encode()  # Several times as fast as a search.
        except UnicodeEncodeError:
            return True
    return False


def iter_frame(frame: Any) -> Iterator[dict[str, Any]]:
    """The rows of a pandas data frame, with `None` for what is missing."""
    if not frame.columns.is_unique:
        raise Phq9Error("Two columns of the data frame have the same name. Rename one.")
    names = list(frame.columns)
    rows = zip(frame.itertuples(index=False, name=None), frame.isna().to_numpy(), strict=True)
    for values, missing in rows:
        yield {n: None if m else v for n, v, m in zip(names, values, missing, strict=True)}


def _present(value: Any) -> Any:
    """`None` in place of NaN and NaT, which are how pandas spells a missing value."""
    return None if isinstance(value, (float, date)) and value != value else value


def _is_whole(value: Any) -> bool:
    if value is None or isinstance(value, (str, bool)):
        return False
    # pandas turns a column of integers into floats as soon as one is missing.
    return isinstance(value, (int, Integral)) or (isinstance(value, float) and value.is_integer())


def _as_text(value: Any, role: str) -> str:
    if isinstance(value, str):
        # Half an emoji, left by a cut in UTF-16, can be neither tokenized nor written.
        return _SURROGATE.sub("\ufffd", value) if has_surrogates(value) else value
    if _present(value) is None:
        return ""
    if isinstance(value, Iterable):
        hint = " From pandas, write JSON with orient='records'." * isinstance(value, dict)
        raise Phq9Error(f"The {role} is a {type(value).__name__}. Make it a string.{hint}")
    return str(int(value) if _is_whole(value) else value)


def _as_name(value: Any) -> str | None:
    """A label or a subreddit. Most runs use neither, so no value is an error here."""
    if isinstance(value, list):
        return ",".join(filter(None, map(_as_name, value))) or None
    return _as_text(str(value) if isinstance(value, Iterable) else value, "name").strip() or None


def _as_plain(value: Any) -> Any:
    """In JSON's types, which a workbook's dates and Parquet's decimals are not."""
    if isinstance(value, str):
        return _as_text(value, "value")
    return json.loads(json.dumps(_present(value), default=str), parse_constant=lambda _: None)

"""Objects that hold posts: a user of RSDD, TRT or SMHD, and an entry of an X archive."""

import html
from collections.abc import Iterable, Iterator
from typing import Any

from ...users.columns import find_columns
from .record import Reading, Record


def unnest(record: Record, reading: Reading) -> Iterable[Record]:
    """The posts in a record. Most records are one post already."""
    values = record.values
    # A table's empty row, as pandas writes it. A lone null is a post with no text.
    if len(values) != 1 and all(value is None for value in values.values()):
        return ()
    tweet = values.get("tweet", values)
    if isinstance(tweet, dict) and "full_text" in tweet and (tweet is not values or _is_js(record)):
        return (_read_tweet(tweet, record, reading),)
    if isinstance(values.get("posts"), list) and not find_columns(
        tuple(values), reading.columns.get_names("text")
    ):
        return _read_user(record, reading)
    return (record,)


def _is_js(record: Record) -> bool:
    """Older archives have no "tweet" round each tweet."""
    return ".js" in record.path.suffixes


def _read_tweet(tweet: dict[str, Any], record: Record, reading: Reading) -> Record:
    text = tweet["full_text"]
    if isinstance(text, str):
        text = html.unescape(text)
        record.left_out = "retweets" if text.startswith("RT @") else None
    record.values = {name: tweet[name] for name in find_columns(tuple(tweet), reading.columns.keep)}
    record.values |= reading.name_values(
        text=text,
        user=reading.name_owner(record.path),
        time=tweet.get("created_at"),
        id=tweet.get("id_str", tweet.get("id")),
    )
    return record


def _read_user(record: Record, reading: Reading) -> Iterator[Record]:
    """Each post gets the user's other fields. A user with no posts gets an empty one."""
    shared = dict(record.values)
    posts = shared.pop("posts")
    user_id = shared.pop("id", None)
    # Where the posts name their writers, the id is a thread's.
    names = (*shared, *(posts[0] if posts and isinstance(posts[0], dict) else ()))
    if user_id is not None and not find_columns(names, reading.columns.get_names("user")):
        shared |= reading.name_values(user=user_id)
    time, text = reading.name_values(time=None, text=None)
    for post in posts or [""]:
        problem = None
        if isinstance(post, list) and len(post) == 2:
            values = {**shared, time: post[0], text: post[1]}
        elif isinstance(post, dict):
            values = shared | post
        elif isinstance(post, str):
            values = {**shared, text: post}
        else:
            values, problem = {}, "One of 'posts' is neither [time, text] nor an object. Mend it."
        yield Record(values, record.path, record.number, record.unit, problem)

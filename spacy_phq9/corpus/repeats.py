"""Recognise a post that overlapping dumps give twice, in bounded memory."""

import sqlite3
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from ..errors import Phq9Error
from ..users.columns import Roles
from ..users.posts import Post

_CACHE_KIB = 128 * 1024


class Repeats:
    """Digests of the posts so far.

    SQLite holds them in memory until its cache is full, and then in a temporary file that only
    this user can read and that goes with the process.
    """

    def __init__(self, *, several_files: bool) -> None:
        self._several_files = several_files
        # A generator may be resumed by another thread, though never by two at once.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._cursor = self._database.executescript(
            f"PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA journal_mode = OFF;"
            "CREATE TABLE seen (post, row, file, PRIMARY KEY (post, row)) WITHOUT ROWID"
        )

    def is_repeat(self, post: Post, values: Mapping[str, Any], roles: Roles, file: int) -> bool:
        """Whether the post came before. An id alone never says so: it may number a file's rows."""
        has_id = roles.id is not None and values[roles.id] not in (None, "")
        if not has_id and not (self._several_files and post.user and post.time):
            return False
        # Reddit's posts may be edited between dumps. It numbers submissions and comments apart.
        is_reddit = has_id and post.subreddit and post.user and post.time
        content = (post.subreddit, bool(roles.title)) if is_reddit else post.text
        time = post.time and post.time.timestamp()
        key = _digest(f"{post.id if has_id else ''}\0{post.user}\0{time}\0{post.label}\0{content}")
        # One file may have a row for each sentence of a post, or for each week of a participant.
        row = _digest(post.text if post.time else repr(values), size=8)
        try:
            earlier = "SELECT 1 FROM seen WHERE post = ? AND file < ?"
            if file and self._cursor.execute(earlier, (key, file)).fetchone():
                return True
            self._cursor.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (key, row, file))
            # With no id, the same words on the same day in one file are two posts.
            return has_id and not self._cursor.rowcount
        except sqlite3.OperationalError as error:
            message = f"Cannot keep track of repeated posts ({error}). Make room, or set TMPDIR."
            raise Phq9Error(message) from None

    def close(self) -> None:
        self._database.close()


def _digest(text: str, size: int = 12) -> bytes:
    return blake2b(text.encode(), digest_size=size).digest()

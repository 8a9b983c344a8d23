"""Recognise a post that overlapping dumps give twice, in bounded memory."""

import sqlite3
from hashlib import blake2b

from ..errors import Phq9Error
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
            "CREATE TABLE seen (digest BLOB PRIMARY KEY, file INTEGER) WITHOUT ROWID"
        )

    def is_repeat(self, post: Post, file: int, *, has_id: bool, has_title: bool) -> bool:
        """Whether the post came before. An id alone never says so: it may number a file's rows."""
        if not has_id and not (self._several_files and post.user and post.time):
            return False
        # Reddit's posts may be edited between dumps. It numbers submissions and comments apart.
        is_reddit = has_id and post.subreddit and post.user and post.time
        content = (post.subreddit, has_title) if is_reddit else post.text
        time = post.time and post.time.timestamp()
        key = f"{post.id if has_id else ''}\0{post.user}\0{time}\0{post.label}\0{content}"
        digest = blake2b(key.encode(), digest_size=16).digest()
        try:
            self._cursor.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (digest, file))
            if self._cursor.rowcount or has_id:
                return not self._cursor.rowcount
            # In one file, the same words on the same day are two posts.
            first = self._cursor.execute("SELECT file FROM seen WHERE digest = ?", (digest,))
            return first.fetchone() != (file,)
        except sqlite3.OperationalError as error:
            message = f"Cannot keep track of repeated posts ({error}). Make room, or set TMPDIR."
            raise Phq9Error(message) from None

    def close(self) -> None:
        self._database.close()

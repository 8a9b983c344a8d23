"""Count every user's posts on disk, and bring only cases and likely controls into memory."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from ..errors import Phq9Error
from ..users.posts import Post, fold_subreddit
from .design import Design
from .matching import MAX_RATIO, Profile

# Candidates are drawn apart for each power of two of posts, since most users have very few.
_CANDIDATES_PER_CONTROL = 20
_MIN_CANDIDATES = 5_000
# It posts in nearly every subreddit.
_BOT = "AutoModerator"

_SUMMARIZE = """
    CREATE TABLE users AS
    SELECT user, max(marks_case) AS is_case, max(marks_control) AS is_member,
        max(on_topic) AS on_topic, sum(stays) AS posts
    FROM posts GROUP BY user"""
_CHOOSE_CASES = "CREATE TABLE chosen AS SELECT user FROM users WHERE is_case AND posts >= ?"
_CHOOSE_CANDIDATES = """
    INSERT INTO chosen SELECT user FROM users
    WHERE NOT is_case AND NOT on_topic AND is_member >= ? AND posts BETWEEN ? AND ?
    ORDER BY draw(user) LIMIT ?"""
_PROFILES = """
    SELECT user, max(marks_case), subreddit, sum(stays) FROM posts
    WHERE user IN chosen GROUP BY user, subreddit ORDER BY draw(user), user, subreddit"""


class Census(NamedTuple):
    users: int
    #: Those with too few posts too.
    cases_found: int
    #: In an order that the seed decides, whatever the order of the posts.
    cases: list[Profile]
    candidates: list[Profile]


def take_census(posts: Iterable[Post], design: Design) -> Census:
    try:
        return _count((post for post in posts if post.user != _BOT), design)
    except sqlite3.OperationalError as error:
        raise Phq9Error(f"Cannot count the users ({error}). Make room, or set TMPDIR.") from None


def _count(posts: Iterable[Post], design: Design) -> Census:
    def draw(user: str) -> bytes:
        return hashlib.sha256(f"{design.seed} {user}".encode()).digest()

    # With no name, SQLite makes a private file that goes when the process does.
    with closing(sqlite3.connect("")) as db:
        db.create_function("draw", 1, draw, deterministic=True)
        db.execute(
            "CREATE TABLE posts (user, subreddit, marks_case, marks_control, on_topic, stays)"
        )
        db.executemany(
            "INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?)",
            ((post.user, fold_subreddit(post.subreddit), *design.read(post)) for post in posts),
        )
        db.execute(_SUMMARIZE)
        db.execute(_CHOOSE_CASES, [design.min_posts])
        sizes = [n for [n] in db.execute("SELECT posts FROM users WHERE user IN chosen")]
        members_only = bool(design.control_communities)
        for power in range((max(sizes, default=0) * MAX_RATIO).bit_length()):
            least, most = max(2**power, design.min_posts), 2 ** (power + 1) - 1
            if served := sum(least / MAX_RATIO <= size <= most * MAX_RATIO for size in sizes):
                wanted = max(served * design.controls * _CANDIDATES_PER_CONTROL, _MIN_CANDIDATES)
                db.execute(_CHOOSE_CANDIDATES, [members_only, least, most, wanted])
        users, found = db.execute("SELECT count(*), total(is_case) FROM users").fetchone()
        census = Census(users, int(found), [], [])
        for user, group in groupby(db.execute(_PROFILES), key=lambda row: row[0]):
            rows = list(group)
            profile = Profile(user, {subreddit: n for _, _, subreddit, n in rows if n})
            (census.cases if any(row[1] for row in rows) else census.candidates).append(profile)
    return census

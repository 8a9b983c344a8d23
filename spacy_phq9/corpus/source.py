"""The posts in a set of files, whatever their layout."""

from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, asdict, dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from ..users.posts import Columns, Post
from .posts import read_posts
from .records import Paths, check_inputs


@dataclass
class Counts:
    """What became of the rows. `rows` is the sum of the others."""

    rows: int = 0
    posts: int = 0
    bad: int = 0
    deleted: int = 0
    retweets: int = 0
    repeated: int = 0
    filtered: int = 0


@dataclass
class Source:
    """Files, and how to read them. Every read gives the same posts in the same order."""

    paths: Paths
    columns: Columns = field(default_factory=Columns)
    _: KW_ONLY
    users: Collection[str] = ()
    subreddits: Collection[str] = ()
    since: datetime | None = None
    #: The first time that is left out.
    before: datetime | None = None
    #: Only the rows that have this in their `split` column.
    split: str | None = None
    limit: int | None = None
    skip_bad: bool = False
    encoding: str = "utf-8"
    #: eRisk's label files, or n2c2 2008's judgments.
    labels: Paths = ()
    #: Which of n2c2 2008's judgments to read: a task ("osteoarthritis") or n2c2's name ("OA").
    disease: str | None = None
    #: Every file that is read, label files included.
    files: list[Path] = field(init=False)
    #: Of the last read, so far.
    counts: Counts = field(init=False, default_factory=Counts)

    def __post_init__(self) -> None:
        self.files = check_inputs(self.paths)

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides which posts the files give, in JSON's types."""
        return {**asdict(self.columns), "keep": list(self.columns.keep), "limit": self.limit}

    def read(self, *, by_user: bool = False) -> Iterator[Post]:
        """With `by_user`, each post needs a user, and its time is read."""
        counts = self.counts = Counts()
        for post in islice(read_posts(self.files, self.columns, by_user=by_user), self.limit):
            counts.rows += 1
            counts.posts += 1
            yield post

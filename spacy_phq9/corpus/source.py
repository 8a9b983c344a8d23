"""The posts in a set of files, whatever their layout."""

import codecs
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import Phq9Error
from ..users.columns import Columns, Roles, describe_missing, find_columns, find_roles, get_value
from ..users.posts import DELETED, Post, fold_subreddit, make_post
from ..users.times import parse_time
from .files import READERS, Paths, find_common_folder, find_inputs, list_paths
from .formats.label_files import read_judgments, read_label_lists
from .formats.record import Reading, Record
from .formats.streams import get_ending
from .repeats import Repeats

_MAX_PROBLEMS = 5
_EPOCH_YEAR = 1970
_NEEDS_FLAG = re.compile(r" --(\w+-column|time-format|encoding)")
_LEFT_OUT = {
    "bad": "bad",
    "deleted": "deleted",
    "retweets": "retweeted",
    "repeated": "repeated",
    "filtered": "filtered out",
    "unjudged": "with no judgment of Y or U",
}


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
    unjudged: int = 0

    def describe_left_out(self) -> str:
        counts = ((getattr(self, name), words) for name, words in _LEFT_OUT.items())
        return ", ".join(f"{count:,} {words}" for count, words in counts if count)


@dataclass
class Source:
    """Files and folders, and how to read them. Every read gives the same posts in one order."""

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
    sheet: str | None = None
    literal_quotes: bool = False
    #: eRisk's label files, or n2c2 2008's judgments, if they are not among `paths`.
    labels: Paths = ()
    #: Which of n2c2 2008's judgments to read: a task ("osteoarthritis") or n2c2's name ("OA").
    disease: str | None = None
    #: Every file that is read, label files included.
    files: list[Path] = field(init=False)
    #: What the folders hold that is not read.
    passed_over: list[Path] = field(init=False)
    #: Of the last read, so far.
    counts: Counts = field(init=False, default_factory=Counts)
    #: Where the first few bad rows of the last read are, and what is wrong with them.
    problems: list[str] = field(init=False, default_factory=list)
    #: The same for the first time that could not be read, where the post did without one.
    undated: str | None = field(init=False, default=None)
    #: Where the first time in 1970 is, which is likelier a year, a wave or a clock time.
    early: str | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.paths, self.labels = list_paths(self.paths), list_paths(self.labels)
        if not self.paths:
            raise Phq9Error("There is no input. Name a file or a folder.")
        if self.limit is not None and self.limit < 1:
            raise Phq9Error(f"The limit is {self.limit}. Give 1 or more, or None.")
        self.users = frozenset(str(user).strip() for user in _as_collection(self.users))
        self.subreddits = frozenset(map(fold_subreddit, _as_collection(self.subreddits)))
        self.since, self.before = parse_time(self.since), parse_time(self.before)
        self.encoding = _check_encoding(self.encoding)
        root = find_common_folder(self.paths)
        self._reading = Reading(self.columns, root, self.encoding, self.sheet, self.literal_quotes)
        self._inputs = find_inputs(self.paths, self.labels, self._reading)
        self.files = self._inputs.posts + self._inputs.labels
        self.passed_over = self._inputs.passed_over

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides which posts the files give, in JSON's types."""
        plain = ("split", "limit", "skip_bad", "encoding", "sheet", "literal_quotes", "disease")
        return {
            "columns": asdict(self.columns) | {"keep": list(self.columns.keep)},
            "users": sorted(self.users),
            "subreddits": sorted(self.subreddits),
            "since": self.since and self.since.isoformat(),
            "before": self.before and self.before.isoformat(),
            "labels": [path.name for path in self._inputs.labels],
            **{name: getattr(self, name) for name in plain},
        }

    def read(self, *, by_user: bool = False) -> Iterator[Post]:
        """With `by_user`, each post needs a user, and a time that cannot be read is an error.

        A post with no id gets the position of its row, counted from 0 through all of the files.
        Files that give no post at all are an error.
        """
        return (post for _, post in self.read_rows(by_user=by_user))

    def read_rows(self, *, by_user: bool = False) -> Iterator[tuple[Record, Post]]:
        """As `read`, with the row that each post was made from."""
        self.counts, self.problems, self.undated, self.early = Counts(), [], None, None
        reading, user_labels = self._read_labels()
        # JSON lines may leave a field out, so only one that no row has is a mistake.
        unseen = set(self.columns.keep)
        with closing(Repeats(several_files=len(self._inputs.posts) > 1)) as repeats:
            for file, path in enumerate(self._inputs.posts):
                for record, roles, post in self._read_file(path, reading, by_user):
                    if repeats.is_repeat(post, record.values, roles, file):
                        self.counts.repeated += 1
                        continue
                    if post.user in user_labels:
                        post = replace(post, label=user_labels[post.user])
                    if unseen:
                        unseen = {name for name in unseen if roles.keep[name] is None}
                    if post.time is None and roles.time and not self.undated:
                        self.undated = _explain_undated(record, roles.time)
                    if post.time and post.time.year == _EPOCH_YEAR and not self.early:
                        self.early = record.locate(
                            f"The column {roles.time!r} gives a day in 1970."
                        )
                    self.counts.posts += 1
                    yield record, post
                    if self.counts.posts == self.limit:
                        break
                if self.counts.posts == self.limit:
                    break
        if not self.counts.posts:
            raise Phq9Error(self._explain_no_posts())
        if unseen:
            raise Phq9Error(f"There is no column {min(unseen)!r}. Check --keep against the header.")

    def reject(self, record: Record, problem: str) -> None:
        """Treat the row that `read_rows` has just given as a bad one."""
        self.counts.posts -= 1
        self._count_bad(record.locate(problem))

    def _read_labels(self) -> tuple[Reading, dict[str, str]]:
        judged = [path for path in self._inputs.labels if get_ending(path) == ".xml"]
        lists = [path for path in self._inputs.labels if path not in judged]
        reading = self._reading
        # Judgments that only lie beside the notes take none of them from a run that has no task.
        if judged and (self.disease or self.labels):
            judgments = read_judgments(judged, self.disease or "depression", self.encoding)
            reading = replace(reading, judgments=judgments)
        return reading, read_label_lists(lists, self.encoding)

    def _read_file(
        self, path: Path, reading: Reading, by_user: bool
    ) -> Iterator[tuple[Record, Roles, Post]]:
        counts, columns = self.counts, self.columns
        needs_time = bool(
            by_user or self.since or self.before or columns.time or columns.time_format
        )
        has_filter = bool(self.users or self.subreddits or self.since or self.before)
        rows, bad, first_problem = counts.rows, counts.bad, None
        header, texts = None, set()
        for record in READERS[get_ending(path)](path, reading):
            counts.rows += 1
            try:
                if record.problem:
                    raise Phq9Error(record.problem)
                if self.split is not None and not self._is_in_split(record):
                    counts.filtered += 1
                    continue
                if (names := tuple(record.values)) != header:
                    roles, header = find_roles(names, columns, by_user, needs_time), names
                    texts.add(roles.text)
                post = make_post(record.values, roles, counts.rows - 1)
            except Phq9Error as error:
                first_problem = first_problem or record.locate(str(error))
                self._count_bad(record.locate(str(error)))
                continue
            if has_filter and not self._is_wanted(post):
                counts.filtered += 1
            elif record.left_out:
                setattr(counts, record.left_out, getattr(counts, record.left_out) + 1)
            elif post.text.strip() in DELETED or (by_user and post.user in DELETED):
                counts.deleted += 1
            else:
                yield record, roles, replace(post, user=None) if post.user in DELETED else post
        # Then the fault is not in the rows, but in a flag that is missing.
        if first_problem and counts.bad - bad == counts.rows - rows > 1:
            raise Phq9Error(f"{first_problem} Every row of the file is bad.")
        # A link may have only a title. If no row has more, the bodies go by an unusual name.
        if texts and not find_columns(tuple(texts), columns.get_names("text")):
            raise Phq9Error(f"{path}: {describe_missing('text', columns)}")

    def _count_bad(self, problem: str) -> None:
        if not self.skip_bad:
            hint = "" if _NEEDS_FLAG.search(problem) else " --skip-bad passes over such rows."
            raise Phq9Error(problem + hint) from None
        self.counts.bad += 1
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(problem)

    def _is_in_split(self, record: Record) -> bool:
        return str(get_value(record.values, "split")).strip().lower() == str(self.split).lower()

    def _is_wanted(self, post: Post) -> bool:
        return (
            (not self.users or post.user in self.users)
            and (not self.subreddits or fold_subreddit(post.subreddit) in self.subreddits)
            and (not self.since or (post.time is not None and post.time >= self.since))
            and (not self.before or (post.time is not None and post.time < self.before))
        )

    def _explain_no_posts(self) -> str:
        name = list_paths(self.paths)[0]
        if not self.counts.rows:
            return f"{name}: There are no rows. Check that it is the right file."
        if self.problems:
            return f"{self.problems[0]} No row is left."
        if self.split is not None and self.counts.filtered == self.counts.rows:
            return f"No row has {self.split!r} in a 'split' column. Check --split and any filters."
        left_out = self.counts.describe_left_out()
        return f"{name}: No row is left ({left_out}). Check the input and any filters."


def _explain_undated(record: Record, column: str) -> str | None:
    try:
        parse_time(record.values[column])
    except Phq9Error as error:
        return record.locate(str(error))
    return None


def _as_collection(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise Phq9Error(f"{name!r} is not an encoding. Try --encoding cp1252 or utf-16.") from None
    return codecs.lookup(name).name

"""Labelled users' posts, chosen and ordered as the user model reads them."""

import math
import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise, tee
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.language import Language

from ..corpus.labels import collect_user_labels
from ..corpus.source import Source
from ..errors import Phq9Error
from ..users.posts import Post, iter_posts
from .features import find_features

#: A Source, or what `score_users` takes.
Posts = Source | Iterable[Any]


class LabelledUsers:
    """The first `max_posts` posts with text of each user who has a label and any such post.

    The input is read again at each use, so its text is never held, unless it is an iterator.
    Each chosen post has a row: they go user by user, each in the order of `sort_posts`.

    labels: Whether each user is a case. By default, as the `label` of their posts says.
    """

    def __init__(
        self, posts: Posts, labels: Mapping[Any, bool] | None = None, *, max_posts: int
    ) -> None:
        self._posts = list(posts) if isinstance(posts, Iterator) else posts
        if labels is None:
            labels = collect_user_labels(self._read_all())
        if any(label not in (0, 1) for label in labels.values()):
            raise Phq9Error("A user's label is neither True nor False. Use True for a case.")
        is_case = {str(user): bool(label) for user, label in labels.items()}
        # For each user, the position, checksum and time of one post after another.
        found: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for position, post in enumerate(self._read_all()):
            if post.user in is_case and post.text.strip():
                checksum = zlib.crc32(post.text.encode(errors="replace"))
                key = (checksum, post.time.timestamp()) if post.time else (0, math.inf)
                found[post.user].extend([position, *key])
        if not found:
            raise Phq9Error("No user has both a label and a post with text. Check the labels' ids.")
        tables = [numpy.reshape(own, (-1, 3)) for own in found.values()]
        chosen = [own[numpy.lexsort(own.T)[:max_posts]] for own in tables]
        self.names = list(found)
        self.is_case = [is_case[name] for name in self.names]
        #: Each user's posts with text, chosen or not.
        self.post_counts = [len(own) for own in tables]
        #: Each user's first row, and then the number of rows.
        self.starts = numpy.cumsum([0, *map(len, chosen)])
        #: `times` holds each row's POSIX time, or infinity.
        self._positions, _, self.times = numpy.vstack(chosen).T

    def read(self) -> Iterator[tuple[int, str]]:
        """Each row and its text, in the order of the input."""
        rows = iter(numpy.argsort(self._positions))
        row = next(rows, None)
        for position, post in enumerate(self._read_all()):
            if row is not None and position == self._positions[row]:
                yield int(row), post.text
                row = next(rows, None)

    def split(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        """Each user's part of an array of rows."""
        return [rows[start:end] for start, end in pairwise(self.starts)]

    def get_features(
        self,
        nlp: Language,
        kinds: Collection[str],
        *,
        cache: str | Path | None = None,
        workers: int = 1,
    ) -> dict[str, NDArray[numpy.float32]]:
        """An array of rows for each kind. Each lies in a temporary file, and may exceed memory."""
        arrays: dict[str, NDArray[numpy.float32]] = {}
        rows, texts = tee(self.read())
        found = find_features(nlp, (text for _, text in texts), kinds, cache=cache, workers=workers)
        for (row, _), features in zip(rows, found, strict=True):
            for kind, values in features.items():
                if kind not in arrays:
                    with TemporaryFile(dir=cache) as file:
                        shape = (len(self.times), len(values))
                        arrays[kind] = numpy.asarray(numpy.memmap(file, "float32", shape=shape))
                arrays[kind][row] = values
        return arrays

    def _read_all(self) -> Iterator[Post]:
        if isinstance(self._posts, Source):
            return self._posts.read(by_user=True)
        return iter_posts(self._posts, by_user=True)

"""Gather each user's posts, which may be more than memory holds."""

import glob
import pickle
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from ..errors import Phq9Error

T = TypeVar("T")

_Row = tuple[str, bytes]

#: The size of a batch that is written. If there is only one, it is grouped in memory.
_BATCH_BYTES = 16_000_000
_MEMORY_LIMIT = "500MB"
_FETCH_ROWS = 1_000
_QUERY = """
    WITH posts AS NOT MATERIALIZED (FROM read_parquet($path, file_row_number = true))
    SELECT opening, item
    FROM posts
    JOIN (SELECT key, min(file_row_number) AS opening FROM posts GROUP BY key) USING (key)
    ORDER BY opening, file_row_number
"""


def group_items(items: Iterable[tuple[str, T]], scratch: Path) -> Generator[list[T], None, None]:
    """The items of each key in their order, and the keys in order of first appearance.

    `scratch` must be private: items are pickled into it.
    """
    batches = _make_batches(items)
    head = list(islice(batches, 2))
    if len(head) > 1:
        _write(chain(head, batches), scratch / "posts.parquet")
        for _, rows in groupby(_read_sorted(scratch / "posts.parquet"), key=itemgetter(0)):
            yield [pickle.loads(item) for _, item in rows]
    else:
        groups: dict[str, list[T]] = {}
        for key, item in chain(*head):
            groups.setdefault(key, []).append(pickle.loads(item))
        yield from groups.values()


def _make_batches(items: Iterable[tuple[str, T]]) -> Iterator[list[_Row]]:
    batch: list[_Row] = []
    size = 0
    for key, item in items:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        batch.append((key, data))
        size += len(key) + len(data)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write(batches: Iterable[list[_Row]], path: Path) -> None:
    import pyarrow.parquet

    schema = pyarrow.schema({"key": pyarrow.string(), "item": pyarrow.binary()})
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=["key"]) as writer:
        for batch in batches:
            writer.write_table(pyarrow.table(list(zip(*batch, strict=True)), schema=schema))


def _read_sorted(path: Path) -> Iterator[tuple[int, bytes]]:
    import duckdb

    settings: dict[str, str | bool | int | float | list[str]] = {
        "memory_limit": _MEMORY_LIMIT,
        "threads": 1,  # Each takes memory, and the sort is a small part of a run.
        "temp_directory": str(path.with_name("sort")),
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            database.execute(_QUERY, {"path": glob.escape(str(path))})
            while rows := database.fetchmany(_FETCH_ROWS):
                yield from rows
    except (duckdb.IOException, duckdb.OutOfMemoryException):
        raise Phq9Error(
            f"There is no room in {path.parent} to sort the posts. Free some, and run again."
        ) from None
    except RuntimeError as error:
        raise error.__cause__ or error from None  # DuckDB wraps a KeyboardInterrupt.

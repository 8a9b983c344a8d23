"""Gather each user's posts, which may be more than memory holds.

Items go to a flat file, and DuckDB sorts only an index of it: it cannot spill large values.
"""

import glob
import pickle
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from ..errors import Phq9Error
from ..scratch import make_scratch

T = TypeVar("T")

#: The pickled items of each key.
_Batch = dict[str, list[bytes]]

#: The size of a batch. If there is only one, nothing is written.
_BATCH_BYTES = 32_000_000
_MEMORY_LIMIT = "400MB"
_FETCH_ROWS = 10_000
_QUERY = """
    SELECT opening, place, items
    FROM read_parquet($path)
    JOIN (SELECT key, min(place) AS opening FROM read_parquet($path) GROUP BY key) USING (key)
    ORDER BY opening, place
"""


def group_items(
    items: Iterable[tuple[str, T]], scratch: Path | None = None
) -> Generator[list[T], None, None]:
    """The items of each key in their order, and the keys in order of first appearance.

    `scratch` must be private: items are pickled into it. With none, one is made if need be.
    """
    batches = _make_batches(items)
    head = list(islice(batches, 2))
    if len(head) < 2:
        for batch in head:
            yield from (list(map(pickle.loads, group)) for group in batch.values())
        return
    with ExitStack() as stack:
        folder = scratch or stack.enter_context(make_scratch())
        index = folder / "index.parquet"
        file = stack.enter_context((folder / "items.pickle").open("w+b"))
        _write(chain(head, batches), file, index)
        with closing(_sort(index)) as rows:
            for _, group in groupby(rows, key=itemgetter(0)):
                yield [item for _, place, count in group for item in _read(file, place, count)]


def _make_batches(items: Iterable[tuple[str, Any]]) -> Iterator[_Batch]:
    batch: _Batch = {}
    size = 0
    for key, item in items:
        data = pickle.dumps(item)
        batch.setdefault(key, []).append(data)
        size += len(data)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _write(batches: Iterable[_Batch], file: BinaryIO, index: Path) -> None:
    import pyarrow.parquet

    integer = pyarrow.int64()
    schema = pyarrow.schema({"key": pyarrow.string(), "place": integer, "items": integer})
    with pyarrow.parquet.ParquetWriter(index, schema) as writer:
        for batch in batches:
            places = []
            for group in batch.values():
                places.append(file.tell())
                file.writelines(group)
            columns = [list(batch), places, list(map(len, batch.values()))]
            writer.write_table(pyarrow.table(columns, schema=schema))


def _read(file: BinaryIO, place: int, count: int) -> list[Any]:
    file.seek(place)
    return [pickle.load(file) for _ in range(count)]


def _sort(index: Path) -> Generator[tuple[int, int, int], None, None]:
    import duckdb

    settings: dict[str, Any] = {
        "memory_limit": _MEMORY_LIMIT,
        "threads": 1,  # Each takes memory, and the sort is a small part of a run.
        "temp_directory": str(index.with_name("sort")),
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            database.execute(_QUERY, {"path": glob.escape(str(index))})
            while rows := database.fetchmany(_FETCH_ROWS):
                yield from rows
    except (duckdb.IOException, duckdb.OutOfMemoryException):
        raise Phq9Error(
            f"There is no room in {index.parent} to sort the posts. Free some, and run again."
        ) from None
    except RuntimeError as error:
        if "interrupted" not in str(error):
            raise
        raise KeyboardInterrupt from None  # DuckDB caught the original.

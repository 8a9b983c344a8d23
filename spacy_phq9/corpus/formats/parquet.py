"""Parquet files."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...errors import Phq9Error
from .nested import unnest
from .record import Reading, Record, make_absolute
from .streams import open_seekable

_BATCH_ROWS = 1024
_BUFFER_BYTES = 2**20
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path, reading: Reading) -> Iterator[Record]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    partition = _read_partition(path)
    with open_seekable(path) as file:
        try:
            # With a buffer, a row group is not read whole.
            table = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            names, number = table.schema_arrow.names, 0
            if len(set(names)) < len(names):
                raise Phq9Error(f"{path}: Two columns have the same name. Rename one.")
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                for cells in zip(*map(_to_list, batch.columns), strict=True):
                    number += 1
                    values = partition | dict(zip(names, cells, strict=True))
                    yield from unnest(Record(values, path, number, "row"), reading)
        except Phq9Error:
            raise
        except OverflowError:
            raise Phq9Error(f"{path}: A time lies outside the years 1 to 9999. Empty it.") from None
        except (ArrowException, OSError, ValueError):
            message = "This is not a whole Parquet file. Fetch or write it again."
            raise Phq9Error(f"{path}: {message}") from None


def _read_partition(path: Path) -> dict[str, str | None]:
    """The columns that Spark and pandas keep in folders' names, as in user=007/part-0.parquet."""
    folders = takewhile(lambda folder: "=" in folder.name, make_absolute(path).parents)
    pairs = (map(unquote, folder.name.split("=", 1)) for folder in folders)
    return {name: None if value == _NULL_PARTITION else value for name, value in pairs}


def _to_list(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):
        # Python's times hold no nanoseconds.
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()

"""The rows of tables that hold something other than posts."""

from collections.abc import Iterator

from ..errors import Phq9Error
from ..users.columns import Columns
from .files import READERS, Paths, find_common_folder, find_inputs, list_paths
from .formats.record import Reading, Record
from .formats.streams import get_ending


def read_records(paths: Paths, key: tuple[str, ...]) -> Iterator[Record]:
    """Every row that is not wholly empty. A header is a row with one of the names in `key`."""
    named = list_paths(paths)
    reading = Reading(Columns(), find_common_folder(named), key=key)
    for path in find_inputs(named, [], reading).posts:
        for record in READERS[get_ending(path)](path, reading):
            if record.problem:
                raise Phq9Error(record.locate(record.problem))
            yield record

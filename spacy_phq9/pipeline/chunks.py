from collections.abc import Iterator, Sequence, Sized
from typing import TypeVar

T = TypeVar("T", bound=Sized)


def chunk_by_length(items: Sequence[T], limit: int) -> Iterator[list[T]]:
    """Runs of the items, each ending where their lengths add up to `limit`."""
    start = size = 0
    for end, item in enumerate(items, 1):
        size += len(item)
        if size >= limit or end == len(items):
            yield list(items[start:end])
            start, size = end, 0

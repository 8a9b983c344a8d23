"""What a run does to each text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from spacy.language import Language

R = TypeVar("R")
Find = Callable[["Language", list[str]], list[Any]]


@dataclass(frozen=True, kw_only=True)
class Job(Generic[R]):
    """A pipeline, and how to get from it a record for each text."""

    #: The kind of record. Runs share stored records only if it is the same.
    name: str
    #: Takes `device=`. It runs in this process, and workers get a copy of the pipeline.
    load: Callable[..., "Language"]
    #: Gives a record for each text, which holds none of the text and which msgpack can store.
    find: Find
    #: Makes a record from what msgpack gives back, in which tuples have become lists.
    restore: Callable[[Any], R] = lambda record: record
    device: str = "cpu"
    #: What the user calls the texts.
    unit: str = "posts"

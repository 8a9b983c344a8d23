"""The options of a run, and what the commands that make one share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from ..runs.job import Job, R
from . import options

if TYPE_CHECKING:
    from spacy.language import Language

    from ..corpus.source import Source
    from ..users.posts import Post


@dataclass
class Run(Generic[R]):
    nlp: "Language"
    job: Job[R]
    source: "Source"

    def __iter__(self) -> Iterator[tuple["Post", R]]:
        import srsly

        posts = list(self.source.read(by_user=False))
        records = srsly.msgpack_dumps(self.job.find(self.nlp, [post.text for post in posts]))
        return zip(posts, map(self.job.restore, srsly.msgpack_loads(records)), strict=True)


@dataclass(frozen=True)
class RunOptions:
    workers: options.Workers = 1

    @contextmanager
    def start(
        self,
        job: Job[R],
        source: "Source",
        output: Path | None,
        *,
        command: str,
        settings: Mapping[str, Any],
        anonymous: bool = False,
    ) -> Iterator[Run[R]]:
        """Check the input and load the model. Write the output within the block."""
        yield Run(job.load(device=job.device), job, source)

"""Give each post with its record, in input order, and compute only what is not stored."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from ..corpus.source import Source
from ..corpus.writers import hold_output
from ..errors import Phq9Error
from ..scratch import hold_folder, make_scratch, sweep_scratch
from ..users.posts import Post
from ..users.workers import map_texts
from . import cluster
from .fingerprints import Survey, fingerprint_model, hash_texts, survey_input
from .job import Job, R
from .store import Store, check_store_folder, find_and_pack, unpack

if TYPE_CHECKING:
    from spacy.language import Language

_INPUT_CHANGED = "The input changed during the run. Once it is whole, run again with --restart."


@dataclass(frozen=True)
class Engine:
    """Where the model runs."""

    ray: bool = False
    #: By default 1, or on Ray as many as there are CPUs or GPUs.
    workers: int | None = None
    #: The Ray cluster to join. With none, one is started on this machine.
    address: str | None = None


@dataclass
class Run(Generic[R]):
    """An iterable of each post and its record, for one pass."""

    nlp: "Language"
    survey: Survey
    #: Of the "input" and of the "model".
    fingerprints: dict[str, str]
    #: A private folder, which is removed when the run ends.
    scratch: Path
    #: How many of the survey's chunks an earlier run stored.
    reused: int
    records: Iterator[tuple[Post, R]]
    #: What the caller counted, for the file that describes the run.
    counts: Counter[str] = field(default_factory=Counter)

    def __iter__(self) -> Iterator[tuple[Post, R]]:
        return self.records


@contextmanager
def start_run(
    job: Job[R],
    source: Source,
    output: Path | None = None,
    *,
    by_user: bool = False,
    engine: Engine = Engine(),
    features: Path | None = None,
    restart: bool = False,
) -> Iterator[Run[R]]:
    """Check the input and load the model. The caller writes `output` within the block.

    Records are stored beside `output` until the block succeeds, or else in `features` for good.
    restart: Discard any that are stored.
    """
    if engine.ray:
        cluster.check_installed()
    with ExitStack() as stack:
        beside = stack.enter_context(hold_output(output)) if output else None
        if features:
            check_store_folder(features)
            stack.enter_context(hold_folder(features))
        scratch = stack.enter_context(make_scratch(beside))
        if beside:
            sweep_scratch()
        store = Store(place) if (place := features or beside) else None
        survey = survey_input(source, by_user=by_user)
        if store and not restart:
            store.require("input", survey.fingerprint)

        # With Ray, this machine need not have a GPU.
        nlp = job.load(device="cpu" if engine.ray else job.device)
        fingerprints = {"input": survey.fingerprint, "model": fingerprint_model(nlp, job)}
        stored: set[int] = set()
        if store:
            if restart:
                store.clear()
            store.require("model", fingerprints["model"])
            stack.callback(store.close)
            stored = store.open(fingerprints, len(survey.chunks))

        records = stack.enter_context(
            closing(_iter_records(job, nlp, survey, engine, store, stored))
        )
        yield Run(nlp, survey, fingerprints, scratch, len(stored), records)
        if beside:
            Store(beside).clear()


def _iter_records(
    job: Job[R],
    nlp: "Language",
    survey: Survey,
    engine: Engine,
    store: Store | None,
    stored: set[int],
) -> Generator[tuple[Post, R], None, None]:
    missing = set(range(len(survey.chunks))) - stored
    with closing(_compute(job, nlp, survey, engine, missing)) as chunks:
        for (index, posts), data in chunks:
            if store and index in stored:
                data = store.read(index)
            elif store:
                store.write(index, data)
            yield from zip(posts, unpack(job, data), strict=True)


def _compute(
    job: Job, nlp: "Language", survey: Survey, engine: Engine, missing: set[int]
) -> Generator[tuple[tuple[int, list[Post]], bytes], None, None]:
    """Each chunk's index and posts, and its packed records, which are empty unless `missing`."""
    chunks = _read_again(survey)
    if not missing:
        yield from ((chunk, b"") for chunk in chunks)
    elif engine.ray:
        results = cluster.map_chunks(job, nlp, survey, missing, engine.workers, engine.address)
        with closing(results):
            for index, posts in chunks:
                digest, data = next(results, ("", b"")) if index in missing else (None, b"")
                if digest not in (None, survey.chunks[index]):
                    raise Phq9Error(_INPUT_CHANGED)
                yield (index, posts), data
    else:
        tasks = (
            ((index, posts), [post.text for post in posts] if index in missing else [])
            for index, posts in chunks
        )
        workers = min(engine.workers or 1, len(missing))
        yield from map_texts(nlp, partial(find_and_pack, job.find), tasks, workers)


def _read_again(survey: Survey) -> Iterator[tuple[int, list[Post]]]:
    expected = iter(survey.chunks)
    for index, posts in enumerate(survey.read_chunks()):
        if hash_texts(posts) != next(expected, None):
            raise Phq9Error(_INPUT_CHANGED)
        yield index, posts
    if any(expected):
        raise Phq9Error(_INPUT_CHANGED)

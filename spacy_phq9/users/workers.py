"""Feed posts to a pipeline in chunks, in this process or in several, and keep their order."""

import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import Phq9Error
from ..scratch import make_scratch
from .posts import Post
from .scored import Findings

if TYPE_CHECKING:
    from spacy.language import Language

K = TypeVar("K")
T = TypeVar("T")

# The first chunks' size. Later ones are larger, which suits the encoder, but stay a small part of
# the input, so that workers finish together.
_CHUNK_POSTS = 1_000
_CHUNK_CHARACTERS = 1_000_000  # About 200,000 words.
_CHUNKS_PER_STEP = 8
_MAX_GROWTH = 4
_CHUNKS_PER_WORKER = 2

# A worker holds this between chunks. If it exited halfway through a message, its pool would hang.
_talking = threading.Lock()


def run_pipeline(
    nlp: "Language", posts: Iterable[Post], workers: int
) -> Iterator[tuple[Post, Findings]]:
    from .findings import find_symptoms

    tasks = ((chunk, [post.text for post in chunk]) for chunk in make_chunks(posts))
    for chunk, findings in map_texts(nlp, find_symptoms, tasks, workers):
        yield from zip(chunk, findings, strict=True)


def make_chunks(posts: Iterable[Post]) -> Iterator[list[Post]]:
    """The cuts depend on the texts alone, so that every engine gives a model the same batches."""
    chunk: list[Post] = []
    characters = count = 0
    growth = 1
    for post in posts:
        chunk.append(post)
        characters += len(post.text)
        if len(chunk) == growth * _CHUNK_POSTS or characters >= growth * _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters, count = [], 0, count + 1
            growth = min(1 + count // _CHUNKS_PER_STEP, _MAX_GROWTH)
    if chunk:
        yield chunk


def map_texts(
    nlp: "Language",
    find: Callable[["Language", list[str]], T],
    tasks: Iterable[tuple[K, list[str]]],
    workers: int,
) -> Iterator[tuple[K, T]]:
    """Each task's key, which stays in this process, and what `find` gives for its texts."""
    if workers < 1:
        raise Phq9Error(f"Cannot run with {workers} workers. Use 1 or more.")
    if workers == 1:
        return ((key, find(nlp, texts)) for key, texts in tasks)
    return _map_in_workers(nlp, find, tasks, workers)


def _map_in_workers(
    nlp: "Language",
    find: Callable[["Language", list[str]], T],
    tasks: Iterable[tuple[K, list[str]]],
    workers: int,
) -> Iterator[tuple[K, T]]:
    import srsly

    with make_scratch() as folder:
        # Not an argument of the worker: sending a large one blocks for ever if the worker dies
        # while starting.
        path = folder / "nlp.pickle"
        path.write_bytes(srsly.pickle_dumps((nlp, find)))
        # A fork can hang once torch has run.
        context = multiprocessing.get_context("spawn")
        far_end, lifeline = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, _start_worker, (far_end,))
        pending: deque[tuple[K, Future[T]]] = deque()
        try:
            for key, texts in tasks:
                pending.append((key, pool.submit(_work, path, texts)))
                if len(pending) == workers * _CHUNKS_PER_WORKER:
                    oldest, future = pending.popleft()
                    yield oldest, future.result()
            for key, future in pending:
                yield key, future.result()
        except BrokenProcessPool:
            raise Phq9Error(
                "A worker process died. If memory ran out, use fewer workers. In a script, "
                "call this under `if __name__ == '__main__':`."
            ) from None
        finally:
            lifeline.close()
            pool.shutdown(cancel_futures=True)


def _start_worker(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _talking.acquire()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    threading.Thread(target=_abandon_work, args=(lifeline,), daemon=True).start()

    import torch

    torch.set_num_threads(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _abandon_work(lifeline: Any) -> None:
    """A pool cannot cancel a chunk that has begun, and Ctrl-C should not wait for one."""
    multiprocessing.connection.wait([lifeline])
    with _talking:
        os._exit(1)


def _work(path: Path, texts: list[str]) -> Any:
    _talking.release()
    try:
        nlp, find = _load_pickle(path)
        return find(nlp, texts)
    finally:
        _talking.acquire()


@cache
def _load_pickle(path: Path) -> Any:
    return pickle.loads(path.read_bytes())

"""Feed posts to a pipeline in chunks, in this process or in several, and keep their order."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
import torch
from spacy.language import Language

from ..errors import Phq9Error
from .findings import Findings, find_symptoms
from .posts import Post

_CHUNK_POSTS = 1_000
_CHUNK_CHARACTERS = 1_000_000  # About 200,000 words.
_CHUNKS_PER_WORKER = 2


def run_pipeline(
    nlp: Language, posts: Iterable[Post], workers: int
) -> Iterator[tuple[Post, Findings]]:
    if workers < 1:
        raise Phq9Error(f"Cannot run with {workers} workers. Use 1 or more.")
    chunks = _make_chunks(posts)
    if workers == 1:
        done = ((chunk, find_symptoms(nlp, [post.text for post in chunk])) for chunk in chunks)
        return _flatten(done)
    return _flatten(_run_in_workers(nlp, chunks, workers))


def _make_chunks(posts: Iterable[Post]) -> Iterator[list[Post]]:
    chunk: list[Post] = []
    characters = 0
    for post in posts:
        chunk.append(post)
        characters += len(post.text)
        if len(chunk) == _CHUNK_POSTS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _flatten(done: Iterable[tuple[list[Post], list[Findings]]]) -> Iterator[tuple[Post, Findings]]:
    for chunk, findings in done:
        yield from zip(chunk, findings, strict=True)


def _run_in_workers(
    nlp: Language, chunks: Iterable[list[Post]], workers: int
) -> Iterator[tuple[list[Post], list[Findings]]]:
    with TemporaryDirectory(prefix="phq9-") as folder:
        # Not an argument of the worker: sending a large one blocks for ever if the worker dies
        # while starting.
        path = Path(folder) / "nlp.pickle"
        path.write_bytes(srsly.pickle_dumps(nlp))
        # A fork can hang once torch has run.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        pending: deque[tuple[list[Post], Future[list[Findings]]]] = deque()
        try:
            for chunk in chunks:
                pending.append((chunk, pool.submit(_work, path, [post.text for post in chunk])))
                if len(pending) == workers * _CHUNKS_PER_WORKER:
                    oldest, future = pending.popleft()
                    yield oldest, future.result()
            for chunk, future in pending:
                yield chunk, future.result()
        except BrokenProcessPool:
            raise Phq9Error(
                "A worker process died. If memory ran out, use fewer workers. In a script, "
                "call this under `if __name__ == '__main__':`."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(path: Path, texts: list[str]) -> list[Findings]:
    return find_symptoms(_load_pipeline(path), texts)


@cache
def _load_pipeline(path: Path) -> Language:
    return pickle.loads(path.read_bytes())

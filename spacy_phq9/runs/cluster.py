"""Run a job's chunks on Ray Data.

One task on this machine reads the files and streams the texts to a pool of actors, so the other
machines need neither the files nor the pipeline's folder.
"""

import logging
import os
import secrets
import signal
import socket
import traceback
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch
from urllib.parse import urlsplit

from ..errors import Phq9Error
from ..scratch import make_scratch
from .fingerprints import Survey, hash_texts
from .job import Find, Job
from .store import find_and_pack

if TYPE_CHECKING:
    from spacy.language import Language

_CONNECT_SECONDS = 20
_PRIVATE_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On every system, this binds to loopback and skips the search for an outward address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would copy the working folder, with any data in it.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


def check_installed() -> None:
    if not find_spec("ray"):
        raise Phq9Error("--engine ray needs Ray. Install it with: pip install 'ray[data]'")


@contextmanager
def connect(address: str | None = None, cpus: int | None = None) -> Iterator[None]:
    """Join the cluster at `address`, or start a private one. A caller's own `ray.init` stands."""
    with patch.dict(os.environ, {} if address else _PRIVATE_ENVIRONMENT):
        import ray

        if ray.is_initialized():
            yield
            return
        # Ray's core would print errors that it recovers from.
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        handler = signal.getsignal(signal.SIGTERM)
        with _join(address) if address else _start_private(cpus):
            if signal.getsignal(signal.SIGTERM) is not handler and callable(handler):
                signal.signal(signal.SIGTERM, handler)  # Ray put its own in its place.
            yield


def map_chunks(
    job: Job,
    nlp: "Language",
    survey: Survey,
    wanted: set[int],
    workers: int | None,
    address: str | None,
) -> Generator[tuple[str, bytes], None, None]:
    """The digest of each wanted chunk's texts, and its packed records, in order."""
    with connect(address, workers):
        dataset = _plan(job, nlp, survey, wanted, workers)
        try:
            # Not `iter_rows`, which holds results back while it fetches ahead.
            for batch in dataset.iter_batches(batch_size=1, prefetch_batches=0):
                if error := batch["error"][0]:
                    raise Phq9Error(error)
                yield batch["digest"][0], batch["data"][0]
        except Phq9Error:
            raise
        except Exception as error:  # Ray's errors have no common base, and may quote a batch.
            raise Phq9Error(
                f"Ray could not finish a chunk ({type(error).__name__}). Check that every machine "
                "has this version of en_phq9, and memory enough for its workers."
            ) from None


@contextmanager
def _join(address: str) -> Iterator[None]:
    import ray

    if "://" in address:
        raise Phq9Error(
            "Ray Data does not run through Ray Client. On one of the cluster's machines, give "
            "--address as HOST:PORT or 'auto'."
        )
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes.
            parts = urlsplit(f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), _CONNECT_SECONDS).close()
        context = ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise Phq9Error(
            f"Cannot join Ray at {address} ({type(error).__name__}). Run this on one of the "
            "cluster's machines, and check that 'ray status' works there."
        ) from None
    with context:
        yield


@contextmanager
def _start_private(cpus: int | None) -> Iterator[None]:
    import ray
    from ray._private import node, ray_constants

    # Ray's sockets go in here, and their paths must be short: macOS's temporary folder is not.
    parent = os.environ.get("RAY_TMPDIR", "/tmp" if os.name == "posix" else "")
    with (
        make_scratch(Path(parent) if parent else None) as folder,
        # In case Ray was imported before the environment was set.
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage reports off, this process asks three clouds' metadata
        # services where it is running. Ray has no setting against that, and we need none of it.
        patch.object(node.Node, "start_api_server"),
        ray.init(
            "local",
            num_cpus=cpus,
            resources={"TPU": 0},  # Ray would ask Google's metadata service about any it found.
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
            _temp_dir=str(folder),
        ),
    ):
        yield


def _plan(job: Job, nlp: "Language", survey: Survey, wanted: set[int], workers: int | None) -> Any:
    import ray.data

    resource = "GPU" if job.device == "cuda" else "CPU"
    available = int(ray.cluster_resources().get(resource, 0))
    if not (size := workers or available):
        raise Phq9Error(
            f"Ray has no {resource}. Add some or, if the cluster grows on demand, give --workers."
        )
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # So that a block is one row, which is one chunk.
    with ray.data.DataContext.current(context):
        texts = ray.data.from_items([0]).map_batches(
            partial(_read_texts, survey=survey, wanted=wanted, folder=Path.cwd()),
            batch_size=None,
            num_cpus=0,
            label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
        )
        return texts.map_batches(
            _Worker,
            fn_constructor_args=(job.find, nlp.config.to_str(), nlp.to_bytes(), job.device),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(size=min(size, len(wanted))),
            num_cpus=1,
            num_gpus=int(resource == "GPU"),
        )


def _read_texts(_: Any, survey: Survey, wanted: set[int], folder: Path) -> Iterator[Any]:
    import pyarrow

    os.chdir(folder)  # The files' paths may be relative.
    for index, posts in enumerate(survey.read_chunks()):
        if index in wanted:
            texts = [post.text for post in posts]
            yield pyarrow.table({"digest": [hash_texts(posts)], "texts": [texts]})


class _Worker:
    def __init__(self, find: Find, config: str, weights: bytes, device: str) -> None:
        self.find = find
        self.config = config
        self.weights = weights
        self.device = device

    @cached_property
    def nlp(self) -> "Language":
        """Built here, not unpickled, so that its arrays are on this worker's device."""
        import torch
        from spacy.util import load_config_from_str, load_model_from_config

        from ..pipeline.loading import use_device

        torch.set_num_threads(1)
        use_device(self.device)
        return load_model_from_config(load_config_from_str(self.config)).from_bytes(self.weights)

    def __call__(self, batch: Any) -> Any:
        import pyarrow

        data, message = b"", ""
        # Errors go back as values: Ray would log the batch, which is people's text.
        try:
            data = find_and_pack(self.find, self.nlp, list(batch["texts"][0]))
        except Phq9Error as error:
            message = f"On a Ray worker: {error}"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            message = (
                f"A Ray worker met {type(error).__name__} at {place.filename}:{place.lineno}. "
                "To see more, run without --engine ray."
            )
        return pyarrow.table({"digest": [batch["digest"][0]], "data": [data], "error": [message]})

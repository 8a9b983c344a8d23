"""SHA-256 digests that tell whether a run's input and model are those of an earlier run."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..corpus.source import Source
from ..users.posts import Post
from ..users.workers import make_chunks
from .job import Job

if TYPE_CHECKING:
    from spacy.language import Language

#: The distributions whose code decides what a model finds.
LIBRARIES = ("en_phq9", "spacy", "thinc", "torch", "transformers", "onnxruntime")


@dataclass(frozen=True)
class Survey:
    """What one read through a source shows."""

    source: Source
    by_user: bool
    posts: int
    #: The digest of each chunk's texts.
    chunks: list[str]
    fingerprint: str

    def read_chunks(self) -> Iterator[list[Post]]:
        return make_chunks(self.source.read(by_user=self.by_user))


def survey_input(source: Source, *, by_user: bool = False) -> Survey:
    """Reading costs little beside a model, and finds a bad row at the start."""
    chunks = [hash_texts(chunk) for chunk in make_chunks(source.read(by_user=by_user))]
    # With a limit, the files may be far larger than the part of them that is read.
    files = [] if source.limit else [hash_file(path) for path in source.files]
    return Survey(source, by_user, source.counts.posts, chunks, _hash_values([files, chunks]))


def fingerprint_model(nlp: "Language", job: Job) -> str:
    return _hash_values(
        [
            job.name,
            job.device,
            [version(name) for name in LIBRARIES],
            nlp.config.to_str(),
            hashlib.sha256(nlp.to_bytes(exclude=["vocab"])).hexdigest(),
            [hash_file(path) for path in _find_files(nlp.config["components"])],
        ]
    )


def hash_texts(posts: Iterable[Post]) -> str:
    return _hash_values([post.text for post in posts])


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_values(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


def _find_files(settings: Mapping[str, Any]) -> Iterator[Path]:
    """The files of the encoders that a config names by folder. A pipeline's bytes omit them."""
    for value in settings.values():
        if isinstance(value, Mapping):
            yield from _find_files(value)
        elif isinstance(value, str):
            folder = Path(value)  # Loading a pipeline makes an encoder's path absolute.
            if folder.is_absolute() and (folder / "config.json").is_file():
                yield from sorted(filter(Path.is_file, folder.iterdir()))

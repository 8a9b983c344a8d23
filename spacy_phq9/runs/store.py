"""A folder of the records that a run has found, in a file for each chunk."""

import json
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..corpus.files import FEATURES_HEADER
from ..errors import Phq9Error
from ..scratch import LOCK
from .job import Find, Job, R

if TYPE_CHECKING:
    from spacy.language import Language

#: Raise this when the layout, the cuts between chunks or the fields of a record change.
FORMAT_VERSION = 1

_CHUNK_SUFFIX = ".chunk"
_PARTIAL = ".partial"


def find_and_pack(find: Find, nlp: "Language", texts: list[str]) -> bytes:
    """All that a worker does, on any engine."""
    import srsly

    return zlib.compress(srsly.msgpack_dumps(find(nlp, texts) if texts else []), level=1)


def unpack(job: Job[R], data: bytes) -> list[R]:
    import srsly

    records: Any = srsly.msgpack_loads(zlib.decompress(data))
    return [job.restore(record) for record in records]


def check_store_folder(folder: Path) -> None:
    if not folder.exists():
        if not folder.absolute().parent.is_dir():
            raise Phq9Error(f"{folder}: There is no folder {folder.parent}. Create it first.")
    elif not folder.is_dir() or any(
        path.name not in (FEATURES_HEADER, _PARTIAL, LOCK) and path.suffix != _CHUNK_SUFFIX
        for path in folder.iterdir()
    ):
        raise Phq9Error(f"{folder}: This holds something other than features. Name a new folder.")


class Store:
    """The caller holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def require(self, part: str, fingerprint: str) -> None:
        """Refuse records that were found with another `part`: "input" or "model"."""
        if not self._has_records():
            return
        try:
            header = json.loads((self.folder / FEATURES_HEADER).read_bytes())
        except (FileNotFoundError, ValueError):
            header = {}
        if header.get("format") != FORMAT_VERSION:
            problem = "are in a format that this version does not read"
        elif header.get(part) != fingerprint:
            problem = f"were made before the {part} or its settings changed"
        else:
            return
        raise Phq9Error(
            f"The features stored in {self.folder} {problem}. Add --restart to discard them."
        )

    def open(self, fingerprints: dict[str, str], chunks: int) -> set[int]:
        """Start or go on storing. Gives the chunks that are stored whole already."""
        header = json.dumps({"format": FORMAT_VERSION, **fingerprints}, indent=2) + "\n"
        if not self._has_records():
            self._write(self.folder / FEATURES_HEADER, header.encode())
        return set(filter(self._is_whole, range(chunks)))

    def close(self) -> None:
        """A run that stored no chunk leaves nothing."""
        if not self._has_records():
            self.clear()

    def _has_records(self) -> bool:
        return any(self.folder.glob(f"*{_CHUNK_SUFFIX}"))

    def read(self, index: int) -> bytes:
        return self._get_path(index).read_bytes()

    def write(self, index: int, data: bytes) -> None:
        self._write(self._get_path(index), data)

    def clear(self) -> None:
        for path in self.folder.glob(f"*{_CHUNK_SUFFIX}"):
            path.unlink()
        for name in (_PARTIAL, FEATURES_HEADER):
            (self.folder / name).unlink(missing_ok=True)

    def _get_path(self, index: int) -> Path:
        return self.folder / f"{index:06}{_CHUNK_SUFFIX}"

    def _is_whole(self, index: int) -> bool:
        """A power cut can damage a file after its rename. zlib's checksum shows that."""
        try:
            zlib.decompress(self.read(index))
        except (FileNotFoundError, zlib.error):
            return False
        return True

    def _write(self, path: Path, data: bytes) -> None:
        partial = self.folder / _PARTIAL
        partial.touch(mode=0o600)
        partial.write_bytes(data)
        partial.replace(path)

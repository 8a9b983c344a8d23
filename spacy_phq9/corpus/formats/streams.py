"""A file's bytes and lines, unpacked as they are read."""

import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import zstandard

from ...errors import Phq9Error
from ...users.posts import has_surrogates
from .record import locate

COMPRESSED = (".gz", ".zst")
#: In characters. One line of RSDD holds all of a user's posts.
MAX_LINE_LENGTH = 100_000_000

_PUSHSHIFT_WINDOW = 2**31
# A byte may unpack to 32,000, so this bounds the memory of one step.
_ZSTD_STEP = 2048


def get_ending(path: Path) -> str:
    """The ending that tells the format: ".csv" for posts.CSV.gz."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def is_undecoded(text: str) -> bool:
    """UTF-16 with no byte-order mark is valid UTF-8, full of NULs."""
    return has_surrogates(text) or "\0" in text


def describe_undecoded(encoding: str) -> str:
    return (
        f"This is not {encoding.upper()}. Name the file's encoding, as in --encoding cp1252 "
        "or --encoding utf-16, if every file has it. Otherwise save this one as UTF-8."
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    packing = path.suffix.lower()
    try:
        with path.open("rb") as file:
            if packing not in COMPRESSED:
                yield file
                return
            if not file.peek(1):
                raise EOFError
            unpacked: Any = gzip.open(file) if packing == ".gz" else _ZstdFrames(file)  # noqa: SIM115
            with io.BufferedReader(unpacked, 2**16) as stream:
                yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError):
        message = (
            "The archive is truncated or damaged. Fetch it again or, if it was never packed, "
            f"take {packing} off its name."
        )
        raise Phq9Error(f"{path}: {message}") from None
    except OSError as error:
        raise Phq9Error(f"{path}: Cannot read the file ({error.strerror}).") from None


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """For formats with their index at the end. A packed one is unpacked to a private file."""
    with ExitStack() as stack:
        file = stack.enter_context(open_bytes(path))
        if path.suffix.lower() in COMPRESSED:
            packed, file = file, stack.enter_context(TemporaryFile())
            shutil.copyfileobj(packed, file)
            file.seek(0)
        yield file


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    """Bytes that are not in `encoding` come as surrogates, so that an error can name their row."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, codec, "surrogateescape", newline)
    except UnicodeError:
        raise Phq9Error(f"{path}: {describe_undecoded(encoding)}") from None


def read_lines(
    path: Path, encoding: str, *, limit: int = MAX_LINE_LENGTH, newline: str | None = None
) -> Iterator[str]:
    with open_text(path, encoding, newline) as file:
        for number, line in enumerate(iter(partial(file.readline, limit + 1), ""), 1):
            if len(line) > limit:
                message = f"The line is over the limit of {limit:,} characters. Split it."
                raise Phq9Error(locate(path, number, message))
            yield line


class _ZstdFrames(io.RawIOBase):
    """zstandard's own `stream_reader` ends quietly in the middle of a frame."""

    def __init__(self, file: IO[bytes]) -> None:
        self._chunks = self._unpack(file)
        self._chunk = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._chunk = self._chunk or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._chunk))
        buffer[:size], self._chunk = self._chunk[:size], self._chunk[size:]
        return size

    @staticmethod
    def _unpack(file: IO[bytes]) -> Iterator[bytes]:
        decompressor = zstandard.ZstdDecompressor(max_window_size=_PUSHSHIFT_WINDOW)
        frame = decompressor.decompressobj()
        while packed := (frame.eof and frame.unused_data) or file.read(_ZSTD_STEP):
            if frame.eof:
                frame = decompressor.decompressobj()
            if chunk := frame.decompress(packed):
                yield chunk
        if not frame.eof:
            raise EOFError

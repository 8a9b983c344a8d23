"""Folders that only their owner can read, and that one process holds at a time."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from .errors import Phq9Error

LOCK = ".phq9-lock"
_PREFIX = "phq9-"
# Made once the lock is held, so that a sweep takes no folder that is new, or not scratch.
_MARK = ".phq9-scratch"


@contextmanager
def hold_folder(folder: Path) -> Iterator[None]:
    """Make `folder` if need be, and lock it. If it is empty afterwards, it is removed.

    The lock is the operating system's, so a process that is killed lets go of it.
    """
    from filelock import FileLock, Timeout  # Slow to import.

    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)  # This fails if it is someone else's.
    lock = FileLock(folder / LOCK, mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Phq9Error(f"Another run is using {folder}. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        is_empty = all(path.name == LOCK for path in folder.iterdir())
        lock.release()
        if is_empty:
            with suppress(OSError):
                (folder / LOCK).unlink(missing_ok=True)
                folder.rmdir()


@contextmanager
def make_scratch(parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder. Making one removes any that a killed process left in `parent`."""
    sweep_scratch(parent)
    folder = Path(mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
    with hold_folder(folder):
        try:
            (folder / _MARK).touch()
            yield folder
        finally:
            _empty(folder)


def sweep_scratch(parent: Path | None = None) -> None:
    for folder in (parent or Path(gettempdir())).glob(f"{_PREFIX}*"):
        with suppress(Phq9Error, OSError):  # It is in use, or another user's.
            if (folder / _MARK).exists() and not folder.is_symlink():
                with hold_folder(folder):
                    _empty(folder)


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != LOCK:
            path.unlink()

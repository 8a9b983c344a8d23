"""Saving and loading, for a component whose whole state goes in one file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly

from ..errors import Phq9Error

FORMAT_VERSION = 1


def check_format(state: dict[str, Any], owner: str) -> None:
    if state["format"] > FORMAT_VERSION:
        raise Phq9Error(f"This {owner} was saved by a newer en_phq9. Upgrade to load it.")


class StoredAsBytes:
    """Gives `to_disk` and `from_disk` to a class with `to_bytes` and `from_bytes`."""

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        raise NotImplementedError

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        raise NotImplementedError

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / "state.msgpack").write_bytes(self.to_bytes(exclude=exclude))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "state.msgpack").read_bytes(), exclude=exclude)


class Stored(StoredAsBytes):
    """Gives spaCy's four serialisation methods to a class with `get_state` and `set_state`.

    The state may hold NumPy arrays. `exclude` names keys of it to leave out.
    """

    def get_state(self) -> dict[str, Any]:
        raise NotImplementedError

    def set_state(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        state = {key: value for key, value in self.get_state().items() if key not in exclude}
        return srsly.msgpack_dumps({"format": FORMAT_VERSION, "state": state})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        owner = type(self).__name__
        try:
            stored: Any = srsly.msgpack_loads(data)
        except ValueError:
            raise Phq9Error(f"This saved {owner} is damaged. Copy the pipeline again.") from None
        check_format(stored, owner)
        state = {key: value for key, value in stored["state"].items() if key not in exclude}
        self.set_state(self.get_state() | state)
        return self

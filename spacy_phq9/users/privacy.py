"""Take ids and quotations out of rows."""

import hmac
import secrets
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, TypeVar

from ..errors import Phq9Error

Row = TypeVar("Row")

# By the names of their fields, at any depth of a row.
_PREFIXES = {"user": "u", "id": "p"}
_QUOTATIONS = {"text", "sentence", "cue", "keyword", "section", "prompts"}
# 80 bits: among a billion posts, two share a hash once in a million runs.
_HASH_LENGTH = 20
_MIN_KEY_LENGTH = 16


@dataclass(frozen=True, kw_only=True)
class Privacy:
    """With a `key`, ids become keyed hashes. With `no_text`, quotations become `None`."""

    key: bytes | None = field(default=None, repr=False)
    no_text: bool = False

    def apply(self, row: Row) -> Row:
        """A copy of any result, or of its `to_dict()`. Kept columns are left as they are."""
        if self.key is None and not self.no_text:
            return row
        return self._protect(row)

    def _protect(self, record: Any) -> Any:
        if isinstance(record, dict):
            values = {name: self._protect_field(name, value) for name, value in record.items()}
            # A pattern's id spells out the words that it matched.
            if self.no_text and "symptom" in values and values.get("source", "heads") != "heads":
                values["source"] = "pattern"
            return values
        if not is_dataclass(record) or isinstance(record, type):
            return record
        names = record.__dataclass_fields__
        return replace(record, **self._protect({name: getattr(record, name) for name in names}))

    def _protect_field(self, name: str, value: Any) -> Any:
        if value is None or (self.no_text and name in _QUOTATIONS):
            return None
        if self.key is not None and name in _PREFIXES:
            message = f"{name}:{value}".encode(errors="replace")
            return _PREFIXES[name] + hmac.digest(self.key, message, "sha256").hex()[:_HASH_LENGTH]
        return [self._protect(item) for item in value] if isinstance(value, list) else value


def make_privacy(
    pseudonymize: bool,
    key: bytes | None,
    no_text: bool,
    *,
    warn: Callable[[str], object] = warnings.warn,
) -> Privacy:
    """A `key` implies `pseudonymize`, which otherwise draws a key that is never stored."""
    if key is not None and not (key and isinstance(key, bytes)):
        raise Phq9Error("The key is empty or not bytes. Use 32 random bytes, or leave it out.")
    if key and len(key) < _MIN_KEY_LENGTH:
        warn("The key is short enough to guess, which would undo the hashes. Use 32 random bytes.")
    if pseudonymize and key is None:
        key = secrets.token_bytes(32)
    if key and not no_text:
        warn("Ids are hashed, but quotations can still identify someone. --no-text removes them.")
    return Privacy(key=key, no_text=no_text)

"""JSON lines, JSON arrays, and the arrays that an X archive assigns in JavaScript."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ...errors import Phq9Error
from ...users.posts import has_surrogates
from .nested import unnest
from .record import MAX_DEPTH, TOO_DEEP, Reading, Record, locate
from .streams import (
    MAX_LINE_LENGTH,
    describe_undecoded,
    get_ending,
    is_undecoded,
    open_text,
    read_lines,
)

_CHUNK = 2**16
# Joined files each bring their own byte-order mark, and some Pushshift dumps have runs of NULs.
_PADDING = " \t\r\n\ufeff\0"
_BETWEEN_VALUES = re.compile(f"[{_PADDING},;]*")
_ASSIGNMENT = re.compile(r"\A\s*[\w.$ ]+=")
_NO_OBJECT = "This is not a JSON object. Write each row as one."
_DECODER = json.JSONDecoder(strict=False)


def read_json(path: Path, reading: Reading) -> Iterator[Record]:
    with open_text(path, reading.encoding) as file:
        first = file.read(_CHUNK).lstrip(_PADDING).partition("\n")[0].strip()
    is_object = first.startswith("{") and first.endswith("}")
    if first in ("[", "{") or (get_ending(path) in (".json", ".js") and not is_object):
        return _read_document(path, reading)
    return _read_lines(path, reading)


def _read_lines(path: Path, reading: Reading) -> Iterator[Record]:
    for number, padded in enumerate(read_lines(path, reading.encoding), 1):
        if not (line := padded.strip(_PADDING)):
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            problem = _describe(error, line, reading, "Put one whole object on each line.")
            yield Record({}, path, number, problem=problem)
            continue
        yield from _make_records(value, line, path, number, reading)


def _read_document(path: Path, reading: Reading) -> Iterator[Record]:
    """The items of an array, or objects one after another, without holding more than one."""
    with open_text(path, reading.encoding) as file:
        window = _Window(file)
        if get_ending(path) == ".js" and (assignment := _ASSIGNMENT.match(window.text)):
            window.advance(assignment.end())
        in_array = False
        while character := window.find_next():
            if character == ("]" if in_array else "["):
                in_array = not in_array
                window.advance(window.start + 1)
                continue
            number = window.line
            try:
                value, text = window.decode()
            except Phq9Error as error:
                raise Phq9Error(locate(path, number, str(error))) from None
            except (ValueError, RecursionError) as error:
                if isinstance(error, json.JSONDecodeError):
                    number += window.text.count("\n", window.start, error.pos)
                near = window.text[window.start : window.start + 2]
                problem = _describe(error, near, reading, "Mend it, or fetch the file again.")
                raise Phq9Error(locate(path, number, problem)) from None
            yield from _make_records(value, text, path, number, reading)
    if in_array:
        message = "The array is not closed, so the file is truncated. Fetch it again."
        raise Phq9Error(locate(path, window.line, message))


class _Window:
    """The part of a file that is being decoded.

    Unlike a streaming parser, `json` gives the line of an error, and takes the NaNs and
    half emoji of real exports.
    """

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.text = file.read(_CHUNK)
        self.start = 0
        self.line = 1

    def advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.start, end)
        self.start = end

    def find_next(self) -> str:
        """The next character that is not padding, or nothing at the end of the file."""
        while True:
            padding = _BETWEEN_VALUES.match(self.text, self.start)
            assert padding is not None
            self.advance(padding.end())
            if self.start < len(self.text) or not self._extend():
                return self.text[self.start : self.start + 1]

    def decode(self) -> tuple[Any, str]:
        """The next value, and its source."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.start)
            except json.JSONDecodeError as error:
                # A cut shows as a string with no end, or as a fault in the last few characters.
                is_cut = error.msg.startswith("Unterminated") or len(self.text) - error.pos < 20
                if not is_cut or not self._extend():
                    raise
            else:
                text = self.text[self.start : end]
                self.advance(end)
                return value, text

    def _extend(self) -> bool:
        size = len(self.text) - self.start
        if size >= MAX_LINE_LENGTH:
            raise Phq9Error(
                f"One value is over the limit of {MAX_LINE_LENGTH:,} characters. "
                "Write the rows as an array, or as JSON lines."
            )
        more = self._file.read(min(max(3 * size, _CHUNK), MAX_LINE_LENGTH - size))
        if more:
            self.text, self.start = self.text[self.start :] + more, 0
        return bool(more)


def _make_records(
    value: Any, source: str, path: Path, number: int, reading: Reading
) -> Iterator[Record]:
    if has_surrogates(source):
        yield Record({}, path, number, problem=describe_undecoded(reading.encoding))
    elif source.count("[") + source.count("{") > MAX_DEPTH and _is_too_deep(value):
        yield Record({}, path, number, problem=TOO_DEEP)
    else:
        # RSDD puts each user in a list of one.
        for item in value if isinstance(value, list) else (value,):
            if isinstance(item, dict):
                yield from unnest(Record(item, path, number), reading)
            else:
                yield Record({}, path, number, problem=_NO_OBJECT)


def _is_too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        groups = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for group in groups for item in group if isinstance(item, (dict, list))]
        if not level:
            return False
    return True


def _describe(error: Exception, source: str, reading: Reading, fix: str) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if is_undecoded(source):
        return describe_undecoded(reading.encoding)
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return f"This is not valid JSON ({cause.removesuffix(' starting at')}). {fix}"

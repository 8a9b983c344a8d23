"""eRisk's subjects, and the notes of n2c2 2006 and 2008."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import Phq9Error
from ...users.posts import join_title
from .elements import Found, MalformedXml, find_root, get_text, read_elements
from .record import Reading, Record

_SMOKING = {
    "current smoker": "current",
    "smoker": "current",
    "past smoker": "past",
    "non smoker": "no",
    "unknown": "unknown",
}


def read_xml(path: Path, reading: Reading) -> Iterator[Record]:
    if find_root(path, reading.encoding) == "individual":
        yield from _read_subject(path, reading)
        return
    found = None
    for found in read_elements(path, reading.encoding, ("record", "doc")):
        yield _read_note(found, path, reading)
    if found is None:
        raise Phq9Error(f"{path}: This XML is neither eRisk's nor n2c2's. Save it as a table.")


def _read_subject(path: Path, reading: Reading) -> Iterator[Record]:
    """A file that is past mending is one bad row, so that no part of a history is taken for all."""
    try:
        found = list(read_elements(path, reading.encoding, ("id", "writing")))
    except MalformedXml as error:
        yield Record({}, path, error.line, problem=error.problem)
        return
    user = next((f.element.text for f in found if f.element.tag == "id"), None)
    writings = [f for f in found if f.element.tag == "writing"]
    for writing, line, _ in writings:
        title, date, info, text = (
            (get_text(writing, tag) or "").strip() for tag in ("title", "date", "info", "text")
        )
        values = reading.name_values(text=join_title(title, text), user=user, time=date)
        yield Record({"info": info, **values}, path, line)
    # A subject with few writings has none in some chunks.
    if not writings and not path.parent.name.lower().startswith("chunk"):
        yield Record(reading.name_values(text="", user=user), path)


def _read_note(found: Found, path: Path, reading: Reading) -> Record:
    note, line, _ = found
    note_id, text = note.get("id"), get_text(note, "text")
    record = Record(reading.name_values(text=text, id=note_id, user=note_id), path, line)
    if not note_id or text is None:
        record.problem = "The note lacks an id or a text, which n2c2's notes have. Add it."
    elif (smoking := note.find("smoking")) is not None and smoking.get("status"):
        status = " ".join(smoking.attrib["status"].lower().replace("-", " ").split())
        record.values |= reading.name_values(label=_SMOKING.get(status))
        if status not in _SMOKING:
            record.problem = f"The smoking status is not n2c2's. Use {', '.join(_SMOKING)}."
    elif note.tag == "doc" and reading.judgments is not None:
        record.values |= reading.name_values(label=reading.judgments.get(note_id))
        record.left_out = None if note_id in reading.judgments else "unjudged"
    return record

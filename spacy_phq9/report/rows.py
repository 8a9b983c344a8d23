"""Recognise an earlier run's output, and read its rows back as `to_dict()` gave them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from ..corpus.records import read_records
from ..errors import Phq9Error
from ..symptoms import SYMPTOMS

Row = Mapping[str, Any]
Kind = Literal["note", "assessment", "user", "post"]

# The first that fits is the kind, since an assessment's row has all of a user's fields.
_SIGNS: dict[Kind, set[str]] = {
    "note": {"evidence", "id", "label", "keyword_found"},
    "assessment": {"evidence", "user", "self_harm", "self_harm_any_time", "assessment_date"},
    "user": {"evidence", "user", "status", "self_harm", "posts_used"},
    "post": {"evidence", "id", "sentences", "skipped"},
}
_USER_CELLS = (
    "score posts posts_used undated words "
    "evidence self_harm_evidence symptom_drops top_posts timeline excerpts"
).split()
# The cells of a CSV that read as JSON.
_JSON_CELLS: dict[Kind, list[str]] = {
    "note": ["evidence", "prompts"],
    "assessment": [*_USER_CELLS, "phq9_total", "self_harm_elsewhere"],
    "user": _USER_CELLS,
    "post": ["words", "sentences", "skipped", "evidence"],
}


def find_kind(row: Row) -> Kind | None:
    return next((kind for kind, signs in _SIGNS.items() if signs <= row.keys()), None)


@contextmanager
def expect_intact() -> Iterator[None]:
    """Round code that reads a row, which someone may have edited since phq9 wrote it."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        # With no cause attached, as that may quote a cell.
        raise Phq9Error("A field is missing or changed. Use rows as phq9 wrote them.") from None


def holds_results(path: Path) -> bool:
    """Whether a file is an earlier run's output. If it cannot be read, the readers will say why."""
    with suppress(Phq9Error):
        for record in read_records(path, ("evidence",)) if path.is_file() else ():
            return find_kind(record.values) is not None
    return False


def read_rows(paths: Iterable[Path]) -> Iterator[Row]:
    for record in read_records(paths, ("evidence",)):
        with record.locate_errors():
            row = record.values
            kind = find_kind(row)
            if kind is None:
                raise Phq9Error("This row is no result of phq9. Use the file as it was written.")
            yield _unflatten(row, kind) if isinstance(row["evidence"], str) else row


@expect_intact()
def _unflatten(cells: Row, kind: Kind) -> Row:
    # The writer guards a cell that a spreadsheet would run with one leading quote.
    row: dict[str, Any] = {
        name.removeprefix("'"): cell.removeprefix("'") or None for name, cell in cells.items()
    }
    row |= {name: json.loads(row[name]) for name in _JSON_CELLS[kind] if row.get(name)}
    if kind == "note":
        # By position, as a kept column may start with "score_" too.
        names = list(row)
        scores = names[names.index("label") + 1 : names.index("keyword_found")]
        row["scores"] = {name.removeprefix("score_"): float(row[name]) for name in scores}
        row |= {name: str(row[name]).lower() == "true" for name in ("keyword_found", "trained")}
    else:
        renamed = {} if kind == "post" else {"self_harm": "self_harm_posts"}
        row["symptoms"] = {s: json.loads(row[renamed.get(s, s)]) for s in SYMPTOMS}
    return row

"""Write results as one HTML file that needs nothing else."""

import base64
import hashlib
import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from itertools import chain
from pathlib import Path
from string import Template
from typing import Any

from ..corpus.writers import check_output, replace_when_done
from ..errors import Phq9Error
from .limits import MAX_KEPT_LENGTH, MAX_PAGE_ROOM, MAX_ROWS, ROOM, SUFFIXES
from .notes import describe_note, list_note, rank_note
from .rows import Kind, Row, expect_intact, find_kind
from .users import describe_user, list_user, mentions_self_harm, rank_user, summarize_posts
from .wording import SYMPTOM_NAMES, count

_STYLES = ("base.css", "parts.css", "list.css", "heatmap.css", "page.css", "media.css")
_SCRIPTS = ("common.js", "list.js", "heatmap.js", "posts.js", "users.js", "notes.js", "app.js")


def write_report(
    results: Iterable[Any], path: str | Path, *, max_rows: int = MAX_ROWS, keep: Sequence[str] = ()
) -> list[str]:
    """Write the report, whole or not at all, and give its notices of what it lacks.

    results: What `score_users`, `score_posts` or `classify_notes` gave, or the `to_dict()` of
        each. Score users with `excerpts=True` to see every post with evidence, whole.
    max_rows: The most in the list. Anyone with a statement about self-harm is kept first.
    keep: The kept columns to show, of dictionaries. Results show all of their own.
    """
    path = Path(path)
    check_output(path, suffixes=SUFFIXES)
    if max_rows < 1:
        raise Phq9Error(f"A report cannot have {max_rows} rows. Allow 1 or more.")
    index, pages = _make_data(_check_rows(results, keep), max_rows)
    with replace_when_done(path) as partial:
        # UTF-8 has no lone surrogates. Their place is kept by a question mark.
        partial.write_bytes(_fill_template(index, pages).encode(errors="replace"))
    return index["notices"]


def _check_rows(results: Iterable[Any], keep: Sequence[str]) -> Iterator[tuple[Kind, Row]]:
    first = None
    for result in results:
        if hasattr(result, "kept"):
            row = result.to_dict() | {"kept": result.kept}
        elif isinstance(result, Mapping):
            if missing := [name for name in keep if name not in result]:
                raise Phq9Error(f"The rows have no {missing[0]!r} to keep. Check the name.")
            row = {**result, "kept": {name: result[name] for name in keep}}
        else:
            row = {}
        kind = find_kind(row)
        if kind is None:
            raise Phq9Error("These are not results. Give what score_users or classify_notes gave.")
        if kind != (first := first or kind):
            raise Phq9Error(f"The rows are of {first}s and of {kind}s. Make a report of each.")
        yield kind, row
    if first is None:
        raise Phq9Error("There are no results to report. Check the input and the filters.")


def _make_data(checked: Iterator[tuple[Kind, Row]], limit: int) -> tuple[dict[str, Any], list[Any]]:
    kind, first = next(checked)
    rows: Iterable[Row] = chain([first], (row for _, row in checked))
    if kind == "post":
        rows = summarize_posts(rows)
    rank, summarize, describe = (
        (rank_note, list_note, describe_note)
        if kind == "note"
        else (rank_user, list_user, describe_user)
    )
    tally: Counter[bool] = Counter()
    assessed: Counter[str] = Counter()

    def tally_rows() -> Iterator[Row]:
        for row in rows:
            tally[kind != "note" and mentions_self_harm(row)] += 1
            if kind == "assessment" and row["assessment_date"]:
                assessed[str(row["user"])] += 1
            yield row

    # Stable, and it holds no more than `limit` rows at a time.
    chosen = heapq.nsmallest(limit, tally_rows(), key=expect_intact()(rank))
    noun = {"post": "text" if all(r.get("is_text") for r in chosen) else "user"}.get(kind, kind)
    room = min(ROOM // len(chosen), MAX_PAGE_ROOM)
    with expect_intact():
        entries = [summarize(row) | {"kept": _format_kept(row["kept"])} for row in chosen]
        _add_keys(entries)
        if assessed:
            entries = [e | {"assessments": assessed[str(e["name"])]} for e in entries]
        index = {
            "noun": noun,
            "item": "text" if noun == "text" else "post",
            "scored": kind != "post",
            "symptoms": SYMPTOM_NAMES,
            "notices": [*_tell_left_out(noun, tally, limit), *_tell_source(kind, noun, chosen)],
            "rows": entries,
        }
        return index, [describe(row, room) for row in chosen]


def _format_kept(kept: Row) -> dict[str, str]:
    texts = {name: str(value) for name, value in kept.items() if value not in (None, "")}
    return {
        name: text if len(text) <= MAX_KEPT_LENGTH else f"{text[:MAX_KEPT_LENGTH]}…"
        for name, text in texts.items()
    }


def _add_keys(entries: list[dict[str, Any]]) -> None:
    """Give each the name by which an address finds it, though two rows may have one name."""
    taken = set()
    repeats: Counter[str] = Counter()
    for entry in entries:
        key = name = " ".join(filter(None, (entry["name"], entry.get("date"))))
        while key in taken:
            repeats[name] += 1
            key = f"{name} ({repeats[name] + 1})"
        taken.add(key)
        entry["key"] = key


def _tell_left_out(noun: str, tally: Counter[bool], limit: int) -> Iterator[str]:
    if tally.total() <= limit:
        return
    if noun == "note":
        who = "Notes with a keyword were kept first."
    elif tally[True] > limit:
        who = f"Among them are {tally[True] - limit:,} with a statement about self-harm."
    else:
        who = "They rank lowest, and no statement about self-harm was found for any of them."
    yield (
        f"This report leaves out {tally.total() - limit:,} of {count(tally.total(), noun)}. {who} "
        "Raise --max-rows to see more."
    )


def _tell_source(kind: Kind, noun: str, rows: list[Row]) -> Iterator[str]:
    names = ("evidence", "self_harm_elsewhere")
    evidence = [item for row in rows for name in names for item in row.get(name, ())]
    if evidence and all(item["text"] is None for item in evidence):
        yield "Quotations are withheld from this report."
    elif kind in ("user", "assessment") and any(row.get("excerpts") is None for row in rows):
        yield (
            "This report was made from scored rows, which quote only the strongest sentences. "
            "Made from the posts, it shows them whole, with every match that was not counted."
        )
    if kind == "assessment" and (never := sum(not row["assessment_date"] for row in rows)):
        yield (
            "Users with no assessment are listed only if they mention self-harm. "
            f"This report has {count(never, 'such user')}."
        )
    if kind == "post" and noun == "user":
        yield "This report was made from the symptoms of single posts, so users have no score."


def _fill_template(index: dict[str, Any], pages: list[Any]) -> str:
    folder = files(__package__) / "static"
    template, style, script = (
        "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
        for names in (["report.html"], _STYLES, _SCRIPTS)
    )
    policy = (
        f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return Template(template).substitute(
        title="Note classification" if index["noun"] == "note" else "PHQ-9 symptom evidence",
        generator=f"en_phq9 {version('en_phq9')}",
        policy=policy,
        style=style,
        script=script,
        index=_embed(index),
        # Browsers parse a template's text about twice as fast as a script's.
        pages="\n".join(f'<template class="page">{_embed(page)}</template>' for page in pages),
    )


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _embed(data: Any) -> str:
    """JSON with no "<" and no "&", so that nothing in it is read as markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace("&", "\\u0026")

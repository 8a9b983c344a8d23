"""A classified note's row, as the list and the page show it."""

from typing import Any

from .quotes import Highlight, Runs, mark_text
from .rows import Row
from .wording import OWN_CONTEXTS, count, name_context

# About how many characters of the file a mention takes, beside its sentence.
_MENTION_SIZE = 150
# The most characters that the list quotes on each side of a keyword.
_MAX_CONTEXT = 90


def rank_note(row: Row) -> tuple[Any, ...]:
    """Lower comes first: notes with a keyword."""
    return (not row["keyword_found"],)


def list_note(row: Row) -> dict[str, Any]:
    evidence = row["evidence"]
    # A sentence that gives the note's own label explains it best.
    best = min(evidence, key=lambda item: item["label"] != row["label"], default=None)
    return {
        "name": str(row["id"]),
        "task": row["task"],
        "label": _name_label(row["label"]),
        "score": row["scores"][row["label"]],
        "keyword_found": row["keyword_found"],
        "contexts": list(dict.fromkeys(name_context(item["context"]) for item in evidence)),
        "mentions": len(evidence),
        "runs": best and _quote(best, _MAX_CONTEXT),
    }


def describe_note(row: Row, room: int) -> dict[str, Any]:
    """The data of a page, in about `room` characters."""
    evidence: list[dict[str, Any]] = []
    for item in row["evidence"]:
        room -= _MENTION_SIZE + len(item["text"] or "")
        if room < 0 and evidence:
            break
        evidence.append(
            {
                "runs": _quote(item, len(item["text"] or "")),
                "context": name_context(item["context"]),
                "cue": item["cue"],
                "section": item["section"],
                "label": item["label"] and _name_label(item["label"]),
            }
        )
    prompts = row.get("prompts") or []
    losses = []
    if left_out := len(row["evidence"]) - len(evidence):
        losses.append(f"the last {count(left_out, 'keyword')}")
    if prompts and sum(map(len, prompts)) > room:
        prompts = []
        losses.append("the prompts")
    notice = f"To keep the file small, this page leaves out {' and '.join(losses)}."
    return {
        "scores": [(_name_label(label), score) for label, score in row["scores"].items()],
        "trained": row["trained"],
        "evidence": evidence,
        "prompts": prompts,
        "notices": [notice] if losses else [],
    }


def _name_label(label: str) -> str:
    return label.replace("_", " ")


def _quote(item: Row, reach: int) -> Runs | None:
    """The keyword, and up to `reach` characters of its sentence on each side."""
    if item["text"] is None:
        return None
    text = item["text"]
    start, end = item["keyword_start"] - item["start"], item["keyword_end"] - item["start"]
    first, last = max(0, start - reach), end + reach
    highlight = Highlight(start, end, "shown" if item["context"] in OWN_CONTEXTS else "excluded")
    before: Runs = [["…", "gap"]] if first else []
    after: Runs = [["…", "gap"]] if last < len(text) else []
    return before + mark_text(text[first:last], [highlight], first) + after

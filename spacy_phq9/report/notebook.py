"""A Doc's evidence, drawn in a notebook in the manner of displaCy.

Styles are inline, since notebooks strip style sheets from their outputs.
"""

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from spacy.tokens import Doc

from ..errors import Phq9Error
from ..pipeline.annotations import get_mentions
from .spans import cut_text
from .wording import NOTHING_FOUND, OWN_CONTEXTS, SYMPTOM_NAMES, name_context, name_reason

_FRAME = "color:#1b2631;background:white;padding:.6em .9em;font-family:sans-serif"
_TEXT = "line-height:2.2;white-space:pre-wrap;overflow-wrap:anywhere"
_LABEL = "font-size:.72em;margin-left:.5em;vertical-align:middle;padding:.2em 0"
_MARK = "color:inherit;padding:.3em .15em;border-bottom:2px"
_CUE = "font-style:italic;text-decoration:underline dotted"
_SUMMARY = "margin:.4em 0 0;font-size:.85em;color:#566371"
# By whether it is self-harm and whether it counts. Where they overlap, the greater shows.
_COLOURS = {
    (True, True): "solid #b8500c;background:#fcdfc6",
    (True, False): "dashed #b8500c;background:#fcdfc6",
    (False, True): "solid #3373a5;background:#dcebf6",
    (False, False): "dashed #6b7683;background:#eceff2",
}


class Html(str):
    """Markup that a notebook shows, and that can be saved as any string can."""

    def _repr_html_(self) -> str:
        return str(self)


class _Mark(NamedTuple):
    start: int
    end: int
    name: str
    remark: str
    harm: bool
    counts: bool


def render(docs: Doc | Iterable[Doc]) -> Html:
    """Show the symptoms of one Doc or several, the matches that do not count, and KOTI's labels."""
    return Html("\n".join(map(_render_doc, [docs] if isinstance(docs, Doc | str) else docs)))


def _render_doc(doc: Doc) -> str:
    if not isinstance(doc, Doc):
        raise Phq9Error(f"render takes a Doc, not a {type(doc).__name__}. Try render(nlp(text)).")
    # KOTI's extensions exist only once its components are imported.
    keywords, labels = (getattr(doc._, name, None) or {} for name in ("koti_mentions", "koti"))
    if doc._.symptoms is None and not keywords:
        raise Phq9Error("No phq9 or koti component has read this Doc. Run one on it first.")
    text = doc.text
    marks, cues = [], []

    def mention_cue(cue: tuple[int, int] | None) -> str:
        if cue is None:
            return ""
        cues.append(cue)
        return f", cue “{text[cue[0] : cue[1]]}”"

    for m in get_mentions(doc):
        remark = f"{m.score:.2f}"
        if m.reason:
            remark = f"not counted: {name_reason(m.reason)}{mention_cue(m.cue)}"
        name, harm = SYMPTOM_NAMES.get(m.symptom, m.symptom), m.symptom == "self_harm"
        marks.append(_Mark(m.start, m.end, name, remark, harm, not m.reason))
    summary = [NOTHING_FOUND] if doc._.symptoms and not any(mark.counts for mark in marks) else []
    for task, mentions in keywords.items():
        for k in mentions:
            remark = name_context(k.context) + mention_cue(k.cue)
            marks.append(_Mark(k.start, k.end, task, remark, False, k.context in OWN_CONTEXTS))
    for task, result in labels.items():
        label = result["label"]
        basis = f"score {result['scores'][label]:.2f}" if result["keyword_found"] else "no keyword"
        summary.append(f"{task}: {label} ({basis})")
    lines = "".join(f'<p style="{_SUMMARY}">{escape(line)}</p>' for line in summary)
    # The classes keep MathJax from reading "$" in the text.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="{_FRAME}">'
        f'<div style="{_TEXT}">{"".join(_render_text(text, marks, cues))}</div>{lines}</div>'
    )


def _render_text(text: str, marks: list[_Mark], cues: list[tuple[int, int]]) -> Iterator[str]:
    for run in cut_text(text, [*((mark.start, mark.end) for mark in marks), *cues]):
        inside = [marks[i] for i in run.inside if i < len(marks)]
        words = escape(run.text)
        if len(inside) < len(run.inside):
            words = f'<span style="{_CUE}">{words}</span>'
        yield _paint(words, inside) if inside else words
        for mark in (marks[i] for i in run.closes if i < len(marks)):
            label = f"<b>{escape(mark.name)}</b> {escape(mark.remark)} "
            yield _paint(f'<span style="{_LABEL}">{label}</span>', [mark])


def _paint(markup: str, marks: list[_Mark]) -> str:
    colours = _COLOURS[max((mark.harm, mark.counts) for mark in marks)]
    return f'<mark style="{_MARK} {colours}">{markup}</mark>'

"""What the `phq9 notes` commands show on a terminal."""

from collections.abc import Iterable
from itertools import groupby, islice
from typing import TYPE_CHECKING

from rich.text import Text

from ..koti.results import NoteEvidence, NoteResult
from ..koti.task import CONTEXTS
from ..report.terminal import make_printable
from .terminal import make_table, print_table

if TYPE_CHECKING:
    from ..training.koti import NoteMetrics, Training

_ROWS_PER_TABLE = 100
_MAX_SENTENCES = 4
_ASIDES = ("relative", "hypothetical", "other_sense", "related")


def print_notes(results: Iterable[NoteResult]) -> None:
    remaining = iter(results)
    while rows := list(islice(remaining, _ROWS_PER_TABLE)):
        kept = list(rows[0].kept)
        how = "Trained" if rows[0].trained else "Zero-shot"
        caption = f"{how}. A score is not a calibrated probability. -o saves all evidence."
        table = make_table("id", *kept, rows[0].task, "score", "evidence", caption=caption)
        for row in rows:
            cells = [row.id, *map(row.kept.get, kept), row.label, f"{row.scores[row.label]:.2f}"]
            table.add_row(*map(_plain, cells), Text("\n").join(_describe_note(row)))
        print_table(table)


def print_training(training: "Training") -> None:
    table = make_table("class", "training notes")
    for name, count in training.examples.items():
        table.add_row(_plain(name), str(count))
    print_table(table)
    if scores := training.held_out:
        table = make_table("precision", "recall", "F1", "held-out notes", "runs")
        cells = (scores.precision, scores.recall, scores.f1, scores.notes, scores.runs)
        table.add_row(*map(str, cells))
        print_table(table)
    else:
        print_table("No note was left to score. --shots holds some out.")


def print_metrics(metrics: "NoteMetrics") -> None:
    how = "Trained" if metrics.trained else "Zero-shot"
    table = make_table("label", "notes", "precision", "recall", "F1", caption=f"{how}.")
    confusion = make_table("label", *(f"as {name}" for name in metrics.classes))
    for name, row in metrics.classes.items():
        scores = (f"{score:.2f}" for score in (row.precision, row.recall, row.f1))
        table.add_row(_plain(name), str(row.notes), *scores)
        confusion.add_row(_plain(name), *map(str, row.predicted.values()))
    if len(metrics.classes) > 2:
        means = (f"{score:.2f}" for score in (metrics.precision, metrics.recall, metrics.f1))
        table.add_row("macro mean", str(metrics.notes), *means, style="bold")
    print_table(table)
    print_table(confusion)


def _describe_note(row: NoteResult) -> list[Text]:
    sentences = [list(group) for _, group in groupby(row.evidence, key=lambda e: e.start)]
    sentences.sort(key=lambda group: all(e.context in _ASIDES for e in group))
    lines = [_describe_sentence(group) for group in sentences[:_MAX_SENTENCES]]
    if more := sentences[_MAX_SENTENCES:]:
        lines.append(Text(f"and {len(more)} more", style="dim"))
    if not row.keyword_found:
        lines.append(Text("no keyword", style="dim"))
    return lines + [Text.assemble(("prompt: ", "bold"), _plain(p)) for p in row.prompts or ()]


def _describe_sentence(group: list[NoteEvidence]) -> Text:
    lead = min(group, key=lambda evidence: CONTEXTS.index(evidence.context))
    line = Text(style="dim" if lead.context in _ASIDES else "")
    line.append(lead.context.replace("_", " "), style="bold")
    if lead.text:
        quote = _plain(lead.text)
        quote.highlight_words([_plain(evidence.keyword).plain for evidence in group], "underline")
        if lead.section and lead.section not in lead.text:
            line.append_text(Text.assemble(" in ", _plain(lead.section)))
        line.append_text(Text.assemble(': "', quote, '"'))
    return line


def _plain(value: object) -> Text:
    return Text("" if value is None else make_printable(" ".join(str(value).split())))

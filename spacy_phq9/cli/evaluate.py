import json
import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.table import Table
from typer import Option

from ..corpus.labels import find_label_kind, read_labelled_texts, read_user_labels
from ..corpus.source import Source
from ..corpus.writers import check_output, replace_when_done
from ..errors import Phq9Error
from ..runs.manifest import remove_manifest
from ..users.assessments import MAX_TOTAL
from ..users.posts import Post
from . import options
from .files import choose_inputs
from .options import ModelOptions
from .privacy import PrivacyOptions
from .reading import ReadOptions, report_counts
from .running import RunOptions
from .score import run_score
from .summary import SummaryOptions
from .symptoms import run_symptoms
from .terminal import make_table, print_note, print_table, show_progress

if TYPE_CHECKING:
    from ..training.evaluation import (
        AssessmentMetrics,
        Estimate,
        Prevalence,
        TextMetrics,
        UserMetrics,
    )

_FORMAT_VERSION = 1


def evaluate(
    files: options.Files = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .json file to save the figures in. With none, a pipe gets them as JSON.",
        ),
    ] = None,
    split: options.Split = None,
    min_positives: Annotated[
        int, Option(min=1, help="A symptom with fewer is left out of the macro-F1.")
    ] = 10,
    cutoff: Annotated[
        int, Option(min=1, max=MAX_TOTAL, help="The lowest PHQ-9 total of a case.")
    ] = 10,
    seed: Annotated[int, Option(min=0, help="The seed of the bootstrap.")] = 0,
    example: options.Example = False,
    *,
    model: ModelOptions,
    summary: SummaryOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Measure a model on labelled texts, labelled users or PHQ-9 totals, or count symptoms."""
    source = reading.open(choose_inputs(files, example), split=split)
    if output:
        check_output(output, [*source.files, *summary.files], [".json"])
    kind = "assessments" if summary.assessments else find_label_kind(source) or "prevalence"

    from ..training import evaluation

    metrics: TextMetrics | UserMetrics | AssessmentMetrics | Prevalence
    privacy, summary = PrivacyOptions(), replace(summary, top=0)
    scoring = run_score(source, output, model, summary, privacy, running, command="evaluate")
    with ExitStack() as run:
        if kind == "symptoms":
            metrics = _evaluate_texts(source, model, running, min_positives, seed)
            table = _tabulate_texts(metrics, min_positives)
        elif kind == "users":
            is_case = read_user_labels(source)
            metrics = evaluation.evaluate_users(run.enter_context(scoring), is_case, seed=seed)
            table = _tabulate_users(metrics)
        elif kind == "assessments":
            users = run.enter_context(scoring)
            metrics = evaluation.evaluate_assessments(users, cutoff=cutoff, seed=seed)
            table = _tabulate_assessments(metrics)
        else:
            finding = run_symptoms(source, output, model, privacy, running, command="evaluate")
            metrics = evaluation.measure_prevalence(p.symptoms for p in run.enter_context(finding))
            table = _tabulate_prevalence(metrics)
        figures = {"format": _FORMAT_VERSION, "kind": kind, "model": model.model} | asdict(metrics)
        if output:
            with replace_when_done(output) as path:
                path.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
            remove_manifest(output)  # A run writes its own as it ends.
            print_note(f"Wrote {output}")
    if output or sys.stdout.isatty():
        print_table(table)
    else:
        print(json.dumps(figures))


def _evaluate_texts(
    source: Source, model: ModelOptions, running: RunOptions, min_positives: int, seed: int
) -> "TextMetrics":
    if running.features or running.engine != "local":
        raise Phq9Error("Labelled texts are scored here and afresh. Drop --features and --engine.")
    texts = sorted(read_labelled_texts(source), key=lambda t: model.subject or t.subject or "")
    report_counts(source)

    from .. import score_posts
    from ..training.evaluation import evaluate_texts

    scores = (
        post.symptoms
        for whose, group in groupby(texts, key=lambda text: model.subject or text.subject)
        for post in score_posts(
            (Post(text.text) for text in group),
            replace(model, subject=whose).load(),
            workers=running.workers or 1,
        )
    )
    labels = [text.labels for text in texts]
    with show_progress(len(texts)) as track:
        return evaluate_texts(track(scores), labels, min_positives=min_positives, seed=seed)


def _tabulate_texts(metrics: "TextMetrics", min_positives: int) -> Table:
    caption = f"{metrics.rows:,} labelled rows."
    if not all(row.in_macro for row in metrics.symptoms.values()):
        caption += f" * Left out of the macro-F1: under --min-positives {min_positives}."
    headers = ["symptom", "positives", "precision", "recall", "F1 (95% interval)"]
    table = make_table(*headers, caption=caption)
    for symptom, row in metrics.symptoms.items():
        figures = [f"{row.precision.value:.3f}", f"{row.recall.value:.3f}", _format(row.f1)]
        name = symptom if row.in_macro else f"{symptom} *"
        table.add_row(name, str(row.positives), *figures if row.positives else [])
    table.add_row()
    table.add_row("macro-F1", "", "", "", _format(metrics.macro_f1), style="bold")
    table.add_row("rows wholly right", "", "", "", _format(metrics.wholly_right))
    return table


def _tabulate_users(metrics: "UserMetrics") -> Table:
    caption = f"{metrics.users:,} users, of whom {metrics.cases:,} are cases."
    if metrics.left_out:
        caption += f" {metrics.left_out:,} more have no label or no text."
    table = make_table("measure", "value (95% interval)", caption=caption)
    table.add_row("AUC", _format(metrics.auc), style="bold")
    table.add_row("F1 at 0.5", _format(metrics.f1))
    table.add_row("precision", _format(metrics.precision))
    table.add_row("recall", _format(metrics.recall))
    return table


def _tabulate_assessments(metrics: "AssessmentMetrics") -> Table:
    caption = (
        f"{metrics.assessments:,} assessments of {metrics.participants:,} participants; "
        f"{metrics.cases:,} have a total of {metrics.cutoff} or more."
    )
    if metrics.left_out:
        caption += f" {metrics.left_out:,} more have no total or no text."
    table = make_table("measure", "value (95% interval, by participant)", caption=caption)
    table.add_row("Pearson's r", _format(metrics.pearson))
    table.add_row("Spearman's rho", _format(metrics.spearman))
    table.add_row("AUC", _format(metrics.auc), style="bold")
    table.add_row("sensitivity at 0.5", _format(metrics.sensitivity))
    table.add_row("specificity at 0.5", _format(metrics.specificity))
    return table


def _tabulate_prevalence(metrics: "Prevalence") -> Table:
    table = make_table("symptom", "share of posts", caption=f"{metrics.rows:,} unlabelled posts.")
    for symptom, share in metrics.symptoms.items():
        table.add_row(symptom, f"{share:.2%}")
    table.add_row("any", f"{metrics.any_symptom:.2%}", style="bold")
    return table


def _format(estimate: "Estimate | None") -> str:
    if estimate is None:
        return "none"
    to = " to " if estimate.low < 0 else "-"
    return f"{estimate.value:.3f} ({estimate.low:.3f}{to}{estimate.high:.3f})"

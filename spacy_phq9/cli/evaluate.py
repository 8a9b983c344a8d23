import json
import sys
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.table import Table
from typer import Option

from ..corpus.labels import find_label_kind, read_labelled_texts, read_split, read_user_labels
from ..corpus.writers import check_output, replace_when_done
from ..users.posts import Columns, Post
from . import options
from .files import choose_inputs
from .terminal import make_table, print_note, print_table, show_progress

if TYPE_CHECKING:
    from ..training.evaluation import Estimate, Prevalence, TextMetrics, UserMetrics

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
    split: Annotated[
        str | None, Option(help="Use only the rows with this in their 'split' column.")
    ] = None,
    min_positives: Annotated[
        int, Option(min=1, help="A symptom with fewer is left out of the macro-F1.")
    ] = 10,
    seed: Annotated[int, Option(min=0, help="The seed of the bootstrap.")] = 0,
    model: options.Model = "en_phq9",
    encoder: options.Encoder = None,
    subject: options.Subject = None,
    exact: options.Exact = False,
    device: options.Device = "cpu",
    workers: options.Workers = 1,
    text_column: options.TextColumn = None,
    user_column: options.UserColumn = None,
    time_column: options.TimeColumn = None,
    time_format: options.TimeFormat = None,
    label_column: options.LabelColumn = None,
) -> None:
    """Measure a model on labelled texts or users, or count the symptoms in unlabelled posts."""
    inputs = choose_inputs(files)
    if output:
        check_output(output, inputs, [".json"])
    columns = Columns(text=text_column, user=user_column, time=time_column, time_format=time_format)
    kind = find_label_kind(inputs, columns, label=label_column)
    if kind == "symptoms":
        texts = read_labelled_texts(inputs, columns, split=split)
        texts.sort(key=lambda text: subject or text.subject or "")
    elif kind == "users":
        is_case = read_user_labels(inputs, columns, label=label_column or "label", split=split)
    total = sum(1 for _ in read_split(inputs, columns, split=split))
    posts = (post for _, post in read_split(inputs, columns, split=split, by_user=kind == "users"))

    from .. import load, score_posts, score_users
    from ..training.evaluation import evaluate_texts, evaluate_users, measure_prevalence

    load_for = partial(load, model, encoder=encoder, exact=exact, device=device)
    metrics: TextMetrics | UserMetrics | Prevalence
    with show_progress(total) as track:
        if kind == "users":
            users = score_users(track(posts), load_for(subject=subject), workers=workers)
            metrics = evaluate_users(users, is_case, seed=seed)
            table = _tabulate_users(metrics)
        elif kind == "symptoms":
            scores = (
                post.symptoms
                for whose, group in groupby(texts, key=lambda text: subject or text.subject)
                for post in score_posts(
                    (Post(text.text) for text in group), load_for(subject=whose), workers=workers
                )
            )
            labels = [text.labels for text in texts]
            metrics = evaluate_texts(track(scores), labels, min_positives=min_positives, seed=seed)
            table = _tabulate_texts(metrics, min_positives)
        else:
            results = score_posts(posts, load_for(subject=subject), workers=workers)
            metrics = measure_prevalence(post.symptoms for post in track(results))
            table = _tabulate_prevalence(metrics)
    run = {"format": _FORMAT_VERSION, "kind": kind or "prevalence", "model": model}
    figures = run | asdict(metrics)
    if output or sys.stdout.isatty():
        print_table(table)
    else:
        print(json.dumps(figures))
    if output:
        with replace_when_done(output) as path:
            path.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        print_note(f"Wrote {output}")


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


def _tabulate_prevalence(metrics: "Prevalence") -> Table:
    table = make_table("symptom", "share of posts", caption=f"{metrics.rows:,} unlabelled posts.")
    for symptom, share in metrics.symptoms.items():
        table.add_row(symptom, f"{share:.2%}")
    table.add_row("any", f"{metrics.any_symptom:.2%}", style="bold")
    return table


def _format(estimate: "Estimate | None") -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f}-{estimate.high:.3f})" if estimate else "none"

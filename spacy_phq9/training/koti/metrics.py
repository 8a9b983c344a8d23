"""Precision, recall and F1 as the paper reports them, with their spread over runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from sklearn.metrics import precision_recall_fscore_support

from ...koti.model import NoteModel
from ...koti.task import Task
from .examples import Example


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Estimate:
    mean: float
    #: The standard error of the mean. One run has none.
    error: float | None

    def __str__(self) -> str:
        return f"{self.mean:.2f}" + ("" if self.error is None else f" ± {self.error:.2f}")


@dataclass(frozen=True)
class Evaluation:
    precision: Estimate
    recall: Estimate
    f1: Estimate
    runs: int
    #: The number of notes that a run was scored on; the least, if they differ.
    notes: int


def predict_labels(model: NoteModel, examples: Sequence[Example]) -> list[str]:
    return [found["label"] for found in model.predict([example.reading for example in examples])]


def score_labels(task: Task, examples: Sequence[Example], predicted: Sequence[str]) -> Scores:
    """Of two classes, the scores of the one that is not the default. Of more, their macro mean."""
    labels = task.precedence[:1] if len(task.classes) == 2 else None
    truth = [example.label for example in examples]
    scores = precision_recall_fscore_support(
        truth, predicted, labels=labels, average="macro", zero_division=0
    )
    return Scores(*map(float, scores[:3]))


def summarize(runs: Sequence[Scores], notes: int) -> Evaluation:
    precision, recall, f1 = (
        Estimate(fmean(values), stdev(values) / sqrt(len(runs)) if len(runs) > 1 else None)
        for values in zip(*runs, strict=True)
    )
    return Evaluation(precision, recall, f1, len(runs), notes)

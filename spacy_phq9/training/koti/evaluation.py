"""Measure a task, zero-shot or trained, on labelled notes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from spacy.language import Language

from ...koti.notes import TaskSource, get_classifier
from .examples import read_examples
from .metrics import predict_labels, score_labels


@dataclass(frozen=True)
class ClassMetrics:
    notes: int
    precision: float
    recall: float
    f1: float
    #: How many of the notes with this label were given each class.
    predicted: dict[str, int]


@dataclass(frozen=True)
class NoteMetrics:
    """Of two classes, the scores of the one that is not the default. Of more, their macro mean."""

    task: str
    trained: bool
    notes: int
    precision: float
    recall: float
    f1: float
    classes: dict[str, ClassMetrics]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_notes(
    notes: Iterable[Any], nlp: Language, *, task: TaskSource | None = None
) -> NoteMetrics:
    """Score a pipeline's classes against the notes' labels.

    notes: Dictionaries or Posts, or a pandas data frame, with `text` and `label`.
    task: Which classifier, if `nlp` has several.
    """
    classifier = get_classifier(nlp, task)
    examples = read_examples(notes, classifier)
    truth = [example.label for example in examples]
    predicted = predict_labels(classifier.note_model, examples)
    names = list(classifier.task.classes)
    scores = precision_recall_fscore_support(truth, predicted, labels=names, zero_division=0)
    table = confusion_matrix(truth, predicted, labels=names).tolist()
    classes = {
        name: ClassMetrics(
            sum(row), float(p), float(r), float(f), dict(zip(names, row, strict=True))
        )
        for name, row, p, r, f in zip(names, table, *scores[:3], strict=True)
    }
    return NoteMetrics(
        task=classifier.task.name,
        trained=classifier.learned is not None,
        notes=len(examples),
        **score_labels(classifier.task, examples, predicted)._asdict(),
        classes=classes,
    )

"""What the steps share: the recipe's parts, and the files that pass between the steps."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from spacy_phq9 import SYMPTOMS
from spacy_phq9.text.words import normalize
from spacy_phq9.training.weak.settings import FILTERS, HEURISTICS

TESTS = Path("corpus/tests.jsonl")
#: A file for each recipe, as `phq9 weak-label` writes it, with a `split` of "train" or "tune".
WEAK = Path("corpus/weak")
SEARCH = Path("training/search.json")
HALVES = Path("training/halves.json")
#: (runs, test texts, symptoms) logits: of the whole recipe, and of each ablation by name.
WHOLE_LOGITS = Path("training/whole.npy")
ABLATION_LOGITS = Path("training/ablations.npz")
#: A test set's symptom with fewer is not scored.
MIN_POSITIVES = 10


class Recipe(NamedTuple):
    """Weak labelling, without one part of one kind."""

    kind: str
    part: str

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.part}"

    @property
    def path(self) -> Path:
        return WEAK / f"{self.name}.jsonl"

    def keep(self, kind: str, parts: Iterable[str]) -> set[str]:
        return {part for part in parts if (kind, part) != self}


WHOLE = Recipe("whole", "recipe")
ABLATIONS = [
    *(Recipe("source", part) for part in ("support", "general")),
    *(Recipe("filter", part) for part in FILTERS),
    *(Recipe("negatives", part) for part in HEURISTICS if part != "pattern"),
]


def get_input(text: str) -> str:
    """A text as the heads read it."""
    return " ".join(normalize(text))


def get_labels(rows: list[dict[str, Any]]) -> numpy.ndarray:
    """(rows, symptoms), with NaN where there is no label."""
    return numpy.array([[row["labels"][s] for s in SYMPTOMS] for row in rows], dtype="float32")


def get_f1(logits: numpy.ndarray, labels: numpy.ndarray, weights: Any = None) -> numpy.ndarray:
    """F1 at a score of 0.5, along the last axis.

    `weights` is (texts, resamples): how often each text is drawn. It adds an axis to the result.
    """
    weights = numpy.ones(len(labels)) if weights is None else weights
    shown, positive = (logits >= 0) & ~numpy.isnan(labels), labels == 1
    total = shown @ weights + positive @ weights
    return 2 * ((shown & positive) @ weights) / numpy.maximum(total, 1)

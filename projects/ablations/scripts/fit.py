"""The three experiments. Every head trains on weak labels alone, and the test sets are scored."""

import zlib
from collections import Counter
from dataclasses import asdict
from itertools import cycle
from typing import Annotated, Any

import numpy
import srsly
from classifier import Data, Settings, predict, train_head
from encode import Vectors
from recipes import (
    ABLATION_LOGITS,
    ABLATIONS,
    HALVES,
    SEARCH,
    TESTS,
    WHOLE,
    WHOLE_LOGITS,
    get_f1,
    get_input,
)
from thinc.api import Model
from typer import Option, Typer

from spacy_phq9 import SYMPTOMS
from spacy_phq9.pipeline.ruler import read_patterns

Rows = list[dict[str, Any]]
app = Typer(add_completion=False)


class Trainer:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.vectors = Vectors()
        self.tests = self.vectors.get(row["text"] for row in srsly.read_jsonl(TESTS))

    def select(self, rows: Rows, symptom: str, split: str) -> Data:
        rows = [r for r in rows if r["split"] == split and r["labels"][symptom] is not None]
        labels = numpy.array([row["labels"][symptom] for row in rows], dtype="float32")
        return Data(self.vectors.get(row["text"] for row in rows), labels)

    def train(self, rows: Rows, symptom: str, l2: float) -> list[Model]:
        """A head for each run."""
        train, tune = self.select(rows, symptom, "train"), self.select(rows, symptom, "tune")
        return [
            train_head(train, tune, self.vectors.width, l2, self.settings, seed)
            for seed in range(self.settings.runs)
        ]


def run(heads: list[Model], vectors: list[numpy.ndarray]) -> numpy.ndarray:
    """(runs, texts) logits."""
    return numpy.array([predict(head, vectors) for head in heads])


def score(heads: list[Model], data: Data) -> list[float]:
    return get_f1(run(heads, data.vectors), data.labels).tolist()


@app.command()
def search(
    l2s: list[float],
    runs: Annotated[int, Option(min=2)],
    epochs: Annotated[int, Option(min=1)],
    patience: Annotated[int, Option(min=1)],
    batch_size: Annotated[int, Option(min=1)],
    learn_rate: Annotated[float, Option(min=0)],
    positive_weight: Annotated[float, Option(min=0.01, max=0.99)],
) -> None:
    """Choose each symptom's L2 weight. The other experiments take it, and these settings."""
    trainer = Trainer(Settings(runs, epochs, patience, batch_size, learn_rate, positive_weight))
    rows = list(srsly.read_jsonl(WHOLE.path))
    symptoms, logits = {}, []
    for symptom in SYMPTOMS:
        tune = trainer.select(rows, symptom, "tune")
        heads = {l2: trainer.train(rows, symptom, l2) for l2 in l2s}
        f1 = {l2: float(numpy.mean(score(heads[l2], tune))) for l2 in l2s}
        best = max(l2s, key=f1.__getitem__)
        print(symptom, {l2: round(value, 3) for l2, value in f1.items()}, flush=True)
        labels = trainer.select(rows, symptom, "train").labels
        counts = {"positives": int(labels.sum()), "negatives": int((1 - labels).sum())}
        symptoms[symptom] = {"l2": best, "tuning_f1": f1[best], **counts}
        logits.append(run(heads[best], trainer.tests))
    numpy.save(WHOLE_LOGITS, numpy.stack(logits, axis=2))
    srsly.write_json(SEARCH, {"settings": asdict(trainer.settings), "symptoms": symptoms})


@app.command()
def halves() -> None:
    """Train on each half's training examples, and test on the other's."""
    trainer, l2s = read_search()
    rows = list(srsly.read_jsonl(WHOLE.path))
    results = {}
    for symptom, l2 in l2s.items():
        parts = halve(rows, symptom)
        results[symptom] = []
        for own, other in (parts, parts[::-1]):
            heads = trainer.train(own, symptom, l2)
            test = trainer.select(other, symptom, "train")
            result = {
                "positives": int(trainer.select(own, symptom, "train").labels.sum()),
                "own": score(heads, trainer.select(own, symptom, "tune")),
                "other": score(heads, test),
                "always": float(get_f1(numpy.ones_like(test.labels), test.labels)),
            }
            results[symptom].append(result)
        print(symptom, flush=True)
    srsly.write_json(HALVES, results)


def halve(rows: Rows, symptom: str) -> tuple[Rows, Rows]:
    """A symptom's examples in two sets that share no pattern and no text.

    The patterns are dealt in turn, from the commonest down. A rewrite goes with its pattern, a text
    with patterns of both halves is dropped, and the other negatives are divided at random.
    """
    ids = {pattern["id"] for pattern in read_patterns() if pattern["label"] == symptom}
    rows = [row for row in rows if row["labels"][symptom] is not None]
    counts = Counter(p for r in rows if r["labels"][symptom] for p in r["patterns"] if p in ids)
    side = dict(zip(sorted(ids, key=lambda p: (-counts[p], p)), cycle((0, 1))))
    texts = [get_input(row["text"]) for row in rows]
    sides: dict[str, set[int]] = {text: set() for text in texts}
    for text, row in zip(texts, rows, strict=True):
        sides[text].update(side[p] for p in row["patterns"] if p in ids)
    parts: tuple[Rows, Rows] = [], []
    for text, row in zip(texts, rows, strict=True):
        first, *others = sides[text] or [zlib.crc32(text.encode()) % 2]
        if not others:
            parts[first].append(row)
    return parts


@app.command()
def ablate() -> None:
    """Train on each ablation's labels, and score the test sets."""
    trainer, l2s = read_search()
    logits = {}
    for recipe in ABLATIONS:
        rows = list(srsly.read_jsonl(recipe.path))
        own = [run(trainer.train(rows, s, l2), trainer.tests) for s, l2 in l2s.items()]
        logits[recipe.name] = numpy.stack(own, axis=2)
        print(recipe.name, flush=True)
    numpy.savez(ABLATION_LOGITS, **logits)


def read_search() -> tuple[Trainer, dict[str, float]]:
    found = srsly.read_json(SEARCH)
    return Trainer(Settings(**found["settings"])), {s: found["symptoms"][s]["l2"] for s in SYMPTOMS}


if __name__ == "__main__":
    app()

"""Distil the gate from the heads. It needs text, but no labels."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy
from spacy.language import Language
from thinc.api import Adam, fix_random_seed, warmup_linear

from ..errors import Phq9Error
from ..pipeline.gate import Gate, get_matched
from ..pipeline.inputs import get_inputs
from ..symptoms import SYMPTOMS
from .docs import find_heads, read_features, remove_gate

# The most that the gate may skip of the tuning sentences' symptoms, and of their self-harm.
_MAX_LOSS = 0.025
_MAX_SELF_HARM_LOSS = 0.008
# How much sooner, in logits, a sentence passes for self-harm, whose miss costs most, and for a
# patient, since there is little clinical text to distil from.
_SELF_HARM_MARGIN = 2.0
_PATIENT_MARGIN = 1.0
# A guess as high as this passes, even if the rules alone keep the losses within their limits.
_MAX_THRESHOLD = -1.0
# With fewer tuning sentences that show self-harm, a loss so small cannot be measured.
_MIN_SELF_HARM = 50
_BATCH_SIZE = 128
_LEARN_RATE = 0.012


@dataclass(frozen=True)
class Lesson:
    """Sentences, and what the heads made of them. Each field has a row for each sentence."""

    words: list[tuple[str, ...]]
    #: (sentences, symptoms), of the calibrated scores.
    logits: numpy.ndarray
    matched: numpy.ndarray


def ask_heads(nlp: Language, texts: Iterable[tuple[str, str | None]]) -> Lesson:
    """Score every sentence of the texts, each of which comes with its subject or None."""
    heads = find_heads(nlp)
    weights = numpy.array(heads.cfg["weights"])
    rows = []
    for doc, features in read_features(nlp, texts):
        combined, matched = (features * weights).sum(axis=2), get_matched(doc)
        inputs = get_inputs(doc, heads.subject).items()
        rows += [(words, combined[i], i in matched) for i, words in inputs]
    if not rows:
        raise Phq9Error("There is no text to train the gate on. Give it some posts.")
    words, *arrays = zip(*rows, strict=True)
    return Lesson(list(words), *map(numpy.array, arrays))


def train_gate(
    nlp: Language, train: Lesson, tune: Lesson, *, epochs: int = 7, seed: int = 0
) -> Gate:
    """Put a new gate before the heads of `nlp`, in place of any that is there."""
    fix_random_seed(seed)
    heads = find_heads(nlp)
    remove_gate(nlp)
    encoder = heads.model.get_ref("encoder").attrs["backend"].name
    config = {"model": {"encoder": encoder}, "subject": heads.subject}
    gate = nlp.add_pipe("phq9_gate", before=heads.name, config=config)
    assert isinstance(gate, Gate)
    _fit(gate.model, train, epochs)
    gate.thresholds = fit_thresholds(gate.get_logits(tune.words), tune)
    return gate


def fit_thresholds(logits: numpy.ndarray, tune: Lesson) -> dict[str, list[float]]:
    """The highest thresholds that keep both losses within their limits."""
    margins = numpy.array([_SELF_HARM_MARGIN * (symptom == "self_harm") for symptom in SYMPTOMS])
    guesses = numpy.where(tune.matched, numpy.inf, (logits + margins).max(axis=1))
    rows, columns = numpy.nonzero(tune.logits >= 0)
    self_harm = rows[columns == SYMPTOMS.index("self_harm")]
    if len(self_harm) < _MIN_SELF_HARM:
        warnings.warn(
            f"The gate will skip nothing: {len(self_harm)} tuning sentences show self-harm, and it"
            f" takes {_MIN_SELF_HARM} to check that it is safe. Train it on more posts.",
            stacklevel=3,
        )
        threshold = -numpy.inf
    else:
        limits = ((rows, _MAX_LOSS), (self_harm, _MAX_SELF_HARM_LOSS))
        highest = [numpy.sort(guesses[shown])[int(loss * len(shown))] for shown, loss in limits]
        threshold = min(_MAX_THRESHOLD, *highest)
    writer = threshold - margins
    return {"writer": writer.tolist(), "patient": (writer - _PATIENT_MARGIN).tolist()}


def _fit(model: Any, lesson: Lesson, epochs: int) -> None:
    model.initialize()
    # Raised, so that near misses teach too, and sharpened, so that clear negatives cost nothing.
    targets = model.ops.sigmoid(2 * (lesson.logits + 0.7).astype("float32"))
    order = numpy.concatenate([numpy.random.permutation(len(targets)) for _ in range(epochs)])
    steps = len(order) // _BATCH_SIZE + 1
    rates: Any = warmup_linear(_LEARN_RATE, steps // 20, steps)
    optimizer = Adam(rates, L2=0.01, use_averages=False)
    for batch in numpy.array_split(order, steps):
        logits, backprop = model.begin_update([lesson.words[i] for i in batch])
        backprop((model.ops.sigmoid(logits) - targets[batch]) / len(batch))
        model.finish_update(optimizer)
        optimizer.step_schedules()

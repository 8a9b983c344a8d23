"""Distil the gate from the heads. It needs text, but no labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Adam, fix_random_seed, warmup_linear

from ..errors import Phq9Error
from ..pipeline.annotations import get_mentions, get_passage
from ..pipeline.evidence import get_features, rule_mentions
from ..pipeline.gate import Gate, get_matched
from ..pipeline.inputs import SUBJECT_KEY, get_inputs
from ..symptoms import SYMPTOMS
from .docs import annotate, find_heads

#: The share of the sentences that show a symptom that the gate may skip.
MAX_LOSSES = dict.fromkeys(SYMPTOMS, 0.02) | {"self_harm": 0.004}
_BATCH_SIZE = 128
_LEARN_RATE = 0.004
# The gate learns the heads' logits raised by this much, so that near misses teach it too.
_SHIFT = 1.5


@dataclass(frozen=True)
class Lesson:
    """Sentences, and what the heads made of them. Each field has a row for each sentence."""

    words: list[tuple[str, ...]]
    #: (sentences, symptoms), of the calibrated scores.
    logits: numpy.ndarray
    matched: numpy.ndarray
    subjects: numpy.ndarray


def ask_heads(nlp: Language, texts: Iterable[tuple[str, str | None]]) -> Lesson:
    """Score every sentence of the texts, each of which comes with its subject or None."""
    heads = find_heads(nlp)
    weights = numpy.array(heads.cfg["weights"])
    rows = []
    for batch in minibatch(texts, 1000):
        docs = annotate(nlp, batch)
        for doc, logits in zip(docs, heads.predict(docs), strict=True):
            features = get_features(get_passage(doc), rule_mentions(get_mentions(doc)), logits)
            combined, matched = (features * weights).sum(axis=2), get_matched(doc)
            subject = doc.user_data[SUBJECT_KEY]
            inputs = get_inputs(doc, subject).items()
            rows += [(words, combined[i], i in matched, subject) for i, words in inputs]
    if not rows:
        raise Phq9Error("There is no text to train the gate on. Give it some posts.")
    words, *arrays = zip(*rows, strict=True)
    return Lesson(list(words), *map(numpy.array, arrays))


def train_gate(nlp: Language, train: Lesson, tune: Lesson, *, epochs: int = 5, seed: int = 0) -> Gate:
    """Put a new gate before the heads of `nlp`, in place of any that is there."""
    fix_random_seed(seed)
    heads = find_heads(nlp)
    for name, component in nlp.components:
        if isinstance(component, Gate):
            nlp.remove_pipe(name)
    encoder = heads.model.get_ref("encoder").attrs["backend"].name
    config = {"model": {"encoder": encoder}, "subject": heads.subject}
    gate = nlp.add_pipe("phq9_gate", before=heads.name, config=config)
    assert isinstance(gate, Gate)
    _fit(gate.model, train, epochs)
    gate.thresholds = fit_thresholds(gate.get_logits(tune.words), tune)
    return gate


def fit_thresholds(logits: numpy.ndarray, tune: Lesson) -> dict[str, list[float]]:
    raise NotImplementedError


def _fit(model: Any, lesson: Lesson, epochs: int) -> None:
    model.initialize()
    targets = model.ops.sigmoid((lesson.logits + _SHIFT).astype("float32"))
    order = numpy.concatenate([numpy.random.permutation(len(targets)) for _ in range(epochs)])
    steps = len(order) // _BATCH_SIZE + 1
    optimizer = Adam(warmup_linear(_LEARN_RATE, steps // 20, steps), L2=0.01, use_averages=False)
    for batch in numpy.array_split(order, steps):
        logits, backprop = model.begin_update([lesson.words[i] for i in batch])
        backprop((model.ops.sigmoid(logits) - targets[batch]) / len(batch))
        model.finish_update(optimizer)
        optimizer.step_schedules()

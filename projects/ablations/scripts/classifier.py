"""One symptom's classifier, trained alone on cached vectors as in the paper's appendix A."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from encode import join
from thinc.api import Adam, Model, NumpyOps, chain, fix_random_seed, reduce_max, warmup_linear

from spacy_phq9.ml.convolution import Convolution
from spacy_phq9.ml.heads import SeparateLinear

WIDTHS = [2, 3, 4, 5, 6]
# The share of a one-cycle schedule in which the learning rate rises.
WARMUP = 0.3
PREDICTION_BATCH_SIZE = 64


@dataclass(frozen=True)
class Settings:
    runs: int
    epochs: int
    patience: int
    batch_size: int
    learn_rate: float
    #: A positive's weight in the loss. A negative has the rest of 1.
    positive_weight: float


class Data(NamedTuple):
    vectors: list[numpy.ndarray]
    labels: numpy.ndarray


def train_head(
    train: Data, tune: Data, width: int, l2: float, settings: Settings, seed: int
) -> Model:
    """One of the nine heads of `spacy_phq9.CNNHeads.v1`, at its best epoch by tuning loss."""
    fix_random_seed(seed)
    convolution = Convolution(WIDTHS, 1, l2=l2, frozen_input=True, nI=width)
    convolution.ops = NumpyOps(use_blis=False)  # NumPy's own products are the faster here.
    model = chain(convolution, reduce_max(), SeparateLinear(1, len(WIDTHS))).initialize()
    if not train.vectors:
        return model
    batches = math.ceil(len(train.vectors) / settings.batch_size)
    steps = settings.epochs * batches
    rates = warmup_linear(settings.learn_rate, int(WARMUP * steps), steps + 1)
    optimizer = Adam(rates, L2=0.0, use_averages=False)
    weights = weigh(train.labels, settings)
    weights /= weights.mean()
    best_loss, best_epoch, best_params = math.inf, 0, copy_params(model)
    for epoch in range(settings.epochs):
        for batch in numpy.array_split(numpy.random.permutation(len(weights)), batches):
            logits, backprop = model.begin_update(join([train.vectors[i] for i in batch]))
            errors = model.ops.sigmoid(logits[:, 0]) - train.labels[batch]
            backprop((errors * weights[batch] / len(batch))[:, None])
            model.finish_update(optimizer)
            optimizer.step_schedules()
        logits = predict(model, tune.vectors)
        loss = (numpy.logaddexp(0, logits) - tune.labels * logits) @ weigh(tune.labels, settings)
        if loss <= best_loss:
            best_loss, best_epoch, best_params = loss, epoch, copy_params(model)
        elif epoch - best_epoch >= settings.patience:
            break
    for node, name, value in best_params:
        node.set_param(name, value)
    return model


def copy_params(model: Model) -> list[tuple[Model, str, numpy.ndarray]]:
    return [(n, name, n.get_param(name).copy()) for n in model.walk() for name in n.param_names]


def predict(model: Model, vectors: list[numpy.ndarray]) -> numpy.ndarray:
    logits = numpy.empty(len(vectors), dtype="float32")
    for start in range(0, len(vectors), PREDICTION_BATCH_SIZE):
        batch = slice(start, start + PREDICTION_BATCH_SIZE)
        logits[batch] = model.predict(join(vectors[batch]))[:, 0]
    return logits


def weigh(labels: numpy.ndarray, settings: Settings) -> numpy.ndarray:
    return labels * settings.positive_weight + (1 - labels) * (1 - settings.positive_weight)

"""Fit a user model to features that have been computed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from spacy.util import minibatch, registry
from thinc.api import Adam, Config, fix_random_seed

from ..errors import Phq9Error
from ..ml.user_cnn import constrain
from ..pipeline.user_scorer import UserScorer


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    #: Shape (posts, width), in time order.
    features: NDArray[numpy.float32]
    is_case: bool
    kind: str = "scores"


@dataclass(frozen=True, slots=True)
class Epoch:
    """How the model did on the held-out users after one epoch."""

    loss: float
    auc: float


def make_scorer(config: Config) -> UserScorer:
    return UserScorer(**registry.resolve({"component": config["component"]})["component"])


def fit_scorer(
    config: Config, train: Sequence[Timeline], dev: Sequence[Timeline] | None = None
) -> tuple[UserScorer, list[Epoch]]:
    """A new scorer, with the weights of the epoch that had the lowest loss on `dev`."""
    settings = config["training"]
    fix_random_seed(settings["seed"])
    rng = numpy.random.default_rng(settings["seed"])
    scorer = make_scorer(config)
    if any(user.kind != scorer.features for user in [*train, *(dev or ())]):
        raise Phq9Error(f"The method reads {scorer.features}. Give make_timelines the same config.")
    if dev is None:
        train, dev = _hold_out(train, settings["dev_share"], rng)
    elif len({user.is_case for user in dev}) < 2:
        raise Phq9Error("The users of --dev need a case and a control. Add some, or leave it out.")
    if any(len({user.is_case for user in users}) < 2 for users in (train, dev)):
        raise Phq9Error("Training needs at least two cases and two controls. Add labelled users.")
    if any(node.param_names for node in scorer.model.walk()):
        epochs = _descend(scorer, train, dev, settings, rng)
    else:
        # A threshold is fitted in one go, so it needs no users to be held out.
        users = [*train, *dev]
        labels = scorer.model.ops.asarray1f([user.is_case for user in users])
        scorer.model.initialize(X=scorer.make_batch([user.features for user in users]), Y=labels)
        epochs = []
    scorer.is_trained = True
    return scorer, epochs


def one_cycle(max_rate: float, steps: int) -> list[float]:
    """Smith's 1cycle: up from a 25th of `max_rate` for 30% of the steps, then down to 0."""
    progress = numpy.linspace(0, 1, steps)
    rise = (1 - numpy.cos(numpy.pi * progress / 0.3)) / 2
    fall = (1 + numpy.cos(numpy.pi * (progress - 0.3) / 0.7)) / 2
    return (max_rate * numpy.where(progress < 0.3, (1 + 24 * rise) / 25, fall)).tolist()


def _descend(
    scorer: UserScorer,
    train: Sequence[Timeline],
    dev: Sequence[Timeline],
    settings: Mapping[str, Any],
    rng: numpy.random.Generator,
) -> list[Epoch]:
    model = scorer.model.initialize(X=scorer.make_batch([train[0].features]))
    size, case_share = settings["batch_size"], numpy.mean([user.is_case for user in train])
    class_weights = numpy.array(settings["class_weights"] or [case_share, 1 - case_share])
    batches = math.ceil(len(train) / size)
    passes = math.ceil(settings["min_epoch_steps"] / batches)
    rates = one_cycle(settings["max_learn_rate"], settings["max_epochs"] * passes * batches)
    optimizer = Adam(rates, use_averages=False)
    epochs: list[Epoch] = []
    best, best_weights = 0, b""
    while len(epochs) < settings["max_epochs"] and len(epochs) - best <= settings["patience"]:
        for _ in range(passes):
            for batch in minibatch([train[i] for i in rng.permutation(len(train))], size):
                X = scorer.make_batch([user.features for user in batch])
                logits, backprop = model.begin_update(X)
                _, gradient = _get_loss(model.ops.to_numpy(logits), batch, class_weights)
                backprop(model.ops.asarray1f(gradient))
                model.finish_update(optimizer)
                optimizer.step_schedules()
                constrain(model)
        epochs.append(_validate(scorer, dev, class_weights))
        if not best_weights or epochs[-1].loss < epochs[best].loss:
            best, best_weights = len(epochs) - 1, model.to_bytes()
    model.from_bytes(best_weights)
    return epochs


def _validate(scorer: UserScorer, dev: Sequence[Timeline], class_weights: NDArray[Any]) -> Epoch:
    logits = scorer.get_logits([user.features for user in dev])
    loss, _ = _get_loss(logits, dev, class_weights)
    return Epoch(loss, float(roc_auc_score([user.is_case for user in dev], logits)))


def _get_loss(
    logits: NDArray[Any], users: Sequence[Timeline], class_weights: NDArray[Any]
) -> tuple[float, Any]:
    """The mean of the weighted cross-entropy, and its gradient."""
    labels = numpy.array([user.is_case for user in users], dtype=int)
    weights = class_weights[labels] / len(users)
    losses = numpy.logaddexp(0, logits) - labels * logits
    return float(weights @ losses), weights * (0.5 + 0.5 * numpy.tanh(logits / 2) - labels)


def _hold_out(
    users: Sequence[Timeline], share: float, rng: numpy.random.Generator
) -> tuple[list[Timeline], list[Timeline]]:
    train: list[Timeline] = []
    dev: list[Timeline] = []
    for is_case in (False, True):
        group = [users[i] for i in rng.permutation(len(users)) if users[i].is_case == is_case]
        held = math.ceil(share * len(group))
        dev += group[:held]
        train += group[held:]
    return train, dev

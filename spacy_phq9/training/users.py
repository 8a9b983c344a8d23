"""Train the user model, on labelled users or on simulated ones."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from spacy.language import Language
from spacy.util import load_config
from thinc.api import Adam, Config, fix_random_seed

from ..errors import Phq9Error
from ..ml.user_cnn import constrain
from ..pipeline.user_scorer import UserScorer
from ..resources import CONFIGS
from ..users.scoring import read_histories


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    #: Shape (posts, 9), in time order.
    scores: NDArray[numpy.float32]
    is_case: bool


@dataclass(frozen=True, slots=True)
class Epoch:
    """How the model did on the held-out users after one epoch."""

    loss: float
    auc: float


def load_user_config(
    path: str | Path = CONFIGS / "users.cfg", overrides: Mapping[str, Any] | None = None
) -> Config:
    """`overrides` has dotted keys, as in `{"training.max_epochs": 3}`."""
    return load_config(path, overrides=dict(overrides or {}), interpolate=True)


def make_timelines(
    nlp: Language,
    posts: Iterable[Any],
    labels: Mapping[str, bool],
    *,
    config: Config | None = None,
    workers: int = 1,
) -> list[Timeline]:
    """Score the posts of real users. Those with no label, or no text, are left out."""
    max_posts = (config or load_user_config())["component"]["max_posts"]
    if any(label not in (0, 1) for label in labels.values()):
        raise Phq9Error("A user's label is neither True nor False. Use True for a case.")
    is_case = {str(user): bool(label) for user, label in labels.items()}
    return [
        Timeline(history.get_scores(), is_case[history.user])
        for history in read_histories(posts, nlp, max_posts, workers=workers)
        if history.user in is_case and history.words
    ]


def train_user_model(
    nlp: Language,
    train: Sequence[Timeline],
    dev: Sequence[Timeline] | None = None,
    *,
    config: Config | None = None,
) -> list[Epoch]:
    """Train a `phq9_users` component and put it in `nlp`, in place of any that is there.

    It keeps the weights of the epoch with the lowest loss on `dev`, which by default is a share
    of `train`. The timelines must have been scored by this same pipeline.
    """
    config = config or load_user_config()
    settings = config["training"]
    fix_random_seed(settings["seed"])
    rng = numpy.random.default_rng(settings["seed"])
    if dev is None:
        train, dev = _hold_out(train, settings["dev_share"], rng)
    if any(len({user.is_case for user in users}) < 2 for users in (train, dev)):
        raise Phq9Error("Training needs at least two cases and two controls. Add labelled users.")
    scorer = nlp.create_pipe("phq9_users", config=config["component"])
    assert isinstance(scorer, UserScorer)
    epochs = _fit(scorer, train, dev, settings, rng)
    if nlp.has_pipe("phq9_users"):
        nlp.remove_pipe("phq9_users")
    added = nlp.add_pipe("phq9_users", config=config["component"])
    assert isinstance(added, UserScorer)
    added.set_state(scorer.get_state())
    return epochs


def one_cycle(max_rate: float, steps: int) -> list[float]:
    """Smith's 1cycle: up from a 25th of `max_rate` for 30% of the steps, then down to 0."""
    progress = numpy.linspace(0, 1, steps)
    rise = (1 - numpy.cos(numpy.pi * progress / 0.3)) / 2
    fall = (1 + numpy.cos(numpy.pi * (progress - 0.3) / 0.7)) / 2
    return (max_rate * numpy.where(progress < 0.3, (1 + 24 * rise) / 25, fall)).tolist()


def _fit(
    scorer: UserScorer,
    train: Sequence[Timeline],
    dev: Sequence[Timeline],
    settings: Mapping[str, Any],
    rng: numpy.random.Generator,
) -> list[Epoch]:
    model = scorer.model.initialize()
    size, class_weights = settings["batch_size"], numpy.array(settings["class_weights"])
    batches = math.ceil(len(train) / size)
    passes = math.ceil(settings["min_epoch_steps"] / batches)
    rates = one_cycle(settings["max_learn_rate"], settings["max_epochs"] * passes * batches)
    optimizer = Adam(rates, use_averages=False)
    epochs: list[Epoch] = []
    best, best_weights = 0, b""
    while len(epochs) < settings["max_epochs"] and len(epochs) - best <= settings["patience"]:
        for _ in range(passes):
            for batch in _make_batches([train[i] for i in rng.permutation(len(train))], size):
                logits, backprop = model.begin_update(scorer.make_batch([u.scores for u in batch]))
                _, gradient = _get_loss(model.ops.to_numpy(logits), batch, class_weights)
                backprop(model.ops.asarray1f(gradient))
                model.finish_update(optimizer)
                optimizer.step_schedules()
                constrain(model)
        epochs.append(_validate(scorer, dev, size, class_weights))
        if not best_weights or epochs[-1].loss < epochs[best].loss:
            best, best_weights = len(epochs) - 1, model.to_bytes()
    scorer.set_state({"model": best_weights})
    return epochs


def _validate(
    scorer: UserScorer, dev: Sequence[Timeline], size: int, class_weights: NDArray[Any]
) -> Epoch:
    model = scorer.model
    batches = (scorer.make_batch([u.scores for u in batch]) for batch in _make_batches(dev, size))
    logits = numpy.concatenate([model.ops.to_numpy(model.predict(batch)) for batch in batches])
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


def _make_batches(users: Sequence[Timeline], size: int) -> Iterator[Sequence[Timeline]]:
    return (users[i : i + size] for i in range(0, len(users), size))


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

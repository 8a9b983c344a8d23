"""Train each method on each set with each seed, and store its scores for every set's test users."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy
from experiment import LABELS, Experiment, Scores, load_experiment, run, store_scores
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold
from thinc.api import NumpyOps, set_current_ops
from user_methods import Method, Regression, count_words, make_method
from user_sets import User, UserSet

import spacy_phq9
from spacy_phq9.training.features import KINDS, get_fingerprint


def main(settings: Path, model: str, cache: Path, device: str = "cpu", workers: int = 1) -> None:
    experiment = load_experiment(settings)
    nlp = spacy_phq9.load(model, device=device)
    if device == "cpu":
        set_current_ops(NumpyOps(use_blis=False))  # NumPy's BLAS can use every core.
    methods = {name: make_method(name, experiment) for name in experiment.methods}
    sets = [UserSet(name, experiment) for name in experiment.sets]
    kinds = {method.kind for method in methods.values()}
    for users in sets:
        print(f"{users.name}: features")
        users.add_features(nlp, kinds.intersection(KINDS), cache, workers)
        if "words" in kinds:
            count_words(users)
    LABELS.parent.mkdir(exist_ok=True)
    numpy.savez(LABELS, **{f"on {s.name}": [user.is_case for user in s.test] for s in sets})
    data = [get_fingerprint(nlp), *((users.name, users.fingerprint) for users in sets)]
    for name, method in methods.items():
        for train in sets:
            inputs = data, method.settings, experiment.seeds, experiment.folds
            store_scores(name, train.name, inputs, partial(score, method, train, sets, experiment))


def score(
    method: Method | Regression, train: UserSet, sets: list[UserSet], experiment: Experiment
) -> Scores:
    runs: dict[str, list[NDArray[Any]]] = {test.name: [] for test in sets}
    for seed in range(experiment.seeds):
        predict = method.fit(train.train, train.dev, seed)
        for test in sets:
            runs[test.name].append(
                cross_validate(method, train.train, experiment.folds, seed)
                if test.test is train.train
                else predict(test.test)
            )
    return {name: numpy.array(own) for name, own in runs.items()}


def cross_validate(
    method: Method | Regression, users: list[User], folds: int, seed: int
) -> NDArray[Any]:
    """Each user's scores, from the model of the fold that left them out."""
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    scores, order = [], []
    for train, test in splitter.split(users, [user.is_case for user in users]):
        predict = method.fit([users[i] for i in train], None, seed)
        scores.append(predict([users[i] for i in test]))
        order.extend(test)
    return numpy.hstack(scores)[:, numpy.argsort(order)]


if __name__ == "__main__":
    run(main)

"""Fit how the heads and the rules combine, so that 0.5 is the right threshold for each symptom."""

from collections.abc import Sequence

import numpy
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ..corpus.labels import LabelledText
from ..errors import Phq9Error
from ..symptoms import SYMPTOMS
from .docs import find_heads, read_features

#: What a miss costs, where a false alarm costs 1. F1 is highest a little above 1.
MISS_COSTS = dict.fromkeys(SYMPTOMS, 1.3) | {"self_harm": 4.0}
# Shrinks each symptom's own bias towards the shared one: some have few positives to fit it on.
_OWN_BIAS_SCALE = 0.5


def calibrate(nlp: Language, texts: Sequence[LabelledText]) -> None:
    """Set the weights of `nlp`'s heads, from labelled texts that the heads did not train on.

    This is one logistic regression. The symptoms share the weights of the logit and of the rules'
    verdicts, and each has a bias.
    """
    read = read_features(nlp, ((text.text, text.subject) for text in texts))
    features = numpy.array([_pick_best(sentences) for _, sentences in read])
    labels = numpy.array([[text.labels[s] for s in SYMPTOMS] for text in texts], dtype="float32")
    find_heads(nlp).cfg["weights"] = fit_weights(features, labels).round(4).tolist()


def _pick_best(features: numpy.ndarray) -> numpy.ndarray:
    """(symptoms, features), each symptom's from the sentence with its highest logit, or NaN."""
    padded = numpy.vstack([features, numpy.full((1, *features.shape[1:]), numpy.nan)])
    best = numpy.nan_to_num(padded[..., 0], nan=-numpy.inf).argmax(axis=0)
    return padded[best, range(len(SYMPTOMS))]


def fit_weights(features: numpy.ndarray, labels: numpy.ndarray) -> numpy.ndarray:
    """(symptoms, features). A label or a logit that is NaN is left out."""
    rows, columns = numpy.nonzero(~numpy.isnan(labels + features[..., 0]))
    y = labels[rows, columns]
    if len(set(y)) < 2:
        raise Phq9Error("Calibration needs texts that show symptoms and texts that do not.")
    own = numpy.eye(len(SYMPTOMS))[columns] * _OWN_BIAS_SCALE
    # The default solver stops before it has fitted a feature as rare as an excluded match.
    regression = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    fit = regression.fit(numpy.hstack([features[rows, columns, :3], own]), y)
    shared, biases = fit.coef_[0, :3], fit.coef_[0, 3:] * _OWN_BIAS_SCALE + fit.intercept_
    biases += numpy.log([MISS_COSTS[symptom] for symptom in SYMPTOMS])
    return numpy.column_stack([numpy.tile(shared, (len(SYMPTOMS), 1)), biases])

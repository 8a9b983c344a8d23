"""Fit how the heads and the rules combine, so that 0.5 is the right threshold for each symptom."""

from collections.abc import Sequence

import numpy
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ..corpus.labels import LabelledText
from ..errors import Phq9Error
from ..pipeline.annotations import get_mentions, get_passage
from ..pipeline.evidence import get_features, rule_mentions
from ..pipeline.heads import SymptomHeads
from ..symptoms import SYMPTOMS
from .docs import annotate, find_heads

#: What a miss costs, where a false alarm costs 1. F1 is highest a little above 1.
MISS_COSTS = dict.fromkeys(SYMPTOMS, 1.3) | {"self_harm": 4.0}
# Shrinks each symptom's own bias towards the shared one: some have few positives to fit it on.
_OWN_BIAS_SCALE = 0.5


def calibrate(nlp: Language, texts: Sequence[LabelledText]) -> None:
    """Set the weights of `nlp`'s heads, from labelled texts that the heads did not train on.

    This is one logistic regression. The symptoms share the weights of the logit and of the rules'
    verdicts, and each has a bias.
    """
    heads = find_heads(nlp)
    features = get_text_features(nlp, heads, texts)
    labels = numpy.array([[text.labels[s] for s in SYMPTOMS] for text in texts], dtype="float32")
    heads.cfg["weights"] = fit_weights(features, labels).round(4).tolist()


def get_text_features(
    nlp: Language, heads: SymptomHeads, texts: Sequence[LabelledText]
) -> numpy.ndarray:
    """(texts, symptoms, features), each symptom's from the sentence with its highest logit."""
    docs = annotate(nlp, [(text.text, text.subject) for text in texts])
    rows = []
    for doc, logits in zip(docs, heads.predict(docs), strict=True):
        features = get_features(get_passage(doc), rule_mentions(get_mentions(doc)), logits)
        padded = numpy.vstack([features, numpy.full((1, *features.shape[1:]), numpy.nan)])
        best = numpy.nan_to_num(padded[..., 0], nan=-numpy.inf).argmax(axis=0)
        rows.append(padded[best, range(len(SYMPTOMS))])
    return numpy.array(rows)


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

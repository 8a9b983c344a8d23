"""The most constrained user model of Nguyen et al. (2022): a count against a threshold."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats1d, Ragged

from ..errors import Phq9Error


@registry.architectures("spacy_phq9.PatternCount.v1")
def build_pattern_count(max_threshold: int) -> Model[Ragged, Floats1d]:
    """Map each user's pattern matrix, of sum n, to the logit of n / (n + threshold).

    It has no gradient. `initialize(X, Y)` fits it: the threshold becomes the lowest one, from 1 to
    `max_threshold`, that gives the best F1 on the labels `Y`.
    """
    if max_threshold < 1:
        raise Phq9Error(f"max_threshold is {max_threshold}. Use a whole number from 1.")
    attrs = {"features": "patterns", "max_threshold": max_threshold, "threshold": None}
    return Model("pattern_count", forward, init=init, attrs=attrs)


def forward(model: Model, X: Ragged, is_train: bool) -> tuple[Floats1d, Callable]:
    ratios = _count(model, X) / model.attrs["threshold"]
    return model.ops.xp.log(ratios.clip(min=1e-30)), lambda dY: X


def init(model: Model, X: Ragged, Y: Any) -> None:
    counts = _count(model, X)

    def get_f1(threshold: int) -> float:
        flagged = counts >= threshold
        return float(2 * Y[flagged].sum() / (flagged.sum() + Y.sum()))

    model.attrs["threshold"] = max(range(1, model.attrs["max_threshold"] + 1), key=get_f1)


def _count(model: Model, X: Any) -> Any:
    return model.ops.reduce_sum(X.data, X.lengths).sum(axis=1)

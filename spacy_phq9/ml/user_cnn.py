"""The CNN of Nguyen et al. (2022) that reads a user's posts' symptom scores."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from spacy.util import registry
from thinc.api import Linear, Model
from thinc.types import Floats1d, Ragged

from ..symptoms import SYMPTOMS, THRESHOLD
from .convolution import Convolution
from .kmax import KMax


@registry.architectures("spacy_phq9.UserCNN.v1")
def build_user_cnn(
    widths: Sequence[int],
    filters: int,
    k: int,
    dilution: bool,
    monotone: bool,
    max_silent_score: float,
) -> Model[Ragged, Floats1d]:
    """Map each user's scores, of shape (posts, 9), to one logit.

    The paper's model is convolution, ReLU, k-max pooling and a linear layer. Two options add to it:

    - `dilution`: k-max pooling cannot tell 5 bad days in 10 from 5 in 400, or from 50, so the
      linear layer also gets log((1 + the sum of all scores) / (1 + the posts that show nothing)).
    - `monotone`: `constrain` keeps every weight at 0 or more. Raising a symptom's score then never
      lowers the user's, and all-zero posts score `max_silent_score` at most.
    """
    pooled = k * filters * len(widths)
    return Model(
        "user_cnn",
        forward,
        init=init,
        layers=[Convolution(widths, filters, nI=len(SYMPTOMS)), KMax(k), Linear(1, pooled + 1)],
        attrs={"dilution": dilution, "monotone": monotone, "max_silent_score": max_silent_score},
    )


def forward(
    model: Model, X: Ragged, is_train: bool
) -> tuple[Floats1d, Callable[[Floats1d], Ragged]]:
    xp = model.ops.xp
    convolution, kmax, linear = model.layers
    convolved, backprop_convolution = convolution(X, is_train)
    pooled, backprop_kmax = kmax(convolved, is_train)
    # The ReLU, which commutes with the pooling. The scale keeps the sum of so many features, all
    # of one sign, steady under the paper's high learning rate.
    gate = (pooled > 0).astype(pooled.dtype) / math.sqrt(pooled.shape[1])
    dilution, backprop_dilution = _measure_dilution(model, X)
    logits, backprop_linear = linear(xp.hstack([pooled * gate, dilution[:, None]]), is_train)

    def backprop(d_logits: Floats1d) -> Ragged:
        d_features = backprop_linear(d_logits.reshape((-1, 1)))
        dX = backprop_convolution(backprop_kmax(d_features[:, :-1] * gate))
        return Ragged(dX.data + backprop_dilution(d_features[:, -1]), X.lengths)

    return logits[:, 0], backprop


def init(model: Model, X: Ragged | None = None, Y: Floats1d | None = None) -> None:
    for layer in model.layers:
        layer.initialize()
    # The dilution is a log of odds already, and one weight is slow to grow from nothing.
    model.layers[-1].get_param("W")[0, -1] = 1  # type: ignore[call-overload,index]
    constrain(model)


def constrain(model: Model) -> None:
    """Move the weights to the nearest that are allowed. Call it after each update."""
    if not model.attrs["monotone"]:
        return
    convolution, _, linear = model.layers
    silent = model.attrs["max_silent_score"]
    for layer, max_bias in ((convolution, 0.0), (linear, math.log(silent / (1 - silent)))):
        layer.set_param("W", layer.get_param("W").clip(min=0))  # type: ignore[call-arg]
        layer.set_param("b", layer.get_param("b").clip(max=max_bias))  # type: ignore[call-arg]


def _measure_dilution(model: Model, X: Ragged) -> tuple[Any, Callable[[Any], Any]]:
    """A post counts as 1 quiet post if all of its scores are 0, and as none once one is shown."""
    xp = model.ops.xp
    data: Any = X.data
    weight = float(model.attrs["dilution"])
    users = xp.repeat(xp.arange(len(X.lengths)), X.lengths.tolist())
    rows, best = xp.arange(len(data)), data.argmax(axis=1)
    quiet = xp.maximum(1 - data[rows, best] / THRESHOLD, 0)
    totals = xp.bincount(users, quiet, len(X.lengths)).astype(data.dtype)
    sums = xp.bincount(users, data.sum(axis=1), len(X.lengths)).astype(data.dtype)

    def backprop(d_dilution: Any) -> Any:
        d_data = xp.zeros_like(data)
        d_data[rows, best] = (weight * d_dilution / (1 + totals))[users] * (quiet > 0) / THRESHOLD
        return d_data + (weight * d_dilution / (1 + sums))[users, None]

    return weight * (xp.log1p(sums) - xp.log1p(totals)), backprop

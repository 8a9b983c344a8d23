"""The CNN of Nguyen et al. (2022) that reads a user's posts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from spacy.util import registry
from thinc.api import Linear, Model, Sigmoid
from thinc.types import Floats1d, Ragged

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, THRESHOLD
from .convolution import Convolution
from .kmax import KMax

# The kind of features that each choice of `reads` needs.
_FEATURES = {
    "patterns": "patterns",
    "scores": "scores",
    "vectors": "vectors",
    "plus": "embeddings",
    "embeddings": "embeddings",
}


@registry.architectures("spacy_phq9.UserCNN.v1")
def build_user_cnn(
    widths: Sequence[int],
    filters: int,
    k: int,
    dilution: bool,
    monotone: bool,
    max_silent_score: float,
    reads: str = "scores",
) -> Model[Ragged, Floats1d]:
    """Map each user's posts to one logit. A post is its nine scores, then any other features.

    The paper's model is convolution, ReLU, k-max pooling and a linear layer. The kernels read the
    nine "patterns" or "scores"; or the "vectors" or "embeddings" that follow them; or, for "plus",
    the nine scores and a tenth, which a neuron makes from the embedding. Two options add to that:

    - `dilution`: k-max pooling cannot tell 5 bad days in 10 from 5 in 400, or from 50, so the
      linear layer also gets log((1 + the sum of all scores) / (1 + the posts that show nothing)).
    - `monotone`: `constrain` keeps every weight at 0 or more. Raising a symptom's score then never
      lowers the user's, and all-zero posts score `max_silent_score` at most.

    The features are frozen, so the gradient that is returned for them is zero.
    """
    if reads not in _FEATURES:
        raise Phq9Error(f"The user CNN cannot read {reads!r}. Use {', '.join(_FEATURES)}.")
    if not widths or min(*widths, filters, k) < 1:
        raise Phq9Error("The user CNN needs widths, filters and k. Make each 1 or more.")
    if monotone and _FEATURES[reads] == "embeddings":
        raise Phq9Error("A model that reads embeddings cannot be monotone. Set monotone to false.")
    layers: list[Model] = [
        Convolution(widths, filters, frozen_input=reads != "plus"),
        KMax(k),
        Linear(1, k * filters * len(widths) + 1),
    ]
    if reads == "plus":
        layers.append(Sigmoid(1))
    attrs = {"dilution": dilution, "monotone": monotone, "max_silent_score": max_silent_score}
    attrs |= {"reads": reads, "features": _FEATURES[reads]}  # type: ignore[dict-item]
    return Model("user_cnn", forward, init=init, layers=layers, attrs=attrs)


def forward(
    model: Model, X: Ragged, is_train: bool
) -> tuple[Floats1d, Callable[[Floats1d], Ragged]]:
    ops: Any = model.ops
    convolution, kmax, linear = model.layers[:3]
    posts, backprop_posts = read_posts(model, X, is_train)
    convolved, backprop_convolution = convolution(posts, is_train)
    pooled, backprop_kmax = kmax(convolved, is_train)
    # The ReLU, which commutes with the pooling. The scale keeps the sum of so many features, all
    # of one sign, steady under the paper's high learning rate.
    gate = (pooled > 0).astype(pooled.dtype) / math.sqrt(pooled.shape[1])
    dilution = model.attrs["dilution"] * _measure_dilution(ops.xp, X)
    logits, backprop_linear = linear(ops.xp.hstack([pooled * gate, dilution[:, None]]), is_train)

    def backprop(d_logits: Floats1d) -> Ragged:
        d_features = backprop_linear(d_logits.reshape((-1, 1)))
        backprop_posts(backprop_convolution(backprop_kmax(d_features[:, :-1] * gate)))
        return Ragged(ops.alloc2f(*X.data.shape), X.lengths)

    return logits[:, 0], backprop


def init(model: Model, X: Ragged | None = None, Y: Floats1d | None = None) -> None:
    """The width of the features is taken from `X`."""
    assert X is not None
    convolution, _, linear, *tenth = model.layers
    for neuron in tenth:
        neuron.initialize(X=X.data[:, len(SYMPTOMS) :])  # type: ignore[index]
    convolution.initialize(X=read_posts(model, X, is_train=False)[0])
    linear.initialize()
    if not model.attrs["monotone"]:
        # On few users, training may stop too early to outgrow random weights of either sign.
        linear.get_param("W").fill(0)
    # The dilution is a log of odds already, and one weight is slow to grow from nothing.
    linear.get_param("W")[0, -1] = 1  # type: ignore[call-overload,index]
    constrain(model)


def constrain(model: Model) -> None:
    """Move the weights to the nearest that are allowed. Call it after each update."""
    if not model.attrs.get("monotone"):
        return
    convolution, _, linear = model.layers
    silent = model.attrs["max_silent_score"]
    for layer, max_bias in ((convolution, 0.0), (linear, math.log(silent / (1 - silent)))):
        layer.set_param("W", layer.get_param("W").clip(min=0))  # type: ignore[call-arg]
        layer.set_param("b", layer.get_param("b").clip(max=max_bias))  # type: ignore[call-arg]


def read_posts(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Callable[[Ragged], Any]]:
    """What the kernels slide along."""
    ops: Any = model.ops
    scores, others = ops.xp.split(X.data, [len(SYMPTOMS)], axis=1)
    if model.attrs["reads"] != "plus":
        chosen = others if model.attrs["reads"] in ("vectors", "embeddings") else scores
        return Ragged(ops.as_contig(chosen), X.lengths), lambda d_posts: None
    tenth, backprop_tenth = model.layers[-1](ops.as_contig(others), is_train)

    def backprop(d_posts: Any) -> None:
        backprop_tenth(ops.as_contig(d_posts.data[:, -1:]))

    return Ragged(ops.xp.hstack([scores, tenth]), X.lengths), backprop


def _measure_dilution(xp: Any, X: Any) -> Any:
    """A post counts as 1 quiet post if all of its scores are 0, and as none once one is shown."""
    scores = X.data[:, : len(SYMPTOMS)]
    users = xp.repeat(xp.arange(len(X.lengths)), X.lengths.tolist())
    quiet = xp.maximum(1 - scores.max(axis=1) / THRESHOLD, 0)
    totals = xp.bincount(users, quiet, len(X.lengths)).astype(scores.dtype)
    sums = xp.bincount(users, scores.sum(axis=1), len(X.lengths)).astype(scores.dtype)
    return xp.log1p(sums) - xp.log1p(totals)

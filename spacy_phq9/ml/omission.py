"""A user model's score without each post in turn, in time linear in the number of posts.

In the CNN, leaving one out takes away the few windows that held it, and makes a few that span the
gap. The others stay, and of those only each kernel's highest can reach the k-max pooling.
"""

from typing import Any

import numpy
from numpy.typing import NDArray
from thinc.api import Model
from thinc.types import Ragged

from ..symptoms import SYMPTOMS, THRESHOLD
from .user_cnn import read_posts

# Posts times kernels. So many at once stay in the processor's cache.
_BLOCK_SIZE = 20_000


def omit_each_post(model: Model, features: NDArray[Any]) -> tuple[float, NDArray[numpy.float64]]:
    """The score of one user's (posts, width), and the score without each row."""
    if model.name == "pattern_count":
        counts = _omit_from_sum(features.sum(axis=1, dtype="float64"))
        scores = counts / (counts + model.attrs["threshold"])
    else:
        omit = _omit_from_cnn if model.name == "user_cnn" else _omit_from_any
        scores = 0.5 + 0.5 * numpy.tanh(omit(model, features) / 2)
    return float(scores[-1]), scores[:-1]


def _make_batch(model: Model, features: Any) -> Ragged:
    ops: Any = model.ops
    return Ragged(ops.asarray2f(features), ops.asarray1i([len(features)]))


# Each of the following gives its value without each row, and then with all of them.


def _omit_from_sum(values: Any) -> Any:
    return values.sum() - numpy.append(values, 0)


def _omit_from_any(model: Model, features: Any) -> Any:
    """Someone's own architecture is run again for each row, which takes quadratic time."""
    n = len(features)
    users = (features[numpy.arange(n) != i] if n > 1 else features for i in range(n + 1))
    return numpy.array([float(model.predict(_make_batch(model, user))[0]) for user in users])


def _omit_from_cnn(model: Model, features: Any) -> Any:
    ops: Any = model.ops
    convolution, kmax, linear = model.layers[:3]
    W, b, (weights,), bias = (
        ops.to_numpy(layer.get_param(name)).astype("float64")
        for layer in (convolution, linear)
        for name in ("W", "b")
    )
    scores = features[:, : len(SYMPTOMS)].astype("float64")
    sums = _omit_from_sum(scores.sum(axis=1))
    quiet = _omit_from_sum(numpy.maximum(1 - scores.max(axis=1) / THRESHOLD, 0))
    logits = bias + weights[-1] * model.attrs["dilution"] * numpy.log((1 + sums) / (1 + quiet))

    user = _make_batch(model, features)
    X = ops.to_numpy(read_posts(model, user, is_train=False)[0].data).astype("float64")
    pooled = weights[:-1].reshape(kmax.attrs["k"], -1).T / numpy.sqrt(len(weights) - 1)
    step = max(1, _BLOCK_SIZE // len(X))
    for start in range(0, len(W), step):
        block = slice(start, start + step)
        logits += _omit_from_pooling(X, W[block], b[block], pooled[block])
    return logits


def _omit_from_pooling(X: Any, W: Any, b: Any, weights: Any) -> Any:
    """These kernels' share of the logit. `weights` is (kernels, k)."""
    n, (kernels, width, _), k = len(X), W.shape, weights.shape[1]
    left, right = (width - 1) // 2, width // 2
    padded = numpy.pad(X, [(left, right), (0, 0)])
    # sums[t, c, p]: what kernel c's taps up to t add at position p.
    sums = numpy.stack([W[:, t] @ padded[t : t + n].T for t in range(width)])
    for t in range(1, width):
        sums[t] += sums[t - 1]
    old = sums[-1] + b[:, None]
    # A window across the gap at row i is the head of one old window and the tail of the next.
    # The ReLU and the pooling's padding are both 0, so 0 stands for a window that does not exist.
    new = numpy.zeros((width - 1, kernels, n + width))
    for t in range(width - 1):
        spans = sums[t, :, :-1] - sums[t, :, 1:] + old[:, 1:]
        new[t, :, t + 2 : t + 1 + n] = spans
    new = new[:, :, left + 1 : left + 1 + n]

    # An omission takes away `width` windows at most, so the best k + width are enough.
    old = numpy.pad(old, [(0, 0), (0, k + width)])
    places = numpy.argpartition(old, -k - width, axis=1)[:, -k - width :]
    places = numpy.take_along_axis(places, (-numpy.take_along_axis(old, places, 1)).argsort(), 1)
    best = numpy.take_along_axis(old, places, 1)

    # Pool again only where a new window gets among the best k, or one of them is lost.
    changed = new.max(axis=0, initial=0) > best[:, k - 1, None]
    rows = places[:, :k, None] + numpy.arange(-left, right + 1)
    lost = (best[:, :k, None] > 0) & (rows >= 0) & (rows < n)
    changed[lost.nonzero()[0], rows[lost]] = True

    c, i = changed.nonzero()
    offsets = i[:, None] - places[c]
    remaining = best[c] * ((offsets < -left) | (offsets > right))
    top = -numpy.sort(-numpy.hstack([remaining, new[:, c, i].T]), axis=1)[:, :k]
    changes = ((top - best[c, :k]) * weights[c]).sum(axis=1)
    return (best[:, :k] * weights).sum() + numpy.bincount(i, changes, n + 1)

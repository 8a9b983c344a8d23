from collections.abc import Callable
from typing import Any

import numpy
from spacy.util import registry
from thinc.api import Model, Ragged, chain, reduce_max
from thinc.types import Floats2d

from ..symptoms import SYMPTOMS
from .convolution import Convolution


@registry.architectures("spacy_phq9.CNNHeads.v1")
def build_cnn_heads(
    encoder: Model[list[str], Ragged], widths: list[int], filters: int, l2: float
) -> Model[list[str], Floats2d]:
    """The paper's nine classifiers, side by side: texts in, nine logits out.

    Each has `filters` kernels of each width, max pooling and a linear output, and shares only the
    encoder with the others. The ref "vectors" stops after the pooling: (texts, 9 * vector size).
    """
    convolution = Convolution(widths, len(SYMPTOMS) * filters, l2=l2)
    vectors: Model = chain(encoder, convolution, reduce_max())
    model: Model = chain(vectors, SeparateLinear(len(SYMPTOMS), filters * len(widths)))
    model.set_ref("encoder", encoder)
    model.set_ref("vectors", vectors)
    return model


def read_sentences(model: Model, texts: list[str]) -> Floats2d:
    """All that one pass of the encoder tells of each text, side by side.

    That is its nine logits, its symptom vectors, the sum of its pieces' vectors, and their number.
    """
    ops: Any = model.ops
    encoder, convolution, pool = model.get_ref("vectors").layers
    pieces = encoder.predict(texts)
    vectors = pool.predict(convolution.predict(pieces))
    logits = model.layers[-1].predict(vectors)
    sums = ops.reduce_sum(pieces.data, pieces.lengths)
    return ops.xp.hstack([logits, vectors, sums, ops.asarray2f(pieces.lengths[:, None])])


def get_row_width(model: Model) -> int:
    """The number of columns that `read_sentences` gives."""
    vectors = model.layers[-1].get_dim("nI")
    return len(SYMPTOMS) + vectors + model.get_ref("encoder").get_dim("nO") + 1


def pool_sentences(model: Model, rows: numpy.ndarray) -> dict[str, numpy.ndarray]:
    """A post's features from the rows of `read_sentences`, less those that are NaN.

    Its "vectors" are max-pooled after a ReLU, so that a sentence that was not read is like one
    that stirred no kernel. Its "embeddings" are the mean of its pieces' vectors.
    """
    rows = rows[~numpy.isnan(rows[:, 0]), len(SYMPTOMS) :]
    vectors, sums, counts = numpy.split(rows, [model.layers[-1].get_dim("nI"), -1], axis=1)
    return {
        "vectors": vectors.max(axis=0, initial=0),
        "embeddings": sums.sum(axis=0) / max(counts.sum(), 1),
    }


def SeparateLinear(nO: int, size: int) -> Model[Floats2d, Floats2d]:
    """A linear layer in which each output reads its own `size` columns and no others."""
    dims: dict[str, int | None] = {"nO": nO, "nI": nO * size}
    return Model("separate_linear", forward, init=init, dims=dims, params={"W": None, "b": None})


def forward(model: Model, X: Any, is_train: bool) -> tuple[Floats2d, Callable]:
    W: Any = model.get_param("W")
    blocks = X.reshape(len(X), *W.shape)

    def backprop(dY: Any) -> Floats2d:
        model.inc_grad("W", (blocks * dY[:, :, None]).sum(axis=0))
        model.inc_grad("b", dY.sum(axis=0))
        return (dY[:, :, None] * W).reshape(X.shape)

    return (blocks * W).sum(axis=2) + model.get_param("b"), backprop


def init(model: Model, X: Floats2d | None = None, Y: Floats2d | None = None) -> None:
    nO = model.get_dim("nO")
    size = model.get_dim("nI") // nO
    # Each kernel starts as a detector of its symptom, and each symptom as rare.
    model.set_param("W", model.ops.alloc2f(nO, size) + size**-0.5)
    model.set_param("b", model.ops.alloc1f(nO) - 4)

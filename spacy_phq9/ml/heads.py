from collections.abc import Callable
from typing import Any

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

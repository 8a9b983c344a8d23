"""A small network that guesses the heads' output at a hundredth of the encoder's cost."""

from collections.abc import Callable, Sequence
from itertools import chain as concatenate
from typing import Any

import numpy
from spacy.util import registry
from thinc.api import Linear, Model, Ragged, Relu, chain, reduce_max, use_ops
from thinc.types import Floats2d

from ..symptoms import SYMPTOMS
from .convolution import Convolution
from .encoder.layer import Backend, check_encoder

Words = Sequence[str]


@registry.architectures("spacy_phq9.Gate.v1")
def build_gate(encoder: str, width: int, window: int, filters: int) -> Model[list[Words], Floats2d]:
    """Each sentence's words in, nine logits out.

    It reads the encoder's table of word pieces but none of its layers, so it knows words that its
    own training never met. It always runs on the CPU.
    """
    with use_ops("numpy"):
        return chain(
            ProjectedPieces(encoder, width),
            Convolution([window], filters, nI=width),
            reduce_max(),
            Relu(filters, filters),
            Linear(len(SYMPTOMS), filters),
        )


def ProjectedPieces(encoder: str, nO: int) -> Model[list[Words], Ragged]:
    """The pretrained vector of each word piece, times a trained matrix of `nO` columns."""
    return Model(
        "projected_pieces",
        forward,
        init=init,
        dims={"nO": nO},
        params={"W": None},
        attrs={"backend": Backend(encoder), "fingerprint": None},
    )


def forward(model: Model, X: list[Words], is_train: bool) -> tuple[Ragged, Callable]:
    check_encoder(model)
    ops: Any = model.ops
    checkpoint = model.attrs["backend"].checkpoint
    pieces = [checkpoint.get_pieces(words) for words in X]
    ids, rows = numpy.unique(numpy.fromiter(concatenate(*pieces), "int32"), return_inverse=True)
    vectors = checkpoint.embeddings[ids]
    W: Any = model.get_param("W")

    def backprop(dY: Ragged) -> list[Words]:
        d_projected = ops.alloc2f(len(ids), len(W))
        ops.scatter_add(d_projected, rows.astype("int32"), ops.as_contig(dY.data))
        model.inc_grad("W", ops.gemm(d_projected, vectors, trans1=True))
        return []

    projected = ops.gemm(vectors, W, trans2=True)
    return Ragged(projected[rows], ops.asarray1i(list(map(len, pieces)))), backprop


def init(model: Model, X: list[Words] | None = None, Y: Ragged | None = None) -> None:
    checkpoint = model.attrs["backend"].checkpoint
    model.attrs["fingerprint"] = checkpoint.fingerprint
    table = checkpoint.embeddings
    shape = model.get_dim("nO"), table.shape[1]
    scale = 1 / numpy.linalg.norm(table, axis=1).mean()
    W: Any = numpy.random.normal(0, scale, shape).astype("float32")
    model.set_param("W", W)

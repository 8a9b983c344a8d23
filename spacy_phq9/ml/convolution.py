from collections.abc import Callable, Sequence
from typing import Any

from thinc.api import Model
from thinc.types import Ragged


def Convolution(
    widths: Sequence[int], filters: int, *, l2: float = 0.0, nI: int | None = None
) -> Model[Ragged, Ragged]:
    """Slide `filters` kernels of each width along every item, with zeros beyond its ends.

    Rows of `nI` columns become rows of `filters * len(widths)`, filter by filter. `l2` adds the
    gradient of `l2 * sum(W**2)` at each backward pass.
    """
    return Model(
        "convolution",
        forward,
        init=init,
        dims={"nI": nI, "nO": filters * len(widths)},
        params={"W": None, "b": None},
        attrs={"widths": list(widths), "l2": l2},
    )


def forward(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Callable[[Ragged], Ragged]]:
    ops: Any = model.ops
    W: Any = model.get_param("W")
    nO, width, nI = W.shape
    neighbours = _neighbours(model, X.lengths, width)
    padded = ops.xp.vstack([X.data, ops.alloc2f(1, nI)])
    windows = padded[neighbours].reshape(len(X.data), width * nI)
    Y = ops.gemm(windows, W.reshape(nO, -1), trans2=True) + model.get_param("b")

    def backprop(dY: Ragged) -> Ragged:
        d_rows: Any = ops.as_contig(dY.data)
        dW = ops.gemm(d_rows, windows, trans1=True).reshape(W.shape) * _taps(model)
        model.inc_grad("W", dW + 2 * model.attrs["l2"] * W)
        model.inc_grad("b", d_rows.sum(axis=0))
        d_windows = ops.gemm(d_rows, W.reshape(nO, -1)).reshape(len(X.data), width, nI)
        dX = ops.xp.zeros_like(padded)
        for tap in range(width):
            # Only the padding row is indexed more than once, and it is thrown away.
            dX[neighbours[:, tap]] += d_windows[:, tap]
        return Ragged(dX[:-1], X.lengths)

    return Ragged(Y, X.lengths), backprop


def init(model: Model, X: Ragged | None = None, Y: Ragged | None = None) -> None:
    if X is not None:
        model.set_dim("nI", X.data.shape[1])
    taps = _taps(model)
    nO, nI = model.get_dim("nO"), model.get_dim("nI")
    limit = (taps.sum(axis=1, keepdims=True) * nI) ** -0.5
    W = model.ops.xp.random.uniform(-1, 1, (nO, taps.shape[1], nI)) * limit * taps
    model.set_param("W", model.ops.asarray3f(W))
    model.set_param("b", model.ops.alloc1f(nO))


def _taps(model: Model) -> Any:
    """(nO, widest, 1): 1 where a kernel has a weight. Narrower kernels sit in the middle."""
    widths = model.attrs["widths"]
    taps: Any = model.ops.alloc3f(model.get_dim("nO"), max(widths), 1)
    for i, width in enumerate(widths):
        first = (max(widths) - 1) // 2 - (width - 1) // 2
        taps[i :: len(widths), first : first + width] = 1
    return taps


def _neighbours(model: Model, lengths: Any, width: int) -> Any:
    """(rows, width): the rows in each row's window, with -1 for those of another item."""
    xp = model.ops.xp
    ends = xp.cumsum(lengths)
    rows = xp.arange(int(lengths.sum()))
    items = xp.searchsorted(ends, rows, side="right")[:, None]
    window = rows[:, None] + xp.arange(width) - (width - 1) // 2
    return xp.where((window >= (ends - lengths)[items]) & (window < ends[items]), window, -1)

from collections.abc import Callable, Sequence
from typing import Any

from thinc.api import Model
from thinc.types import Ragged


def Convolution(
    widths: Sequence[int],
    filters: int,
    *,
    l2: float = 0.0,
    frozen_input: bool = False,
    nI: int | None = None,
) -> Model[Ragged, Ragged]:
    """Slide `filters` kernels of each width along every item, with zeros beyond its ends.

    Rows of `nI` columns become rows of `filters * len(widths)`, filter by filter. `l2` adds the
    gradient of `l2 * sum(W**2)` at each backward pass. `frozen_input` spares the work of the
    input's gradient, and gives zeros for it.
    """
    return Model(
        "convolution",
        forward,
        init=init,
        dims={"nI": nI, "nO": filters * len(widths)},
        params={"W": None, "b": None},
        attrs={"widths": list(widths), "l2": l2, "frozen_input": frozen_input},
    )


def forward(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Callable[[Ragged], Ragged]]:
    W: Any = model.get_param("W")
    nO, width, nI = W.shape
    # Gathering costs more than multiplying, so it is done on the side that has fewer columns.
    slide = _gather_products if nO < nI else _gather_inputs
    Y, get_gradients = slide(model.ops, X.data, W, _neighbours(model, X.lengths, width))

    def backprop(dY: Ragged) -> Ragged:
        d_rows: Any = model.ops.as_contig(dY.data)
        dW, get_dX = get_gradients(d_rows)
        model.inc_grad("W", dW * _taps(model) + 2 * model.attrs["l2"] * W)
        model.inc_grad("b", d_rows.sum(axis=0))
        frozen = model.attrs["frozen_input"]
        return Ragged(model.ops.xp.zeros_like(X.data) if frozen else get_dX(), X.lengths)

    return Ragged(Y + model.get_param("b"), X.lengths), backprop


def _gather_inputs(ops: Any, X: Any, W: Any, neighbours: Any) -> tuple[Any, Callable]:
    nO, width, nI = W.shape
    padded = ops.xp.vstack([X, ops.alloc2f(1, nI)])
    windows = padded[neighbours].reshape(len(X), width * nI)

    def get_gradients(dY: Any) -> tuple[Any, Callable]:
        return ops.gemm(dY, windows, trans1=True).reshape(W.shape), lambda: get_dX(dY)

    def get_dX(dY: Any) -> Any:
        d_windows = ops.gemm(dY, W.reshape(nO, -1)).reshape(len(X), width, nI)
        dX = ops.xp.zeros_like(padded)
        for tap in range(width):
            # Only the padding row is indexed more than once, and it is thrown away.
            dX[neighbours[:, tap]] += d_windows[:, tap]
        return dX[:-1]

    return ops.gemm(windows, W.reshape(nO, -1), trans2=True), get_gradients


def _gather_products(ops: Any, X: Any, W: Any, neighbours: Any) -> tuple[Any, Callable]:
    nO, width, nI = W.shape
    kernels = ops.as_contig(W.transpose(1, 0, 2)).reshape(width * nO, nI)
    products = ops.xp.vstack([ops.gemm(X, kernels, trans2=True), ops.alloc2f(1, width * nO)])
    # (width, rows): where each row's term for each tap is, among the products' runs of nO.
    places = (neighbours * width + ops.xp.arange(width)).T

    def get_gradients(dY: Any) -> tuple[Any, Callable]:
        d_products = ops.alloc2f(len(X) + 1, width * nO)
        d_products.reshape(-1, nO)[places] = dY
        dW = ops.gemm(d_products[:-1], X, trans1=True).reshape(width, nO, nI)
        return dW.transpose(1, 0, 2), lambda: ops.gemm(d_products[:-1], kernels)

    return products.reshape(-1, nO).take(places, axis=0).sum(axis=0), get_gradients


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

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

from thinc.api import Model
from thinc.types import Floats2d, Ragged


def KMax(k: int) -> Model[Ragged, Floats2d]:
    """Pool each item to the `k` highest values of each column: (items, k * columns).

    The highest of every column come first. An item with fewer than `k` rows is filled with zeros.
    """
    return Model("kmax", forward, attrs={"k": k})


def forward(
    model: Model, X: Ragged, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Ragged]]:
    xp = model.ops.xp
    k = model.attrs["k"]
    data: Any = X.data
    columns = xp.arange(data.shape[1])
    # Row -1 is a row of zeros that stands in for the rows that a short item lacks.
    best = xp.full((len(X.lengths), k, len(columns)), -1)
    for i, (start, end) in enumerate(pairwise(accumulate(X.lengths.tolist(), initial=0))):
        # For a small k, this is several times quicker than a sort.
        left = data[start:end].T.copy()
        for rank in range(min(k, end - start)):
            rows = left.argmax(axis=1)
            left[columns, rows] = -xp.inf
            best[i, rank] = start + rows
    padded = xp.vstack([data, xp.zeros((1, len(columns)), dtype=data.dtype)])

    def backprop(dY: Floats2d) -> Ragged:
        dX = xp.zeros_like(padded)
        dX[best, columns] = dY.reshape(best.shape)
        return Ragged(dX[:-1], X.lengths)

    return padded[best, columns].reshape(len(best), k * len(columns)), backprop

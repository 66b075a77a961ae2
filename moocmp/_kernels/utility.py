"""Weighted Chebyshev utilities, for the R2 indicator."""

import numpy as np

from moocmp._kernels.jit import kernel
from moocmp._kernels.lanes import greater, lesser, load, spread, store


@kernel
def lower_utilities(weights: np.ndarray, gaps: np.ndarray, utilities: np.ndarray) -> None:
    """Lower each weight vector's utility to the least, over the rows of ``gaps``, of the largest weighted gap.

    The weight vectors come in blocks, and ``utilities`` has the shape (blocks, 1, WIDTH).
    """
    for block in range(len(weights)):
        best = load(utilities, block, 0)
        for row in range(len(gaps)):
            utility = spread(0.0)
            for k in range(gaps.shape[1]):
                utility = greater(utility, load(weights, block, k) * spread(gaps[row, k]))
            best = lesser(best, utility)
        store(utilities, block, 0, best)

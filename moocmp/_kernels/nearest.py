"""The distance from each of many targets to its nearest point of a front.

Targets come in blocks, one lane each. With ``plus``, only the objectives in which the point is worse count. Results
are squared distances, of the shape (blocks, 1, WIDTH).
"""

import math

import numpy as np

from moocmp._kernels.bits import trailing_zeros
from moocmp._kernels.jit import kernel
from moocmp._kernels.lanes import (
    WIDTH,
    Lanes,
    at_most,
    greater,
    greatest,
    least,
    lesser,
    load,
    multiply_add,
    root,
    spread,
    store,
    total,
)


@kernel(role="inline")
def _squares(targets: np.ndarray, block: int, points: np.ndarray, row: int, plus: bool) -> Lanes:
    """The squared distances from one point to a block of targets."""
    squares = zero = spread(0.0)
    k = 0
    while k < points.shape[1]:
        gap = spread(points[row, k]) - load(targets, block, k)
        if plus:
            gap = greater(gap, zero)
        squares = multiply_add(gap, gap, squares)
        k += 1
    return squares


@kernel
def nearest_of_all(targets: np.ndarray, points: np.ndarray, plus: bool, squares: np.ndarray) -> None:
    """Try every point for every target."""
    for block in range(len(targets)):
        best = spread(np.inf)
        for row in range(len(points)):
            best = lesser(best, _squares(targets, block, points, row, plus))
        store(squares, block, 0, best)


@kernel
def nearest_by_cells(
    targets: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    points: np.ndarray,
    front: np.ndarray,
    plus: bool,
    bounds: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Try only the points that can matter to a block, whose targets lie in the box from ``lows`` to ``highs``.

    ``front`` holds the points in blocks, and ``bounds`` receives their distances to the box. Those nearest to the
    box go first, then all that could still improve on some target. Rounding is monotonic, so a bound never exceeds
    a computed distance, and the results are those of :func:`nearest_of_all` to the last bit.
    """
    zero = spread(0.0)
    for block in range(len(targets)):
        lowest = spread(np.inf)
        for chunk in range(len(front)):
            bound = zero
            k = 0
            while k < points.shape[1]:
                own = load(front, chunk, k)
                gap = greater(own - spread(highs[block, k]), zero)
                if not plus:
                    gap = greater(spread(lows[block, k]) - own, gap)
                bound = multiply_add(gap, gap, bound)
                k += 1
            store(bounds, chunk, 0, bound)
            lowest = lesser(lowest, bound)
        best = spread(np.inf)
        tried, reach = -1.0, least(lowest)
        while tried < reach:
            for chunk in range(len(front)):
                bound = load(bounds, chunk, 0)
                hits = at_most(bound, reach) & ~at_most(bound, tried)
                while hits:
                    row = chunk * WIDTH + trailing_zeros(hits)
                    hits &= hits - 1
                    if row < len(points):
                        best = lesser(best, _squares(targets, block, points, row, plus))
            worst = greatest(best)
            tried, reach = reach, (worst if tried >= 0 else 0.75 * reach + 0.25 * worst)
        store(squares, block, 0, best)


@kernel
def sum_of_roots(squares: np.ndarray) -> float:
    """The sum of the distances, with the same bits in whatever order they come.

    Adding and subtracting a large number rounds a term to a grid on which every partial sum is exact. The
    remainders are summed likewise on a finer grid (Demmel and Nguyen's reproducible summation).
    """
    largest = coarse = fine = spread(0.0)
    for block in range(len(squares)):
        largest = greater(largest, load(squares, block, 0))
    if greatest(largest) == np.inf:
        return np.inf
    room = 4.0 * WIDTH * len(squares)
    scale = math.sqrt(greatest(largest)) * room
    coarse_grid, fine_grid = spread(scale), spread(scale * room * 2.0**-52)
    for block in range(len(squares)):
        distance = root(load(squares, block, 0))
        rounded = (distance + coarse_grid) - coarse_grid
        coarse = coarse + rounded
        fine = fine + (((distance - rounded) + fine_grid) - fine_grid)
    return total(coarse) + total(fine)

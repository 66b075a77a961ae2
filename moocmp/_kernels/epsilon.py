"""The least shift, or factor, by which a front covers some goals.

The front comes in blocks. With ``ratio``, each objective is all positive or, if it is maximized, all negative.
"""

import numpy as np

from moocmp._kernels.jit import kernel
from moocmp._kernels.lanes import WIDTH, greater, least, load, spread


@kernel(role="inline")
def _raised(front: np.ndarray, block: int, goals: np.ndarray, row: int, bound: float, ratio: bool) -> tuple[float, int]:
    """The larger of the bound and the epsilon that one goal needs, and the block where the search ended.

    The search starts at ``block``, where the last goal's ended, and stops at the first point within the bound.
    """
    needed = np.inf
    for _ in range(len(front)):
        gap = spread(-np.inf)
        k = 0
        while k < goals.shape[1]:
            own, goal = load(front, block, k), spread(goals[row, k])
            gap = greater(gap, (own / goal if goals[row, k] > 0 else goal / own) if ratio else own - goal)
            k += 1
        smallest = least(gap)
        if smallest <= bound:
            return bound, block
        needed = smallest if smallest < needed else needed
        block = block + 1 if block + 1 < len(front) else 0
    return needed, block


@kernel
def epsilons(front: np.ndarray, goals: np.ndarray, offsets: np.ndarray, ratio: bool, bounds: np.ndarray) -> None:
    """Raise ``bounds[j]`` to the epsilon that the goals ``offsets[j]:offsets[j + 1]`` need."""
    block = offsets[0] * 0
    for run in range(len(bounds)):
        bound = bounds[run]
        for row in range(offsets[run], offsets[run + 1]):
            bound, block = _raised(front, block, goals, row, bound, ratio)
        bounds[run] = bound


@kernel
def epsilon_by_cells(
    front: np.ndarray, goals: np.ndarray, corners: np.ndarray, cells: np.ndarray, ratio: bool, bound: float
) -> float:
    """Raise the bound to the epsilon that the goals in the given cells need.

    Cell c is the ``WIDTH`` goals from ``c * WIDTH`` on. None of them is harder to cover than their ideal point,
    ``corners[c]``, so a cell whose corner is within the bound is skipped.
    """
    block = cells[0] * 0
    for i in range(len(cells)):
        cell = cells[i]
        needed, block = _raised(front, block, corners, cell, bound, ratio)
        row = cell * WIDTH
        while needed > bound and row < len(goals) and row < (cell + 1) * WIDTH:
            bound, block = _raised(front, block, goals, row, bound, ratio)
            row += 1
    return bound


@kernel
def mark_covered_runs(
    front: np.ndarray, run: int, points: np.ndarray, offsets: np.ndarray, candidates: np.ndarray, covers: np.ndarray
) -> None:
    """Set ``covers[run, j]`` for each candidate j that the run's front covers, and for all that j is known to cover."""
    block, ratio = run * 0, run < 0
    for i in range(len(candidates)):
        other = candidates[i]
        if covers[run, other]:
            continue
        row, needed = offsets[other], 0.0
        while row < offsets[other + 1] and needed <= 0:
            needed, block = _raised(front, block, points, row, 0.0, ratio)
            row += 1
        if needed <= 0:
            for j in range(len(covers)):
                covers[run, j] |= covers[other, j]

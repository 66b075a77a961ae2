"""The corners of the attainment surfaces of packed runs, in up to three objectives."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from moocmp._kernels.eaf_plane import sweep_surfaces
from moocmp._kernels.eaf_space import Space, sweep_space
from moocmp._validation import Booleans, Floats, Integers
from moocmp.dominance.points import nondominated_mask
from moocmp.runs import Packed

_WORK_A_CALL = 2**25

# Given the next free row of each level and an output array, a sweep advances in pieces and yields after each.
Sweep = Callable[[Integers, Floats], Iterator[None]]


def by_first_objective(packed: Packed) -> tuple[Floats, Integers]:
    """The pooled points in order of the first objective, and the run of each."""
    order = packed.points[:, 0].argsort()
    return packed.points.take(order, axis=0), packed.run_of_point()[order]


def sweep_state(n_runs: int, rows: int) -> Floats:
    """What a sweep holds before its first point: infinities, with -inf below the lowest level's height."""
    state = np.full((rows, n_runs + 2), np.inf)
    state[1, 0] = -np.inf
    return state


def points_a_call(n_runs: int) -> int:
    """The points that a sweep in two objectives takes before it returns to Python."""
    return max(1, _WORK_A_CALL // n_runs)


def surfaces(packed: Packed, wanted: Booleans, most: int) -> list[Floats] | None:
    """Item k holds the minimal goals that k runs attain if ``wanted[k]``, and is empty otherwise.

    Returns None, without storing any, if there are more than ``most`` corners in all.
    """
    if packed.n_objectives == 1:
        bests = np.sort([-np.inf, *(front.min(initial=np.inf) for front in packed.fronts())])[:, None]
        return [best[None][: int(asked and np.isfinite(best[0]))] for best, asked in zip(bests, wanted, strict=True)]
    sweep = _plane_sweep(packed, wanted) if packed.n_objectives == 2 else _space_sweep(packed, wanted)
    counts = np.zeros(packed.n_runs + 2, np.int64)
    for _ in sweep(counts[1:], np.empty((0, packed.n_objectives))):
        if counts.sum() > most:
            return None
    starts = counts.cumsum()
    corners = np.empty((starts[-1], packed.n_objectives))
    for _ in sweep(starts.copy(), corners):
        pass
    levels = [corners[start:stop] for start, stop in pairwise(starts.tolist())]
    return levels if packed.n_objectives == 2 else _without_covered(levels, packed)


def _plane_sweep(packed: Packed, wanted: Booleans) -> Sweep:
    points, runs = by_first_objective(packed)
    step = points_a_call(packed.n_runs)

    def sweep(ends: Integers, out: Floats) -> Iterator[None]:
        state = sweep_state(packed.n_runs, 3)
        for start in range(0, len(points), step):
            sweep_surfaces(points, runs, start, min(start + step, len(points)), state, wanted, ends, out)
            yield

    return sweep


def _space_sweep(packed: Packed, wanted: Booleans) -> Sweep:
    points, runs = by_first_objective(packed)
    entering = np.lexsort((points[:, 1], points[:, 0], points[:, 2]))
    step = max(1, min(256, points_a_call(packed.n_runs) // (4 * packed.n_runs)))

    def sweep(ends: Integers, out: Floats) -> Iterator[None]:
        stairs, active = np.empty(len(points), np.int64), np.zeros(len(points) // 64 + 1, np.int64)
        tops, state = packed.offsets[:-1].copy(), sweep_state(packed.n_runs, 3)
        space = Space(points, runs, packed.offsets, stairs, tops, active, state)
        for start in range(0, len(points), step):
            sweep_space(space, entering[start : start + step], wanted, ends, out)
            yield

    return sweep


def _without_covered(levels: list[Floats], packed: Packed) -> list[Floats]:
    """Drop the corners that a later point with the same third objective made obsolete."""
    heights = np.sort(packed.points[:, 2])
    tied = np.unique(heights[1:][heights[1:] == heights[:-1]])
    if len(tied) == 0:
        return levels
    kept = []
    for corners in levels:
        starts, stops = corners[:, 2].searchsorted(tied), corners[:, 2].searchsorted(tied, side="right")
        sizes = stops - starts
        doubtful = np.arange(sizes.sum()) + np.repeat(stops - sizes.cumsum(), sizes)
        covered = doubtful[~nondominated_mask(corners.take(doubtful, axis=0))]
        kept.append(np.delete(corners, covered, axis=0) if len(covered) else corners)
    return kept

"""The binary hypervolume I_H-: the volume that one front dominates and another does not."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from moocmp._kernels import volume_list, volume_plane
from moocmp._parallel import map_ranges, thread_map
from moocmp._validation import Floats, Integers, Maximize, as_front
from moocmp.indicators.volume import (
    LISTED_POINTS,
    Job,
    cost,
    finish_all,
    front_and_reference,
    hypervolumes,
    list_capacity,
    representable,
    threads_for,
    volume_job,
)
from moocmp.indicators.volume_contributions import exclusive_job
from moocmp.indicators.volume_estimate import sampled_mean_differences
from moocmp.runs import Packed

SAFE_SHARE = 1e-4  # A difference of two volumes that is at least this share of them loses at most four digits.
BLOCK = 256  # Runs of each group in one sweep of the plane.


def hypervolume_difference(a: ArrayLike, b: ArrayLike, ref_point: ArrayLike, *, maximize: Maximize = False) -> float:
    """I_H-: the volume that a dominates and b does not, up to the reference point. Larger favors a.

    It equals ``hypervolume(a ∪ b) - hypervolume(b)``. Where that subtraction would lose more than four digits, the
    region is measured directly, so a sliver keeps its digits. The value is never negative, and is exactly 0 when b
    weakly dominates every point of a that is strictly better than ``ref_point``. An empty b gives a's hypervolume.
    The time is a small multiple of that of :func:`hypervolume` for the union.

    >>> hypervolume_difference([[1, 3], [3, 1]], [[2, 2]], [4, 4])
    2.0
    """
    first = as_front(a, "a")
    second = as_front(b, "b", first.shape[1])
    points, reference = front_and_reference(np.vstack([first, second]) if len(first) else second, ref_point, maximize)
    runs = Packed.of([points[: len(first)]]), Packed.of([points[len(first) :]])
    return float(difference_matrix(*runs, reference, 1)[0, 0])


def difference_matrix(packed_a: Packed, packed_b: Packed, ref_point: Floats, n_jobs: int) -> Floats:
    """I_H- of each run of a against each run of b."""
    a, b = (packed.where(np.asarray((packed.points < ref_point).all(axis=1))) for packed in (packed_a, packed_b))
    if len(ref_point) == 1:
        best_a, best_b = (np.array([front.min(initial=ref_point[0]) for front in runs.fronts()]) for runs in (a, b))
        with np.errstate(over="ignore"):
            return representable(np.maximum(best_b - best_a[:, None], 0.0))
    return representable((_in_plane if len(ref_point) == 2 else _from_unions)(a, b, ref_point, n_jobs))


def mean_differences(groups: list[Packed], ref_point: Floats, n_jobs: int) -> tuple[Floats, bool]:
    """The mean I_H- over all pairs of runs, for each ordered pair of groups of minimal runs, and whether it is exact.

    Above 2 objectives it is exact only for small studies, by a rule on size alone, and else estimated. Neither
    depends on the order of runs or groups.
    """
    runs = Packed.join(*groups)
    if len(ref_point) > 2 and runs.n_runs**2 * (cost(2 * int(runs.sizes.max()), len(ref_point)) + 2e-6) > 0.025:
        return sampled_mean_differences(groups, ref_point, n_jobs), False
    matrix = difference_matrix(runs, runs, ref_point, n_jobs)
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *(group.n_runs for group in groups)]))]
    return np.array([[np.sort(matrix[a, b], axis=None).mean() for b in spans] for a in spans]), True


def _in_plane(a: Packed, b: Packed, ref_point: Floats, n_jobs: int) -> Floats:
    def block(start: tuple[int, int]) -> Floats:
        rows, columns = (runs.take(range(runs.n_runs)[at : at + BLOCK]) for runs, at in zip((a, b), start, strict=True))
        both, n_a, n_b = Packed.join(rows, columns), rows.n_runs, columns.n_runs
        order = np.concatenate([rows.points[:, 0].argsort(), columns.points[:, 0].argsort() + len(rows.points)])
        order = order[both.points[order, 0].argsort(kind="stable")]  # A merge: a goes first on ties, in any block.
        areas = volume_plane.area_differences(both.points, both.run_of_point(), order, n_a, n_b, ref_point)
        return areas[:n_a, :n_b] + areas[n_a:, :n_a].T

    starts = [(i, j) for i in range(0, a.n_runs, BLOCK) for j in range(0, b.n_runs, BLOCK)]
    matrix = np.empty((a.n_runs, b.n_runs))
    for (i, j), values in zip(starts, thread_map(block, starts, n_jobs), strict=True):
        matrix[i : i + BLOCK, j : j + BLOCK] = values
    return matrix


def _from_unions(a: Packed, b: Packed, ref_point: Floats, n_jobs: int) -> Floats:
    rows, columns = np.divmod(np.arange(a.n_runs * b.n_runs), b.n_runs)
    pairs = np.column_stack([rows, a.n_runs + columns])
    runs = Packed.join(a, b)
    unions = _union_volumes(runs, pairs, ref_point, n_jobs).reshape(a.n_runs, b.n_runs)
    matrix = unions - hypervolumes(b, ref_point, n_jobs)
    unsafe = matrix < SAFE_SHARE * unions
    jobs = [_measured(a.front(i), b.front(j), ref_point) for i, j in np.argwhere(unsafe).tolist()]
    matrix[unsafe] = finish_all(jobs, 1)
    return matrix


def _union_volumes(runs: Packed, pairs: Integers, ref_point: Floats, n_jobs: int) -> Floats:
    n, m = int(runs.sizes[pairs].sum(axis=1).max()), runs.n_objectives
    threads, volumes = threads_for(len(pairs) * cost(n, m), n_jobs), np.full(len(pairs), volume_list.FULL)
    if n <= LISTED_POINTS.get(m, 0):
        points = np.concatenate([front[front[:, -1].argsort()] for front in runs.fronts()])
        options = ref_point, list_capacity(n, m), (0,) * (m - 1)

        def sweep(start: int, stop: int) -> None:
            volumes[start:stop] = volume_list.swept_unions(points, runs.offsets, pairs[start:stop], *options)

        map_ranges(sweep, len(pairs), int(0.005 / (cost(n, m) + 1e-6)), threads)

    def union(pair: Integers) -> Job[float]:
        return (yield from volume_job(runs.take(pair).points, ref_point))

    left = np.flatnonzero(volumes == volume_list.FULL)
    for start in range(0, len(left), 64):  # Jobs that have begun hold memory.
        some = left[start : start + 64]
        volumes[some] = finish_all([union(pair) for pair in pairs[some]], threads)
    return representable(volumes)


def _measured(a: Floats, b: Floats, ref_point: Floats) -> Job[float]:
    """I_H- as a sum of boxes."""
    joining = np.arange(len(a) + len(b)) < len(a)
    return math.fsum((yield from exclusive_job(np.concatenate([a, b]), ref_point, joining)))

"""The exact hypervolume, and the choice of its algorithm."""

import math
from collections.abc import Generator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from moocmp._kernels import volume_bounds, volume_list, volume_plane
from moocmp._parallel import thread_map
from moocmp._validation import Floats, Maximize, as_front, as_point, orient
from moocmp.errors import InputError
from moocmp.runs import Packed

Value = TypeVar("Value")
Job: TypeAlias = Generator[None, None, Value]  # Work that pauses several times a second, and returns its value.

SLICE = 50_000_000  # What a resumable kernel may do in one call, in coordinates looked at.
LISTED_POINTS = {3: 1_000, 4: 20_000, 5: 2_000}  # Up to here, a list of bounds is quicker than an index.


def hypervolume(front: ArrayLike, ref_point: ArrayLike, *, maximize: Maximize = False) -> float:
    """The volume of the region that the front dominates and the reference point bounds. Larger is better.

    The value is exact, up to rounding, in any number of objectives. Duplicates, dominated points, and points that are
    not strictly better than ``ref_point`` in every objective add nothing. An empty front has 0. One number as
    ``ref_point`` stands for every objective.

    For n points and m objectives the time is O(n log n) up to m = 3. Above that it is O(n m / 64 + m²) for each of
    O(n^⌊m/2⌋) boxes, of which real fronts have far fewer, and the memory is O(n m²). Ctrl-C stops it within a second.
    Where it takes too long, use :func:`hypervolume_estimate`.

    >>> hypervolume([[1, 3], [2, 2], [3, 1]], [4, 4])
    6.0
    """
    points, reference = front_and_reference(front, ref_point, maximize)
    volume = _at_once(points, reference)
    return representable(finish(_in_steps(points, reference)) if volume is None else volume)


def hypervolumes(packed: Packed, ref_point: Floats, n_jobs: int) -> Floats:
    """The exact hypervolume of each run."""
    threads = threads_for(sum(cost(size, packed.n_objectives) for size in packed.sizes.tolist()), n_jobs)
    return representable(np.array(finish_all([volume_job(front, ref_point) for front in packed.fronts()], threads)))


def exact_is_feasible(n_points: int, n_objectives: int) -> bool:
    """Whether a hard front of this size takes no more than about a tenth of a second, or has at most 3 objectives."""
    return n_objectives <= 3 or cost(n_points, n_objectives) <= 0.1


def cost(n_points: int, n_objectives: int) -> float:
    """Roughly the seconds that the hypervolume of random points on a sphere, the hardest common shape, takes."""
    return 2e-8 * n_points * max(1, n_points) ** min(0.27 * max(0, n_objectives - 3), 20)


def threads_for(seconds: float, n_jobs: int) -> int:
    """``n_jobs``, unless the work is too small to share."""
    return n_jobs if seconds > 0.005 else 1


def front_and_reference(front: ArrayLike, ref_point: ArrayLike, maximize: Maximize) -> tuple[Floats, Floats]:
    """Validate a front and its reference point, and minimize both."""
    points = as_front(front)
    reference = as_point(ref_point, "ref_point", points.shape[1])
    if points.shape[1] == 0:  # Nothing but the options tells how many objectives an empty front has.
        return np.empty((0, len(reference))), orient(reference, maximize) if len(reference) > 1 else reference
    return orient(points, maximize), orient(reference, maximize)


def representable(volumes: Value) -> Value:
    """Refuse volumes that overflowed."""
    if not (math.isfinite(volumes) if isinstance(volumes, float) else np.isfinite(np.asarray(volumes)).all()):
        raise InputError("the volume up to ref_point is too large for a float; divide the objectives by their ranges")
    return volumes


def volume_job(points: Floats, ref_point: Floats) -> Job[float]:
    """The hypervolume of valid, minimized points."""
    volume = _at_once(points, ref_point)
    return (yield from _in_steps(points, ref_point)) if volume is None else volume


def list_capacity(n_points: int, n_objectives: int) -> int:
    """Room for the bounds of any front in 3 or 4 objectives, and of all but contrived ones in 5."""
    return (n_points + 2) * {3: 2, 4: 6, 5: 32}[n_objectives]


def _at_once(points: Floats, ref_point: Floats) -> float | None:
    """The hypervolume, if a kernel that needs no pause can give it."""
    n, m = points.shape
    if m == 2:
        return volume_plane.area(points, points[:, 0].argsort(), ref_point)
    if n == 0 or m == 1:
        return float(ref_point[0]) - float(points.min(initial=ref_point[0]))
    if n <= LISTED_POINTS.get(m, 0):
        order = points[:, -1].argsort()
        volume = volume_list.swept_volume(points, order, ref_point, list_capacity(n, m), (0,) * (m - 1))
        return None if volume == volume_list.FULL else volume
    return None


def _in_steps(points: Floats, ref_point: Floats) -> Job[float]:
    walk = volume_bounds.prepare(points, points.T.argsort(), ref_point)
    state, no_floor, volume = np.array([1, 0, 0]), np.full(len(ref_point), -np.inf), 0.0
    while True:
        state[volume_bounds.BUDGET] = SLICE
        volume += volume_bounds.follow(walk, no_floor, state)
        if state[volume_bounds.TOP] == 0:
            return volume
        yield


def finish(job: Job[Value]) -> Value:
    """Run a job to its end."""
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value


def finish_all(jobs: Sequence[Job[Value]], n_jobs: int) -> list[Value]:
    """Run jobs on threads, a step of each at a time, so that Ctrl-C never waits for a whole job."""
    values: dict[int, Value] = {}

    def step(index: int) -> None:
        try:
            next(jobs[index])
        except StopIteration as end:
            values[index] = end.value

    pending = list(range(len(jobs)))
    while pending:
        thread_map(step, pending, n_jobs)
        pending = [index for index in pending if index not in values]
    return [values[index] for index in range(len(jobs))]

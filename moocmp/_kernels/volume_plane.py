"""Volumes in 2 objectives, by one pass over the points in the order of the first."""

import numpy as np

from moocmp._kernels.jit import kernel
from moocmp._validation import Floats, Integers


@kernel
def area(points: Floats, order: Integers, ref_point: Floats) -> float:
    """The hypervolume: each point adds the strip between itself and the lowest point before it."""
    total, right, lowest = 0.0, ref_point[0], ref_point[1]
    for i in range(len(order)):
        x, y = points[np.uint64(order[i]), 0], points[np.uint64(order[i]), 1]
        if x >= right:
            break
        total += (right - x) * max(lowest - y, 0.0)
        lowest = min(lowest, y)
    return total


@kernel
def exclusive_areas(points: Floats, order: Integers, ref_point: Floats) -> Floats:
    """The area that each point alone dominates: while it is the lowest, that up to the second lowest."""
    areas = np.empty(len(order))
    for i in range(len(order)):
        areas[i] = 0.0
    owner, left, lowest, second = -1, 0.0, ref_point[1], ref_point[1]
    for point in order:
        x, y = points[point, 0], points[point, 1]
        if x >= ref_point[0]:
            break
        if y < second:
            if owner >= 0:
                areas[owner] += (x - left) * (second - lowest)
            left = x
            owner, lowest, second = (point, y, lowest) if y < lowest else (owner, lowest, y)
    if owner >= 0:
        areas[owner] += (ref_point[0] - left) * (second - lowest)
    return areas


@kernel
def area_differences(points: Floats, runs: Integers, order: Integers, n_a: int, n_b: int, ref_point: Floats) -> Floats:
    """The area that run i dominates and run ``n_a + j`` does not, as ``areas[i, j] + areas[n_a + j, i]``.

    The points lie below the reference point, and ``runs`` names each one's run. The gap between two staircases is
    constant since the later of their last steps, so a step settles a rectangle with each run of the other group.
    """
    since, lowest = np.empty(n_a + n_b), np.empty(n_a + n_b)
    for run in range(n_a + n_b):
        since[run], lowest[run] = points[order[0], 0] if len(points) else ref_point[0], ref_point[1]
    areas = np.zeros((n_a + n_b, max(n_a, n_b)))
    for i in range(len(order) + n_a):
        run, x, y = i - len(order), ref_point[0], -np.inf  # Each run of a ends with a step at the reference point.
        if run < 0:
            run, x, y = runs[order[i]], points[order[i], 0], points[order[i], 1]
        left, level = since[run], lowest[run]
        if y < level:
            first, count, sign = (n_a, n_b, 1.0) if run < n_a else (0, n_a, -1.0)
            for j in range(count):
                other = np.uint64(first + j)
                areas[run, j] += (x - max(left, since[other])) * max(sign * (lowest[other] - level), 0.0)
            since[run], lowest[run] = x, y
    return areas

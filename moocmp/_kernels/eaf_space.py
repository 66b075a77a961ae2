"""The attainment surfaces in three objectives.

Points enter in order of z. Each run keeps its staircase: those of its points so far that are nondominated in x and
y. A new point raises the attainment by one run in the window between itself and its run's staircase, and nowhere
else, so all corners at its z lie in that window. A sweep in x over the other runs' staircases finds them.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from moocmp._kernels.bits import trailing_zeros
from moocmp._kernels.eaf_plane import lower
from moocmp._kernels.jit import kernel


class Space(NamedTuple):
    """The points in order of x, and the state of the sweep in z."""

    points: Array
    runs: Array
    offsets: Array
    stairs: Array  # Run r's staircase, by ascending x, is stairs[offsets[r]:tops[r]].
    tops: Array
    active: Array  # One bit a point: whether it is on a staircase.
    state: Array  # Within a window: each run's height, these heights in order, and those before the current x.


@kernel(role="inline")
def _first_beyond(points: Array, stairs: Array, low: int, high: int, x: float) -> int:
    """The first step of a staircase to the right of x."""
    while low < high:
        middle = (low + high) >> 1
        if points[stairs[middle], 0] <= x:
            low = middle + 1
        else:
            high = middle
    return low


@kernel(role="inline")
def _next_active(active: Array, point: int) -> int:
    """The first active point from this one on, or a number beyond all points."""
    word = point >> 6
    bits = active[word] & (-1 << (point & 63))
    while bits == 0 and word + 1 < len(active):
        word += 1
        bits = active[word]
    return 64 * word + trailing_zeros(bits)


@kernel(role="inner")
def _sweep_window(space: Space, new: int, ceiling: float, wanted: Array, ends: Array, out: Array) -> None:
    """Emit the corners that a point makes. ``ceiling`` is the height of its run's staircase, which falls with x.

    Heights below the point count as its own. A corner is new only at the level that equals its number of runs.
    """
    points, runs, offsets, stairs, tops, active, state = space
    best, heights, before = state[0], state[1], state[2]
    x, floor, z, own = points[new, 0], points[new, 1], points[new, 2], runs[new]
    for level in range(1, len(heights)):
        heights[level] = before[level] = best[level - 1] = np.inf
    for run in range(len(tops)):
        step = _first_beyond(points, stairs, offsets[run], tops[run], x)
        y = points[stairs[step - 1], 1] if step > offsets[run] else np.inf
        if y < ceiling or run == own:
            best[run] = floor if run == own else max(y, floor)
            lower(heights, best[run], np.inf)
    lowest, highest, point = 1, len(tops), new
    while ceiling > floor:
        point = _next_active(active, point + 1)
        if point >= len(points) or points[point, 0] > x:
            for level in range(lowest, highest + 1):
                y = heights[level]
                if wanted[level] and y < min(before[level], heights[level + 1], ceiling):
                    if len(out):
                        end = np.uint64(ends[level])
                        out[end, 0], out[end, 1], out[end, 2] = x, y, z
                    ends[level] += 1
                before[level] = y
            if point >= len(points):
                return
            lowest, highest, x = len(heights), 0, points[point, 0]
        run, y = runs[point], max(points[point, 1], floor)
        if run == own:
            ceiling = min(ceiling, y)
        elif y < min(best[run], ceiling):
            first, last = lower(heights, y, best[run])
            best[run] = y
            lowest, highest = min(lowest, first), max(highest, last)


@kernel
def sweep_space(space: Space, entering: Array, wanted: Array, ends: Array, out: Array) -> None:
    """Append the corners of each wanted level k to ``out`` at ``ends[k]``; if ``out`` is empty, only count them.

    ``entering`` lists the next points in order of z. Where points share a z, a corner may be dominated by a later
    one at that z.
    """
    points, runs, offsets, stairs, tops, active, _ = space
    for new in entering:
        x, y, run = points[new, 0], points[new, 1], runs[new]
        step = stop = _first_beyond(points, stairs, offsets[run], tops[run], x)
        ceiling = points[stairs[step - 1], 1] if step > offsets[run] else np.inf
        if ceiling <= y:
            continue
        _sweep_window(space, new, ceiling, wanted, ends, out)
        if step > offsets[run] and points[stairs[step - 1], 0] == x:
            step -= 1
        while stop < tops[run] and points[stairs[stop], 1] >= y:
            stop += 1
        for covered in range(step, stop):
            active[stairs[covered] >> 6] ^= 1 << (stairs[covered] & 63)
        active[new >> 6] |= 1 << (new & 63)
        shift = step + 1 - stop
        for moved in range(tops[run] - stop if shift else 0):
            place = tops[run] - 1 - moved if shift > 0 else stop + moved
            stairs[place + shift] = stairs[place]
        stairs[step] = new
        tops[run] += shift

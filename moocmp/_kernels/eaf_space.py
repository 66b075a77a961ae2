"""The attainment surfaces in three objectives, on coordinates that are ranks from 1.

Points enter in order of z. Each run keeps its staircase: those of its points so far that are nondominated in x and
y. A new point raises the attainment by one run in the window between itself and its run's staircase, and nowhere
else, so all corners at its z lie in that window. A sweep in x over the other runs' staircases finds them.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from moocmp._kernels.bits import trailing_zeros
from moocmp._kernels.jit import kernel

_NEVER = 2**32 - 1  # The height of a run without a point.
_ONE = np.uint64(1)


class Space(NamedTuple):
    """The points in order of x, and the state of the sweep in z."""

    points: Array  # A row is x, y, z and the run. Row 0 and the last row are at infinity.
    entering: Array  # The rows in order of z.
    offsets: Array
    stairs: Array  # Run r's staircase, by ascending x, is stairs[offsets[r]:tops[r]]. It begins with row 0.
    tops: Array
    active: Array  # One bit a row: whether it is on a staircase, or the last.
    state: Array  # Within a window: each run's height, these heights in order, and those before the current x.


def new_space(ranks: Array, offsets: Array) -> Space:
    """The state before the first point, given one row of ranks for each objective."""
    n_points, n_runs = ranks.shape[1], len(offsets) - 1
    order = (ranks[0].astype(np.int64) << 32 | ranks[1]).argsort()
    points = np.full((n_points + 2, 4), _NEVER, np.uint32)
    points[0, 0] = 0
    points[1:-1, :3] = ranks.take(order, axis=1).T
    points[1:-1, 3] = np.repeat(np.arange(n_runs), offsets[1:] - offsets[:-1])[order]
    entering = np.sort(points[1:-1, 2].astype(np.int64) << 32 | np.arange(1, n_points + 1)).astype(np.uint32)
    starts = (offsets[:-1] + np.arange(n_runs)).astype(np.uint64)
    active = np.zeros((n_points + 1) // 64 + 1, np.int64)
    active.view(np.uint64)[-1] = 1 << (n_points + 1) % 64
    stairs, state = np.zeros(n_points + n_runs, np.uint32), np.zeros((3, n_runs + 2), np.uint32)
    return Space(points, entering, starts, stairs, starts + _ONE, active, state)


@kernel(role="inline")
def _last_step(points: Array, stairs: Array, low: np.uint64, top: np.uint64, span: np.int64, x: int) -> np.uint64:
    """The last step of a staircase at or left of x. No branch depends on the data; no staircase exceeds 2 span."""
    while span:
        probe = min(low + np.uint64(span), top - _ONE)
        low += (probe - low) * np.uint64(points[stairs[probe], 0] <= x)
        span >>= 1
    return low


@kernel(role="inline")
def _open_window(space: Space, new: np.int64, ceiling: int, span: np.int64) -> np.int64:
    """Set the heights at the new point's x, and return how many lie below the ceiling."""
    points, _, offsets, stairs, tops, _, state = space
    best, heights, before = state[0], state[1], state[2]
    x, floor = points[new, 0], points[new, 1]
    for run in range(len(tops)):
        y = points[stairs[_last_step(points, stairs, offsets[run], tops[run], span, x)], 1]
        best[run] = max(y, floor) if y < ceiling else _NEVER
    best[points[new, 3]] = floor
    level, unsorted = _ONE, np.uint64(0)
    for run in range(len(tops)):
        heights[level], before[unsorted] = floor, best[run]
        level += np.uint64(best[run] == floor)
        unsorted += np.uint64((best[run] > floor) & (best[run] < _NEVER))
    for waiting in range(unsorted):
        y, place = before[waiting], level
        while heights[place - _ONE] > y:
            heights[place] = heights[place - _ONE]
            place -= _ONE
        heights[place] = y
        level += _ONE
    for slot in range(len(heights)):
        heights[slot] = heights[slot] if slot < level else _NEVER
        before[slot] = _NEVER
    return np.int64(level) - 1


@kernel(role="inner")
def _sweep_window(
    space: Space, new: np.int64, ceiling: int, span: np.int64, wanted: Array, log: Array, written: np.int64
) -> np.int64:
    """Log the corners that a point makes, and return the length of the log, or -1 if it may overflow.

    ``ceiling`` is the height of the point's own staircase, which falls with x. Heights below the point count as its
    own. A corner is new only at the level that equals its number of runs.
    """
    points, active, state = space.points, space.active, space.state
    best, heights, before = state[0], state[1], state[2]
    x, floor, z, own = points[new, 0], points[new, 1], points[new, 2], points[new, 3]
    lowest, highest = _ONE, np.uint64(_open_window(space, new, ceiling, span))
    word = new >> 6
    bits, row = active[word] & (-1 << (new & 63)), np.uint64(written)
    while True:
        while bits == 0:
            word += 1
            bits = active[np.uint64(word)]
        point = np.uint64(64 * word + trailing_zeros(bits))
        bits &= bits - 1
        if points[point, 0] > x:
            if np.int64(row) + len(heights) > len(log):
                return np.int64(-1)
            while lowest <= highest:
                y = heights[lowest]
                log[row, 0], log[row, 1], log[row, 2], log[row, 3] = x, y, z, lowest
                row += np.uint64(wanted[lowest] & (y < before[lowest]) & (y < heights[lowest + _ONE]) & (y < ceiling))
                before[lowest] = y
                lowest += _ONE
            lowest, highest, x = np.uint64(len(heights)), np.uint64(0), points[point, 0]
        run, y = points[point, 3], max(points[point, 1], floor)
        if run == own:
            ceiling = min(ceiling, y)
        if ceiling == floor or x == _NEVER:
            return np.int64(row)
        if y < ceiling and y < best[run]:
            place, old = np.uint64(0), best[run]
            for level in range(len(heights)):
                place += np.uint64(heights[level] < old)
            highest = max(highest, place)
            while heights[place - _ONE] > y:
                heights[place] = heights[place - _ONE]
                place -= _ONE
            heights[place] = best[run] = y
            lowest = min(lowest, place)


@kernel
def sweep_space(space: Space, start: int, stop: int, wanted: Array, counts: Array, log: Array) -> tuple[int, np.int64]:
    """Log the corners of the wanted levels as x, y, z and level, and add their numbers to ``counts``.

    Stops when the log may overflow, and returns the next point and the log's length. Where points share a z, a
    corner may be dominated by a later one at that z.
    """
    points, entering, offsets, stairs, tops, active, _ = space
    written = np.int64(0)
    for index in range(start, stop):
        new = np.int64(entering[index])
        x, y, run = points[new, 0], points[new, 1], points[new, 3]
        span = np.int64(1)
        for other in range(len(tops)):
            while 2 * span < np.int64(tops[other] - offsets[other]):
                span *= 2
        step, top = np.int64(_last_step(points, stairs, offsets[run], tops[run], span, x)), np.int64(tops[run])
        ceiling = points[stairs[step], 1]
        if ceiling <= y:
            continue
        length = _sweep_window(space, new, ceiling, span, wanted, log, written)
        if length < 0:
            return index, written
        while written < length:
            counts[log[np.uint64(written), 3]] += 1
            written += 1
        end = step = step + (points[stairs[step], 0] < x)
        while end < top and points[stairs[end], 1] >= y:
            active[stairs[end] >> 6] ^= 1 << (stairs[end] & 63)
            end += 1
        active[new >> 6] |= 1 << (new & 63)
        shift = step + 1 - end
        for moved in range(top - end if shift else 0):
            place = top - 1 - moved if shift > 0 else end + moved
            stairs[np.uint64(place + shift)] = stairs[np.uint64(place)]
        stairs[step] = new
        tops[run] = top + shift
    return stop, written


@kernel
def place_corners(log: Array, xs: Array, ys: Array, zs: Array, ends: Array, out: Array) -> None:
    """Append each logged corner of level k to ``out`` at ``ends[k]``, with values in place of ranks."""
    for row in range(len(log)):
        end = np.uint64(ends[log[row, 3]])
        ends[log[row, 3]] += 1
        out[end, 0], out[end, 1], out[end, 2] = xs[log[row, 0] - _ONE], ys[log[row, 1] - _ONE], zs[log[row, 2] - _ONE]

"""Points in blocks of ``WIDTH``, one lane a point, and the order that puts neighbors in one block."""

import numpy as np

from moocmp._kernels.bits import leading_zeros
from moocmp._kernels.jit import kernel
from moocmp._kernels.lanes import WIDTH

_SAMPLE = 16
_ALIGNMENT = 64


def empty_blocks(n_blocks: int, n_rows: int) -> np.ndarray:
    """Room for lanes. A large one starts on a cache line, since a load across two lines counts twice."""
    size = n_blocks * n_rows * WIDTH
    if size < 4096:
        return np.empty((n_blocks, n_rows, WIDTH))
    room = np.empty(size + _ALIGNMENT // 8)
    start = -room.__array_interface__["data"][0] % _ALIGNMENT // 8
    return room[start : start + size].reshape(n_blocks, n_rows, WIDTH)


def as_blocks(points: np.ndarray) -> np.ndarray:
    """``blocks[b, k, lane]`` is objective k of point ``b * WIDTH + lane``. Copies of the last point fill the end."""
    blocks = empty_blocks(-(-len(points) // WIDTH), points.shape[1])
    _transpose(points, blocks)
    return blocks


@kernel
def _transpose(points: np.ndarray, blocks: np.ndarray) -> None:
    last = len(points) - 1
    for position in range(len(blocks) * WIDTH):
        row = position if position < last else last
        k = 0
        while k < points.shape[1]:
            blocks[position // WIDTH, k, position % WIDTH] = points[row, k]
            k += 1


def spatial_order(points: np.ndarray, first: int = 0, *, scale_free: bool = False) -> np.ndarray:
    """The leaves of a k-d tree on the objectives from ``first`` on, left to right. O(n log n).

    Every aligned range of ``WIDTH * 2**j`` positions is a cell. Only speed depends on this order. With
    ``scale_free``, a cell's sides are measured relative to those of the whole set.
    """
    n = len(points)
    order, keys = np.arange(n, dtype=np.int64), np.empty(n)
    units = np.ones(points.shape[1])
    if scale_free:
        sample = np.sort(points[:: 1 + n // 64] / 2, axis=0)
        units = sample[-1 - len(sample) // 8] - sample[len(sample) // 8]
        units = np.where(units > 0, units, np.maximum(sample[-1] - sample[0], np.finfo(float).tiny))
    size = 1 << (n - 1).bit_length()
    while size > WIDTH:
        _halve_cells(points, first, units, size, order, keys)
        size //= 2
    return order


@kernel
def _halve_cells(
    points: np.ndarray, first: int, units: np.ndarray, size: int, order: np.ndarray, keys: np.ndarray
) -> None:
    """Split each cell of ``size`` positions across its longest side, by a quickselect without branches."""
    for cell in range((len(order) + size // 2 - 1) // size):
        low = cell * size
        middle = low + size // 2
        high = low + size if low + size < len(order) else len(order)
        axis, longest = first, 0.0
        for k in range(first, points.shape[1]):
            lowest, highest = np.inf, -np.inf
            for i in range(_SAMPLE):
                value = points[order[low + i * (high - low) // _SAMPLE], k]
                lowest = value if value < lowest else lowest
                highest = value if value > highest else highest
            if (highest - lowest) / units[k] > longest:
                axis, longest = k, (highest - lowest) / units[k]
        for i in range(low, high):
            keys[i] = points[order[i], axis]
        rounds = 2 * (64 - leading_zeros(size))  # Unlucky pivots cost a loose cell, never quadratic time.
        while low < middle < high and rounds:
            rounds -= 1
            a, b, c = keys[low], keys[(low + high) // 2], keys[high - 1]
            a, b = (a, b) if a < b else (b, a)
            pivot = a if c < a else (b if c > b else c)
            split = _partition(keys, order, low, high, pivot)
            if split == low:  # The pivot is the minimum: set its copies aside.
                split = _partition(keys, order, low, high, np.nextafter(pivot, np.inf))
                if split >= middle:
                    break
            low, high = (split, high) if split <= middle else (low, split)


@kernel(role="inline")
def _partition(keys: np.ndarray, order: np.ndarray, low: int, high: int, pivot: float) -> int:
    """Move the keys below the pivot to the front, and return where the others start."""
    split = np.uint64(low)  # Unsigned indices need no test for wrapping around.
    for i in range(np.uint64(low), np.uint64(high)):
        key, row = keys[i], order[i]
        keys[i], order[i] = keys[split], order[split]
        keys[split], order[split] = key, row
        split += np.uint64(key < pivot)
    return np.int64(split)  # type: ignore[return-value]

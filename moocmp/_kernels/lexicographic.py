"""Lexicographic order of points: NumPy's vectorized sort on approximate keys, then an exact repair."""

import numpy as np

from moocmp._kernels.jit import kernel

_ROUNDED_BITS = 31  # A float32 without its sign.


def lexicographic_order(points: np.ndarray, first: int = 0) -> np.ndarray:
    """The stable order of one or more points by their objectives from ``first`` on. O(m n log n)."""
    n = len(points)
    keys = np.empty(n, np.int64)
    index_bits = n.bit_length()
    _write_keys(points, first, index_bits, keys)
    keys.sort()
    _repair(points, first, index_bits, keys, np.empty(n, np.int64))
    return keys


@kernel
def _write_keys(points: np.ndarray, first: int, index_bits: int, keys: np.ndarray) -> None:
    """From the top bit down, a key holds the rounded first objective, some bits of the next, and the row.

    Values are measured from their minimum, so that they are not negative and their bits sort as they do.
    """
    second = first + (first + 1 < points.shape[1])
    least_x = least_y = np.inf
    for row in range(len(keys)):
        least_x = points[row, first] if points[row, first] < least_x else least_x
        least_y = points[row, second] if points[row, second] < least_y else least_y
    for row in range(len(keys)):
        x = np.int64(np.float32(points[row, first] - least_x + 0.0).view(np.int32))  # Adding 0.0 clears -0.0.
        y = np.int64(np.float32(points[row, second] - least_y + 0.0).view(np.int32))
        keys[row] = x << (_ROUNDED_BITS + 1) | (y << 1) >> index_bits << index_bits | row


@kernel(role="inline")
def _precedes(points: np.ndarray, first: int, a: int, b: int) -> bool:
    k = first
    while k < points.shape[1] - 1 and points[a, k] == points[b, k]:
        k += 1
    return (points[a, k] < points[b, k]) | ((points[a, k] == points[b, k]) & (a < b))


@kernel
def _repair(points: np.ndarray, first: int, index_bits: int, keys: np.ndarray, spare: np.ndarray) -> None:
    """Turn sorted keys into rows. Rows whose first objective rounded alike are merge sorted, bottom up."""
    n = len(keys)
    stop = 0
    while stop < n:
        start, rounded = stop, keys[stop] >> (_ROUNDED_BITS + 1)
        while stop < n and keys[stop] >> (_ROUNDED_BITS + 1) == rounded:
            keys[stop] &= (1 << index_bits) - 1
            stop += 1
        width = 1
        while width < stop - start:
            middle = start + width
            while middle < stop:
                if _precedes(points, first, keys[middle], keys[middle - 1]):
                    for i in range(width):
                        spare[i] = keys[middle - width + i]
                    left, right = 0, middle
                    end = middle + width if middle + width < stop else stop
                    while left < width:
                        from_right = right < end and _precedes(points, first, keys[right], spare[left])
                        keys[left + right - width] = keys[right] if from_right else spare[left]
                        right += from_right
                        left += 1 - from_right
                middle += 2 * width
            width *= 2

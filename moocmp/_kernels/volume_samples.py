"""Which point first dominates each of many random samples."""

import numpy as np

from moocmp._kernels.jit import kernel
from moocmp._kernels.volume_masks import MOST_BUCKETS, build_masks, first_below
from moocmp._validation import Floats, Integers


@kernel
def first_dominators(rows: Floats, upper: Floats, lowers: Floats, boxes: Integers, uniforms: Floats) -> Integers:
    """The first of ``rows`` that is below each sample, or their number. There are rows, and all are below ``upper``.

    Sample s lies at the shares ``uniforms[s]`` of the way from ``lowers[boxes[s]]`` to ``upper``.
    """
    n, d = rows.shape
    least, scale, first_buckets = np.empty(d), np.empty(d), np.empty((n, d), np.uint8)
    for j in range(d):
        least[j] = upper[j]
        for i in range(n):
            least[j] = min(least[j], rows[i, j])
        scale[j] = min((MOST_BUCKETS - 2) / (upper[j] - least[j]), 1e300)
        for i in range(n):
            first_buckets[i, j] = _bucket(rows[i, j], least[j], scale[j])
    masks = build_masks(first_buckets, MOST_BUCKETS)
    found, sample, buckets = np.empty(len(boxes), np.int64), np.empty(d), np.empty(d, np.uint8)
    for s in range(len(boxes)):
        box = np.uint64(boxes[s])
        for j in range(d):
            sample[j] = lowers[box, j] + uniforms[s, j] * (upper[j] - lowers[box, j])
            buckets[j] = _bucket(sample[j], least[j], scale[j])
        found[s] = first_below(rows, masks, sample, buckets, 0, n)
    return found


@kernel(role="inline")
def _bucket(value: float, least: float, scale: float) -> int:
    return int(min(max(0.0, (value - least) * scale + 1), MOST_BUCKETS - 1))


@kernel
def summed_gaps(heights: Floats, order: Integers, groups: Integers, n_groups: int, weights: Floats) -> Floats:
    """For groups a and b, the weighted sum over samples of ``max(h_i - h_j, 0)`` over runs i of a and j of b.

    ``order[s]`` sorts ``heights[s]``. On the way up, ``gaps[b]`` is the sum of the distances to b's runs below.
    """
    totals, gaps, counts = np.zeros((n_groups, n_groups)), np.empty(n_groups), np.empty(n_groups)
    for s in range(len(heights)):
        for b in range(n_groups):
            gaps[b] = counts[b] = 0.0
        previous = 0.0
        for i in range(len(groups)):
            run = np.uint64(order[s, i])
            a, step = np.uint64(groups[run]), (heights[s, run] - previous) * weights[s]
            previous = heights[s, run]
            for b in range(n_groups):
                gaps[b] += step * counts[b]
                totals[a, b] += gaps[b]
            counts[a] += 1.0
    return totals

"""The largest attainment difference under many relabelings at once.

A goal matters only through its set of attaining runs, a column of ``masks`` with one bit a run. Among the sets of
one size, the difference depends only on how many members a relabeling marks. These sets are strung into a route on
which each step swaps one run for another, so that the counts of a whole row of relabelings follow by one addition
and one subtraction.
"""

import numpy as np
from numpy import ndarray as Array

from moocmp._kernels.bits import leading_zeros, popcount, trailing_zeros
from moocmp._kernels.byte_rows import add, larger, load, smaller, store, subtract
from moocmp._kernels.jit import kernel

_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_CANDIDATES = 64


@kernel
def group_by_size(masks: Array, count: int, sizes: Array, ends: Array, out: Array) -> None:
    """Write the first ``count`` sets to the rows of ``out``, those of size k from ``ends[k]`` on, in their order."""
    for goal in range(count):
        row = np.uint64(ends[sizes[goal]])
        ends[sizes[goal]] += 1
        for word in range(len(masks)):
            out[row, word] = masks[word, goal]


@kernel(role="inline")
def _distance(sets: Array, first: int, second: int) -> int:
    total = 0
    for word in range(sets.shape[1]):
        total += popcount(sets[np.uint64(first), word] ^ sets[np.uint64(second), word])
    return total


@kernel(role="inline")
def _drop_repeats(sets: Array, slots: Array) -> int:
    """Move the first copy of each set to the front. ``slots`` is a hash table of zeros, a power of two long."""
    kept, shift = 0, np.uint64(leading_zeros(len(slots) - 1))
    for row in range(len(sets)):
        key = 0
        for word in range(sets.shape[1]):
            sets[kept, word] = sets[row, word]
            key = (key ^ (key >> 32) ^ sets[row, word]) * _GOLDEN
        slot = np.int64(np.uint64((key ^ (key >> 32)) * _GOLDEN) >> shift)
        while slots[slot] and _distance(sets, slots[slot] - 1, kept):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == 0:
            kept += 1
            slots[slot] = kept
    return kept


@kernel
def plan_route(sets: Array, slots: Array) -> tuple[int, int]:
    """Put the distinct sets, all of one size, at the front of ``sets``, each near the one before.

    Returns their number, and the swaps that lead from the first through all the others.
    """
    kept, swaps = _drop_repeats(sets, slots), 0
    for row in range(1, kept):
        nearest, least = row, _distance(sets, row - 1, row)
        for other in range(row + 1, min(row + _CANDIDATES, kept)):
            if least == 2:
                break
            distance = _distance(sets, row - 1, other)
            if distance < least:
                nearest, least = other, distance
        for word in range(sets.shape[1]):
            sets[row, word], sets[nearest, word] = sets[nearest, word], sets[row, word]
        swaps += least >> 1
    return kept, swaps


@kernel
def write_steps(sets: Array, steps: Array) -> None:
    """Spell out a route from the empty set. A step is: entering run + 1, leaving run + 1, whether a set is reached.

    ``steps`` starts as zeros, and 0 stands for no run.
    """
    entered = 0
    for row in range(len(sets)):
        left = entered
        for word in range(sets.shape[1]):
            now, before = sets[row, word], sets[row - 1, word] if row else 0
            bits = now & ~before
            while bits:
                steps[entered, 0] = 64 * word + trailing_zeros(bits) + 1
                entered += 1
                bits &= bits - 1
            bits = before & ~now
            while bits:
                steps[left, 1] = 64 * word + trailing_zeros(bits) + 1
                left += 1
                bits &= bits - 1
        steps[entered - 1, 2] = 1


@kernel
def walk_route(steps: Array, labels: Array, stride: int, blocks: int, most: Array, fewest: Array) -> None:
    """Raise ``most`` and lower ``fewest`` to each relabeling's extreme count of marked runs in the route's sets.

    Row ``block * stride + run + 1`` of ``labels`` holds a run's marks under one block of relabelings, and row
    ``block * stride`` holds zeros.
    """
    for block in range(blocks):
        base = block * stride
        count, high, low = load(labels, base), load(most, block), load(fewest, block)
        for step in range(len(steps)):
            count = add(count, subtract(load(labels, base + steps[step, 0]), load(labels, base + steps[step, 1])))
            if steps[step, 2]:
                high, low = larger(high, count), smaller(low, count)
        store(most, block, high)
        store(fewest, block, low)

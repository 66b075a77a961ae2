"""How many points of each run every other run weakly dominates."""

import numpy as np

from moocmp._kernels.jit import kernel

_WORDS = 4
_CHUNK = 64 * _WORDS


@kernel
def count_in_plane(last: np.ndarray, runs: np.ndarray, ends: np.ndarray, best: np.ndarray, counts: np.ndarray) -> None:
    """One or two objectives. O(points x runs).

    The points are in lexicographic order, with their ``last`` objective and their run; ``ends`` closes each group
    of equal points. ``best`` starts infinite and holds each run's least last objective so far. Adds to
    ``counts[j, i]`` the points of run j that run i covers.
    """
    start = 0
    for group in range(len(ends)):
        value = last[start]
        for point in range(start, ends[group]):
            best[runs[point]] = value if value < best[runs[point]] else best[runs[point]]
        for point in range(start, ends[group]):
            run = runs[point]
            for other in range(len(best)):
                counts[run, other] += best[other] <= value
        start = ends[group]


def count_by_masks(ranks: np.ndarray, start: int, stop: int, offsets: np.ndarray) -> np.ndarray:
    """For each run, its points that the rows ``start:stop`` cover. O(m x points x rows / 256).

    ``ranks[k, point]`` orders the points in objective k from 0, with equal ranks for equal values.
    """
    m, n = ranks.shape
    covered, counts = np.zeros(n, np.bool_), np.empty(len(offsets) - 1, np.int64)
    prefixes, places = np.zeros((m, _CHUNK + 1, _WORDS), np.int64), np.empty((m, n), np.uint16)
    for first in range(start, stop, _CHUNK):
        members = np.argsort(ranks[:, first : min(first + _CHUNK, stop)], axis=1)
        _mark_covered(ranks, first, members, prefixes, places, covered)
    _count_marks(covered, offsets, counts)
    return counts


@kernel
def _mark_covered(
    ranks: np.ndarray, first: int, members: np.ndarray, prefixes: np.ndarray, places: np.ndarray, covered: np.ndarray
) -> None:
    """Mark the points that a chunk covers. ``first + members[k]`` are its rows, from best to worst in objective k.

    ``prefixes[k, j]`` is the set of its j best members, one bit each, and ``places[k, rank]`` says how many members
    are no worse than that rank. A point is covered if its m prefixes share a member.
    """
    m, n = ranks.shape
    size = members.shape[1]
    for k in range(m):
        filled = 0
        for j in range(size + 1):
            end = ranks[k, first + members[k, j]] if j < size else n
            for rank in range(np.uint64(filled), np.uint64(end)):
                places[k, rank] = j
            filled = end
            if j < size:
                for word in range(_WORDS):
                    prefixes[k, j + 1, word] = prefixes[k, j, word]
                prefixes[k, j + 1, members[k, j] // 64] |= 1 << members[k, j] % 64
    for point in range(n):
        a = b = c = d = -1
        k = 0
        while k < m:
            j = places[k, ranks[k, point]]
            a &= prefixes[k, j, 0]
            b &= prefixes[k, j, 1]
            c &= prefixes[k, j, 2]
            d &= prefixes[k, j, 3]
            k += 1
        covered[point] |= (a | b | c | d) != 0


@kernel
def _count_marks(covered: np.ndarray, offsets: np.ndarray, counts: np.ndarray) -> None:
    for run in range(len(counts)):
        count = 0
        for point in range(np.uint64(offsets[run]), np.uint64(offsets[run + 1])):
            count += covered[point]
        counts[run] = count

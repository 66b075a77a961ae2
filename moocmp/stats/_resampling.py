"""Relabelings of pooled runs, shared by the permutation tests."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ALTERNATIVES = ("two-sided", "greater", "less")
MOST_RESAMPLES = 10_000_000


class Relabelings(NamedTuple):
    """``marks[i, j]`` is 1 if relabeling j puts pooled run i in the first group. Column 0 is the true labeling.

    A p-value is the share of columns whose statistic is at least column 0's. ``exact`` says that the columns are
    all the labelings that there are. The array is shared between callers: never write to it.
    """

    marks: NDArray[np.uint8]
    exact: bool


def enough_resamples(alpha: float) -> int:
    """The resamples that a test at this level needs."""
    return max(9999, math.ceil(round(20 / alpha, 6)))


@functools.lru_cache(maxsize=4)
def relabelings(m: int, n: int, n_resamples: int, seed: int, paired: bool = False) -> Relabelings:
    """Every way to relabel m and n runs if there are at most ``n_resamples + 1``, else that many random ones.

    With ``paired``, run i can only trade places with run m + i.
    """
    rng = np.random.default_rng(seed)
    if paired:
        exact = 2**m <= n_resamples + 1
        swaps = np.arange(2**m) >> np.arange(m)[:, None] & 1 if exact else rng.integers(2, size=(m, n_resamples + 1))
        swaps[:, 0] = 0
        return Relabelings(np.vstack([1 - swaps, swaps]).astype(np.uint8), exact)
    if math.comb(m + n, m) <= n_resamples + 1:
        subsets = np.array(list(itertools.combinations(range(m + n), m)))
        marks = np.zeros((m + n, len(subsets)), dtype=np.uint8)
        marks[subsets, np.arange(len(subsets))[:, None]] = 1
        return Relabelings(marks, True)
    marks = np.empty((m + n, n_resamples + 1), dtype=np.uint8)
    wanted = np.full(n_resamples + 1, m)
    for run in range(m + n):
        marks[run] = rng.integers(m + n - run, size=n_resamples + 1) < wanted
        wanted -= marks[run]
    marks[:, 0] = np.arange(m + n) < m
    return Relabelings(marks, False)

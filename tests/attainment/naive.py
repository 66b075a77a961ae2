"""Attainment by its definitions, on the full grid of coordinates."""

import itertools

import numpy as np


def tied_runs(rng, n_runs, width, side=6, most=5, least=0):
    """Runs on a small grid, with ties, duplicates, dominated points and empty runs. The first is never empty."""
    sizes = rng.integers(least, most + 1, n_runs)
    sizes[0] = max(1, sizes[0])
    return [rng.integers(side, size=(size, width)).astype(float) for size in sizes]


def axes(runs):
    return [np.unique(column) for column in np.concatenate(runs).T]


def grid(runs):
    return np.array(list(itertools.product(*axes(runs))))


def attained(runs, goals):
    """[goal, run]: whether the run has a point at least as good as the goal in every objective."""
    return np.array([(run[:, None] <= goals).all(axis=2).any(axis=0) for run in runs]).T


def surfaces(runs):
    """For each level from 1, the goals of the grid that reach it while no neighbor below does."""
    goals = grid(runs)
    counts = attained(runs, goals).sum(axis=1).reshape([len(axis) for axis in axes(runs)])
    below = np.zeros_like(counts)
    for axis in range(counts.ndim):
        below = np.maximum(below, counts - np.diff(counts, axis=axis, prepend=0))
    return [goals[((counts >= k) & (below < k)).ravel()] for k in range(1, len(runs) + 1)]


def difference(a, b, goals):
    return (len(b) * attained(a, goals).sum(axis=1) - len(a) * attained(b, goals).sum(axis=1)) / (len(a) * len(b))


def every_labeling(m, n, paired=False):
    """[run, labeling]: whether the run is given to a. The true labeling comes first."""
    if paired:
        kept = np.array(list(itertools.product([True, False], repeat=m))).T
        return np.vstack([kept, ~kept])
    return np.array([np.isin(range(m + n), chosen) for chosen in itertools.combinations(range(m + n), m)]).T


def null_maxima(runs, labelings, alternative="two-sided", order=1):
    """The largest difference under each labeling."""
    rows = np.unique(attained(runs, grid(runs)), axis=0)
    if order == 2:
        rows = np.unique((rows[:, None] & rows).reshape(-1, len(runs)), axis=0)
    m = int(labelings[:, 0].sum())
    n = len(runs) - m
    scores = rows.astype(float) @ np.where(labelings, float(n), -m)
    scores = {"two-sided": abs(scores), "greater": scores, "less": -scores}[alternative]
    return scores.max(axis=0, initial=0) / (m * n)


def rows_in_order(points):
    return points[np.lexsort(points.T[::-1])]

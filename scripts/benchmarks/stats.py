"""Exact Mann-Whitney beside SciPy's only way to respect ties at this size."""

import math

import scipy.stats

from benchmarks._harness import Cell, Row
from moocmp import stats

RESAMPLES = 9999


def scipy_permutation(x, y):
    method = scipy.stats.PermutationMethod(n_resamples=RESAMPLES, rng=0)
    return scipy.stats.mannwhitneyu(x, y, method=method)


def within_sampling_error(ours, theirs):
    """With equal sizes the null is symmetric, so SciPy's doubled tail estimates the same probability."""
    assert ours.statistic == theirs.statistic
    error = 2 * math.sqrt(ours.pvalue / 2 * (1 - ours.pvalue / 2) / RESAMPLES)
    assert abs(ours.pvalue - theirs.pvalue) <= 5 * error + 10 / RESAMPLES


def cells():
    shapes = {
        "3 levels": lambda rng: rng.integers(3, size=(2, 30)),
        "10 levels": lambda rng: rng.integers(10, size=(2, 30)),
        "a few ties": lambda rng: rng.normal(size=(2, 30)).round(1),
        "mostly tied": lambda rng: rng.geometric(0.8, size=(2, 30)),
        "shifted": lambda rng: rng.normal([[0], [1]], size=(2, 30)).round(1),
    }
    for name, draw in shapes.items():
        yield Cell(
            f"30 v 30, {name}",
            lambda rng, draw=draw: tuple(draw(rng).astype(float)),
            stats.mann_whitney,
            {"SciPy": scipy_permutation},
            within_sampling_error,
        )


ROWS = [Row("Mann-Whitney, exact with ties", 50, cells)]

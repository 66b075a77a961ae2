"""Attainment surfaces, their differences, and the test on them."""

import functools
import itertools

import moocore
import numpy as np

import moocmp

from . import _scripted
from ._harness import Cell, Row
from ._inputs import SHARED, jmetal_runs, runs, shared_runs

RESAMPLES = 9999
REAL_PAIRS = {"ALG": ("ALG_1_dat.xz", "ALG_2_dat.xz"), "wrots": ("wrots_l100w10_dat", "wrots_l10w100_dat")}


def table(fronts):
    """The peer's input: all points, with the run in a last column. Making it is not timed."""
    return np.column_stack([np.vstack(fronts), np.repeat(np.arange(1, len(fronts) + 1), list(map(len, fronts)))])


def afresh(rng, fronts):
    return [fronts[run].copy() for run in rng.permutation(len(fronts))]


def drawn(shape, n_runs, n, m):
    return lambda rng: runs(rng, shape, n_runs, n, m)


def real(name):
    return lambda rng: afresh(rng, shared_runs(name))


def surfaces_cell(name, draw):
    def make(rng):
        fronts = draw(rng)
        rows = table(fronts)
        return fronts, rows[:, :-1].copy(), rows[:, -1].astype(int)

    def ours(fronts, points, sets):
        attainment = moocmp.eaf(fronts)
        return [attainment.surface(k) for k in range(1, len(fronts) + 1)]

    def check(surfaces, theirs):
        levels = np.round(theirs[:, -1] * len(surfaces) / 100).astype(int)
        np.testing.assert_array_equal(list(map(len, surfaces)), np.bincount(levels)[1:])
        sums = np.column_stack([np.bincount(levels, column)[1:] for column in theirs[:, :-1].T])
        np.testing.assert_allclose([surface.sum(axis=0) for surface in surfaces], sums)

    return Cell(name, make, ours, {"moocore": lambda fronts, points, sets: moocore.eaf(points, sets)}, check)


def difference_cell(name, draw_a, draw_b):
    def make(rng):
        a, b = draw_a(rng), draw_b(rng)
        return a, b, table(a), table(b)

    def ours(a, b, *tables):
        difference = moocmp.eaf_difference(a, b)
        return difference.rectangles, difference.values, len(a)

    def check(found, theirs):
        rectangles, values, n_runs = found
        limit = 2 * np.abs(rectangles[np.isfinite(rectangles)]).max()

        def moments(boxes, heights):
            areas = np.diff(np.minimum(boxes, limit).reshape(-1, 2, 2), axis=1).prod(axis=2).ravel()
            return areas @ np.maximum(heights, 0), areas @ np.minimum(heights, 0) ** 2

        np.testing.assert_allclose(moments(rectangles, values * n_runs), moments(theirs[:, :4], theirs[:, 4]))

    return Cell(name, make, ours, {"moocore": lambda a, b, x, y: moocore.eafdiff(x, y, rectangles=True)}, check)


def plane_cells():
    sizes = [("concave", 10, 100), ("convex", 10, 1000), ("linear", 30, 100), ("disconnected", 30, 500)]
    for shape, n_runs, n in [*sizes, ("integer", 60, 200), ("concave", 90, 200), ("convex", 180, 100)]:
        draw, half = drawn(shape, n_runs, n, 2), drawn(shape, n_runs // 2, n, 2)
        yield surfaces_cell(f"surfaces, {shape}, {n_runs} x {n}", draw)
        yield difference_cell(f"difference, {shape}, {n_runs} x {n}", half, half)
    if SHARED.is_dir():
        for name, (first, second) in REAL_PAIRS.items():
            yield surfaces_cell(f"surfaces, {first}", real(first))
            yield difference_cell(f"difference, {name}", real(first), real(second))


def space_cells():
    sizes = [("concave", 10, 100), ("convex", 10, 500), ("linear", 30, 100), ("degenerate", 30, 100)]
    for shape, n_runs, n in [*sizes, ("disconnected", 20, 100), ("integer", 30, 100), ("concave", 60, 100)]:
        yield surfaces_cell(f"{shape}, {n_runs} x {n}", drawn(shape, n_runs, n, 3))
    if SHARED.is_dir():
        yield surfaces_cell("jMetal, DTLZ2, 30 runs", lambda rng: afresh(rng, min(jmetal_runs("DTLZ2").items())[1]))


def scripted_test(a, b, seed):
    """The best short script: moocore's surfaces give the goals, and a matrix product the relabeled differences."""
    fronts = [moocore.filter_dominated(front) for front in a + b]
    rng = np.random.default_rng(seed)
    goals = _scripted.goals_for(fronts, rng)
    attained = np.array([_scripted.attained(front, goals) for front in fronts], dtype=np.float32).T
    truth = np.repeat([len(b), -len(a)], [len(a), len(b)]).astype(np.float32)
    weights = np.vstack([truth, rng.permuted(np.tile(truth, (RESAMPLES, 1)), axis=1)]).T
    return float(np.abs(attained @ truth).max()) / (len(a) * len(b)), _scripted.permutation_pvalue(attained, weights)


def permutation_cells():
    seeds = itertools.count(1)  # A new seed for each call, so that no relabelings are reused.

    def make(draw_a, draw_b, rng):
        return draw_a(rng), draw_b(rng), next(seeds)

    def ours(a, b, seed):
        return moocmp.stats.eaf_test(a, b, n_resamples=RESAMPLES, rng=seed, n_jobs=1)

    def check(result, theirs):
        np.testing.assert_allclose(result.statistic, theirs[0])
        np.testing.assert_allclose(result.pvalue, theirs[1], atol=0.035)  # Five standard errors at most.

    sizes = [("concave", 10, 10, 50), ("linear", 10, 20, 100), ("integer", 20, 20, 100), ("convex", 30, 30, 100)]
    draws = {f"{s}, {m} against {n} x {size}": (drawn(s, m, size, 2), drawn(s, n, size, 2)) for s, m, n, size in sizes}
    if SHARED.is_dir():
        draws |= {name: tuple(map(real, files)) for name, files in REAL_PAIRS.items()}
    for name, pair in draws.items():
        yield Cell(name, functools.partial(make, *pair), ours, {"moocore and NumPy": scripted_test}, check)


ROWS = [
    Row("EAF and EAF difference, 2 objectives", 10, plane_cells),
    Row("EAF, 3 objectives", 10, space_cells),
    Row("EAF test, 10,000 permutations", 50, permutation_cells),
]

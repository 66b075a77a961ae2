"""The nondominated filter, Pareto ranks, and dominance between runs."""

import functools
import itertools

import moocore
import numpy as np

import moocmp
from benchmarks._harness import Cell, Row
from benchmarks._inputs import SHAPES, SHARED, front, jmetal_runs, runs, shared_runs

SIZES = {2: (200, 10**4, 10**6), 3: (200, 10**4, 10**5), 4: (200, 2000, 30_000), 5: (200, 10**4), 10: (200, 10**4)}
RUN_SIZES = (2, 100), (3, 100), (5, 200), (2, 200), (4, 150)
RUNS = [(m, n, shape) for (m, n), shape in zip(itertools.cycle(RUN_SIZES), SHAPES * 2)]
FEW = [(2, 100, "linear"), (5, 100, "convex")]  # Broadcasting pair by pair takes many seconds a cell.


def real_studies():
    """Names, and functions that load the runs."""
    if SHARED.is_dir():
        yield (
            "wrots, 2 objectives",
            lambda: shared_runs("wrots_l100w10_dat")[:75] + shared_runs("wrots_l10w100_dat")[:75],
        )
        for problem in ("DTLZ2", "WFG1"):
            yield f"{problem}, 3 objectives", lambda p=problem: list(itertools.chain(*jmetal_runs(p).values()))


def point_cells(ours, peer):
    cell = functools.partial(Cell, ours=ours, peers={"moocore": peer}, check=np.testing.assert_array_equal)
    shapes = itertools.cycle(SHAPES)
    for m, sizes in SIZES.items():
        for n in sizes:
            for shape in ("cloud", next(shapes), next(shapes)):
                yield cell(f"{m} objectives, {n:,} {shape}", lambda rng, s=shape, n=n, m=m: (front(rng, s, n, m),))
    yield cell("3 objectives, 1,000,000 cloud", lambda rng: (front(rng, "cloud", 10**6, 3),))
    for name, load in real_studies():
        yield cell(f"{name}, pooled", lambda rng, load=load: (rng.permutation(np.vstack(load())),))


def run_cells(ours, peers, cases, n_real=None):
    for m, n, shape in cases:
        yield Cell(f"{m} objectives, {n} {shape}", functools.partial(drawn_runs, shape, n, m), ours, peers)
    for name, load in itertools.islice(real_studies(), n_real):
        yield Cell(name, lambda rng, load=load: ([rng.permutation(run) for run in load()],), ours, peers)


def drawn_runs(shape, n, m, rng):
    return (runs(rng, shape, 150, n, m),)


def ranks_by_epsilon(fronts):
    covers = np.array([[moocore.epsilon_additive(a, b) <= 0 for b in fronts] for a in fronts])
    return 1 + (covers & ~covers.T).sum(axis=0)


def coverage_by_columns(fronts):
    """One run against all points, an objective at a time: many times faster than broadcasting pair by pair."""
    columns, sizes = np.vstack(fronts).T.copy(), [len(run) for run in fronts]
    counts = []
    for run in fronts:
        covers = run[:, 0, None] <= columns[0]
        for k in range(1, len(columns)):
            covers &= run[:, k, None] <= columns[k]
        counts.append(np.add.reduceat(covers.any(axis=0), np.cumsum([0, *sizes[:-1]])))
    return np.array(counts) / sizes


def coverage_by_pairs(fronts):
    return np.array([[(a[:, None] <= b).all(axis=2).any(axis=0).mean() for b in fronts] for a in fronts])


def our_ranks(fronts):
    return moocmp.dominance_ranks(fronts, n_jobs=1)[0]


def our_coverage(fronts):
    return moocmp.indicator_matrix(fronts, fronts, "coverage", n_jobs=1)


ROWS = [
    Row("Nondominated filter", 3, lambda: point_cells(moocmp.is_nondominated, moocore.is_nondominated)),
    Row("Pareto rank", 3, lambda: point_cells(moocmp.pareto_rank, moocore.pareto_rank)),
    Row("Dominance ranks of 150 runs", 30, lambda: run_cells(our_ranks, {"moocore": ranks_by_epsilon}, RUNS)),
    Row("Coverage matrix, 150 x 150", 100, lambda: run_cells(our_coverage, {"NumPy": coverage_by_pairs}, FEW, 1)),
    Row(
        "Coverage matrix, against tuned NumPy", 1, lambda: run_cells(our_coverage, {"NumPy": coverage_by_columns}, RUNS)
    ),
]

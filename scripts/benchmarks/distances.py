"""Indicators of one front against a reference set."""

import functools
import itertools

import moocore
import numpy as np

import moocmp
from benchmarks._harness import Cell, Row
from benchmarks._inputs import SHAPES, SHARED, front, jmetal_runs, runs, shared_runs


def drawn(shape, n, m, rng):
    ref_set = front(rng, shape, 10**4, m)
    (run,) = runs(rng, "linear" if shape == "integer" else shape, 1, n, m)
    return (np.round(run * ref_set.sum(axis=1).mean()) if shape == "integer" else run), ref_set


def real(load, rng):
    """One run as it was saved, against 10,000 points of all runs."""
    fronts = load()
    pooled = np.vstack(fronts)
    return fronts[rng.integers(len(fronts))], pooled[np.sort(rng.permutation(len(pooled))[: 10**4])]


def cells(ours, peer):
    cell = functools.partial(Cell, ours=ours, peers={"moocore": peer})
    shapes = itertools.cycle(SHAPES[:5] + SHAPES[::-1])
    for m, n in itertools.product((2, 3, 5, 10), (10, 100, 1000)):
        for shape in dict.fromkeys([next(shapes), next(shapes)]):
            yield cell(f"{m} objectives, {n:,} {shape}", functools.partial(drawn, shape, n, m))
    if SHARED.is_dir():
        yield cell("ALG_1, 2 objectives", functools.partial(real, lambda: shared_runs("ALG_1_dat.xz")))
        dtlz2 = functools.partial(real, lambda: list(itertools.chain(*jmetal_runs("DTLZ2").values())))
        yield cell("DTLZ2, 3 objectives", dtlz2)


ROWS = [
    Row("IGD", 8, lambda: cells(moocmp.igd, moocore.igd)),
    Row("IGD+", 8, lambda: cells(moocmp.igd_plus, moocore.igd_plus)),
    Row("Epsilon", 2, lambda: cells(moocmp.epsilon_additive, moocore.epsilon_additive)),
]

"""``compare`` beside the same evidence scripted on moocore, NumPy and SciPy, and what a second core gains."""

import functools
import time

import numpy as np

import moocmp
from benchmarks import _inputs, _scripted
from benchmarks._harness import Cell, Row


def _study(shape, n, m, rng):
    """Five algorithms, from one plainly best to two that are equal."""
    gaps = (0.01, 0.02, 0.02, 0.025, 0.05)
    return ({f"A{k}": _inputs.runs(rng, shape, 30, n, m, gap) for k, gap in enumerate(gaps)},)


def _real(problem, rng):
    return ({name: [rng.permutation(run) for run in runs] for name, runs in _inputs.jmetal_runs(problem).items()},)


def _same_evidence(ours, theirs):
    pvalues, values, coverage, _ = theirs
    result = ours.result()
    for pair in result.pairs:
        first, second = (slice(30 * k, 30 * k + 30) for k in map(ours.algorithms.index, (pair.a, pair.b)))
        np.testing.assert_allclose(pair.coverage[0], coverage[first, second].mean(), atol=1e-9)
        np.testing.assert_allclose(pair.test("dominance").pvalue, pvalues[pair.a, pair.b]["dominance"], atol=0.025)
    if not result.scaling.n_outliers:  # The script lets outliers set the bounds.
        for scores in result.scores:
            np.testing.assert_allclose(np.concatenate(list(scores.values.values())), values[scores.name], atol=1e-9)


def _cells():
    ours, peers = functools.partial(moocmp.compare, n_jobs=1), {"script": _scripted.compare}
    for shape, n, m in [
        ("concave", 100, 2),
        ("disconnected", 200, 2),
        ("linear", 100, 3),
        ("concave", 200, 3),
        ("concave", 100, 5),
        ("linear", 200, 5),
    ]:
        yield Cell(
            f"{shape}, {m} objectives, {n} points", functools.partial(_study, shape, n, m), ours, peers, _same_evidence
        )
    for problem in ("DTLZ2", "WFG1") if _inputs.SHARED.is_dir() else ():
        yield Cell(f"jMetal's {problem}", functools.partial(_real, problem), ours, peers, _same_evidence)


def _same(ours, theirs):
    assert ours == theirs


def _thread_cells():
    ours, peers = functools.partial(moocmp.compare, n_jobs=2), {"one core": functools.partial(moocmp.compare, n_jobs=1)}
    for problems, n, m in [(16, 100, 2), (16, 100, 3), (4, 200, 5), (1, 200, 5)]:

        def make(rng, problems=problems, n=n, m=m):
            return ({f"P{k}": _study("concave", n, m, rng)[0] for k in range(problems)},)

        yield Cell(f"{problems} x {m} objectives", make, ours, peers, _same)


ROWS = [Row("compare", 20, _cells), Row("compare on two cores, against one", 1.7, _thread_cells, time.perf_counter)]

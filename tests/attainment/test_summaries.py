import itertools

import moocore
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import moocmp

from . import naive
from .peer import labeled, read_runs


def unit_cells(width):
    """The best corner of each unit cell between the origin and a reference point of 6."""
    return np.array(list(itertools.product(range(6), repeat=width)), float)


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("n_runs", [1, 2, 7, 20])
def test_vorobev_equals_counting_cells(n_runs, width):
    rng = np.random.default_rng([n_runs, width])
    for _ in range(5):
        runs, signs = naive.tied_runs(rng, n_runs, width), rng.choice([-1, 1], width)
        attained = naive.attained(runs, unit_cells(width))
        counts = attained.sum(axis=1)
        level = max(k for k in range(1, n_runs + 1) if (counts >= k).sum() * n_runs >= attained.sum())
        found = moocmp.vorobev([run * signs for run in runs], 6 * signs, maximize=signs < 0)
        assert (found.level, found.threshold) == (level, level / n_runs)
        assert found.mean_hypervolume == pytest.approx(attained.sum() / n_runs)
        assert found.deviation == pytest.approx((attained != (counts >= level)[:, None]).sum() / n_runs)
        assert_array_equal(naive.rows_in_order(found.expectation * signs), naive.surfaces(runs)[level - 1])


def test_equal_runs_are_their_own_expectation_despite_rounding():
    front = np.random.default_rng(0).dirichlet(np.ones(3), 30)
    found = moocmp.vorobev([front] * 7, 1.1)
    assert (found.threshold, found.deviation) == (1, pytest.approx(0, abs=1e-12))


def test_vorobev_agrees_with_moocore(shared):
    runs = read_runs(shared / "fronts" / "wrots_l100w10_dat")
    reference = np.vstack(runs).max(axis=0)
    ours, theirs = moocmp.vorobev(runs, reference), moocore.vorob_t(*labeled(runs), ref=reference)
    assert ours.mean_hypervolume == pytest.approx(theirs["avg_hyp"])
    assert ours.threshold * 100 == pytest.approx(theirs["threshold"], abs=1)  # Its bisection ends on either side.
    assert ours.deviation == pytest.approx(moocore.vorob_dev(*labeled(runs), ref=reference, ve=ours.expectation))


@pytest.mark.parametrize(("width", "measure"), [(1, "height"), (2, "height"), (3, "height"), (2, "area")])
def test_largest_difference_equals_the_grid(width, measure):
    rng = np.random.default_rng(width)
    groups = {name: naive.tied_runs(rng, size, width) for name, size in zip("wxyz", (4, 7, 5, 70), strict=True)}
    sizes = {
        pair: abs(naive.difference(groups[pair[0]], groups[pair[1]], unit_cells(width)))
        for pair in itertools.combinations(groups, 2)
    }
    expected = {pair: size.max() if measure == "height" else size.sum() for pair, size in sizes.items()}
    flipped = {name: [-run for run in runs] for name, runs in groups.items()}
    reference = -6 if measure == "area" else None
    found = moocmp.largest_eaf_difference(flipped, measure=measure, ref_point=reference, maximize=True)
    assert found.values == pytest.approx(expected)
    assert found.pair == max(expected, key=expected.get)
    assert found.exact


def test_largest_difference_on_sampled_goals():
    found = moocmp.largest_eaf_difference([[[[1] * 5], [[2] * 5]], [[[1] * 5]], [[[2] * 5]]])
    assert (found.pair, found.value, found.exact) == ((1, 2), 1, False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: moocmp.vorobev([[[1, 2, 3, 4]]], 5), "at most 3 objectives"),
        (lambda: moocmp.vorobev([[]], [5, 5]), "all runs are empty"),
        (lambda: moocmp.vorobev([[[1, 2]]], [5, 1]), "no point is better"),
        (lambda: moocmp.largest_eaf_difference([[[[1, 2]]]]), "at least 2 algorithms"),
        (lambda: moocmp.largest_eaf_difference([[[1, 2]], [[2, 1]]]), r"algorithms\[0\] is a single front"),
        (lambda: moocmp.largest_eaf_difference([[[[1, 2]]]] * 2, ref_point=3), "go together"),
        (lambda: moocmp.largest_eaf_difference([[[[1, 2, 3]]]] * 2, measure="area", ref_point=4), "needs 2 objectives"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(moocmp.InputError, match=message):
        call()

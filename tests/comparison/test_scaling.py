import numpy as np
import pytest

import moocmp
from tests.comparison.studies import ladder


def scaling(points, **options):
    return moocmp.compare({"A": [points], "B": [points]}, **options).result().scaling


def test_the_bounds_are_the_users_then_the_reference_sets_then_the_pooled_fronts():
    points, ref_set = [[1, 5], [3, 2], [9, 9]], [[0, 4], [2, 0], [7, 7]]
    assert (scaling(points).ideal, scaling(points).nadir) == ([1, 2], [3, 5])
    assert scaling(points, ref_sets=ref_set).nadir == [7, 7]
    assert scaling(points, ref_sets=ref_set, bounds=([0, 0], [10, 20])).ref_point == [11, 22]


@pytest.mark.parametrize("bounds", [([10, 0], [0, 20]), ([0, 0], [10, 20])])
def test_bounds_of_a_maximized_objective(bounds):
    found = scaling([[1, 5], [3, 8]], maximize=[True, False], bounds=bounds)
    assert (found.ideal, found.nadir, found.ref_point) == ([10, 0], [0, 20], [-1, 22])


def test_barely_nondominated_points_do_not_set_the_bounds():
    simplex = np.random.default_rng(0).dirichlet(np.ones(3), 200) / 2
    outliers = [[-1e-9, -1e-9, 400], [30, -1e-12, -1e-12]]
    found = scaling(np.vstack([simplex, np.eye(3) / 2, outliers]))
    assert found.nadir == pytest.approx([0.5] * 3)
    assert found.n_outliers == 2


def test_a_steep_but_real_end_keeps_its_place():
    x = np.linspace(0, 1, 2001) ** 4
    assert scaling(np.column_stack([x, 1 - np.sqrt(x)])).nadir == [1, 1]


def test_an_objective_without_a_range():
    comparison = moocmp.compare({"A": [[[0, 1, 5, 7], [1, 0, 5, 7]]], "B": [[[2, 2, 9, 7]]]})
    found = comparison.result().scaling
    assert (found.widened, found.left_out, found.nadir) == (["f3"], ["f4"], [1, 1, 9, 7])
    assert comparison.result().scores[0].values["A"] == pytest.approx([(1.1**2 - 1) * 1.1])


def test_a_huge_penalty_is_only_a_bad_run():
    data = ladder(names="AB")
    data["B"][0] = np.full((1, 2), 1e308)
    comparison = moocmp.compare(data)
    assert comparison.verdicts.verdict[0] == "better"
    assert np.isfinite(comparison.indicators.value).all()


def test_the_indicator_table_repeats_the_comparison():
    table = moocmp.indicator_table(ladder())
    long = moocmp.compare(ladder()).indicators
    for name in ("hypervolume", "epsilon_additive", "igd_plus"):
        assert table[name].tolist() == long.query("indicator == @name").value.tolist()


def test_the_indicator_table_in_the_users_units():
    table = moocmp.indicator_table(
        {"A": [[[10, 3], [6, 1], [5, 5]], None]},
        maximize=[True, False],
        indicators=["hv", "epsilon_additive", "epsilon_multiplicative"],
        ref_point=[0, 4],
        ref_sets=[[12, 1]],
    )
    assert table.iloc[:, 3:].to_numpy().tolist() == [[2, 10 + 6 * 2, 2, 2], [0, 0, np.inf, np.inf]]

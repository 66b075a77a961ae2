"""Does the conclusion depend on the reference point, or on the budget?"""

import numpy as np

import moocmp
from tests.comparison.studies import ladder, overtaking, sphere_runs, with_history


def test_a_winner_that_changes_with_the_margin_is_flagged():
    rng = np.random.default_rng(0)
    # With the reference point r, the knee has (r - 0.2)² and the ends r² - 1, so the knee wins while r < 2.6.
    knee = [np.array([[0.2, 0.2]]) + rng.random() * 1e-3 for _ in range(10)]
    ends = [np.array([[0, 1.0], [1.0, 0]]) + rng.random() * 1e-3 for _ in range(10)]
    comparison = moocmp.compare({"knee": knee, "ends": ends})
    table = comparison.sensitivity.set_index("variant")
    assert table.winner.to_dict() == {"margin 0.01": "a", "margin 0.5": "a", "margin 1": "a"}
    wide = moocmp.compare({"knee": knee, "ends": ends}, sensitivity=[0.5, 2])
    assert wide.sensitivity[["winner", "changed"]].to_numpy().tolist() == [["a", False], ["b", True]]
    assert "depends on the reference point" in " ".join(str(wide).split())
    assert "depends on the reference point" not in " ".join(str(comparison).split())


def test_each_recheck_is_the_decision_that_those_settings_give():
    data = ladder(3, "ABCD", step=0.012)
    ref_set = [[0, 3], [3, 0]]
    table = moocmp.compare(data, ref_sets=ref_set, indicators="hypervolume").sensitivity
    variants = {"pooled front": {}} | {f"margin {x:g}": {"margin": x, "ref_sets": ref_set} for x in (0.01, 0.5, 1)}
    for variant, options in variants.items():
        tests = moocmp.compare(data, indicators="hypervolume", **options).tests.query("test == 'hypervolume'")
        expected = tests.favors.where(tests.pvalue_adjusted <= 0.05, "none")
        assert table.winner[table.variant == variant].tolist() == expected.tolist()
    assert table.winner.nunique() > 1


def test_the_verdict_at_an_earlier_budget():
    verdicts = [moocmp.compare(overtaking(), at=at).verdicts.verdict[0] for at in (250, 300, None)]
    assert verdicts == ["better", "undecided", "worse"]


def test_who_leads_from_when():
    leads = moocmp.compare(overtaking(), bounds=(0, 1.5)).leads
    assert leads.iloc[:, 1:].to_numpy().tolist() == [["fast", "slow", 100, 200], ["slow", "fast", 400, 500]]


def test_being_recorded_less_often_is_no_lag():
    final = sphere_runs(np.random.default_rng(0))
    often, seldom = range(100, 1001, 100), (500, 1000)
    data = {
        name: with_history([[run * (1.1 - n / 10_000) for run in final] for n in budgets], list(budgets))
        for name, budgets in (("often", often), ("seldom", seldom))
    }
    record = moocmp.compare(data).result().convergence
    assert (record.evaluations, record.leads) == ([500, 1000], [])


def test_unequal_budgets_are_stated():
    data = ladder(names="AB")
    budgets = {"A": 5000, "B": 1000}
    text = str(moocmp.compare({name: moocmp.Runs(data[name], evaluations=[n] * 12) for name, n in budgets.items()}))
    assert "budgets are unequal, in evaluations: A 5,000; B 1,000" in " ".join(text.split())


def test_a_checkpoint_that_a_test_cannot_take_costs_no_verdict():
    data = {
        name: with_history([[np.empty((0, 2)), *runs[1:]], runs], [100, 200])
        for name, runs in ladder(names="AB").items()
    }
    comparison = moocmp.compare(data, test="welch_t", indicators="igd_plus")
    assert (comparison.verdicts.verdict[0], comparison.leads.start.tolist()) == ("better", [200])

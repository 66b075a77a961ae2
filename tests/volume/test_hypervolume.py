import moocore
import numpy as np
import pytest

import moocmp
from moocmp.indicators import volume
from moocmp.runs import Packed
from tests.volume import naive

OBJECTIVES = range(1, 11)


@pytest.mark.parametrize("m", [*OBJECTIVES, 17, 40])
def test_matches_the_definition_on_grids(m):
    rng = np.random.default_rng(m)
    for n in [*range(9), *range(9)]:
        front = naive.grid(rng, n, m)
        assert moocmp.hypervolume(front, 4) == pytest.approx(naive.hypervolume(front, [4] * m), rel=1e-14, abs=0)


@pytest.mark.parametrize("m", OBJECTIVES)
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, -1e3), (1, 1e12), (1e-12, -1e-12)])
def test_extreme_values(m, scale, shift):
    front, ref_point = naive.sphere(np.random.default_rng(m), 7, m) * scale + shift, np.full(m, 1.1 * scale + shift)
    expected = float(naive.hypervolume(front, ref_point))
    assert moocmp.hypervolume(front, ref_point) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize("m", OBJECTIVES)
def test_directions_order_and_array_kinds(m):
    rng = np.random.default_rng(m)
    front, maximize = naive.grid(rng, 20, m), rng.random(m) < 0.5
    expected, signs = moocore.hypervolume(front, ref=np.full(m, 4)), np.where(maximize, -1, 1)
    frozen = front.copy()
    frozen.flags.writeable = False
    for variant in (front, frozen, front.astype(np.int8), np.asfortranarray(front), front[::-1], front[:, ::-1]):
        assert moocmp.hypervolume(variant, [4] * m) == expected
    assert moocmp.hypervolume(front * signs, 4 * signs, maximize=maximize) == expected
    np.testing.assert_array_equal(front, frozen)


@pytest.mark.parametrize("m", [1, 2, 3, 5, 7])
def test_batches_match_single_calls_on_any_number_of_threads(m, monkeypatch):
    rng, ref_point = np.random.default_rng(m), np.full(m, 1.1)
    fronts = [naive.sphere(rng, n, m) for n in (100, 0, 1, 150, 30)]
    monkeypatch.setattr(volume, "SLICE", 500_000)
    expected = [moocmp.hypervolume(front, ref_point) for front in fronts]
    for n_jobs in (1, 3):
        assert volume.hypervolumes(Packed.of(fronts), ref_point, n_jobs).tolist() == expected

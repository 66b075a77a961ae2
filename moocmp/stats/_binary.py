"""Permutation tests on scores between runs: the mean, over pairs of a run from each side, of an antisymmetric score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moocmp._kernels.permutations import cross_moments, value_moments
from moocmp._validation import Floats, Integers
from moocmp.stats._canonical import label_free_order, order_by
from moocmp.stats._ranks import merge_ties
from moocmp.stats._resampling import relabelings
from moocmp.stats._result import Result
from moocmp.stats._samples import ALL_EQUAL

Marks = NDArray[np.uint8]
Moments = Callable[[Marks, int, int], tuple[Floats, Floats]]
"""The mean score and its variance, for a range of the relabelings."""

SAME = 1e-12  # Statistics of size about 1 that are this close count as equal.
_CELLS_AT_ONCE = 2**15


@dataclass(frozen=True, kw_only=True)
class PermutationResult(Result):
    """``effect`` is the mean score, positive if it favors the first side. ``exact``: no seed was involved."""

    effect: float
    exact: bool


def score_test(
    scores: Floats,
    m: int,
    *,
    n_resamples: int,
    seed: int,
    alternative: str = "two-sided",
    studentize: bool = True,
    paired: bool = False,
) -> PermutationResult:
    """Test the mean of ``scores[i, j]`` over the first m runs i and the other runs j, by relabeling runs.

    The scores are antisymmetric, and larger favors i. An infinite one counts as twice the largest finite one, and NaN
    (the difference of equal infinities) as 0. The statistic is the mean; studentizing changes only the p-value.
    """
    if not np.isfinite(scores).all():
        beyond = 2 * np.abs(scores[np.isfinite(scores)]).max(initial=0.0) or 1.0
        scores = np.nan_to_num(scores, nan=0.0, posinf=beyond, neginf=-beyond)
    unit = float(np.abs(scores).max())
    if unit == 0:
        return _result(0.0, 1.0, ALL_EQUAL, studentize, paired)
    order = label_free_order(scores / unit, paired)
    ordered = scores[order][:, order] / unit
    totals = ordered.sum(axis=1)

    def moments(marks: Marks, start: int, stop: int) -> tuple[Floats, Floats]:
        first, second = _sizes(marks)
        in_first = marks[:, start:stop].astype(float)
        if not studentize:
            return totals @ in_first / (first * second), np.zeros(stop - start)
        against_first = ordered @ in_first
        if paired:
            shares = np.where(in_first, totals[:, None] - against_first, -against_first) / first
            by_pair = shares[:first] + shares[first:]
            return by_pair.mean(axis=0) / 2, by_pair.var(axis=0) / max(1, first - 1)
        sums = np.zeros((3, stop - start))
        cross_moments(against_first, totals, marks, start, sums)
        total, first_squares, second_squares = sums
        variance = _variance_of_mean(total, first_squares, first) / second**2
        return total / (first * second), variance + _variance_of_mean(total, second_squares, second) / first**2

    pvalue, how = _pvalue(moments, order, m, n_resamples, seed, alternative, studentize, paired, len(scores))
    return _result(_mean(scores[:m, m:]), pvalue, how, studentize, paired)


def value_test(
    values: Floats,
    m: int,
    *,
    n_resamples: int,
    seed: int,
    alternative: str = "two-sided",
    studentize: bool = True,
    paired: bool = False,
) -> PermutationResult:
    """:func:`score_test` on the scores ``values[i] - values[j]``, in O(N) time a relabeling. The values are finite.

    The statistic is the difference of the means, and its studentized form is Welch's t, or the paired t.
    """
    values = merge_ties(values)
    centered = values - np.median(values)
    if paired:
        centered = np.concatenate([values[:m] - values[m:], values[m:] - values[:m]]) / 2
    unit = float(np.abs(centered).max())
    if unit == 0:
        return _result(0.0, 1.0, ALL_EQUAL, studentize, paired)
    order = order_by(centered, paired)
    ordered = centered[order] / unit
    total, squares = ordered.sum(), ordered @ ordered

    def moments(marks: Marks, start: int, stop: int) -> tuple[Floats, Floats]:
        first, second = _sizes(marks)
        sums = np.zeros((2, stop - start))
        value_moments(ordered, marks, start, sums)
        variance = _variance_of_mean(sums[0], sums[1], first)
        if paired:
            return sums[0] / first, variance
        variance += _variance_of_mean(total - sums[0], squares - sums[1], second)
        return sums[0] / first - (total - sums[0]) / second, variance

    pvalue, how = _pvalue(moments, order, m, n_resamples, seed, alternative, studentize, paired, 16)
    return _result(_mean(centered[:m]) - _mean(centered[m:]), pvalue, how, studentize, paired)


def bounded_t(mean: Floats, variance: Floats) -> Floats:
    """t / √(1 + t²), for data of size about 1. It orders as t does, but stays put where the variance vanishes."""
    return mean * (np.abs(mean) > SAME) / np.sqrt(mean * mean + np.maximum(variance, SAME**4))


def _mean(values: Floats) -> float:
    """The same whatever the order of the values, and exactly opposite for their negatives."""
    return float(np.sort(values[values > 0]).sum() - np.sort(-values[values < 0]).sum()) / values.size


def _sizes(marks: Marks) -> tuple[int, int]:
    first = int(np.count_nonzero(marks[:, 0]))
    return first, len(marks) - first


def _variance_of_mean(total: Floats, squares: Floats, count: int) -> Floats:
    return (squares - total * total / count) / (count * max(1, count - 1))


def _pvalue(
    moments: Moments,
    order: Integers,
    m: int,
    n_resamples: int,
    seed: int,
    alternative: str,
    studentize: bool,
    paired: bool,
    cells_a_column: int,
) -> tuple[float, str]:
    """The relabelings depend on neither the labels nor which side was named first, so the p-value doesn't either."""
    in_first = order < m
    if alternative == "less" or (alternative == "two-sided" and 2 * m > len(order)):
        in_first = ~in_first
    first = int(in_first.sum())
    marks, exact = relabelings(first, len(order) - first, n_resamples, seed, paired)

    def statistics(mean: Floats, variance: Floats) -> Floats:
        signed = bounded_t(mean, variance) if studentize else mean
        return np.abs(signed) if alternative == "two-sided" else signed

    observed = statistics(*moments(in_first.astype(np.uint8)[:, None].copy(), 0, 1))[0]
    count, step = marks.shape[1], max(256, _CELLS_AT_ONCE // cells_a_column)
    extreme = 0 if exact else 1
    for start in range(extreme, count, step):
        extreme += int(
            np.count_nonzero(statistics(*moments(marks, start, min(start + step, count))) >= observed - SAME)
        )
    return max(1, extreme) / count, "exact" if exact else f"{n_resamples:,} resamples"


def _result(effect: float, pvalue: float, how: str, studentize: bool, paired: bool) -> PermutationResult:
    name = f"{'studentized ' * studentize}permutation{' within pairs' * paired}"
    return PermutationResult(
        statistic=effect, pvalue=pvalue, method=f"{name}, {how}", effect=effect, exact=not how.endswith("resamples")
    )

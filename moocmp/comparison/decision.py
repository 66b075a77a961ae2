"""Turns evidence into verdicts: one family of tests, one adjustment, one rule."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from moocmp.comparison.records import DOMINANCE, HYPERVOLUME, Evidence, Pair, ProblemResult, Settings
from moocmp.stats import adjust_pvalues
from moocmp.stats._across import Across, across_problems


def decide(results: dict[str, ProblemResult], settings: Settings) -> dict[str, ProblemResult]:
    """The results with their adjusted p-values and verdicts."""
    families = [list(results)] if settings.family == "study" else [[problem] for problem in results]
    decided = {}
    for family in families:
        pairs = iter(_decide_family([pair for problem in family for pair in results[problem].pairs], settings))
        for problem in family:
            decided[problem] = replace(results[problem], pairs=[next(pairs) for _ in results[problem].pairs])
    return decided


def _decide_family(pairs: list[Pair], settings: Settings) -> list[Pair]:
    members = [(pair, item) for pair in pairs for item in pair.evidence if item.decides]

    def adjusted(pvalues: list[float]) -> Iterator[tuple[Evidence, float]]:
        return zip((item for _, item in members), adjust_pvalues(pvalues, settings.adjust).tolist(), strict=True)

    def rechecked(variant: str) -> Iterator[float]:
        """Each pair's adjusted hypervolume p-value, had the variant's tests stood in the family."""
        pvalues = [
            next((other.pvalue for other in pair.rechecks if other.variant == variant), item.pvalue)
            if item.test == HYPERVOLUME
            else item.pvalue
            for pair, item in members
        ]
        return (pvalue for item, pvalue in adjusted(pvalues) if item.test == HYPERVOLUME)

    actual = adjusted([item.pvalue for _, item in members])
    at_best = adjusted([item.least_pvalue for _, item in members])
    variants = {name: rechecked(name) for name in {other.variant for pair in pairs for other in pair.rechecks}}
    decided = []
    for pair in pairs:
        tests = [replace(item, pvalue_adjusted=next(actual)[1]) if item.decides else item for item in pair.evidence]
        least = min(next(at_best)[1] for item in pair.evidence if item.decides)
        significant = {name: next(pvalues) <= settings.alpha for name, pvalues in variants.items()}
        rechecks = [
            replace(other, winner=other.favors) if significant[other.variant] else other for other in pair.rechecks
        ]
        tested = replace(pair, evidence=tests, rechecks=rechecks, decidable=least <= settings.alpha)
        decided.append(_with_verdict(tested, settings.alpha))
    return decided


def _with_verdict(pair: Pair, alpha: float) -> Pair:
    for_a, for_b = pair.wins("a", alpha), pair.wins("b", alpha)
    if bool(for_a) == bool(for_b):
        return replace(pair, verdict="mixed" if for_a else "undecided")
    basis = "dominance" if DOMINANCE in for_a + for_b else "indicators"
    return replace(pair, verdict="better" if for_a else "worse", basis=basis)


def decide_across(results: dict[str, ProblemResult], algorithms: list[str], settings: Settings) -> Across | None:
    """The tests across the problems on which every algorithm ran, each reduced to one number on the first indicator."""
    complete = [result for result in results.values() if len(result.samples) == len(algorithms)]
    if not complete:
        return None
    runs = [[np.array(result.merged[name]) for name in algorithms] for result in complete]
    return across_problems(
        np.array([[np.median(values) for values in row] for row in runs]),
        np.array([[[result.advantages[a][b] for b in algorithms] for a in algorithms] for result in complete]),
        algorithms,
        maximize=complete[0].scores[0].maximize,
        alpha=settings.alpha,
        control=settings.control,
        adjust=settings.adjust,
        runs=runs,
        left_out=[name for name, result in results.items() if len(result.samples) < len(algorithms)],
    )

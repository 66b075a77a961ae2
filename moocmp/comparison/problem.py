"""Gathers all the evidence on one problem. The decisions follow later, since a family can span problems."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from moocmp.comparison import evidence
from moocmp.comparison.contests import Referee, advantage, contests, ordered_rows
from moocmp.comparison.convergence import convergence
from moocmp.comparison.jobs import DEFAULT_INDICATORS, Job, as_indicators
from moocmp.comparison.measuring import Measured, Prepared, Yardstick, prepare
from moocmp.comparison.records import HYPERVOLUME, Omnibus, Pair, ProblemResult, Recheck, Sample, Scores, Settings
from moocmp.dominance.sets import coverage_from_counts, covered_counts
from moocmp.indicators.catalog import Indicator, unary
from moocmp.indicators.volume_difference import mean_differences
from moocmp.stats import kruskal_wallis
from moocmp.stats._attainment import pairwise_eaf_tests
from moocmp.stats._resampling import enough_resamples


class Plan(NamedTuple):
    """What to do on every problem. ``indicators=None`` is the default three."""

    settings: Settings
    indicators: list[Indicator] | None
    sensitivity: tuple[float, ...]
    n_resamples: int | None


def examine(plan: Plan, job: Job, n_jobs: int) -> ProblemResult:
    """Prepare, scale, measure and test. The p-values that decide are not adjusted yet."""
    settings = plan.settings
    prepared = prepare(job, n_jobs)
    rows = ordered_rows(prepared, settings.paired)
    pairs = contests(rows, settings.control)
    referee = Referee(settings, max(plan.n_resamples or 0, enough_resamples(settings.alpha / len(pairs))))
    yardstick = prepared.yardstick(job.ref_set)

    indicators = plan.indicators or as_indicators(DEFAULT_INDICATORS)
    # Against the pooled front, IGD+ can name the wrong winner; there it decides only if the user asks for it.
    decides = [bool(plan.indicators) or item.name != "igd_plus" or job.ref_set is not None for item in indicators]
    measured = {indicator.name: yardstick.measure(indicator, prepared.fronts, n_jobs) for indicator in indicators}
    volumes = measured.get(HYPERVOLUME) or yardstick.measure(unary(HYPERVOLUME), prepared.fronts, n_jobs)
    variants = dict(_other_volumes(prepared, yardstick, plan.sensitivity, n_jobs)) if HYPERVOLUME in measured else {}

    counts = covered_counts(prepared.fronts, n_jobs)
    coverage = coverage_from_counts(counts, prepared.fronts.sizes)
    covers = counts == prepared.fronts.sizes
    better = covers & ~covers.T
    scaled = prepared.groups(yardstick.scaled(prepared.fronts))
    differences, exact = mean_differences(scaled, yardstick.ref_point, n_jobs)

    index = {algorithm: position for position, algorithm in enumerate(rows)}
    positions = [(index[contest.a], index[contest.b]) for contest in pairs]
    attainments = pairwise_eaf_tests(
        [prepared.fronts.take(part) for part in rows.values()],
        positions,
        alpha=settings.alpha / len(pairs),
        n_resamples=referee.n_resamples,
        seed=settings.seed,
        paired=settings.paired,
        n_jobs=n_jobs,
    )

    results = []
    for contest, (i, j), attainment in zip(pairs, positions, attainments, strict=True):
        net, ranks = evidence.dominance_evidence(better, contest, settings.paired)
        tests = [
            net,
            *(
                referee.judge(item, measured[item.name], contest, d)
                for item, d in zip(indicators, decides, strict=True)
            ),
            evidence.attainment_evidence(attainment, len(pairs)),
            ranks,
            *evidence.binary_evidence(coverage, volumes.merged, contest, referee),
        ]
        again = {name: referee.judge(unary(HYPERVOLUME), values, contest) for name, values in variants.items()}
        results.append(
            Pair(
                a=contest.a,
                b=contest.b,
                evidence=tests,
                relations=evidence.relations(covers, contest),
                coverage=evidence.cross_means(coverage, contest),
                hypervolume_difference=[float(differences[i, j]), float(differences[j, i])],
                attainment=attainment.favors,
                threshold=float(attainment.threshold),
                regions=evidence.regions(attainment, yardstick.maximize),
                rechecks=[Recheck(name, item.pvalue, item.favors) for name, item in again.items()],
            )
        )

    first = indicators[0]
    advantages = {algorithm: dict.fromkeys(rows, 0.0) for algorithm in rows}
    for contest in contests(rows, None):
        lead = advantage(first, measured[first.name], contest)
        advantages[contest.a][contest.b], advantages[contest.b][contest.a] = lead, 0.0 - lead
    columns = {name: item.merged for name, item in measured.items()} | {"dominance_rank": 1.0 + better.sum(axis=0)}
    return ProblemResult(
        objectives=list(job.example.objectives),
        maximize=list(yardstick.maximize),
        at=job.at,
        samples={
            algorithm: Sample(list(runs.labels), int(np.count_nonzero(np.diff(runs.offsets))), list(runs.evaluations))
            for algorithm, runs in job.runs.items()
        },
        scaling=prepared.scaling(yardstick),
        scores=[_scores(item, measured[item.name], d, prepared) for item, d in zip(indicators, decides, strict=True)],
        pairs=results,
        omnibus=[_omnibus(name, prepared.split(values), referee) for name, values in columns.items()],
        n_resamples=referee.n_resamples,
        exact_differences=bool(exact),
        advantages=advantages,
        merged=prepared.split(measured[first.name].merged),
        convergence=convergence(prepared, yardstick, first, pairs, referee, n_jobs),
    )


def _other_volumes(
    prepared: Prepared, yardstick: Yardstick, margins: tuple[float, ...], n_jobs: int
) -> Iterator[tuple[str, Measured]]:
    """The hypervolumes at other margins, and with the pooled front's bounds in place of the reference set's."""
    others = {
        f"margin {margin:g}": dataclasses.replace(yardstick, ref_point=np.full(len(yardstick.ref_point), 1 + margin))
        for margin in margins
        if margin != prepared.job.margin
    }
    if margins and yardstick.scale.source == "reference set":
        others["pooled front"] = prepared.yardstick(None)
    for name, other in others.items():
        yield name, other.measure(unary(HYPERVOLUME), prepared.fronts, n_jobs)


def _scores(indicator: Indicator, measured: Measured, decides: bool, prepared: Prepared) -> Scores:
    errors = measured.standard_errors()
    return Scores(
        name=indicator.name,
        label=indicator.label,
        maximize=indicator.maximize,
        scaled=indicator.scaled,
        pareto_compliant=indicator.pareto_compliant,
        decides=decides,
        values=prepared.split(measured.values),
        standard_errors=None if errors is None else prepared.split(errors),
    )


def _omnibus(name: str, groups: dict[str, list[float]], referee: Referee) -> Omnibus:
    result = kruskal_wallis(*groups.values(), rng=referee.settings.seed)
    return Omnibus(name, result.statistic, result.pvalue, result.method)

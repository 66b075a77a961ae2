"""Prepares one problem's runs, and measures them against references that all algorithms share."""

import contextlib
import itertools
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moocmp._validation import Floats, orient
from moocmp.comparison.jobs import Job
from moocmp.comparison.records import HYPERVOLUME, Scaling
from moocmp.dominance.points import minimal_front, minimal_fronts
from moocmp.indicators.catalog import Indicator
from moocmp.indicators.volume import exact_is_feasible
from moocmp.indicators.volume_estimate import replicates
from moocmp.runs import Packed
from moocmp.scaling import Scale, find_scale
from moocmp.stats._ranks import merge_ties

ESTIMATE_SEED = 0  # Fixed, so that no verdict depends on the user's seed.
_USERS_FUNCTION = threading.Lock()  # It may not be safe on two threads.


class Measured(NamedTuple):
    """One value a run. An estimate is the mean of its row of independent ``replicates``.

    Tests take ``merged``, in which values that differ only by rounding error are equal.
    """

    values: Floats
    merged: Floats
    replicates: Floats | None = None

    def standard_errors(self) -> Floats | None:
        if self.replicates is None:
            return None
        return self.replicates.std(axis=1, ddof=1) / np.sqrt(self.replicates.shape[1])


@dataclass(frozen=True, eq=False)
class Yardstick:
    """What runs are measured against. ``ref_set`` is minimized but not scaled; the two points are scaled."""

    scale: Scale
    ref_point: Floats
    ideal: Floats
    ref_set: Floats
    maximize: tuple[bool, ...]
    estimate: bool

    def scaled(self, fronts: Packed) -> Packed:
        return Packed(self.scale.apply(fronts.points), fronts.offsets)

    def measure(self, indicator: Indicator, fronts: Packed, n_jobs: int) -> Measured:
        """An indicator's value for each of the minimal, unscaled ``fronts``."""
        if indicator.name == HYPERVOLUME and self.estimate:
            estimates = replicates(self.scaled(fronts), self.ref_point, ESTIMATE_SEED, n_jobs)
            values = estimates.mean(axis=1)
            return Measured(values, values, estimates)
        reference = None if indicator.needs is None else getattr(self, indicator.needs)
        if indicator.scaled:
            fronts = self.scaled(fronts)
            reference = self.scale.apply(self.ref_set) if indicator.needs == "ref_set" else reference
        else:
            indicator.check(orient(fronts.points, self.maximize), "the runs")
            if indicator.needs == "ref_set":
                indicator.check(orient(self.ref_set, self.maximize), "the reference set")
            elif reference is not None:
                reference = self.scale.undo(reference)
        own = type(indicator) is Indicator
        with _USERS_FUNCTION if own else contextlib.nullcontext():
            values = indicator.values(fronts, reference, n_jobs)
        return Measured(values, merge_ties(values, self.scale.magnitude if indicator.scaled and not own else 0.0))


@dataclass(frozen=True, eq=False)
class Prepared:
    """A problem's runs: minimized, reduced to their nondominated points, and laid end to end in ``fronts``."""

    job: Job
    fronts: Packed
    rows: dict[str, slice]
    pooled: Floats

    def groups(self, fronts: Packed) -> list[Packed]:
        """Each algorithm's part of ``fronts``, which are in the order of this problem's."""
        return [fronts.take(range(rows.start, rows.stop)) for rows in self.rows.values()]

    def split(self, values: Floats) -> dict[str, list[float]]:
        """One value a run, by algorithm."""
        return {algorithm: values[rows].tolist() for algorithm, rows in self.rows.items()}

    def yardstick(self, ref_set: Floats | None) -> Yardstick:
        """The scale and references that follow from the job, with this reference set or else the pooled front."""
        scale = find_scale(self.fronts.points, self.pooled, ref_set, self.job.bounds)
        width = max(1, int(scale.used.sum()))
        if ref_set is None:
            ref_set = self.pooled if len(self.pooled) else scale.ideal[None]
        estimate = not exact_is_feasible(int(self.fronts.sizes.max()), width)
        ref_point = np.full(width, 1 + self.job.margin)
        return Yardstick(scale, ref_point, np.zeros(width), ref_set, self.job.example.maximize, estimate)

    def scaling(self, yardstick: Yardstick) -> Scaling:
        """The record of a yardstick, in the user's units."""
        scale, names, margin = yardstick.scale, self.job.example.objectives, self.job.margin
        corners = np.array([scale.ideal, scale.nadir, scale.undo(yardstick.ref_point)])
        ideal, nadir, ref_point = orient(corners, yardstick.maximize).tolist()
        return Scaling(
            source=scale.source,
            ideal=ideal,
            nadir=nadir,
            margin=margin,
            ref_point=ref_point,
            ref_set="pooled front" if self.job.ref_set is None else "user",
            ref_set_size=len(self.pooled if self.job.ref_set is None else self.job.ref_set),
            n_outliers=scale.n_outliers,
            widened=list(itertools.compress(names, scale.widened)),
            left_out=list(itertools.compress(names, ~scale.used)),
        )


def prepare(job: Job, n_jobs: int) -> Prepared:
    """Minimize, and keep each run's nondominated points."""
    fronts = minimal_fronts(Packed.join(*(runs.packed() for runs in job.runs.values())), n_jobs)
    stops = list(itertools.accumulate(map(len, job.runs.values())))
    rows = dict(zip(job.runs, map(slice, [0, *stops], stops), strict=False))
    pooled = minimal_front(fronts.points)
    return Prepared(job, fronts, rows, pooled)

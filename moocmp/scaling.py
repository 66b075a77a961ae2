"""One scale for all the algorithms of a problem. Nothing here knows which algorithm found a point."""

from dataclasses import dataclass

import numpy as np

from moocmp._validation import Booleans, Floats
from moocmp.dominance.points import nondominated_mask
from moocmp.errors import InputError

TRADE_OFF = 1e-4
_ROUNDING = 4 * np.finfo(float).eps
# Penalties such as 1e308 stand for "very bad". Held here, they stay last and their squares stay finite.
_FARTHEST = 1e150


@dataclass(frozen=True, eq=False)
class Scale:
    """Maps minimized points so that the ideal becomes 0 and the nadir 1.

    Attributes:
        source: where the bounds came from: ``"user"``, ``"reference set"`` or ``"pooled front"``.
        n_outliers: the points of the pooled front that were not allowed to set the bounds.
        widened: the objectives without a range there, which took their range over all the runs' points.
    """

    ideal: Floats
    nadir: Floats
    source: str
    n_outliers: int
    widened: Booleans

    @property
    def used(self) -> Booleans:
        """The objectives that have a range. The others say nothing, and are left out of the indicators."""
        return self.nadir > self.ideal

    @property
    def magnitude(self) -> float:
        """How much scaling magnifies the rounding error in the objective values: their size over their range."""
        sizes = np.maximum(np.abs(self.ideal), np.abs(self.nadir))[self.used]
        return float(np.max(sizes / (self.nadir - self.ideal)[self.used], initial=1.0))

    def apply(self, points: Floats) -> Floats:
        """The scaled points, in the objectives that are used. If none is, all points are alike: one column of 0."""
        used = self.used
        if not used.any():
            return np.zeros((len(points), 1))
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = (points.compress(used, axis=1) - self.ideal[used]) / (self.nadir - self.ideal)[used]
        if np.isnan(scaled).any():
            raise InputError("the objective values span more than floating-point numbers can hold")
        return np.clip(scaled, -_FARTHEST, _FARTHEST, out=scaled)

    def undo(self, point: Floats) -> Floats:
        """The point that scales to this one. Objectives that are left out get their one value."""
        shares = np.zeros(len(self.ideal))
        np.place(shares, self.used, point)
        return self.ideal + shares * (self.nadir - self.ideal)


def find_scale(points: Floats, pooled: Floats, ref_set: Floats | None, bounds: Floats | None) -> Scale:
    """The user's ``bounds``, else those of the ``ref_set``, else those of the ``pooled`` front of ``points``."""
    n_outliers = 0
    if bounds is not None:
        source, corners = "user", bounds
    elif ref_set is not None:
        source, corners = "reference set", ref_set
    else:
        source, corners = "pooled front", without_outliers(pooled)
        n_outliers = len(pooled) - len(corners)
    ideal, nadir = _extent(corners)
    flat = nadir == ideal
    if flat.any():
        low, high = _extent(points)
        nadir = np.where(flat, ideal + (high - low), nadir)
    return Scale(ideal, nadir, source, n_outliers, flat & (nadir > ideal))


def without_outliers(front: Floats) -> Floats:
    """The front without its barely nondominated points, if they at least double some objective's range.

    On the scaled front, a point is barely nondominated if it is dominated in z_i + 1e-4 * sum(z_j, j != i). Their
    removal changes the scale, so it is repeated as long as some range halves and none becomes zero.
    """
    ideal, nadir = _extent(front)
    while (varies := nadir > ideal).any():
        span = (nadir - ideal)[varies]
        scaled = (front.compress(varies, axis=1) - ideal[varies]) / span
        kept = front[nondominated_mask(scaled * (1 - TRADE_OFF) + TRADE_OFF * scaled.sum(axis=1, keepdims=True))]
        ideal, nadir = _extent(kept)
        left = (nadir - ideal)[varies]
        if not (left.all() and (left <= span / 2).any()):
            break
        front = kept
    return front


def _extent(points: Floats) -> tuple[Floats, Floats]:
    """Each objective's least and largest value. They are equal if there is no point or only rounding parts them."""
    if not len(points):
        return np.zeros(points.shape[1]), np.zeros(points.shape[1])
    columns = np.ascontiguousarray(points.T)  # NumPy reduces long rows far faster than narrow columns.
    low, high = columns.min(axis=1), columns.max(axis=1)
    return low, np.where(high - low > _ROUNDING * np.abs(low), high, low)

"""The null distribution of the largest attainment difference.

Differences are whole numbers here. If a set of k runs holds j of the m marked ones among N, its score is
N j - m k, which is m (N - m) times the marked runs' share minus that of the others.
"""

import math
import threading

import numpy as np

from moocmp._kernels.byte_rows import ROW_BYTES, aligned_zeros
from moocmp._kernels.eaf_test import group_by_size, plan_route, walk_route, write_steps
from moocmp._parallel import thread_map
from moocmp._validation import Integers
from moocmp.attainment.masks import set_sizes
from moocmp.stats._resampling import Relabelings

_ROW_STEPS_A_CALL = 2**25
_ROW_STEPS_FOR_THREADS = 2**21
_EXCEEDANCES_TO_STOP = 100


def most_exceedances(alpha: float, total: int) -> int:
    """The largest count for which ``count / total <= alpha`` holds in floating point."""
    count = math.floor(alpha * total)
    return max(near for near in (count - 1, count, count + 1) if near / total <= alpha)


class NullMaxima:
    """The largest score of each relabeling over the sets added so far.

    ``signs`` are those under which scores count. A maximum is exact only if it can affect the p-value or the
    threshold: sets too small or too large for that are passed over. With ``may_stop``, relabelings end once so many
    have reached the observed score that the test cannot reject (Besag and Clifford's sequential p-value).
    """

    def __init__(self, draws: Relabelings, marked: int, signs: tuple[int, ...], alpha: float, may_stop: bool) -> None:
        self.n_runs, self.total = draws.marks.shape
        self.marked, self.signs, self.alpha, self.exact = marked, signs, alpha, draws.exact
        self.allowed = most_exceedances(alpha, self.total)
        self.enough = max(_EXCEEDANCES_TO_STOP, self.allowed + 1) if may_stop and not draws.exact else self.total + 1
        self.observed = 0
        self.maxima = np.zeros(self.total, np.int32)
        self._lock = threading.Lock()
        self._dtype = np.uint8 if marked < 256 else np.uint16
        self._lanes = lanes = ROW_BYTES // np.dtype(self._dtype).itemsize
        whole, rest = divmod(self.total, lanes)
        self._labels = aligned_zeros((whole + 1) * (self.n_runs + 1) * lanes, self._dtype)
        rows = self._labels.reshape(whole + 1, self.n_runs + 1, lanes)[:, 1:]
        rows[:whole] = draws.marks[:, : whole * lanes].reshape(self.n_runs, whole, lanes).swapaxes(0, 1)
        rows[whole, :, :rest] = draws.marks[:, whole * lanes :]

    def add(self, masks: Integers, n_jobs: int) -> None:
        """Take more sets into account. ``observed`` must not exceed its final value, and equal it if draws may stop."""
        sizes = set_sizes(masks).astype(np.uint16)
        counts = np.bincount(sizes, minlength=self.n_runs + 1)
        starts = counts.cumsum() - counts
        sets = np.empty(masks.shape[::-1], np.int64)
        group_by_size(masks, len(sizes), sizes, starts.copy(), sets)

        def add_size(size: int) -> None:
            if self._matters(self._reach(size)):
                self._add_route(sets[starts[size] : starts[size] + counts[size]], size)

        present = sorted(counts.nonzero()[0].tolist(), key=lambda size: abs(2 * size - self.n_runs))
        large = len(sizes) * self.total > _ROW_STEPS_FOR_THREADS * self._lanes
        thread_map(add_size, present, n_jobs if large else 1)

    def outcome(self) -> tuple[float, int, int | None]:
        """The p-value, the score that a significant goal exceeds, and the number of draws if they stopped early."""
        self._stop_if_plain()
        maxima = self.maxima.copy()
        if not self.exact:
            maxima[0] = self.observed  # The observed labeling takes the place of the one that is not random.
        place = len(maxima) - 1 - most_exceedances(self.alpha, len(maxima))
        threshold, reached = int(np.partition(maxima, place)[place]), int(np.count_nonzero(maxima >= self.observed))
        if reached > self.enough:
            return self.enough / (len(maxima) - 1), threshold, len(maxima) - 1
        return reached / len(maxima), threshold, None

    def _reach(self, size: int) -> int:
        """The highest score that a set of this size can have."""
        extremes = {1: min(size, self.marked), -1: max(0, size - self.n_runs + self.marked)}
        return max(sign * (self.n_runs * extremes[sign] - self.marked * size) for sign in self.signs)

    def _matters(self, score: int) -> bool:
        """Whether a score reaches the observed one or may exceed the threshold. Both only grow."""
        return score > 0 and (score >= self.observed or int(np.count_nonzero(self.maxima[1:] >= score)) <= self.allowed)

    def _add_route(self, sets: Integers, size: int) -> None:
        kept, swaps = plan_route(sets, np.zeros(2 << len(sets).bit_length(), np.int32))
        steps = np.zeros((size + swaps, 3), np.uint16)
        write_steps(sets[:kept], steps)
        blocks, stride = -(-len(self.maxima) // self._lanes), self.n_runs + 1
        most = np.zeros(blocks * self._lanes, self._dtype)
        fewest = np.invert(most)
        step = max(1, _ROW_STEPS_A_CALL // len(steps))
        for first in range(0, blocks, step):
            start = first * self._lanes
            labels = self._labels[start * stride :]
            walk_route(steps, labels, stride, min(step, blocks - first), most[start:], fewest[start:])
        with self._lock:
            for sign in self.signs:
                counts = (most if sign > 0 else fewest)[: len(self.maxima)]
                scores = np.multiply(counts, sign * self.n_runs, dtype=np.int32)
                scores -= sign * self.marked * size
                np.maximum(self.maxima, scores, out=self.maxima)
            self._stop_if_plain()

    def _stop_if_plain(self) -> None:
        if self.enough < self.total:
            (reached,) = (self.maxima[1:] >= self.observed).nonzero()
            if len(reached) >= self.enough:
                self.maxima = self.maxima[: reached[self.enough - 1] + 2]

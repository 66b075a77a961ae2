"""The tail of a sum of integer scores, where there are too many subsets to count.

Take each score independently, with a chance that is tilted so that the expected number taken and the expected sum
are the ones asked about. The tail is then a known factor times an expectation under the tilted law, and a discrete
Fourier sum over its characteristic function gives that expectation. A bound on the function tells which frequencies
matter: a few around zero without ties, and more as ties make the law lumpy. So no shape is assumed, and the error is
relative, however small the tail.
"""

import math

import numpy as np
from numpy.typing import NDArray

from moocmp._validation import Floats, Integers

EXACT = "exact"
_INVERTED = "exact by Fourier inversion"
_TRUNCATED = "Fourier inversion on the strongest frequencies"

_NEGLIGIBLE = 32.0  # Terms below exp(-32) are dropped.
_MOST_FREQUENCIES = 2**22
_MOST_FACTORS = 20_000_000
_FACTORS_AT_ONCE = 100_000


def inverted_tail(scores: Integers, size: int | None, limit: int) -> tuple[float, str]:
    """The share of the subsets of that size (None: of any size) whose sum is at most ``limit``, and the method."""
    total = len(scores)
    if limit > scores.mean() * (total / 2 if size is None else size):
        whole = int(scores.sum())
        other, how = inverted_tail(scores, None if size is None else total - size, whole - limit - 1)
        return 1 - other, how
    values, ties = np.unique(scores, return_counts=True)
    offset, slope = _tilt(values, ties, size, limit + 0.5)
    logits = offset + slope * values
    log_factor = ties @ np.logaddexp(0, logits) - offset * (size or 0) - slope * limit
    if size is None:
        log_factor -= total * math.log(2)
    else:
        log_factor -= math.lgamma(total + 1) - math.lgamma(size + 1) - math.lgamma(total - size + 1)
    expectation, how = _expectation(values, ties, _chances(logits), size, limit, slope)
    return math.exp(log_factor + math.log(expectation)) if expectation > 0 else 0.0, how


def _chances(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def _tilt(values: Integers, ties: Integers, size: int | None, target: float) -> tuple[float, float]:
    """The offset and slope of the logits that give the expected size and sum, by damped Newton steps."""
    unit = float(values[-1])
    design = np.array([np.full(len(values), float(size is not None)), values / unit])
    wanted = np.array([size or 0, target / unit])

    def loss(point: Floats) -> float:
        return float(ties @ np.logaddexp(0, point @ design) - point @ wanted)

    point = np.array([0.0 if size is None else math.log(size / (ties.sum() - size)), 0.0])
    for _ in range(200):
        chances = _chances(point @ design)
        gradient = design @ (ties * chances) - wanted
        step = np.linalg.lstsq((design * ties * chances * (1 - chances)) @ design.T, gradient, rcond=1e-15)[0]
        if gradient @ step < 1e-6:
            break
        while loss(point - step) > loss(point):
            step /= 2
        point = point - step
    return point[0], point[1] / unit


def _reach(variance: float, largest_step: float) -> int:
    """How far a sum of bounded independent terms can stray from its mean, by Bernstein's inequality."""
    third = _NEGLIGIBLE * largest_step / 3
    return math.ceil(third + math.sqrt(third**2 + 2 * _NEGLIGIBLE * variance)) + 1


def _expectation(
    values: Integers, ties: Integers, chances: Floats, size: int | None, limit: int, slope: float
) -> tuple[float, str]:
    """The tilted mean of exp(slope · (limit - sum)) over the subsets of the right size whose sum keeps to the limit."""
    variances = ties * chances * (1 - chances)
    variance = variances.sum()
    if size is not None:  # With the size fixed, a shift of all scores changes nothing but narrows the sum.
        center = round(variances @ values / variance)
        values, limit = values - center, limit - size * center
    reach = min(_reach(variances @ values.astype(float) ** 2, np.abs(values).max()), int(ties @ np.abs(values)) + 1)
    period = 2 ** math.ceil(math.log2(2 * reach))
    turns = 1 if size is None else _reach(variance, 1)

    # |characteristic function(a, b)| <= exp(Re(exp(ia) · spectrum(b)) - variance).
    length = min(period, _MOST_FREQUENCIES)
    places = np.rint(values * (length / period)).astype(np.int64) % length
    spectrum = np.fft.rfft(np.bincount(places, variances, length)).conj()
    if length < period:
        spectrum = spectrum[: max(64, length // 16)]  # Rounded places tell the truth about low frequencies only.
    strength = spectrum.real if size is None else np.abs(spectrum)
    frequencies = np.flatnonzero(variance - strength < _NEGLIGIBLE)
    cosine = 1 - (_NEGLIGIBLE - variance + strength[frequencies]) / np.maximum(strength[frequencies], 1e-9)
    widths = np.minimum(turns, 2 * np.ceil(np.arccos(np.clip(cosine, -1, 1)) * turns / (2 * np.pi)) + 1).astype(int)
    order = np.argsort(np.log1p(frequencies) - strength[frequencies], kind="stable")
    kept = order[: max(64, np.cumsum(widths[order]).searchsorted(_MOST_FACTORS // len(values)))]
    how = _INVERTED if len(kept) == len(order) and length == period else _TRUNCATED
    frequencies, widths = frequencies[kept], widths[kept]
    firsts = np.rint(-np.angle(spectrum[frequencies]) * turns / (2 * np.pi)).astype(int) - widths // 2

    sums = np.empty(len(frequencies), dtype=complex)
    for width in np.unique(widths).tolist():
        alike = np.flatnonzero(widths == width)
        for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * width * len(values) // _FACTORS_AT_ONCE)):
            steps = firsts[rows, None] + np.arange(width)
            taken = chances * _turn(frequencies[rows, None] * values, period)
            factors = 1 - chances + _turn(steps, turns)[:, :, None] * taken[:, None, :]
            factors[:, :, ties > 1] **= ties[ties > 1]
            sums[rows] = (factors.prod(axis=2) * _turn(-steps * (size or 0), turns)).sum(axis=1)
    rate = slope + 2j * np.pi * frequencies / period
    window = np.divide(
        np.expm1(rate * (period // 2)), np.expm1(rate), out=np.full(len(rate), period / 2 + 0j), where=rate != 0
    )
    terms = (sums * window * _turn(-frequencies * (limit % period), period)).real
    return float(terms @ np.where(frequencies % (period // 2) == 0, 1, 2)) / (period * turns), how


def _turn(steps: Integers, period: int) -> NDArray[np.complex128]:
    return np.exp(2j * np.pi / period * (steps % period))

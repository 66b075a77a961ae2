"""The definitions, written as directly as NumPy allows, and inputs that tie often. Everything is minimized."""

import numpy as np
from hypothesis import strategies as st


def weakly_dominates(a, b):
    return (a[:, None] <= b[None]).all(axis=2)


def dominates(a, b):
    return weakly_dominates(a, b) & (a[:, None] < b[None]).any(axis=2)


def is_nondominated(points):
    repeats = np.triu((points[:, None] == points[None]).all(axis=2), 1).any(axis=0)
    return ~dominates(points, points).any(axis=0) & ~repeats


def pareto_rank(points):
    beats, ranks, left = dominates(points, points), np.zeros(len(points), int), np.ones(len(points), bool)
    while left.any():
        left &= beats[left].any(axis=0)
        ranks += left
    return ranks


def covered(a, b, strict=False):
    return (dominates if strict else weakly_dominates)(a, b).any(axis=0)


def better(a, b):
    return covered(a, b).all() and not covered(b, a).all()


def relation(a, b):
    names = ("strictly_dominates", "dominates", "better"), ("strictly_dominated", "dominated", "worse")
    for (x, y), (strictly, plainly, weakly) in zip([(a, b), (b, a)], names, strict=True):
        if better(x, y):
            if (x[:, None] < y[None]).all(axis=2).any(axis=0).all():
                return strictly
            return plainly if covered(x, y, strict=True).all() else weakly
    return "equal" if covered(a, b).all() else "incomparable"


def epsilon_additive(a, b):
    return (a[:, None] - b[None]).max(axis=2).min(axis=0).max()


def epsilon_multiplicative(a, b, maximize=False):
    return np.where(maximize, b[None] / a[:, None], a[:, None] / b[None]).max(axis=2).min(axis=0).max()


def igd(front, ref_set, p=1, plus=False):
    gaps = front[:, None] - ref_set[None]
    nearest = np.linalg.norm(np.maximum(gaps, 0) if plus else gaps, axis=2).min(axis=0)
    return np.mean(nearest**p) ** (1 / p)


def r2(front, ideal, weights):
    return (weights[:, None] * np.maximum(front - ideal, 0)[None]).max(axis=2).min(axis=1).mean()


KINDS = ("grid", "cloud", "front", "tied front", "chain")


def draw(rng, kind, n, m):
    if kind == "grid":
        return rng.integers(-2, 3, (n, m)).astype(float)
    if kind == "cloud":
        return rng.normal(size=(n, m))
    if kind == "chain":
        return rng.integers(0, n + 1, (n, 1)) + rng.integers(0, 2, (n, m)).astype(float)
    points = rng.dirichlet(np.ones(m), n)
    return points if kind == "front" else np.round(points * 12)


@st.composite
def fronts(choose, count, least=0):
    """Fronts of one kind in 1 to 10 objectives, at one of several magnitudes. Sizes straddle the width of a block."""
    rng = np.random.default_rng(choose(st.integers(0, 2**32)))
    m, kind = choose(st.sampled_from([2, 2, 3, 3, *range(1, 11)])), choose(st.sampled_from(KINDS))
    scale, shift = choose(st.sampled_from([(1, 0), (1, 0), (1e-12, 0), (1e12, 0), (1, 1e12), (1, -7)]))
    sizes = rng.choice([least, 1, 2, 3, 5, 8, 31, 32, 33, 70], count)
    return [(draw(rng, kind, n, m) + rng.integers(0, 3) * rng.integers(0, 2)) * scale + shift for n in sizes]


def flipped(arrays):
    """The same data with every other objective negated, and the ``maximize`` that undoes this."""
    maximize = np.arange(arrays[0].shape[-1]) % 2 == 0
    return [np.where(maximize, -array, array) for array in arrays], maximize.tolist()

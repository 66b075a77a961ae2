"""P-values straight from their definitions, by listing every relabeling."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy.stats import rankdata


def share(statistics, observed, alternative):
    statistics = np.asarray(statistics, dtype=float)
    if alternative == "two-sided":
        return np.mean(np.abs(statistics) >= abs(observed) - 1e-9)
    return np.mean(statistics >= observed - 1e-9 if alternative == "greater" else statistics <= observed + 1e-9)


def relabeled(statistic, total, m, alternative="two-sided", paired=False):
    """``statistic`` takes the indices of the two sides, and is centered on 0."""
    if paired:
        firsts = itertools.product(*((i, m + i) for i in range(m)))
        splits = [(list(first), [(i + m) % total for i in first]) for first in firsts]
    else:
        firsts = itertools.combinations(range(total), m)
        splits = [(list(first), [i for i in range(total) if i not in first]) for first in firsts]
    values = [statistic(a, b) for a, b in splits]
    return share(values, values[0], alternative)


def studentized(mean, variance):
    if abs(mean) < 1e-12:
        return 0.0
    return mean / math.sqrt(variance) if variance > 1e-20 else math.copysign(1e300, mean)


def score_statistic(scores, a, b, paired=False):
    block = scores[np.ix_(a, b)]
    rows, columns = block.mean(axis=1), block.mean(axis=0)
    if paired:
        return studentized(block.mean(), (rows + columns).var(ddof=1) / len(a))
    return studentized(block.mean(), rows.var(ddof=1) / len(a) + columns.var(ddof=1) / len(b))


def kruskal(groups):
    ranks = rankdata(np.concatenate(groups))
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])

    def spread(order):
        return np.sum(np.bincount(order, ranks) ** 2 / np.bincount(order))

    return share([spread(order) for order in set(itertools.permutations(labels))], spread(labels), "greater")


def friedman(table):
    ranks = rankdata(table, axis=1)
    orders = itertools.product(*(itertools.permutations(row) for row in ranks))
    return share([np.sum(np.sum(order, axis=0) ** 2) for order in orders], np.sum(ranks.sum(axis=0) ** 2), "greater")


def mann_whitney_on_levels(x, y):
    """The two-sided p-value in exact arithmetic, from the contingency tables of samples with few distinct values."""
    pooled = np.concatenate([x, y])
    centered = (2 * rankdata(pooled) - len(pooled) - 1).astype(int).tolist()
    *levels, (last_rank, last_count) = sorted(Counter(centered).items(), key=lambda level: level[1])
    ways = [[math.comb(count, taken) for taken in range(count + 1)] for _, count in (*levels, (0, last_count))]
    observed, extreme = abs(sum(centered[: len(x)])), 0
    for taken in itertools.product(*(range(count + 1) for _, count in levels)):
        rest = len(x) - sum(taken)
        total = rest * last_rank + sum(k * rank for k, (rank, _) in zip(taken, levels, strict=True))
        if 0 <= rest <= last_count and abs(total) >= observed:
            extreme += math.prod(row[k] for row, k in zip(ways, (*taken, rest), strict=True))
    return float(Fraction(extreme, math.comb(len(pooled), len(x))))


def hommel(p):
    """The closed test with Simes's test on every subset."""
    adjusted = np.zeros(len(p))
    for size in range(1, len(p) + 1):
        for subset in map(list, itertools.combinations(range(len(p)), size)):
            simes = np.min(size * np.sort(p[subset]) / np.arange(1, size + 1))
            adjusted[subset] = np.maximum(adjusted[subset], simes)
    return adjusted

"""Nondominated layers, by a sweep in lexicographic order.

Only an earlier point can dominate a later one, so the first objective needs no test. A point's layer is one more than
the highest among its dominators. Both sweeps take:

- ``limit``: layers from this one on are not told apart. 1 is the nondominated filter.
- ``n_sources``: only the rows below this count as dominators.

They write ``layers``, and ``firsts``: the lowest row that holds the same point.
"""

import numpy as np

from moocmp._kernels.bits import trailing_zeros
from moocmp._kernels.blocks import empty_blocks, spatial_order
from moocmp._kernels.jit import kernel
from moocmp._kernels.lanes import WIDTH, at_most, greater, load, spread
from moocmp._kernels.lexicographic import lexicographic_order

_FEW_POINTS = 1024  # Up to here, arranging the tree costs more than it saves.
_COMPARISONS_A_CALL = 2**31


def sweep_layers(points: np.ndarray, limit: int, n_sources: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lexicographic order of one or more points, their layers, and each one's first copy."""
    n, m = points.shape
    order = lexicographic_order(points)
    layers, firsts = np.empty(n, np.int64), np.empty(n, np.int64)
    if m <= 2:
        _sweep_plane(points, order, limit, n_sources, np.empty(min(n, limit)), layers, firsts)
        return order, layers, firsts
    n_inner, depth = 0, 1
    while WIDTH**depth < n_sources:
        n_inner, depth = n_inner * WIDTH + 1, depth + 1
    tree = empty_blocks(n_inner + -(-n_sources // WIDTH), m)
    tree.fill(np.inf)
    slots = np.empty(n_sources, np.int64)
    slots[_arrangement(points[:n_sources], order)] = np.arange(n_sources)
    stack = np.empty(depth * WIDTH, np.int64)
    step = max(1, _COMPARISONS_A_CALL // (n_sources * m))
    for start in range(0, n, step):
        _sweep_tree(
            points,
            order[start : start + step],
            order[start - 1] if start else -1,
            limit,
            slots,
            n_inner,
            tree,
            stack,
            layers,
            firsts,
        )
    return order, layers, firsts


def _arrangement(sources: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The sources in the order of the tree's leaves."""
    if len(sources) <= _FEW_POINTS:
        return order if len(order) == len(sources) else order[order < len(sources)]
    if sources.shape[1] == 3:  # Then at most one child of a node straddles the query in the second objective.
        return lexicographic_order(sources, 1)
    return spatial_order(sources, 1, scale_free=True)


@kernel
def _sweep_plane(
    points: np.ndarray,
    order: np.ndarray,
    limit: int,
    n_sources: int,
    lowest: np.ndarray,
    layers: np.ndarray,
    firsts: np.ndarray,
) -> None:
    """One or two objectives. ``lowest`` holds each layer's least last objective so far, and ascends."""
    last = points.shape[1] - 1
    n_layers = layer = first = 0
    x = y = np.nan
    for i in range(len(order)):
        row = order[i]
        if points[row, 0] != x or points[row, last] != y:
            first, x, y = row, points[row, 0], points[row, last]
            layer, count = 0, n_layers
            while count > 1:
                layer += count // 2 * (lowest[layer + count // 2 - 1] <= y)
                count -= count // 2
            if count:
                layer += lowest[layer] <= y
            if layer < limit and row < n_sources:
                lowest[layer] = y
                n_layers += layer == n_layers
        layers[row], firsts[row] = layer, first


@kernel
def _sweep_tree(
    points: np.ndarray,
    rows: np.ndarray,
    previous: int,
    limit: int,
    slots: np.ndarray,
    n_inner: int,
    tree: np.ndarray,
    stack: np.ndarray,
    layers: np.ndarray,
    firsts: np.ndarray,
) -> None:
    """Three or more objectives: sweep on through ``rows``, which follow the row ``previous``.

    Node v has the children ``v * WIDTH + 1 + lane``; the lanes of a leaf are points. A lane holds the minimum over
    the points swept so far below it: of the negated layer in row 0, and of each later objective in its own row. The
    search enters only the children that could hold a dominator in the point's layer so far, or in a higher one.
    """
    m = points.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        k = 0
        while previous >= 0 and k < m and points[row, k] == points[previous, k]:
            k += 1
        if k == m:
            layers[row], firsts[row] = layers[previous], firsts[previous]
            continue
        previous = row
        layer, height = 0, 1
        stack[0] = 0
        while height and layer < limit:
            height -= 1
            node = stack[height]
            excess = load(tree, node, 0) + spread(float(layer))
            k = 1
            while k < m:
                excess = greater(excess, load(tree, node, k) - spread(points[row, k]))
                k += 1
                if k % 12 == 0 and not at_most(excess, 0.0):
                    break
            hits = at_most(excess, 0.0)
            while hits:
                lane = trailing_zeros(hits)
                hits &= hits - 1
                if node < n_inner:
                    stack[height] = node * WIDTH + 1 + lane
                    height += 1
                else:
                    above = 1 - int(tree[node, 0, lane])
                    layer = above if above > layer else layer
        layers[row], firsts[row] = layer, row
        if layer < limit and row < len(slots):
            entry = n_inner * WIDTH + slots[row]
            while entry >= 0:
                node, lane = entry // WIDTH, entry % WIDTH
                k, value = 0, float(-layer)
                while k < m:
                    value = points[row, k] if k else value
                    tree[node, k, lane] = value if value < tree[node, k, lane] else tree[node, k, lane]
                    k += 1
                entry = node - 1

"""Attainment by its definition, and what a figure shows in pixels."""

from fractions import Fraction

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

DIRECTIONS = [(False, False), (True, False), (False, True), (True, True)]


def counts(runs, goals, maximize=False):
    """The number of runs that attain each goal."""
    signs = np.where(maximize, -1, 1)
    goals = np.asarray(goals, float) * signs
    fronts = [np.reshape(run, (-1, goals.shape[1])) * signs for run in runs]
    return sum((front[None] <= goals[:, None]).all(axis=2).any(axis=1).astype(int) for front in fronts)


def differences(a, b, goals, maximize=False):
    pairs = zip(counts(a, goals, maximize).tolist(), counts(b, goals, maximize).tolist(), strict=True)
    return [Fraction(i, len(a)) - Fraction(j, len(b)) for i, j in pairs]


def grid_runs(rng, n_runs, width=2, size=9):
    """Runs of a few whole-numbered points from 1 to ``size``, with ties, duplicates and dominated points."""
    return [rng.integers(1, size + 1, (rng.integers(1, 5), width)).astype(float) for _ in range(n_runs)]


def cell_centers(size=9):
    return np.array([(x + 0.5, y + 0.5) for x in range(size + 1) for y in range(size + 1)])


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255


def colors_at(image, ax, points):
    x, y = ax.transData.transform(points).astype(int).T
    return image[y, x]


def only_shading(axes):
    """Hide the lines, outlines and hatching that lie over the shades."""
    for ax in np.ravel(axes):
        for artist in [*ax.lines, *ax.patches, *(c for c in ax.collections if c.get_hatch())]:
            artist.set_visible(False)


def outlines(ax):
    return [patch for patch in ax.patches if patch.get_gid() == "significant"]

"""Figures inside a layout that the caller made."""

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import same_color
from matplotlib.figure import Figure

from moocmp import plot
from tests.plot import naive

A, B = (naive.grid_runs(np.random.default_rng(seed), 5) for seed in (0, 1))


@pytest.mark.parametrize("panels", [1, 2])
@pytest.mark.parametrize("layout", ["tight", "constrained"])
def test_the_color_bar_stays_beside_the_panels(layout, panels):
    figure = Figure(figsize=(10, 3), layout="constrained" if layout == "constrained" else None)
    axes = figure.subplots(1, 3)
    plot.eaf_difference(A, B, alpha=None, ax=axes[1] if panels == 1 else axes[:2])
    if layout == "tight":
        figure.tight_layout()
    figure.draw_without_rendering()
    (bar,) = [ax for ax in figure.findobj(mpl.axes.Axes) if ax not in list(axes)]
    assert axes[1].bbox.x1 < bar.bbox.x0 < bar.get_tightbbox().x1 < axes[2].bbox.x0


def test_the_callers_labels_title_and_legend_entries_stay():
    ax = Figure().subplots()
    ax.plot([1], [1], "x", label="known")
    ax.set(xlabel="mass", title="mine")
    plot.eaf({"a": A}, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()) == ("mass", "f2", "mine")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["known", "Best", "Median", "Worst"]


def test_algorithms_take_the_callers_colors():
    with mpl.rc_context({"axes.prop_cycle": mpl.cycler(color=["black", "crimson"])}):
        ax = plot.eaf({"a": A, "b": B}, percentiles=50, ax=Figure())
    assert same_color([line.get_color() for line in ax.lines], ["black", "crimson"])

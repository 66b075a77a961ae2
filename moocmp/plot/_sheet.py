"""A figure's panels, with their legend and color bar, in the caller's layout or in a fixed one.

A layout engine would draw each figure twice. The margins here come from the lengths of the texts.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import FontProperties

from moocmp._text import counted
from moocmp.errors import InputError
from moocmp.plot._style import COLUMN_WIDTH, PAGE_WIDTH, TEXT_SIZE, blank_figure, dress, plain

Target: TypeAlias = Axes | FigureBase | Sequence[Axes] | np.ndarray | None
Drawn: TypeAlias = Any  # One Axes, or an array of them.
Cell: TypeAlias = tuple[int, int]

# Lengths in units of the type size.
_LINE = 1.25
_LETTER = 0.6
_DIGIT = 0.64
_HANDLE = 2.0
_LEGEND: dict[str, Any] = {"handlelength": _HANDLE, "handletextpad": 0.5, "columnspacing": 1.4, "labelspacing": 0.3}


def wrapped_grid(count: int) -> list[Cell]:
    """The places of so many panels, in rows of at most four."""
    columns = math.ceil(count / math.ceil(count / 4))
    return [divmod(index, columns) for index in range(count)]


class Sheet:
    """Panels at some cells of a grid.

    With ``outer_labels``, only the panels at the left and at the bottom have labels. ``shared`` panels zoom together.
    ``aspect`` is a panel's height over its width, where the figure's size is ours to choose.
    """

    def __init__(
        self,
        target: Target,
        cells: Sequence[Cell],
        *,
        outer_labels: bool = False,
        shared: bool = False,
        aspect: float | None = None,
        width: float | None = None,
    ) -> None:
        self._cells, self._outer = list(cells), outer_labels
        self._rows, self._columns = (max(index) + 1 for index in zip(*cells, strict=True))
        self._aspect = aspect or (0.78 if self._columns < 3 else 0.9)
        self._titles: dict[Axes, str] = {}
        self._headings: dict[Axes, str] = {}
        self._em = FontProperties(size=TEXT_SIZE).get_size_in_points() / 72
        self._figure: Any = None
        self._fixed = self._free_height = False
        self._made = isinstance(target, FigureBase | None) or (isinstance(target, Axes) and len(cells) > 1)
        if isinstance(target, FigureBase | None):
            natural = width or (COLUMN_WIDTH if self._columns == 1 else max(PAGE_WIDTH, 1.1 * self._columns)), 3.0
            before = target.get_size_inches().copy() if isinstance(target, Figure) else None
            self._figure = blank_figure(target, natural)
            self._fixed = isinstance(self._figure, Figure) and self._figure.get_layout_engine() is None
            self._free_height = target is None or (before is not None and before[1] != self._figure.get_figheight())
            self.axes = self._add(self._figure, self._figure.add_gridspec(self._rows, self._columns), shared)
        elif isinstance(target, Axes) and self._made and (place := target.get_subplotspec()) is not None:
            target.set_axis_off()
            self.axes = self._add(target.figure, place.subgridspec(self._rows, self._columns), shared)
        else:
            self.axes = list(np.ravel(np.array(target, dtype=object)))
            if len(self.axes) != len(cells) or not all(isinstance(ax, Axes) for ax in self.axes):
                raise InputError(f"this figure has {counted(len(cells), 'panel')}: ax must be as many Axes or a Figure")

    def _add(self, figure: Any, grid: Any, shared: bool) -> list[Axes]:
        self._grid = grid
        axes: list[Axes] = []
        for cell in self._cells:
            first = axes[0] if shared and axes else None
            ax = figure.add_subplot(grid[cell], sharex=first, sharey=first)
            dress(ax)
            across, up = self._labelled(cell)
            if not (across and up):
                ax.tick_params(labelbottom=across, labelleft=up, bottom=across, left=up, which="both")
                ax.xaxis.get_offset_text().set_visible(across)
                ax.yaxis.get_offset_text().set_visible(up)
            axes.append(ax)
        return axes

    def _labelled(self, cell: Cell) -> tuple[bool, bool]:
        if not (self._outer and self._made):
            return True, True
        row, column = cell
        below = any(other > row and same == column for other, same in self._cells)
        beside = any(other < column and same == row for same, other in self._cells)
        return not below, not beside

    def labelled(self, ax: Axes) -> tuple[bool, bool]:
        """Whether a panel's horizontal and vertical axes have labels."""
        return self._labelled(self._cells[self.axes.index(ax)])

    def ticks(self, dimension: int) -> int | None:
        """How many intervals between ticks fit across (0) or up (1) a panel. The caller's Axes keep their own."""
        if not self._made:
            return None
        return int(np.clip(self.panel_inches / (4.5 if dimension == 0 else 3.8) / self._em, 3, 6))

    @property
    def panel_inches(self) -> float:
        """About how wide a panel will be."""
        if self._figure is None:
            return self.axes[0].bbox.width / self.axes[0].figure.dpi
        return 0.9 * self._figure.bbox.width / self._figure.dpi / self._columns

    def title(self, ax: Axes, text: str) -> None:
        """Put a user's text above a panel."""
        if text:
            self._titles[ax] = text

    def heading(self, ax: Axes, text: str) -> None:
        """Put a user's text before the row that a panel begins."""
        self._headings[ax] = text

    def blank(self, ax: Axes, text: str) -> None:
        """Say why a panel has nothing to show."""
        ax.text(0.5, 0.5, text, ha="center", va="center", size=TEXT_SIZE, color="0.35", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])

    def finish(
        self, handles: Sequence[Artist] = (), bar: tuple[ScalarMappable, str, Sequence[float]] | None = None
    ) -> Drawn:
        """Add the titles, a legend and a color bar with its label and ticks. Returns the Axes as callers get them."""
        rows, columns = self._legend_shape(handles)
        cax = None
        if self._fixed:
            cax = self._arrange(rows, bar is not None)
        else:
            if self._free_height:
                panel = self._figure.get_figwidth() / self._columns
                self._figure.set_figheight(self._rows * panel * self._aspect + (3 + 1.4 * rows) * self._em)
            self._write_titles(self.panel_inches / self._em, self.panel_inches * self._aspect / self._em)
        if bar is not None:
            room: Any = {"cax": cax} if cax else {"ax": self.axes, "fraction": 0.04, "pad": 0.02, "aspect": 25}
            made = self.axes[0].figure.colorbar(bar[0], ticks=bar[2], format=_magnitude, **room)
            made.minorticks_off()
            made.set_label(bar[1])
            dress(made.ax)
        if handles and self._figure is None:
            self.axes[0].legend(handles=handles, fontsize=TEXT_SIZE, framealpha=0.85, edgecolor="none", **_LEGEND)
        elif handles:
            place = "lower center" if self._fixed else "outside lower center"
            pads = {"borderpad": 0, "borderaxespad": 0.3}
            by_row = [handle for column in range(columns) for handle in handles[column::columns]]
            self._figure.legend(
                handles=by_row, loc=place, ncols=columns, fontsize=TEXT_SIZE, frameon=False, **pads, **_LEGEND
            )
        if len(self.axes) == 1:
            return self.axes[0]
        axes = np.array(self.axes, dtype=object)
        full = len(axes) == self._rows * self._columns and min(self._rows, self._columns) > 1
        return axes.reshape(self._rows, self._columns) if full else axes

    def _legend_shape(self, handles: Sequence[Artist]) -> tuple[int, int]:
        """The lines and columns of a legend as wide as the figure at most. Labels that alone are wider are wrapped."""
        if not handles or self._figure is None:
            return 0, 1
        room = self._figure.bbox.width / self._figure.dpi / self._em - 0.5
        for handle in handles:
            handle.set_label(_folded(str(handle.get_label()), room - _HANDLE - 0.5))
        labels = [str(handle.get_label()).splitlines() or [""] for handle in handles]
        widths = [max(map(text_width, lines)) + _HANDLE + 1.9 for lines in labels]
        for rows in range(1, len(handles) + 1):
            columns = math.ceil(len(handles) / rows)
            if sum(max(widths[column::columns]) for column in range(columns)) - 1.4 <= room:
                break
        return max(sum(map(len, labels[column::columns])) for column in range(columns)), columns

    def _write_titles(self, width: float, height: float) -> None:
        for ax, text in self._titles.items():
            size: Any = {"size": TEXT_SIZE, "y": 1.0, "pad": 4} if self._made else {}
            offset = 7 * bool(_offset(ax.yaxis)) if ax.yaxis.get_offset_text().get_visible() else 0
            ax.set_title(_folded(plain(text), max(width - offset, width / 2)) if self._made else plain(text), **size)
        for ax, text in self._headings.items():
            ax.set_ylabel(f"{_folded(plain(text), height)}\n{ax.get_ylabel()}")

    def _arrange(self, legend_lines: int, bar: bool) -> Axes | None:
        """Set the margins, and return the Axes for the color bar."""
        figure, em = self._figure, self._em
        width, height = figure.get_size_inches() / em
        labelled = [ax for ax in self.axes if ax.axison and self.labelled(ax)[1]]
        numbers = max((_DIGIT * len(text) for ax in labelled for text in _tick_labels(ax.yaxis)), default=0)
        beside = numbers + 0.8 + _LINE * any(ax.get_ylabel() for ax in labelled) + 0.4 if numbers else 0.5
        below = 0.3
        if any(ax.axison for ax in self.axes):
            below = 1.7 + (_LINE + 0.3) * any(ax.get_xlabel() or _offset(ax.xaxis) for ax in self.axes)
        overhang = max((_DIGIT * len(text) / 2 for text in _tick_labels(self.axes[-1].xaxis)), default=0.5)
        right = 6.2 if bar else overhang
        gap_x = max(1.0, overhang) if self._outer else beside + 0.6

        left = beside + (_LINE + 0.2) * bool(self._headings)
        panel_width = max(1, (width - left - right - gap_x * (self._columns - 1)) / self._columns)
        guess = panel_width * self._aspect if self._free_height else 0.7 * height / self._rows
        self._write_titles(panel_width, guess)
        extra = _LINE * max((ax.get_ylabel().count("\n") - 1 for ax in self._headings), default=0)
        left, panel_width = left + extra, max(1, panel_width - extra / self._columns)
        above = [
            0.5 + _LINE * max(len(ax.get_title().splitlines()), bool(_offset(ax.yaxis)) if ax in labelled else 0)
            for ax in self.axes
        ]
        top = 0.2 + max(room for room, cell in zip(above, self._cells, strict=True) if cell[0] == 0)
        gap_y = max((room for room, cell in zip(above, self._cells, strict=True) if cell[0] > 0), default=0) + 0.4
        gap_y += 0 if self._outer else below
        bottom = below + (0.5 + 1.35 * legend_lines if legend_lines else 0.2)
        if self._free_height:
            height = top + bottom + self._rows * (guess + gap_y) - gap_y
            figure.set_figheight(height * em)
        panel_height = max(1, (height - top - bottom - gap_y * (self._rows - 1)) / self._rows)
        span_x = self._columns * (panel_width + gap_x) - gap_x
        span_y = self._rows * (panel_height + gap_y) - gap_y
        figure.subplots_adjust(
            left=left / width,
            right=(left + span_x) / width,
            bottom=bottom / height,
            top=(bottom + span_y) / height,
            wspace=gap_x / panel_width,
            hspace=gap_y / panel_height,
        )
        if not bar:
            return None
        length = min(span_y, 22)
        start = bottom + (span_y - length) / 2
        return figure.add_axes(((left + span_x + 0.9) / width, start / height, 0.9 / width, length / height))


def _magnitude(value: float, _position: object) -> str:
    return f"{abs(value):.2g}"


def text_width(text: str) -> float:
    """About how wide a line of text is. Capitals and digits are wider than small letters."""
    return sum(0.33 if c in " .,:;()-/iljtfr" else _LETTER if c.islower() else 0.7 for c in text)


def _folded(text: str, room: float) -> str:
    """Text on as many lines as it needs to fit. Long words are cut, but never inside an escape."""
    if "\n" in text or text_width(text) <= room:
        return text
    letters = max(8, int(room * len(text) / text_width(text)))
    return "\n".join(textwrap.wrap(text, letters, break_long_words="\\" not in text, break_on_hyphens=False))


def _tick_labels(axis: Axis) -> list[str]:
    if not axis.axes.axison:
        return []
    labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return ["10−1" if "mathdefault" in label else label for label in labels]


def _offset(axis: Axis) -> str:
    """The power of ten or the constant that an axis writes beside its ticks."""
    return axis.get_major_formatter().get_offset() if _tick_labels(axis) else ""

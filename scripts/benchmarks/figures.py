"""Saving the largest real difference figure, beside saving two empty panels."""

import io

from matplotlib.figure import Figure

from benchmarks import _inputs
from benchmarks._harness import Cell, Row
from moocmp import plot


def _pdf(figure):
    file = io.BytesIO()
    plot.save(figure, file, "pdf")
    return file.getvalue()


def _figures(_rng):
    """Both figures, never drawn before: the regions' outlines are traced within the time of saving."""
    runs = [_inputs.shared_runs(f"ALG_{number}_dat.xz") for number in (1, 2)]
    full = plot.eaf_difference(*runs, names=("ALG_1", "ALG_2"), ax=Figure())[0].figure
    empty = Figure(full.get_size_inches())
    empty.subplots(1, 2)
    return full, empty


def _check(ours, empty):
    assert len(empty) < len(ours) < 2_000_000, f"the PDF has {len(ours):,} bytes"


def _cells():
    if _inputs.SHARED.is_dir():
        peers = {"two empty panels": lambda _, empty: _pdf(empty)}
        yield Cell("ALG_1 against ALG_2", _figures, lambda full, _: _pdf(full), peers, _check)


ROWS = [Row("Difference figure as a PDF under 2 MB, against an empty figure", 0.2, _cells)]

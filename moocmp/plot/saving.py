"""Saving a figure: with embedded fonts, and the same bytes each time."""

import io
import os
import re
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import numpy as np

from moocmp._base import replacing
from moocmp.errors import InputError

METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
# Matplotlib 3.11 goes by the PostScript setting when it splits a PDF's font into subsets.
SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "ps.fonttype": 42,
    "svg.hashsalt": "moocmp",
    "svg.image_inline": True,
}
_STRAIGHT_PATH = re.compile(rb'(?<=<path d=")M[-\d.MLz\s]{200,}(?=")')
_STEPS_PER_POINT = 100


def save(
    figure: Any, target: str | os.PathLike[str] | IO[bytes], format: str | None = None, *, dpi: float = 300
) -> None:
    """Write a figure as PDF, SVG or PNG.

    ``figure`` is a Figure, or whatever a function of :mod:`moocmp.plot` returned. ``target`` is a path, whose
    extension gives the format, or a binary file. PDF embeds its fonts as TrueType, and SVG holds its letters as
    outlines. The same figure gives the same bytes. A path is replaced only by a complete file.

    >>> import io
    >>> from matplotlib.figure import Figure
    >>> file = io.BytesIO()
    >>> save(Figure(), file, "pdf")
    >>> file.getvalue()[:4]
    b'%PDF'
    """
    kind = format_of(target, format)
    content = io.BytesIO()
    with mpl.rc_context(SETTINGS):
        root = np.ravel(figure)[0].get_figure(root=True)
        root.savefig(content, format=kind, dpi=dpi, metadata=METADATA[kind])
    data = with_relative_paths(content.getvalue()) if kind == "svg" else content.getvalue()
    if isinstance(target, str | os.PathLike):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        with replacing(Path(target)) as draft:
            draft.write_bytes(data)
    else:
        target.write(data)


def format_of(target: object, format: str | None = None) -> str:
    """The format that is asked for, or that a path's extension names."""
    named = isinstance(target, str | os.PathLike)
    kind = (format or (Path(str(target)).suffix[1:] if named else "")).lower()
    if kind not in METADATA:
        if format is None and named:
            raise InputError(f"{target}: a figure's name must end in .pdf, .svg or .png")
        raise InputError(f"format must be pdf, svg or png, not {format!r}")
    return kind


def with_relative_paths(svg: bytes) -> bytes:
    return _STRAIGHT_PATH.sub(_relative_path, svg)


def _relative_path(path: re.Match[bytes]) -> bytes:
    """The same SVG path in relative steps, which makes a staircase a fifth as long."""
    parts = []
    for piece in path[0].split(b"M")[1:]:
        numbers = np.array(piece.translate(None, b"Lz").split(), dtype=float).reshape(-1, 2)
        corners = np.rint(numbers * _STEPS_PER_POINT)
        x, y = corners[0] / _STEPS_PER_POINT
        parts.append(f"M{x:.10g} {y:.10g}")
        steps = ((corners[1:] - corners[:-1]) / _STEPS_PER_POINT).tolist()
        parts += [f"l{dx:g} {dy:g}" if dx and dy else f"v{dy:g}" if dy else f"h{dx:g}" for dx, dy in steps]
        parts.append("z" if b"z" in piece else "")
    return "".join(parts).replace("h0.", "h.").replace("v0.", "v.").replace("-0.", "-.").encode()

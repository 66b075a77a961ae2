"""A figure as PDF and as SVG from one drawing, in a third of the time that saving it twice takes.

Most of a drawing's time goes into placing ticks and text, which is the same for both. Most of the rest goes into
cutting the font down for the PDF, which is quick from a copy that has been cut down once.
"""

import functools
import io
import shutil
import tempfile
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import matplotlib as mpl
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont

from moocmp.plot.saving import METADATA, SETTINGS, with_relative_paths

_POINTS_PER_INCH = 72
_COMMON_LETTERS = "".join(map(chr, range(32, 127))) + "\N{NO-BREAK SPACE}−±≈×α"


class _BothRenderers:
    """Passes what is drawn to both renderers. The PDF's answers all questions."""

    def __init__(self, pdf: RendererPdf, svg: RendererSVG) -> None:
        self._pdf, self._svg = pdf, svg

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("draw_"):
            return getattr(self._pdf, name)

        def draw(*arguments: Any, **options: Any) -> None:
            getattr(self._svg, name)(*arguments, **options)
            getattr(self._pdf, name)(*arguments, **options)

        return draw

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        self._svg.draw_text(gc, x, self._svg.height - y, s, prop, angle, ismath, mtext)  # Its y runs downward.
        small_font, letters = _small_font(findfont(prop))
        if not ismath and letters.issuperset(s):
            prop = prop.copy()
            prop.set_file(small_font)
        self._pdf.draw_text(gc, x, y, s, prop, angle, ismath, mtext)


@functools.cache
def _small_font(path: str) -> tuple[Path, frozenset[str]]:
    """A copy of a font with the common letters only, and those that it has."""
    folder = Path(tempfile.mkdtemp(prefix="moocmp-font-"))
    Finalize(None, shutil.rmtree, (folder,), {"ignore_errors": True}, exitpriority=0)  # A fork skips atexit.
    options = subset.Options(font_number=0, name_IDs=["*"], glyph_names=True, legacy_kern=True, hinting=False)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with subset.load_font(str(path), options, dontLoadGlyphNames=False) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_COMMON_LETTERS)
        subsetter.subset(font)
        font.save(folder / "font.ttf")
        return folder / "font.ttf", frozenset(map(chr, font.getBestCmap() or ()))


def pdf_and_svg(figure: Figure, dpi: float = 300) -> tuple[bytes, bytes]:
    """Both files. The SVG is for a page, and leaves its letters to the browser."""
    pdf_bytes, svg_text = io.BytesIO(), io.StringIO()
    width, height = figure.get_size_inches()
    figure.set_dpi(_POINTS_PER_INCH)
    settings: Any = SETTINGS | {"svg.fonttype": "none"}
    with mpl.rc_context(settings):
        file = PdfFile(pdf_bytes, metadata=METADATA["pdf"])
        file.newPage(width, height)
        pdf = RendererPdf(file, dpi, height, width)
        svg = RendererSVG(*figure.bbox.size, svg_text, image_dpi=dpi, metadata=METADATA["svg"])
        renderer: Any = MixedModeRenderer(figure, width, height, dpi, _BothRenderers(pdf, svg))
        figure.draw(renderer)
        for output in (svg, pdf, file):
            output.finalize()
        file.close()
    return pdf_bytes.getvalue(), with_relative_paths(svg_text.getvalue().encode(errors="replace"))

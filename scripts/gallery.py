"""Redraw the pictures of the README and of ``docs/figures.md`` by running the examples on those pages.

python scripts/gallery.py
"""

import io
import os
import re
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

from moocmp import plot

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = re.compile(r"```python\n(.*?)```\s*(?:!\[[^]]*\]\(([\w/-]+\.png)\))?", re.DOTALL)
DPI = 130


def redraw(page: Path) -> None:
    names: dict[str, object] = {}
    for code, picture in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if "plot.save(" in code or "savefig(" in code:
            continue
        exec(code, names)
        if picture:
            file = io.BytesIO()
            plot.save(plt.gcf(), file, "png", dpi=DPI)
            image = Image.open(file).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
            image.save(page.parent / picture, optimize=True)
            print(picture)
        plt.close("all")


if __name__ == "__main__":
    os.chdir(ROOT)
    plt.switch_backend("agg")
    redraw(ROOT / "README.md")
    redraw(ROOT / "docs" / "figures.md")

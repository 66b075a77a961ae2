"""Redraw the pictures of ``docs/figures.md`` by running the examples on that page.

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
EXAMPLE = re.compile(r"```python\n(.*?)```\s*(?:!\[[^]]*\]\((figures/[\w-]+\.png)\))?", re.DOTALL)
DPI = 130


def main():
    os.chdir(ROOT)
    plt.switch_backend("agg")
    (ROOT / "docs" / "figures").mkdir(exist_ok=True)
    names = {}
    for code, picture in EXAMPLE.findall((ROOT / "docs" / "figures.md").read_text(encoding="utf-8")):
        if "plot.save(" in code:
            continue
        exec(code, names)
        if picture:
            file = io.BytesIO()
            plot.save(plt.gcf(), file, "png", dpi=DPI)
            Image.open(file).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
                ROOT / "docs" / picture, optimize=True
            )
            print(picture)
        plt.close("all")


if __name__ == "__main__":
    main()

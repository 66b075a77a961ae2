"""Data frames as terminal text, CSV and strict JSON."""

import csv
import io
import math
from typing import TYPE_CHECKING, Any

from moocmp._text import printable, to_cell

if TYPE_CHECKING:
    import pandas as pd


def _rows(table: "pd.DataFrame") -> list[list[Any]]:
    """Plain Python values, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def to_records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """One dict a row, with None for missing and infinite values."""
    names = list(table.columns)
    return [
        {
            name: None if isinstance(value, float) and math.isinf(value) else value
            for name, value in zip(names, row, strict=True)
        }
        for row in _rows(table)
    ]


def to_csv(table: "pd.DataFrame") -> str:
    """CSV that keeps every digit, and in which no text is a formula to a spreadsheet."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [to_cell(value) if isinstance(value, str) else value for value in row]
        for row in [list(table.columns), *_rows(table)]
    )
    return text.getvalue()


def to_text(table: "pd.DataFrame", width: int) -> str:
    """Aligned columns with six significant digits. What does not fit goes below, with the first column again."""
    columns = []
    rows = _rows(table)
    for index, name in enumerate(table.columns):
        cells = [printable(str(name)), *(_cell(row[index]) for row in rows)]
        size = max(map(len, cells))
        numeric = table.dtypes.iloc[index].kind in "iuf"
        columns.append([cell.rjust(size) if numeric else cell.ljust(size) for cell in cells])
    blocks = [columns[:1]]
    for column in columns[1:]:
        if len(blocks[-1]) > 1 and sum(len(other[0]) + 2 for other in blocks[-1]) + len(column[0]) > width:
            blocks.append(columns[:1])
        blocks[-1].append(column)
    return "\n\n".join("\n".join("  ".join(line).rstrip() for line in zip(*block, strict=True)) for block in blocks)


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else printable(str(value))

"""A comparison in the terminal and in a notebook: the verdicts in sentences, then the tables."""

import html
from collections.abc import Iterator
from typing import NamedTuple

from moocmp._tables import aligned
from moocmp._text import printable, wrapped
from moocmp.comparison import grids, wording
from moocmp.comparison.findings import Findings
from moocmp.comparison.grids import Cell, Grid

_ASCII = str.maketrans({"−": "-", "≈": "~", "±": "x", "∞": "inf"})  # Not every terminal has the marks.


class _Section(NamedTuple):
    title: str
    sentences: list[str]


def _blocks(findings: Findings) -> Iterator[_Section | Grid]:
    alpha, several = findings.settings.alpha, len(findings.results) > 1
    yield _Section("", findings.reading + wording.general_notes(findings))
    for problem, result in findings.results.items():
        verdicts = [wording.pair_sentence(result, pair, alpha) for pair in result.pairs]
        notes = [f"Note: {note}" for note in wording.caveats(findings, result)]
        yield _Section(problem if several or findings.failures else "", verdicts + notes)
    yield _Section("", [wording.level_sentence(findings)])
    if several:
        yield grids.indicator_grid(findings, 0, "median")
        yield grids.ranking_grid(findings)
        yield _Section("", [wording.across_sentence(findings)])
    else:
        yield grids.scores_grid(result)
        yield grids.deciding_grid(result, alpha)


def as_text(findings: Findings, width: int) -> str:
    """Plain text of at most ``width`` columns."""
    parts = []
    for block in _blocks(findings):
        if isinstance(block, Grid):
            lines = [block.header, *([str(cell).translate(_ASCII) for cell in row] for row in block.lines())]
            table = aligned(lines, width, n_labels=block.n_labels)
            parts.append(f"{wrapped(block.caption.translate(_ASCII), width)}\n{table}")
        else:
            title, indent = ([printable(block.title)], "  ") if block.title else ([], "")
            parts.append("\n".join(title + [wrapped(sentence, width, indent) for sentence in block.sentences]))
    return "\n\n".join(parts)


def as_html(findings: Findings) -> str:
    """A fragment for a notebook, in which each problem of a study folds away."""
    parts = []
    for block in _blocks(findings):
        if isinstance(block, Grid):
            header = "".join(f"<th>{html.escape(name)}</th>" for name in block.header)
            rows = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in block.lines())
            parts.append(f"<p>{html.escape(block.caption)}</p><table><thead><tr>{header}</tr></thead>{rows}</table>")
        else:
            text = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in block.sentences)
            parts.append(
                f"<details><summary>{html.escape(block.title)}</summary>{text}</details>" if block.title else text
            )
    # Both classes tell Jupyter's MathJax to leave dollar signs in names alone.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_cell(cell: Cell) -> str:
    text = html.escape(str(cell))
    return f"<td><b>{text}</b></td>" if cell.strong else f"<td>{text}</td>"

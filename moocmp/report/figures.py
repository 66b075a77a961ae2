"""Draws a report's figures, each as a PDF for a paper and as SVG for the page."""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from moocmp import plot
from moocmp._base import can_fork, file_stems, fork_map, tracked, worker_count
from moocmp.results import Comparison, Pair
from moocmp.study import Runs

CHOICES = ("anchor", "all", "none")
_MAX_OVERLAID = 5  # Algorithms. In one panel, more would show their median surfaces only.
_FIGURES_WORTH_NEW_PROCESSES = 30  # Starting one takes as long as drawing about a dozen.


class Picture(NamedTuple):
    """A figure that was drawn. ``kind`` says where the page puts it."""

    problem: str | None
    kind: str
    file: str
    caption: str
    svg: bytes = b""


_Job = tuple[Picture, Callable[..., Any]]  # A picture, and the function that draws it in ``ax``.


def draw_figures(comparison: Comparison, folder: Path, choice: str, n_jobs: int, progress: bool) -> list[Picture]:
    """Write the PDFs under ``folder``, and return the pictures. Many are drawn in several processes."""
    jobs = [] if choice == "none" else list(_jobs(comparison, choice == "all"))
    if not jobs:
        return []
    from moocmp.plot import chosen_styles  # Loads Matplotlib, which a report without figures does not need.

    render, workers = partial(_render, chosen_styles()), min(worker_count(n_jobs), len(jobs))
    svgs = {}
    with contextlib.ExitStack() as stack:
        if workers > 1 and can_fork():  # Matplotlib is not safe in threads.
            drawn = stack.enter_context(fork_map(render, jobs, workers))
        elif workers > 1 and len(jobs) >= _FIGURES_WORTH_NEW_PROCESSES:
            import joblib

            # Sending the runs to a cluster would cost too much.
            parallel = joblib.Parallel(n_jobs, backend="loky", return_as="generator", max_nbytes=None)
            drawn = parallel(map(joblib.delayed(render), jobs))
        else:
            drawn = map(render, jobs)
        for file, pdf, svg in tracked(drawn, len(jobs), "Figures", progress):
            (folder / file).write_bytes(pdf)
            svgs[file] = svg
    return [picture._replace(svg=svgs[picture.file]) for picture, _ in jobs]


def _render(styles: dict[str, Any], job: _Job) -> tuple[str, bytes, bytes]:
    """Draw a figure, and return its file's name, its PDF and its SVG."""
    from moocmp.plot import bare_figure, pdf_and_svg

    picture, draw = job
    figure = bare_figure(None)
    with warnings.catch_warnings(), plot.styles(**styles):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Once a letter and figure; the captions have the name.
        draw(ax=figure)
        pdf, svg = pdf_and_svg(figure)
    return picture.file, pdf, _minify_svg(svg)


def _minify_svg(svg: bytes) -> bytes:
    """The same picture without comments, needless spaces, the names of groups, and thousandths of a point."""
    svg = re.sub(rb"(?s)<!--.*?-->|<metadata>.*?</metadata>|(?<=<g) id=\"[^\"]*\"", b"", svg[svg.index(b"<svg") :])
    svg = re.sub(rb' [dxy]="[^"]*"', lambda found: re.sub(rb"(?<=\.\d\d)\d+", b"", found[0]), svg)
    svg = b" ".join(svg.split()).replace(b"> <", b"><").replace(b" xlink:href=", b" href=")
    return re.sub(rb' d="[^"]*"', lambda found: re.sub(rb" (?=[-MLQCz])|(?<=[MLQCz]) ", b"", found[0]), svg)


def _jobs(comparison: Comparison, everything: bool) -> Iterator[_Job]:
    from moocmp.plot import all_distributions

    across = comparison.across
    if across is not None and across.n_problems > 1:
        picture = Picture(None, "ranks", "figures/critical-difference.pdf", "The critical-difference diagram.")
        yield picture, partial(plot.critical_difference, across)
        if across.suite is not None:
            picture = Picture(None, "ranks", "figures/standing.pdf", "The standing and the verdicts, for a paper.")
            yield picture, partial(plot.standing, replace(comparison, runs={}, ref_sets={}))
    if comparison.anytime is not None and comparison.anytime.shared_problems:
        picture = Picture(None, "ecdf", "figures/ecdf.pdf", "The share of targets reached by each budget.")
        yield picture, partial(plot.ecdf, comparison.anytime)
    for problem, result in comparison.results.items():
        # Small enough to send to a worker.
        one_problem = replace(comparison, results={problem: result}, runs={}, ref_sets={})
        if result.lead_map is not None:
            caption = "Who leads where on the front, and by how much of the objectives' range."
            yield _picture(comparison, problem, "lead", caption), partial(plot.lead, one_problem)
        caption = "Each run, with medians and quartiles."
        yield _picture(comparison, problem, "indicators", caption), partial(all_distributions, one_problem)
        if result.convergence is not None:
            caption = "Median and quartiles along the budget. Triangles mark significant differences."
            draw = partial(
                plot.convergence, one_problem, gap=result.progress is not None, against=comparison.anchor_on(result)
            )
            yield _picture(comparison, problem, "convergence", caption), draw
        if problem in comparison.runs and (everything or len(result.objectives) <= 2):
            yield from _jobs_on_fronts(comparison, problem, everything)


def _jobs_on_fronts(comparison: Comparison, problem: str, everything: bool) -> Iterator[_Job]:
    from moocmp.plot import anchor_differences, pair_difference

    result = comparison.results[problem]
    anchor = comparison.anchor_on(result)
    runs = {name: group.replace(histories=None) for name, group in comparison.runs[problem].items()}
    surfaces, *differences = attainment_pictures(comparison, problem)
    context: dict[str, Any] = {"ref_set": comparison.ref_sets.get(problem), "region": result.region}
    if everything:
        ref_sets = {name: points for name, points in comparison.ref_sets.items() if name == problem}
        one_problem = replace(comparison, results={problem: result}, runs={problem: runs}, ref_sets=ref_sets)
        caption = f"Each algorithm's median run by {result.scores[0].label}."
        yield _picture(comparison, problem, "median-fronts", caption), partial(plot.median_fronts, one_problem)
        yield surfaces, partial(_surfaces, runs, comparison.algorithms, **context)
    shown = [
        both for both in zip(result.pairs, differences, strict=True) if everything or anchor in (both[0].a, both[0].b)
    ]
    same_runs = len({pair.runs for pair, _ in shown}) == 1  # Pairs that stopped early may differ.
    if len(result.objectives) == 2 and len(shown) > 1 and same_runs and not everything:
        caption = f"Where {anchor} or each other algorithm attains a goal more often."
        draw = partial(anchor_differences, runs, [pair for pair, _ in shown], anchor, **context)
        yield _picture(comparison, problem, "difference", caption), draw
    else:
        yield from ((picture, partial(pair_difference, runs, pair, **context)) for pair, picture in shown)


def _surfaces(runs: dict[str, Runs], algorithms: list[str], **options: Any) -> None:
    from moocmp.plot import keeping_styles

    n_objectives = next(iter(runs.values())).n_objectives
    with keeping_styles(runs, algorithms):
        plot.eaf(runs, separate=n_objectives == 2 and len(runs) > _MAX_OVERLAID, **options)


def attainment_pictures(comparison: Comparison, problem: str) -> list[Picture]:
    """The pictures that need the fronts, not drawn yet: a problem's surfaces, then the difference of each pair."""
    caption = "Attainment surfaces. The median one bounds the goals that at least half of the runs attain."
    pictures = [_picture(comparison, problem, "surfaces", caption)]
    stems = file_stems(comparison.algorithms)
    for pair in comparison.results[problem].pairs:
        pictures.append(_picture(comparison, problem, "difference", _caption(pair), stems[pair.a], stems[pair.b]))
    return pictures


def _picture(comparison: Comparison, problem: str, kind: str, caption: str, *algorithm_stems: str) -> Picture:
    stem = "__".join([file_stems(comparison.results)[problem], kind, *algorithm_stems])
    return Picture(problem, kind, f"figures/{stem}.pdf", caption)


def _caption(pair: Pair) -> str:
    outlined = {"a": pair.a, "b": pair.b, "both": "each side"}.get(pair.attainment)
    significant = (
        f"It is significant for {outlined}, as the legend marks." if outlined else "No difference is significant."
    )
    return f"Where {pair.a} or {pair.b} attains a goal more often. {significant}"

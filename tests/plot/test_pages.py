"""What holds for every figure: layout, text, odd inputs and files."""

import io
import pickle
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from moocmp import InputError, plot
from moocmp.plot.saving import _STRAIGHT_PATH, _relative_path
from tests.plot import naive

NAMES = ["<b>R&D</b>", "a_b 50% $x$", "_x", "MOEA/D", r"\alpha \$ $\frac$"]

pytestmark = pytest.mark.filterwarnings("error")


def difference(groups, **options):
    return plot.eaf_difference(*list(groups.values())[:2], names=tuple(groups)[:2], **options)


def figure_of(axes):
    return np.ravel(axes)[0].get_figure(root=True)


def written(axes):
    file = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        plot.save(axes, file, "svg")
    texts = ElementTree.fromstring(file.getvalue()).iterfind(".//{*}text")
    return ["".join(text.itertext()).replace("\N{ZERO WIDTH SPACE}", "") for text in texts]


def groups(names, width):
    rng = np.random.default_rng(0)
    return {name: naive.grid_runs(rng, 4, width) for name in names}


@pytest.mark.parametrize("draw", [plot.eaf, plot.fronts])
def test_names_stay_text(draw):
    ax = draw(groups(NAMES, 2), objectives=NAMES[:2], ax=Figure())
    assert set(NAMES) <= set(written(ax))
    ax.figure.legends[0].remove()
    ax.legend()
    assert set(NAMES) <= set(written(ax))


@pytest.mark.parametrize("width", [2, 3, 4])
def test_names_stay_text_in_titles(width):
    texts = written(difference(groups(NAMES[1:3], width), alpha=None, objectives=NAMES[-width:], ax=Figure()))
    assert {f"In favor of {name}" for name in NAMES[1:3]} <= set(texts)
    assert NAMES[-1] in " ".join(texts)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
@pytest.mark.parametrize("draw", [plot.eaf, plot.fronts, difference])
def test_algorithms_with_nothing_feasible_are_named_as_such(draw, width):
    point = [[1.0] * width]
    texts = " ".join(written(draw({"one": [point, [], point], "none": [[], None]}, ax=Figure())))
    assert "(2 of 3 runs feasible)" in texts and "none (no feasible point)" in texts


@pytest.mark.parametrize("draw", [plot.eaf, plot.fronts, difference])
def test_nothing_feasible_at_all(draw):
    assert "No feasible point" in written(draw({"a": [[]], "b": [[], []]}, ax=Figure()))
    assert "No feasible point" in written(draw({"a": [[]], "b": [[], []]}, objectives=["x", "y"], ax=Figure()))


@pytest.mark.parametrize(
    ("draw", "width", "size"),
    [
        (plot.eaf, 2, None),
        (plot.eaf, 3, None),
        (difference, 2, None),
        (difference, 2, (3.4, 2.6)),
        (difference, 3, None),
    ],
)
def test_long_names_and_numbers_stay_on_the_page(draw, width, size):
    names = ["NSGA-II with a crossover rate of 0.9 and an archive", "WWWW-MOEAD-DE-PBI-theta5-T20"]
    data = {name: [-12345.678 * run for run in runs] for name, runs in groups(names, width).items()}
    figure = figure_of(draw(data, ax=Figure(size)))
    naive.pixels(figure)
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    assert page.contains(*drawn.p0) and page.contains(*drawn.p1)
    titles = [ax.title.get_window_extent() for ax in figure.axes if ax.get_title()]
    assert not any(title.count_overlaps(titles) > 1 for title in titles)


def test_a_figure_fits_into_the_callers_layout_and_changes_nothing_else():
    settings, data = dict(mpl.rcParams), groups("ab", 2)
    figure = Figure((9, 6), layout="constrained")
    top, bottom = figure.subfigures(2)
    left, right, other = top.subplots(1, 3)
    assert difference(data, ax=(left, right)).tolist() == [left, right]
    assert plot.eaf(data, ax=other) is other
    assert difference(groups("ab", 3), ax=bottom).shape == (2, 3)
    other.set_title("mine")
    assert "mine" in written(figure)
    assert figure.get_size_inches().tolist() == [9, 6] and dict(mpl.rcParams) == settings
    assert other.xaxis.label.get_fontsize() == Text().get_fontsize()


def test_a_width_is_kept_and_the_height_follows():
    sizes = [
        figure_of(plot.eaf(groups(names, 2), separate=True, width=3.3, ax=Figure())).get_size_inches()
        for names in ("ab", "abcd")
    ]
    assert sizes[0][0] == sizes[1][0] == 3.3 and sizes[1][1] > sizes[0][1] + 1


@pytest.mark.parametrize(
    ("draw", "option"), [(plot.eaf, "separate"), (plot.eaf, "legend"), (plot.fronts, "legend"), (difference, "legend")]
)
def test_text_is_not_a_flag(draw, option):
    with pytest.raises(InputError, match=f"{option} must be True or False"):
        draw(groups("ab", 2), ax=Figure(), **{option: "no"})


def test_a_figure_survives_pickling():
    figure = figure_of(plot.eaf_difference([[[1, 2]]] * 6, [[[2, 1]]] * 6, ax=Figure()))
    assert (naive.pixels(figure) == naive.pixels(pickle.loads(pickle.dumps(figure)))).all()


def test_pyplot_is_used_only_for_a_new_figure():
    script = """if True:
        import sys, matplotlib.figure, moocmp
        moocmp.plot.eaf([[[1, 2]]], ax=matplotlib.figure.Figure())
        assert "matplotlib.pyplot" not in sys.modules
        matplotlib.use("agg")
        ax = moocmp.plot.eaf([[[1, 2]]])
        assert sys.modules["matplotlib.pyplot"].gcf() is ax.figure
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_the_same_figure_gives_the_same_bytes(tmp_path, kind):
    paths = [tmp_path / "new" / f"{name}.{kind.upper()}" for name in "ab"]
    for path in paths:
        plot.save(difference(groups("ab", 2), panels=1, ax=Figure()), path, dpi=100)
    content = paths[0].read_bytes()
    assert content == paths[1].read_bytes()
    if kind == "pdf":
        assert b"/FontFile2" in content and b"/Type3" not in content


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.pdf"):
        plot.save(Figure(), tmp_path / "figure.jpeg")
    with pytest.raises(InputError, match="format must be"):
        plot.save(Figure(), io.BytesIO())


def test_short_svg_paths_visit_the_same_corners():
    rng = np.random.default_rng(0)
    corners = np.cumsum(rng.normal(size=(200, 2)) * rng.integers(2, size=(200, 2)), axis=0) + 10.5
    long = "".join(f"{'L' if index % 50 else 'M'} {x:f} {y:f} \n" for index, (x, y) in enumerate(corners))
    short = _STRAIGHT_PATH.sub(_relative_path, f'<path d="{long}z\n"'.encode()).decode()
    visited = []
    for letter, words in re.findall(r"([Mlhv])([-\d. ]+)", short[9:]):
        numbers = [float(word) for word in words.split()]
        step = {"h": [*numbers, 0], "v": [0, *numbers]}.get(letter, numbers)
        visited.append(np.add(step, 0 if letter == "M" else visited[-1]))
    np.testing.assert_allclose(visited, corners, atol=0.00501)
    assert short.count("z") == 1 and len(short) < len(long) / 3


def test_fonts_are_embedded_though_the_user_prefers_core_fonts():
    figure = Figure()
    figure.text(0.5, 0.5, "Words")
    with mpl.rc_context({"pdf.use14corefonts": True}):
        pdf, _ = plot.pdf_and_svg(figure)
    assert b"/FontFile2" in pdf

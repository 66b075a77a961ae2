"""Limits that refuse before a file is split, and units where numbers belong."""

import pytest

import moocmp
from moocmp import InputError
from moocmp.io import record
from moocmp.io.text import cells, decoding
from tests.io.naive import fronts


@pytest.mark.parametrize("row", [b"1,2\n", b"1, 2\r\n\r\n", b"  1 \t 2  \n\n"])
def test_cells_are_counted_before_they_are_split(monkeypatch, row):
    delimiter = "," if b"," in row else " "
    monkeypatch.setattr(cells, "MAX_CELLS", 200_000)
    assert len(cells.split(row * 100_000, delimiter, "a").values) == 200_000
    monkeypatch.delattr(cells, "scan")
    with pytest.raises(InputError, match="past the limit of 200,000 cells"):
        cells.split(row * 100_001, delimiter, "a")


def test_runs_are_counted_while_cells_are_split(monkeypatch):
    monkeypatch.setattr(record, "MAX_RUNS", 3)
    with pytest.raises(InputError, match="more than 3 runs"):
        cells.split(b"1 2\n\n" * 9, " ", "a")
    assert len(cells.split(b"f1 f2\n" + b"1 2\n\n" * 9, " ", "a").widths) == 10


def test_the_limit_on_lines(put, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINES", 10)
    with pytest.raises(InputError, match="more than 10 lines"):
        moocmp.read(put("a", "\n" * 11))


def test_a_large_file_is_loaded_whole(put, monkeypatch):
    monkeypatch.setattr(decoding, "_PIECE", 2**16)
    content = bytes(range(256)) * 1000
    assert decoding.load(str(put("a", content)), "a") == content


@pytest.mark.parametrize("header", ["", "f1,f2\n", "cost,mass\n", "run,cost,mass\n"])
@pytest.mark.parametrize("cell", ["3.2 kg", "3.2kg", "12%", "$5", "1e3 m/s"])
def test_units_in_cells_are_named(put, header, cell):
    row = "1," * header.startswith("run") + f"1.5,{cell}\n"
    with pytest.raises(InputError, match="remove the unit from the cells"):
        moocmp.read(put("a.csv", header + row * 3))


@pytest.mark.parametrize(
    "text",
    [
        "f1,f2\nkg,m/s\n1,2\n3,4\n",
        "run,cost,mass\n-,[$],[kg]\n1,1,2\n1,3,4\n",
        "cost,profit (max)\nEUR,USD\n1,2\n3,4\n",
        "cost,mass\n[EUR],(kg)\n1,4\n3,2\n",
        "cost,mass\n$,-\n1,4\n3,2\n",
        "cost,accuracy\nEUR,share\n1,4\n3,2\n",
        "speed,stress\nm/s,MPa\n1,4\n3,2\n",
    ],
)
def test_a_row_of_units_is_named(put, text):
    with pytest.raises(InputError, match=r"line 2 .* a row of units"):
        moocmp.read(put("a.csv", text))


@pytest.mark.parametrize("text", ["Results, March\ncost,mass\n1,4\n3,2\n", "My results\ncost mass\n1 4\n3 2\n"])
def test_a_header_below_a_title_of_its_width_is_no_row_of_units(put, text):
    (runs,) = moocmp.read(put("a.csv", text))["problem"].values()
    assert runs.objectives == ("cost", "mass")


def test_a_name_that_starts_with_a_digit_has_no_unit(put):
    assert fronts(moocmp.read(put("a.csv", "move,cost,mass\n2opt,1,2\n"))) == [[[1, 2]]]

"""``read`` beside ``moocore.read_datasets`` and ``numpy.loadtxt``, on files that the system has cached."""

import os
import tempfile
from pathlib import Path

import moocore
import numpy as np

import moocmp
from benchmarks._harness import Cell, Row
from benchmarks._inputs import SHARED

PEERS = {"moocore": lambda path: moocore.read_datasets(path)[:, :-1], "loadtxt": lambda path: np.loadtxt(path, ndmin=2)}
SPELLINGS = {"shortest": repr, "savetxt": "{:.18e}".format, "6 decimals": "{:.6f}".format, "whole": "{:.0f}".format}


def text(rng, n, m, spelling, delimiter=" "):
    rows = (rng.random((n, m)) * 1000).tolist()
    return "".join(delimiter.join(map(SPELLINGS[spelling], row)) + "\n" for row in rows)


def ours(path):
    return next(iter(moocmp.read(path)["problem"].values())).points


def each_file(load):
    """A folder's runs in the order of their numbers, which the names give."""
    return lambda folder: [load(f"{folder}/{name}") for name in sorted(os.listdir(folder))]  # noqa: PTH208


def cell(name, path, peers):
    """The files are too large for a processor to learn, so each round reads the same ones."""

    def check(points, theirs):
        np.testing.assert_array_equal(points, np.concatenate(theirs) if isinstance(theirs, list) else theirs)

    return Cell(name, lambda rng: (str(path),), ours, peers, check)


def large():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.txt")
        for spelling, m in zip(SPELLINGS, (2, 3, 5, 2), strict=True):
            path.write_text("\n".join(text(rng, 10_000, m, spelling) for _ in range(30)))
            yield cell(f"300,000 x {m}, {spelling}", path, PEERS)
        rows = text(rng, 200_000, 3, "shortest", ",").splitlines()
        path.write_text("algorithm,run,f1,f2,f3\n" + "".join(f"A,{k // 200},{row}\n" for k, row in enumerate(rows)))
        peer = {"loadtxt": lambda path: np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2, 3, 4))[:, 1:]}
        yield cell("long table, 200,000 x 3", path, peer)
    if SHARED.is_dir():
        yield cell("ALG_2_dat.xz", SHARED / "fronts" / "ALG_2_dat.xz", PEERS)


def small():
    rng = np.random.default_rng(1)
    sizes = [(2000, 100, 2), (2000, 100, 3), (2000, 30, 2), (2000, 100, 2), (10_000, 20, 3), (2000, 100, 3)]
    for index, (spelling, (n_files, n, m)) in enumerate(zip([*SPELLINGS, "shortest", "shortest"], sizes, strict=True)):
        header = index == len(sizes) - 1
        with tempfile.TemporaryDirectory() as folder:
            for run in range(n_files):
                content = "f1,f2,f3\n" + text(rng, n, m, spelling, ",") if header else text(rng, n, m, spelling)
                Path(folder, f"run{run:05}.txt").write_text(content)
            peers = {"loadtxt": lambda path: np.loadtxt(path, delimiter=",", skiprows=1)} if header else PEERS
            name = f"{n_files:,} files of {n} x {m}, {'with a header' if header else spelling}"
            yield cell(name, folder, {peer: each_file(load) for peer, load in peers.items()})
    with tempfile.TemporaryDirectory() as folder:  # As run_study leaves them.
        for run in range(1000):
            rows = "".join(f"A,problem,{run},25000,{row},0\n" for row in text(rng, 100, 3, "shortest", ",").split())
            Path(folder, f"{run:05}.csv").write_text(f"algorithm,problem,run,evaluations,f1,f2,f3,cv\n{rows}")
        load = each_file(lambda path: np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 8))[:, 2:5])
        yield cell("1,000 long tables of 100 x 3", folder, {"loadtxt": load})


ROWS = [Row("read, one large file", 1, large), Row("read, thousands of small files", 1, small)]

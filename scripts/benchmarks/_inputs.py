"""Fronts and runs of several shapes, and the real ones where they are at hand."""

import functools
import lzma
import tarfile
from pathlib import Path

import numpy as np

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
SHAPES = ("linear", "concave", "convex", "degenerate", "disconnected", "integer")


def front(rng: np.random.Generator, shape: str, n: int, m: int) -> np.ndarray:
    """n points in random order. They lie in the unit cube, except that ``integer`` ones are whole and tie often."""
    if shape == "cloud":
        return rng.random((n, m))
    if shape in ("linear", "integer"):
        points = rng.dirichlet(np.ones(m), n)
        return points if shape == "linear" else np.round(points * max(8, 2 * n ** (1 / max(1, m - 1))))
    if shape == "degenerate":  # A curve, as in DTLZ5.
        angle = rng.random((n, 1)) * np.pi / 2
        return np.hstack([np.cos(angle) * np.linspace(0.5, 1, m - 1), np.sin(angle)])
    if shape == "disconnected":  # DTLZ7's patches.
        x = rng.random((n, m - 1)) * 0.479
        x = np.where(x < 0.251, x, x + 0.381)
        return np.column_stack([x, 1 - (x * (1 + np.sin(3 * np.pi * x))).sum(axis=1) / (2 * m)])
    points = np.abs(rng.standard_normal((n, m)))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return {"concave": points, "convex": 1 - points}[shape]


def runs(rng: np.random.Generator, shape: str, n_runs: int, n: int, m: int, gap: float = 0.02) -> list[np.ndarray]:
    """Runs that each stop at their own distance from a front, ``gap`` of its extent on average."""
    fronts = [front(rng, shape, n, m) for _ in range(n_runs)]
    fronts = [points + points.max() * rng.exponential(gap) for points in fronts]
    return [np.round(points) for points in fronts] if shape == "integer" else fronts


@functools.cache
def shared_runs(name: str) -> list[np.ndarray]:
    """The runs in a file of ``fronts/``, such as ``ALG_1_dat.xz``."""
    path = SHARED / "fronts" / name
    text = (lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()).decode()
    lines = ["" if line.startswith("#") else line.strip() for line in text.splitlines()]
    return [np.loadtxt(block.split("\n"), ndmin=2) for block in "\n".join(lines).split("\n\n") if block.strip()]


@functools.cache
def jmetal_runs(problem: str) -> dict[str, list[np.ndarray]]:
    """5 algorithms x 30 runs in 3 objectives, on one of DTLZ1 to 7 and WFG1 to 9."""
    found: dict[str, list[np.ndarray]] = {}
    with tarfile.open(SHARED / "jmetal-study.tar.xz") as archive:
        for member in archive:
            path = Path(member.name)
            if path.parent.name == problem and path.name.startswith("FUN"):
                points = np.loadtxt(archive.extractfile(member), delimiter=",", ndmin=2)
                found.setdefault(path.parent.parent.name, []).append(points)
    return found

"""Time moocmp beside its peers, and check each answer against theirs.

    pip install ".[benchmark]"
    python scripts/benchmark.py              # the whole table
    python scripts/benchmark.py -v epsilon   # each cell of the rows whose name holds "epsilon"

Each file in ``benchmarks/`` lists its rows in ``ROWS``.
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"  # The targets hold on one thread. This must precede the import of NumPy.

import argparse  # noqa: E402
import importlib  # noqa: E402
import pkgutil  # noqa: E402
import statistics  # noqa: E402

import benchmarks  # noqa: E402
from benchmarks._harness import measure, seconds  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="run only the rows whose name holds one of these")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each cell")
    parser.add_argument("--cells", default="", metavar="TEXT", help="run only the cells whose name holds this")
    options = parser.parse_args()
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]
    rows = [row for name in names for row in importlib.import_module(f"benchmarks.{name}").ROWS]
    print("| Work | Cells | Target | Ratio | Worst cell | Its ratio |\n|---|---|---|---|---|---|")
    for row in rows:
        if options.words and not any(word.lower() in row.name.lower() for word in options.words):
            continue
        ratios = {}
        for cell in row.cells():
            if options.cells not in cell.name:
                continue
            timing = measure(cell, row.clock)
            ratios[cell.name] = timing.ratio
            if options.verbose:
                times = f"{seconds(timing.ours):>9} against {seconds(timing.peer):>9} ({timing.peer_name})"
                print(f"    {cell.name:<48} {timing.ratio:8.2f}x {times}", flush=True)
        if ratios:
            worst, mean = min(ratios, key=ratios.__getitem__), statistics.geometric_mean(ratios.values())
            cells = row.name, len(ratios), f"{row.target:g}x", f"{mean:.1f}x", worst, f"{ratios[worst]:.2f}x"
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()

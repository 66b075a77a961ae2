"""Make the example study in ``data/study`` with pymoo. It takes a few minutes, and can be resumed.

python scripts/make_data.py [FOLDER_FOR_THE_RUNS]
"""

import sys
from pathlib import Path

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.moo.spea2 import SPEA2
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

import moocmp

ROOT = Path(__file__).resolve().parent.parent
POPULATION = 36  # As many as there are reference directions with 7 partitions in 3 objectives.


def nsga3(problem):
    partitions = {2: POPULATION - 1, 3: 7}[problem.n_obj]
    return NSGA3(get_reference_directions("das-dennis", problem.n_obj, n_partitions=partitions))


ALGORITHMS = {
    "NSGA-II": NSGA2(POPULATION),
    "NSGA-III": nsga3,
    "SMS-EMOA": SMSEMOA(POPULATION),
    "SPEA2": SPEA2(POPULATION),
}
PROBLEMS = {
    "ZDT1": get_problem("zdt1", n_var=10),
    "ZDT2": get_problem("zdt2", n_var=10),
    "ZDT3": get_problem("zdt3", n_var=10),
    "ZDT6": get_problem("zdt6", n_var=5),
    "BNH": get_problem("bnh"),
    "SRN": get_problem("srn"),
    "TNK": get_problem("tnk"),
    "OSY": get_problem("osy"),
    "DTLZ2": get_problem("dtlz2", n_var=7, n_obj=3),
    "DTLZ7": get_problem("dtlz7", n_var=7, n_obj=3),
}


def reference_fronts():
    """The fronts that have a formula."""
    directions = get_reference_directions("das-dennis", 3, n_partitions=30)
    fronts = {name: PROBLEMS[name].pareto_front(500, use_cache=False) for name in ("ZDT1", "ZDT2", "ZDT3", "ZDT6")}
    return fronts | {"DTLZ2": directions / np.linalg.norm(directions, axis=1, keepdims=True)}


def main():
    runs = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build" / "runs"
    study = moocmp.run_study(ALGORITHMS, PROBLEMS, runs, termination=("n_gen", 50), seeds=20, every=10 * POPULATION)
    target = ROOT / "data" / "study"
    for problem in study:
        moocmp.write({problem: study[problem]}, target / f"{problem}.csv.xz", overwrite=True)
    (target / "reference-fronts").mkdir(exist_ok=True)
    for problem, front in reference_fronts().items():
        np.savetxt(target / "reference-fronts" / f"{problem}.csv", front, fmt="%.10g", delimiter=",")


if __name__ == "__main__":
    main()

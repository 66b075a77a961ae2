"""Runs pymoo algorithms on problems with several seeds, and saves each run as it ends."""

import copy
import random
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pymoo
from pymoo.core.algorithm import Algorithm
from pymoo.core.callback import Callback
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from moocmp._parallel import worker_count
from moocmp._progress import tracked
from moocmp._results import evaluations_of, feasible_points, solutions_of
from moocmp._text import file_stems
from moocmp._validation import as_count
from moocmp.errors import InputError
from moocmp.experiment.recorder import Recorder
from moocmp.experiment.settings import describe, record_settings
from moocmp.io.reading import read
from moocmp.io.writing import save, table_header, table_rows
from moocmp.runs import default_names
from moocmp.study import Study


class _Job(NamedTuple):
    path: Path
    labels: tuple[str, str, str]
    algorithm: Any
    problem: Any
    seed: int


def run_study(
    algorithms: Mapping[str, Any],
    problems: Mapping[str, Any] | Iterable[Any],
    folder: str | PathLike[str],
    *,
    termination: Any = None,
    seeds: int | Iterable[int] = 30,
    every: int | None = None,
    source: str = "front",
    n_jobs: int = -1,
    progress: bool = True,
) -> Study:
    """Run each pymoo algorithm on each problem with each seed, on all cores, and return the study.

    Each run becomes a long table, ``folder/<problem>/<algorithm>/<seed>.csv``, in one step when it ends. A second call
    makes only the runs that are missing, so a killed study can be resumed and a finished one extended. It refuses if
    the runs in the folder were made with other parameters, code, termination or version of pymoo.

    Args:
        algorithms: by name, a pymoo algorithm, or a function that makes one for a given problem.
        problems: by name, a pymoo problem; or a list of problems, or of names that pymoo's ``get_problem`` knows.
        termination: as ``pymoo.optimize.minimize`` takes it, such as ``("n_eval", 25_000)``.
        seeds: the seeds, or their number n for 1 to n.
        every: also keep a snapshot after every so many evaluations.
        source: ``"front"``, ``"population"`` or ``"archive"``.

    >>> import tempfile
    >>> from pymoo.algorithms.moo.nsga2 import NSGA2
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     study = run_study({"NSGA-II": NSGA2(10)}, ["zdt1"], folder, termination=("n_gen", 2), seeds=3, n_jobs=1)
    >>> study["zdt1"]["NSGA-II"].labels
    ('1', '2', '3')
    """
    folder, workers = Path(folder), worker_count(n_jobs)
    recorder = Recorder(every=2**62 if every is None else every, source=source)
    numbers = seeds if isinstance(seeds, Iterable) else range(1, as_count(seeds, "seeds") + 1)
    numbers = [as_count(seed, "a seed", least=0, most=2**32 - 1) for seed in numbers]
    named = _as_problems(problems)
    if not isinstance(algorithms, Mapping) or not all(isinstance(name, str) and name for name in (*algorithms, *named)):
        raise InputError("algorithms must be a mapping, and algorithms and problems need names that are text")
    if not (algorithms and named and numbers) or len(set(numbers)) < len(numbers):
        raise InputError("a study needs at least one algorithm, one problem and one seed, and distinct seeds")
    shared = {"pymoo": pymoo.__version__, "every": every, "source": source}
    settings, jobs = {"the study": describe(shared)}, []
    in_use = {"the study"} if folder.is_dir() and any(folder.glob("[!.]*")) else set()
    for problem_name, problem in named.items():
        home, subject = folder / file_stems(named)[problem_name], f"the problem {problem_name}"
        settings[subject] = describe({"problem": problem, "termination": termination})
        in_use |= {subject} if any(home.glob("*/[!.]*.csv")) else set()
        for name, given in algorithms.items():
            algorithm = _as_algorithm(given, problem, name)
            cell, subject = home / file_stems(algorithms)[name], f"{name} on {problem_name}"
            settings[subject] = describe(algorithm)
            in_use |= {subject} if any(cell.glob("[!.]*.csv")) else set()
            jobs += [_Job(cell / f"{s}.csv", (name, problem_name, str(s)), algorithm, problem, s) for s in numbers]
    record_settings(folder, settings, in_use)
    missing = sorted((job for job in jobs if not job.path.exists()), key=lambda job: numbers.index(job.seed))
    if missing:
        tasks = (joblib.delayed(_run)(job, termination, recorder, every is not None) for job in missing)
        with joblib.Parallel(min(workers, len(missing)), return_as="generator_unordered", max_nbytes=None) as parallel:
            for _ in tracked(parallel(tasks), len(missing), "Running", progress):
                pass
    return read(*(job.path for job in jobs))


def _as_problems(problems: Any) -> dict[str, Any]:
    if isinstance(problems, str | Problem):
        problems = [problems]
    if isinstance(problems, Mapping):
        pairs = list(problems.items())
    else:
        pairs = [(item if isinstance(item, str) else type(item).__name__, item) for item in problems]
    if len(dict(pairs)) < len(pairs):
        raise InputError("two problems have the same name; give them as a mapping by name")
    found = {}
    for name, problem in pairs:
        try:
            found[name] = get_problem(problem) if isinstance(problem, str) else problem
        except Exception as error:  # pymoo raises a bare Exception for an unknown name.
            raise InputError(f"pymoo cannot make the problem {problem!r}: {error}") from None
        if not hasattr(found[name], "evaluate") or isinstance(found[name], type):
            raise InputError(f"{name} must be a pymoo problem, not {type(problem).__name__}")
    return found


def _as_algorithm(given: Any, problem: Any, name: str) -> Any:
    makes_one = callable(given) and not isinstance(given, Algorithm | type)
    algorithm = given(copy.deepcopy(problem)) if makes_one else given
    if not isinstance(algorithm, Algorithm) or algorithm.problem is not None:
        raise InputError(f"{name} must be a pymoo algorithm that is not set up yet, or a function that makes one")
    return algorithm


class _Both(Callback):
    """The algorithm's own callback, and then the recorder."""

    def __init__(self, *callbacks: Any) -> None:
        super().__init__()
        self.callbacks = callbacks

    def notify(self, algorithm: Any) -> None:
        for callback in filter(None, self.callbacks):
            callback(algorithm)


def _run(job: _Job, termination: Any, recorder: Recorder, with_history: bool) -> None:
    algorithm, problem, recorder = copy.deepcopy((job.algorithm, job.problem, recorder))
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(job.seed)
    np.random.seed(job.seed)  # noqa: NPY002  Users' own operators often draw from the global generators.
    try:
        callback = _Both(algorithm.callback, recorder)
        result = minimize(problem, algorithm, termination, copy_algorithm=False, seed=job.seed, callback=callback)
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
    name = "{} on {}, seed {}".format(*job.labels)
    final = {evaluations_of(result.algorithm): solutions_of(result, recorder.source, name)}
    snapshots = {count: (values, cv) for count, values, cv in recorder.snapshots if with_history} | final
    lines = [table_header(default_names(problem.n_obj))]
    for count, (values, violations) in snapshots.items():
        feasible_points(values, violations, problem.n_obj, name)  # Raises for what could not be read back.
        rows = [map(repr, [*point, cv or 0]) for point, cv in zip(values.tolist(), violations.tolist(), strict=True)]
        lines.append(table_rows(job.labels, count, rows or [[""] * (problem.n_obj + 1)]))
    save(job.path, lines)

"""Runs one function on every problem: here, in forks, through joblib, or on a Dask cluster."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from moocmp._base import can_fork, fork_map, tracked, worker_count
from moocmp.comparison.options import Job
from moocmp.errors import FailedProblemWarning, InputError
from moocmp.wording import on_problem

Outcome = TypeVar("Outcome")


def run_jobs(
    function: Callable[[Job, int], Outcome],
    jobs: Mapping[str, Job],
    failures: Mapping[str, str],
    n_jobs: int,
    scheduler: str | None,
    progress: bool,
    prefer: str = "threads",
    may_fork: bool = False,
) -> tuple[dict[str, Outcome], dict[str, str]]:
    """``function(job, threads)`` for each problem, in the jobs' order, and the messages of all that failed.

    ``failures`` are those that have no job. Each failure is a warning or, if there is no result at all, an error.
    ``prefer`` is a hint to joblib, which ``joblib.parallel_config`` overrides. With ``may_fork``, forks take joblib's
    place where they can.
    """
    workers = worker_count(n_jobs)
    threads = 1 if scheduler else max(1, workers // max(1, len(jobs)))
    attempt = functools.partial(_attempt, function, threads)
    finished: Iterator[tuple[str, Outcome | Exception]]
    with contextlib.ExitStack() as stack:
        if scheduler is None and (len(jobs) < 2 or workers == 1):
            finished = map(attempt, jobs.items())
        elif scheduler is None and may_fork and can_fork():
            finished = stack.enter_context(fork_map(attempt, list(jobs.items()), workers))
        else:
            import joblib

            if scheduler is not None:
                stack.enter_context(cluster(scheduler))
            parallel = joblib.Parallel(
                n_jobs, prefer=prefer, batch_size=1, max_nbytes=None, return_as="generator_unordered"
            )
            finished = parallel(map(joblib.delayed(attempt), jobs.items()))
        outcomes = dict(tracked(finished, len(jobs), "Problems", progress and len(jobs) > 1))
    results, failures = {}, dict(failures)
    for problem in jobs:
        outcome = outcomes[problem]
        if not isinstance(outcome, Exception):
            results[problem] = outcome
        else:
            failures[problem] = str(outcome) if isinstance(outcome, InputError) else repr(outcome)
    if not results:
        for error in outcomes.values():
            if isinstance(error, Exception) and not isinstance(error, InputError):
                raise error  # With nothing to save, the traceback is what helps.
        others = f" (and the other {len(failures) - 1:,} failed too)" if len(failures) > 1 else ""
        raise InputError(on_problem(*next(iter(failures.items()))) + others)
    for problem, message in failures.items():
        warnings.warn(on_problem(problem, message), FailedProblemWarning, stacklevel=3)
    return results, failures


def _attempt(
    function: Callable[[Job, int], Outcome], threads: int, item: tuple[str, Job]
) -> tuple[str, Outcome | Exception]:
    problem, job = item
    try:
        return problem, function(job, threads)
    except Exception as error:
        return problem, error


@contextlib.contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within this block, joblib works on the Dask cluster whose scheduler has this address."""
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: install moocmp's 'dask' extra, or 'pip install distributed'"
        ) from None
    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield

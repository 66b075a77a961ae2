"""Spreads work that holds the GIL over forks of this process.

A fork starts with the modules, kernels and data that are loaded, where a new interpreter takes seconds to get there.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_work_of_this_fork: Callable[[], Any]


def can_fork() -> bool:
    """Whether forking is safe and allowed, and the user has chosen no backend for joblib."""
    from joblib.parallel import get_active_backend

    is_alone = threading.active_count() == 1 and multiprocessing.parent_process() is None
    backends = {type(get_active_backend(prefer=kind)[0]) for kind in ("threads", "processes")}
    return sys.platform == "linux" and is_alone and len(backends) == 2


@contextlib.contextmanager
def fork_map(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Iterator[Result]]:
    """Within this block, ``function(item)`` for each item, in the order in which they are finished.

    This process is one of the workers, so that what it loads serves later calls. No fork outlives the block.
    """
    context = multiprocessing.get_context("fork")
    n_taken, lock = context.RawValue("q", 0), context.Lock()

    def work_on_next() -> list[Result]:
        with lock:
            index = n_taken.value
            n_taken.value += 1
        try:
            return [function(items[index])] if index < len(items) else []
        except BaseException:
            n_taken.value = len(items)
            raise

    n_forks = min(workers, len(items)) - 1
    with ProcessPoolExecutor(n_forks, context, _start_fork, (work_on_next,)) as pool:
        try:
            yield _results(work_on_next, deque(pool.submit(_work_in_fork) for _ in items))
        finally:
            n_taken.value = len(items)


def _results(work_on_next: Callable[[], list[Result]], futures: deque[Future[list[Result]]]) -> Iterator[Result]:
    while own := work_on_next():
        yield from own
        while futures and futures[0].done():
            yield from futures.popleft().result()
    for future in futures:
        yield from future.result()


def _start_fork(work: Callable[[], Any]) -> None:
    global _work_of_this_fork
    _work_of_this_fork = work  # It is inherited with its data, so neither is pickled.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _work_in_fork() -> Any:
    """Ctrl-C stops the work, but not the sending of a result, for which the parent would wait forever."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _work_of_this_fork()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

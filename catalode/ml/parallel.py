"""The one place where work is spread over cores, or over a cluster that joblib has been given."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from catalode.util.progress import track

T = TypeVar("T")
R = TypeVar("R")

# A network and a lasso stop after a fixed amount of work, by design, and are scored as they stand.
UNCONVERGED = {"message": "Stochastic Optimizer: Maximum|Objective did not converge"}
_FILTERS, _FILTERING, _holders = ExitStack(), threading.Lock(), 0


def run(
    function: Callable[[T], R],
    items: Iterable[T],
    description: str = "",
    processes: bool = False,
    quiet: bool = True,
) -> list[R]:
    """`function` of each item, in order. A `description` gives the work a progress bar.

    It is not `quiet` where a user's own estimator runs, whose warnings are the user's to see.
    """
    results: Iterable[R] = stream(function, items, processes)
    if description:
        results = track(results, description, len(items) if isinstance(items, Sized) else None)
    with ignoring(UNCONVERGED) if quiet else ignoring():
        return list(results)


def stream(function: Callable[[T], R], items: Iterable[T], processes: bool = False) -> Iterator[R]:
    """As `run`, but taking items and giving results a few at a time.

    Workers are threads, since the numerical libraries release the interpreter and a process takes
    seconds to import them. Ask for `processes` for long work that holds the interpreter. Each
    worker has one BLAS thread, so results do not depend on the number of cores.
    """
    prefer = "processes" if processes else "threads"
    # An item is bound to its function: Dask would keep a large argument on one worker alone.
    jobs = (joblib.delayed(partial(function, item))() for item in items)
    with one_thread():
        yield from joblib.Parallel(n_jobs=-1, prefer=prefer, return_as="generator")(jobs)


@contextmanager
def ignoring(*filters: dict[str, Any]) -> Iterator[None]:
    """Ignore some warnings, and leave the process's filters as they were found.

    `warnings.catch_warnings`, which scikit-learn also uses, puts back the wrong filters when
    threads overlap. So all threads share one, from the first that enters to the last that leaves.
    """
    global _holders
    with _FILTERING:
        if not _holders:
            _FILTERS.enter_context(warnings.catch_warnings())
        _holders += 1
    try:
        for each in filters:
            warnings.filterwarnings("ignore", **each)
        yield
    finally:
        with _FILTERING:
            _holders -= 1
            if not _holders:
                _FILTERS.close()


def one_thread() -> AbstractContextManager:
    """Within the block, BLAS runs on one thread."""
    return _pools("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


def without_openmp() -> AbstractContextManager:
    """For scikit-learn's OpenMP code in the calling thread, whose pool a fork may have lost."""
    return ThreadpoolController().limit(limits=1, user_api="openmp")


@cache
def _pools(with_scipy: bool) -> ThreadpoolController:
    """Found once: a search of the loaded libraries can deadlock with another thread's import."""
    return ThreadpoolController()

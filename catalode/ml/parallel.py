"""The one place where work is spread over cores, or over a cluster that joblib has been given."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from catalode.util.progress import track

T = TypeVar("T")
R = TypeVar("R")


def run(
    function: Callable[[T], R], items: Iterable[T], description: str = "", processes: bool = False
) -> list[R]:
    """`function` of each item, in order. A `description` gives the work a progress bar."""
    results: Iterable[R] = stream(function, items, processes)
    if description:
        results = track(results, description, len(items) if isinstance(items, Sized) else None)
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


def one_thread() -> AbstractContextManager:
    """Within the block, BLAS runs on one thread."""
    return _pools("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@cache
def _pools(with_scipy: bool) -> ThreadpoolController:
    """Found once: a search of the loaded libraries can deadlock with another thread's import."""
    return ThreadpoolController()

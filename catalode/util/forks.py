"""A forked process inherits its parent's thread pools without their threads.

polars has one pool for the life of a process, and in such a copy waits on it for ever. So a process
is refused if it was forked after that pool had started. One that was forked earlier works.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from catalode.errors import CatalodeError

_POOL_THREADS = ("polars-0", "async-executor")
_pool_started = _pool_lost = False


def refuse_stale_fork() -> None:
    """Call this first in anything that a user's script can call and that uses polars."""
    if _pool_lost:
        raise CatalodeError(
            "This process was forked from one that had already used polars, whose threads a fork "
            "does not copy, so it would hang. Start the workers afresh: "
            'multiprocessing.get_context("spawn").Pool(), or use threads or joblib.'
        )


def _before_fork() -> None:
    """Linux names a process's threads. Elsewhere, any import of polars counts as a start."""
    global _pool_started
    imported, names = "polars" in sys.modules, []
    for path in Path("/proc/self/task").glob("*/comm") if imported else ():
        with suppress(OSError):
            names.append(path.read_text(errors="replace"))
    _pool_started = any(name.startswith(_POOL_THREADS) for name in names) if names else imported


def _after_fork() -> None:
    global _pool_lost
    _pool_lost = _pool_lost or _pool_started


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)

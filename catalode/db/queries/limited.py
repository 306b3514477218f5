"""Running a query within the limits. DuckDB's own do not bind every function, but a kill does."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import psutil

from catalode.db.locking import shared
from catalode.db.migrations import OlderFormat
from catalode.db.turns import turns_at
from catalode.errors import CatalodeError, Forbidden
from catalode.util import limits

_ERRORS = {kind.__name__: kind for kind in (Forbidden, OlderFormat)}
_IDLE_WORKERS = 8
_IDLE_BYTES = 400_000_000
_WATCH_SECONDS = 0.05
_STOPPED = "The query was stopped."
_GAVE_WAY = "The query gave way to a change."
_TOO_LONG = (
    "The query did not end within {:g} s, which is the limit. It starts again whenever it keeps a "
    "change waiting. Narrow it, or run it on the command line."
)
_TOO_LARGE = (
    "The query needs more than {:g} GB of memory, which is the limit. "
    "Narrow it, or run it on the command line."
)


class _Worker:
    def __init__(self) -> None:
        imports = os.pathsep.join(filter(None, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "catalode.db.queries.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # This process holds the file for it, so it must give way to nobody.
            env=os.environ | {"PYTHONPATH": imports, "CATALODE_LOCK_WAIT": "0"},
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._replies.readline()  # It is ready.

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def ask(self, request: bytes, objection: Callable[[], str | None]) -> tuple[dict, bytes]:
        """The reply, unless an `objection` ends the worker first."""
        done, objections = threading.Event(), list[str]()

        def watch() -> None:
            while not done.wait(_WATCH_SECONDS) and not objections:
                if found := objection():
                    objections.append(found)
                    self._process.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        head, body = {}, b""
        try:
            with suppress(OSError, ValueError):
                self._requests.write(request + b"\n")
                self._requests.flush()
                head = json.loads(self._replies.readline())
                body = self._replies.read(head["size"])
        finally:
            done.set()
            watcher.join()
            if objections or len(body) != head.get("size"):
                self.end()
                head = {"error": next(iter(objections), "The query's process ended unexpectedly.")}
        return head, body

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_idle: dict[int, list[_Worker]] = {}
"""By process, the workers that wait for a query. Each ends when this process does."""
_running: dict[str, threading.Semaphore] = {}
_exiting = threading.Event()


def stop_all() -> None:
    """End every query of this process, and any later one, because it is about to exit."""
    _exiting.set()


def run_limited(
    path: Path,
    user: str,
    query: str,
    parameters: Sequence[Any],
    *,
    as_of: int | None,
    limit: int | None,
    kept_files: bool,
    stop: threading.Event | None,
) -> pl.DataFrame:
    """The rows of a user's query. It gives way to a waiting writer, and then starts again."""
    stated = {"path": str(path), "query": query, "parameters": parameters, "as_of": as_of}
    request = json.dumps(stated | {"limit": limit, "kept_files": kept_files}, default=_as_text)

    def stopped() -> bool:
        return _exiting.is_set() or bool(stop and stop.is_set())

    places = _running.setdefault(user, threading.Semaphore(limits.QUERIES_AT_ONCE))
    while not places.acquire(timeout=_WATCH_SECONDS):
        if stopped():
            raise CatalodeError(_STOPPED)
    head, body, seconds = {"error": _GAVE_WAY}, b"", float(limits.QUERY_SECONDS)
    try:
        while head.get("error") == _GAVE_WAY:
            with _worker() as worker, shared(path):  # Waiting for the file does not count.
                start = time.monotonic()
                objection = partial(_objection, worker, path, start, seconds, stopped)
                head, body = worker.ask(request.encode(), objection)
                seconds -= time.monotonic() - start
    finally:
        places.release()
    if "Out of Memory Error" in head.get("error", ""):
        raise CatalodeError(_TOO_LARGE.format(limits.QUERY_MEMORY / 1e9))
    if "error" in head:
        raise _ERRORS.get(head.get("kind", ""), CatalodeError)(head["error"])
    return pl.read_ipc_stream(body)


@contextmanager
def _worker() -> Iterator[_Worker]:
    idle = _idle.setdefault(os.getpid(), [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = _Worker()
    if not worker.alive:
        worker = _Worker()
    try:
        yield worker
    finally:
        if worker.alive and len(idle) < _IDLE_WORKERS and worker.memory < _IDLE_BYTES:
            idle.append(worker)
        else:
            worker.end()


def _objection(
    worker: _Worker, path: Path, start: float, seconds: float, stopped: Callable[[], bool]
) -> str | None:
    """Why a query, which had so many `seconds` left at its `start`, must end now."""
    spent = time.monotonic() - start
    if worker.memory > limits.QUERY_MEMORY:
        return _TOO_LARGE.format(limits.QUERY_MEMORY / 1e9)
    if stopped():
        return _STOPPED
    if spent > seconds:
        return _TOO_LONG.format(limits.QUERY_SECONDS)
    return _GAVE_WAY if spent > limits.QUERY_TURN_SECONDS and turns_at(path).writer_waits else None


def _as_text(value: object) -> str:
    if isinstance(value, date | Decimal):
        return str(value)
    raise CatalodeError(f"A parameter cannot be of the type {type(value).__name__}.")

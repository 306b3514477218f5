"""Attaching the store's file, which DuckDB lets one writer or several readers hold."""

import os
import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from catalode.db.trouble import damage
from catalode.errors import CatalodeError
from catalode.util.progress import note
from catalode.util.sql_sandbox import Connection, connect, interruptible, literal

DEFAULT_WAIT_SECONDS = 120
_HELD = re.compile("Could not set lock|File is already open in|file handle conflict")

# The operating system's lock belongs to the process, so threads must take turns by themselves.
# A forked child has none of its parent's threads, so it takes turns of its own.
_turns: dict[tuple[int, Path], threading.Lock] = {}
_spare: dict[int, Connection] = {}


@contextmanager
def attached(path: Path, *options: str, untouched: bool = False) -> Iterator[Connection]:
    """An in-memory database whose default catalog is the file at `path`, once that is free.

    One that the caller leaves `untouched` serves the next call, since opening one takes long.
    """
    patience = _patience()
    turn = _turns.setdefault((os.getpid(), path.resolve()), threading.Lock())
    if not turn.acquire(timeout=patience):
        raise CatalodeError(f"{path} is still held by another thread of this process.")
    try:
        with interruptible(), ExitStack() as closing:
            connection = _spare.pop(os.getpid(), None) or connect()
            closing.callback(connection.close)
            _attach(connection, path, options, patience)
            yield connection
            if untouched:
                _spare[os.getpid()] = connection.execute("USE memory; DETACH _file")
                closing.pop_all()
    except (duckdb.Error, CatalodeError) as error:
        if damaged := damage(path, error):
            raise damaged from None
        raise
    finally:
        turn.release()


def _patience() -> float:
    text = os.environ.get("CATALODE_LOCK_WAIT") or str(DEFAULT_WAIT_SECONDS)
    if not re.fullmatch(r"\d{1,9}(\.\d*)?", text):
        raise CatalodeError(f'CATALODE_LOCK_WAIT must be a number of seconds, not "{text}".')
    return float(text)


def _attach(connection: Connection, path: Path, options: tuple[str, ...], patience: float) -> None:
    settings = ", ".join(("TYPE duckdb", *options))
    start, told = time.monotonic(), False
    while True:
        try:
            connection.execute(f"ATTACH {literal(str(path))} AS _file ({settings}); USE _file")
            return
        except duckdb.Error as error:
            if not _HELD.search(str(error)):
                raise CatalodeError(f"Cannot open {path} as a store: {error}") from None
            found = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", str(error))
            holder = found[1] if found else "another connection"
        waited = time.monotonic() - start
        if waited > 0.5 and not told:
            note(f"{path} is in use by {holder}. Waiting up to {patience:g} s.")
            told = True
        if waited > patience:
            raise CatalodeError(
                f"{path} is still held by {holder}. Close it there, and try again. "
                "To browse without holding the store, open a copy from `catalode backup`."
            )
        time.sleep(random.uniform(0.01, 0.08))

"""Attaching the store's file, which DuckDB lets one writer or several readers hold."""

import os
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb

from catalode.db.trouble import damage
from catalode.db.turns import Turns, turns_at, waiting_sign
from catalode.errors import CatalodeError
from catalode.util.progress import note
from catalode.util.sql_sandbox import Connection, connect, interruptible, literal, seal

DEFAULT_WAIT_SECONDS = 120
_HELD = re.compile("Could not set lock|File is already open in|file handle conflict")

_spare: dict[int, tuple[Path | None, Connection]] = {}
"""By process, a detached database for the next call, since opening one takes long. One that has
been sealed can attach only the path beside it."""


@contextmanager
def attached(path: Path, *options: str) -> Iterator[Connection]:
    """An in-memory database of its own, whose default catalog is the file at `path`."""
    with turn(path, alone=True), closing(_take_spare(None)[1]) as connection:
        _attach(connection, path, options)
        yield connection


@contextmanager
def writable(path: Path, prepare: Callable[[Connection], None]) -> Iterator[Connection]:
    """A connection that alone can write the file. Writers who follow each other share one
    database, which the first of them attaches and `prepare`s."""
    with turn(path, alone=True, heir=True) as turns, ExitStack() as unless_sound:
        database, turns.left_open = turns.left_open, None
        is_first = database is None
        database = unless_sound.enter_context(closing(database or _take_spare(None)[1]))
        if is_first:
            _attach(database, path, ())
            prepare(database)
        with closing(database.cursor()) as connection:  # Closing it rolls back what is left.
            yield connection.execute("USE _file")
        unless_sound.pop_all()
        turns.left_open = database


@contextmanager
def shared(path: Path, sealed: bool = True, megabytes: int | None = None) -> Iterator[Connection]:
    """A connection that reads the file at `path`, beside those of other threads.

    DuckDB keeps every block that it reads. While each reader says how many `megabytes` it needs
    for each core, it keeps no more than those.
    """
    with turn(path, alone=False) as turns:
        readers = _readers.setdefault(turns, _Readers(turns.path))
        with readers.joined(sealed, megabytes) as connection:
            yield connection.execute("USE _file")


@contextmanager
def turn(path: Path, alone: bool, heir: bool = False) -> Iterator[Turns]:
    """This thread's turn at the file."""
    turns = turns_at(path)
    try:
        with turns.take(alone, _patience(), heir), interruptible():
            yield turns
    except (duckdb.Error, CatalodeError) as error:
        if damaged := damage(path, error):
            raise damaged from None
        raise


class _Readers:
    """The threads that read one file. Closing it anywhere drops the whole process's lock on it,
    so the first to come attaches it, and the last to leave lets it go."""

    def __init__(self, path: Path) -> None:
        self._path, self._changing = path, threading.Lock()
        self._needs: list[int | None] = []

    @contextmanager
    def joined(self, sealed: bool, megabytes: int | None) -> Iterator[Connection]:
        with self._changing:
            if not self._needs:
                self._sealed_for, self._database = _take_spare(self._path)
                _attach(self._database, self._path, ("READ_ONLY",))
            self._needs.append(megabytes)
        try:
            with self._changing:
                if sealed and not self._sealed_for:
                    seal(self._database.execute("SET allowed_configs = ['memory_limit']"))
                    self._sealed_for = self._path
                self._limit_memory()
                connection = self._database.cursor()
            with closing(connection):
                yield connection
        finally:
            with self._changing:
                self._needs.remove(megabytes)
                if not self._needs:
                    self._let_go()

    def _limit_memory(self) -> None:
        if None in self._needs:
            self._database.execute("RESET memory_limit")
            return
        most = sum(filter(None, self._needs)) * (os.cpu_count() or 1)
        with suppress(duckdb.OutOfMemoryException):  # The others are using more just now.
            self._database.execute(f"SET memory_limit = '{most}MB'")

    def _let_go(self) -> None:
        try:
            self._database.execute("USE memory; DETACH _file; RESET memory_limit")
            _spare[os.getpid()] = self._sealed_for, self._database
        except duckdb.Error:  # A fatal error has left it of no use.
            self._database.close()
        del self._database


_readers: dict[Turns, _Readers] = {}


def _take_spare(sealed_for: Path | None) -> tuple[Path | None, Connection]:
    """A database that is unsealed, or else sealed for this path."""
    if spare := _spare.pop(os.getpid(), None):
        if spare[0] in (None, sealed_for):
            return spare
        _spare[os.getpid()] = spare
    return None, connect()


def _patience() -> float:
    text = os.environ.get("CATALODE_LOCK_WAIT") or str(DEFAULT_WAIT_SECONDS)
    if not re.fullmatch(r"\d{1,9}(\.\d*)?", text):
        raise CatalodeError(f'CATALODE_LOCK_WAIT must be a number of seconds, not "{text}".')
    return float(text)


def _attach(connection: Connection, path: Path, options: tuple[str, ...]) -> None:
    if not (holder := _holder(connection, path, options)):
        return
    sign = waiting_sign(path, writing="READ_ONLY" not in options)
    start, patience, told = time.monotonic(), _patience(), False
    try:
        while holder:
            waited = time.monotonic() - start
            if waited > 0.5 and not told:
                note(f"{path} is in use by {holder}. Waiting up to {patience:g} s.")
                told = True
            if waited > patience:
                raise CatalodeError(
                    f"{path} is still held by {holder}. Close it there, and try again. "
                    "To browse without holding the store, open a copy from `catalode backup`."
                )
            with suppress(OSError):  # The folder may be read-only.
                sign.touch()
            time.sleep(random.uniform(0.01, 0.04))
            holder = _holder(connection, path, options)
    finally:
        with suppress(OSError):
            sign.unlink()


def _holder(connection: Connection, path: Path, options: tuple[str, ...]) -> str | None:
    """Attach the file, or else say who holds it."""
    settings = ", ".join(("TYPE duckdb", *options))
    try:
        connection.execute(f"ATTACH {literal(str(path))} AS _file ({settings}); USE _file")
    except duckdb.Error as error:
        if not _HELD.search(str(error)):
            raise CatalodeError(f"Cannot open {path} as a store: {error}") from None
        found = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", str(error))
        return found[1] if found else "another connection"
    return None

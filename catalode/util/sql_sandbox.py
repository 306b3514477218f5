"""Other people's SQL runs here: in memory, with no way to reach files, extensions or settings."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

import duckdb

from catalode.errors import CatalodeError

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection

MACROS = {
    "fractions(composition)": (
        "map(regexp_extract_all(composition, '[A-Z][a-z]?'), "
        "CAST(regexp_extract_all(composition, '[0-9.]+') AS DOUBLE[]))"
    ),
    "fraction(composition, element)": (
        "CASE WHEN composition IS NOT NULL THEN coalesce(TRY_CAST("
        "regexp_extract(composition, element || '([0-9.]+)', 1) AS DOUBLE), 0) END"
    ),
    "amounts(text)": (
        "map(regexp_extract_all(text, '(?:^|, )([^=]+)=([^,]+)', 1), "
        "CAST(regexp_extract_all(text, '(?:^|, )([^=]+)=([^,]+)', 2) AS DOUBLE[]))"
    ),
    "amount(text, name)": (
        "CASE WHEN text IS NOT NULL THEN coalesce(TRY_CAST("
        "split_part(split_part(', ' || text, ', ' || name || '=', 2), ',', 1) AS DOUBLE), 0) END"
    ),
}
"""Plain SQL, so that a store's views work in the stock client."""

_PLAIN = ("bigint", "integer", "double", "varchar", "boolean", "date")
_INTERRUPTED = r"^Query interrupted|INTERRUPT Error|KeyboardInterrupt"

_idle: dict[int, list[Connection]] = {}
"""By process, databases that `query` can use again. Opening one takes longer than most queries."""
_seconds: ContextVar[float | None] = ContextVar("seconds", default=None)


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def connect() -> Connection:
    """An in-memory database that downloads nothing and leaves nothing in the working folder."""
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": "",
        }
    )


def define_macros(connection: Connection) -> None:
    connection.execute(
        ";".join(f"CREATE OR REPLACE MACRO {head} AS {body}" for head, body in MACROS.items())
    )


def seal(connection: Connection) -> None:
    """Shut out the file system for good. A read-only connection alone still reads and copies."""
    connection.execute(
        "SET GLOBAL python_enable_replacements = false; SET enable_external_access = false; "
        "SET lock_configuration = true"
    )


@contextmanager
def interruptible() -> Iterator[None]:
    """DuckDB answers Ctrl-C with errors of its own."""
    try:
        yield
    except (RuntimeError, duckdb.Error) as error:
        if isinstance(error, duckdb.InterruptException) or re.search(_INTERRUPTED, str(error)):
            raise KeyboardInterrupt from None
        raise


@contextmanager
def sql_errors(where: str) -> Iterator[None]:
    """Turn DuckDB's complaint about a user's SQL into a message."""
    try:
        with interruptible():
            yield
    except duckdb.Error as error:
        raise CatalodeError(f"{where}: {error}") from None


def single_query(
    sql: str, where: str = "The query", remedy: str = "", parser: Connection | None = None
) -> str:
    """`sql`, provided that it is one statement that only reads. A `parser` spares opening one."""
    with sql_errors(where):
        kinds = [statement.type for statement in (parser or duckdb).extract_statements(sql)]
    if kinds != [duckdb.StatementType.SELECT]:
        if "pivot" in sql.lower():  # To find its columns by itself, a PIVOT creates a type.
            remedy = "A PIVOT must list its columns: ON field IN ('a', 'b')."
        raise CatalodeError(f"{where} must be one SELECT statement. {remedy}".strip())
    return sql


def unterminated(statement: str) -> str:
    """One statement without its semicolon and what follows that, to stand inside another."""
    text = statement.encode()
    ends = (at for at, _ in duckdb.tokenize(statement) if text[at : at + 1] == b";")
    return text[: next(ends, None)].decode()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Meanwhile, each `query` and each `scratch` database of this thread has so long."""
    before = _seconds.get()
    _seconds.set(seconds)
    try:
        yield
    finally:
        _seconds.set(before)


@contextmanager
def _timed(connection: Connection, where: str) -> Iterator[None]:
    if not (seconds := _seconds.get()):
        yield
        return
    (timer := threading.Timer(seconds, connection.interrupt)).start()
    try:
        yield
    except KeyboardInterrupt:  # As `interruptible` gives it.
        if not timer.finished.wait(0.1):
            raise
        raise CatalodeError(
            f"{where} did not end within {seconds:g} s, which is the limit. "
            "Simplify its SQL, or run it on the command line."
        ) from None
    finally:
        timer.cancel()


@contextmanager
def scratch(**frames: pl.DataFrame) -> Iterator[Connection]:
    """A sealed database of its own, in which each frame is a table."""
    with _sealed() as connection, showing(connection, frames), _timed(connection, "The query"):
        yield connection


class _Stream:
    """A frame that DuckDB reads in place. Given the frame itself, it imports pyarrow to copy it."""

    def __init__(self, frame: pl.DataFrame) -> None:
        import polars as pl

        self.frame = frame.cast({pl.Null: pl.String}) if pl.Null in frame.dtypes else frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)


@contextmanager
def showing(connection: Connection, frames: Mapping[str, pl.DataFrame]) -> Iterator[None]:
    """Let SQL see each frame as a table."""
    streams = {name: _Stream(frame) for name, frame in frames.items()}
    for name, stream in streams.items():
        connection.register(name, stream)
    yield
    for name, stream in streams.items():
        connection.unregister(name)
        del stream.frame  # DuckDB holds on to the stream until the transaction ends.


def _sealed() -> Connection:
    connection = connect()
    define_macros(connection)
    seal(connection)
    return connection


def as_frame(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    """Intervals and unions, which polars cannot take from DuckDB, come as text."""
    names = [name.lower() for name in result.columns]
    if len(set(names)) == len(names) and all(kind.id in _PLAIN for kind in result.types):
        import polars as pl

        return pl.DataFrame(result)  # This way needs no pyarrow.
    foreign = [kind.id in ("interval", "union") for kind in result.types]
    if any(foreign):
        columns = (
            f"#{i}{'::VARCHAR' * is_foreign} AS {quote(name)}"
            for i, (name, is_foreign) in enumerate(zip(result.columns, foreign, strict=True), 1)
        )
        result = result.project(", ".join(columns))
    return result.pl()


def query(sql: str, where: str = "The query", /, **frames: pl.DataFrame) -> pl.DataFrame:
    """Run one SELECT over the named frames. `where` starts the message if it fails."""
    idle = _idle.setdefault(os.getpid(), [])
    try:
        connection = idle.pop()
    except IndexError:
        connection = _sealed()
    with showing(connection, frames), _timed(connection, where), sql_errors(where):
        result = as_frame(connection.sql(single_query(sql, where, parser=connection)))
    idle.append(connection)
    return result

"""The process that runs queries. Each comes as a line of JSON, and its rows go back as Arrow."""

import json
import os
import signal
import sys
import threading
from datetime import date
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import polars as pl

from catalode.db import tables
from catalode.db.locking import attached
from catalode.db.migrations import OlderFormat, stored_format
from catalode.db.queries.vetting import check_calls, check_plan
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.util import limits
from catalode.util.sql_sandbox import connect, seal, sql_errors

_FEWER = "Select fewer rows or columns, or run it on the command line."


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends this.
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    with connect() as connection:  # What a first query would load, it would load during its turn.
        connection.sql("SELECT [1]").pl()
    _reply({})
    while True:
        try:
            _reply({}, _rows(**json.loads(requests.get())).write_ipc_stream(None).getvalue())
        except Exception as error:
            said = str(error) if isinstance(error, CatalodeError) else f"The query failed: {error}"
            _reply({"error": said, "kind": type(error).__name__})


def _listen(requests: "SimpleQueue[bytes]") -> None:
    """A query must not outlive a killed server, and go on holding the store."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def _reply(head: dict[str, Any], body: bytes = b"") -> None:
    sys.stdout.buffer.writelines([json.dumps(head | {"size": len(body)}).encode(), b"\n", body])
    sys.stdout.buffer.flush()


def _rows(
    path: str,
    query: str,
    parameters: list[Any],
    as_of: int | None,
    limit: int | None,
    kept_files: bool,
) -> pl.DataFrame:
    with attached(Path(path), "READ_ONLY") as connection, sql_errors("The query failed"):
        if stored_format(connection, Path(path)) != tables.FORMAT:
            raise OlderFormat
        # A sealed database can still read its own file as bytes, unless it has no file system.
        connection.execute(
            f"SET memory_limit = '{limits.QUERY_MEMORY * 3 // 4}B';"
            "SET enable_progress_bar = false;"
            "SET allowed_configs = ['explain_output', 'disabled_filesystems']"
        )
        seal(connection)
        connection.execute("SET disabled_filesystems = 'LocalFileSystem'")
        reader = ReadSession(connection)
        check_calls(reader, reader.only_reading(query), reader.views())
        if as_of is not None:  # The query can then name the views of both times.
            reader.go_back_to(as_of)
            check_calls(reader, query, reader.views())
        check_plan(reader, query, parameters, kept_files)
        most = limits.QUERY_ROWS + 1
        rows = reader.first(most if limit is None else min(limit, most), query, *parameters)
    limits.check("The result", "rows", rows.height, limits.QUERY_ROWS, _FEWER)
    limits.check("The result", "bytes", int(rows.estimated_size()), limits.QUERY_BYTES, _FEWER)
    for column in rows.select(pl.col(pl.Date, pl.Datetime)):
        if not column.cast(pl.Date).is_between(date.min, date.max).all():
            raise CatalodeError(
                f'The column "{column.name}" has a date outside the years 1 to 9999. '
                "Cast it to VARCHAR."
            )
    return rows


if __name__ == "__main__":
    main()

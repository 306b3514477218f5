"""The requests that this user has sent, kept between runs and shared by runs at the same time.

The service suspends an account above 500 requests a day. When its day begins is not published, so
the count is of the last 24 hours, and stops well short.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from platformdirs import user_state_path

from catalode.errors import CatalodeError

PER_DAY = 450
PER_MINUTE = 10
FORMAT = 1
_DAY, _MINUTE = 86_400, 61


class Exhausted(CatalodeError):
    """No request may be sent for now."""


class Allowance:
    def __init__(self, per_minute: int = PER_MINUTE) -> None:
        self.path = user_state_path("catalode") / "catalysis-hub.sqlite"
        self.per_minute = per_minute

    def left(self) -> int:
        with self._requests() as (_, times):
            return max(PER_DAY - len(times), 0)

    def take(self) -> None:
        """Wait for a turn, and count the request before it is sent: a failed one counts too."""
        while True:
            with self._requests() as (connection, times):
                if len(times) >= PER_DAY:
                    again = datetime.fromtimestamp(times[-PER_DAY] + _DAY)
                    raise Exhausted(
                        f"Stopped at {PER_DAY} requests in 24 hours, short of the 500 that suspend "
                        f"an account. Run the same command after {again:%Y-%m-%d %H:%M} to go on."
                    )
                recent = times[-self.per_minute :]
                wait = recent[0] + _MINUTE - time.time() if len(recent) == self.per_minute else 0
                if wait <= 0:
                    connection.execute("INSERT INTO requests VALUES (?)", [time.time()])
                    return
            time.sleep(min(wait, _MINUTE))

    @contextmanager
    def _requests(self) -> Iterator[tuple[sqlite3.Connection, list[float]]]:
        """The times of the last day's requests, with other runs locked out."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                    raise CatalodeError(f"{self.path} was written by a newer Catalode. Upgrade it.")
                connection.execute(f"PRAGMA user_version = {FORMAT}")
                connection.execute("CREATE TABLE IF NOT EXISTS requests (sent REAL)")
                connection.execute("DELETE FROM requests WHERE sent <= ?", [time.time() - _DAY])
                rows = connection.execute("SELECT sent FROM requests ORDER BY sent").fetchall()
                yield connection, [sent for (sent,) in rows]
        except (sqlite3.Error, OSError) as error:
            raise CatalodeError(
                f"The count of requests in {self.path} cannot be kept ({error}), so none is sent. "
                "Make that file writable or, a day after your last request, remove it."
            ) from error

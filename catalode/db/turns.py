"""Whose turn it is at a store's file, so that neither readers nor writers wait for ever.

The operating system's lock belongs to a whole process, and knows no queue. So threads queue here,
and a process that finds the file held leaves a sign beside it, to which newcomers give way.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from catalode.errors import CatalodeError
from catalode.util.sql_sandbox import Connection

_SIGN_SECONDS = 1
"""A waiting process renews its sign more often than this. An older one is a dead process's."""
_GIVE_WAY_SECONDS = 4
"""A program that is not Catalode may hold the file for hours, and readers can share it."""
_WRITERS_SECONDS, _READERS_SECONDS = 1.0, 0.4
"""For so long, others of a kind may follow its first one while the other kind waits."""
_BACKLOG_SECONDS = 5
"""For so long, the writers who were waiting when their spell began may still go."""


@dataclass(eq=False)
class _Ticket:
    alone: bool
    heir: bool
    since: float


class Turns:
    """Readers go together, and writers one by one. Each kind has the file for a spell, because
    passing it from one to the other costs more than most calls do."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.left_open: Connection | None = None
        """What a writer leaves for the next. It is closed unless an heir follows at once."""
        self._queue: list[_Ticket] = []
        self._moved = threading.Condition()
        self._spell_began = 0.0

    @contextmanager
    def take(self, alone: bool, patience: float, heir: bool = False) -> Iterator[None]:
        """An `heir` takes over what the writer before it has `left_open`."""
        ticket = _Ticket(alone, heir, time.monotonic())
        try:
            with self._moved:
                self._join(ticket)
                if not self._moved.wait_for(lambda: self._is_due(ticket), patience):
                    raise CatalodeError(
                        f"{self.path} is still busy with other calls, after {patience:g} s. "
                        "Try again later."
                    )
            end = time.monotonic() + min(patience, _GIVE_WAY_SECONDS) * (not self.left_open)
            while time.monotonic() < end and self._others_wait(readers_too=alone):
                time.sleep(0.01)
            yield
        finally:
            with self._moved:
                self._leave(ticket)

    def _join(self, ticket: _Ticket) -> None:
        if not self._queue:
            self._spell_began = time.monotonic()
        reading = self._queue and not (ticket.alone or self._queue[0].alone)
        in_time = time.monotonic() - self._spell_began < _READERS_SECONDS
        self._queue.insert(0 if reading and in_time else len(self._queue), ticket)

    def _leave(self, ticket: _Ticket) -> None:
        queue, had_it = self._queue, self._queue[0] is ticket
        queue.remove(ticket)
        self._moved.notify_all()
        if not had_it:
            return
        if ticket.alone:
            backlog = any(it.alone and it.since < self._spell_began for it in queue)
            spell = _BACKLOG_SECONDS if backlog else _WRITERS_SECONDS
            in_time = time.monotonic() - self._spell_began < spell
            queue.sort(key=lambda it: it.alone != in_time)
        if queue and queue[0].alone != ticket.alone:
            self._spell_began = time.monotonic()
        is_inherited = queue and queue[0].heir and not self._others_wait(readers_too=True)
        if self.left_open and not is_inherited:
            connection, self.left_open = self.left_open, None
            connection.close()

    @property
    def writer_waits(self) -> bool:
        """Whether a reader who has the turn keeps a writer waiting, here or in another process."""
        with self._moved:
            return any(it.alone for it in self._queue) or self._others_wait(readers_too=False)

    def _is_due(self, ticket: _Ticket) -> bool:
        ahead = self._queue[: self._queue.index(ticket)]
        return not any(ticket.alone or it.alone for it in ahead)

    def _others_wait(self, readers_too: bool) -> bool:
        for writing in {True, not readers_too}:
            with suppress(OSError):
                sign = waiting_sign(self.path, writing)
                if abs(time.time() - sign.stat().st_mtime) < _SIGN_SECONDS:
                    return True
                sign.unlink()
        return False


# A forked child has none of its parent's threads, so it takes turns of its own.
_turns: dict[tuple[int, Path], Turns] = {}


def turns_at(path: Path) -> Turns:
    real = path.resolve()
    return _turns.setdefault((os.getpid(), real), Turns(real))


def waiting_sign(path: Path, writing: bool) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.{'writer' if writing else 'reader'}-waits")

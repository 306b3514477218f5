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

_SIGN_SECONDS = 1
"""A waiting process renews its sign more often than this. An older one is a dead process's."""
_GIVE_WAY_SECONDS = 4
"""A program that is not Catalode may hold the file for hours, and readers can share it."""


@dataclass(eq=False)
class _Ticket:
    alone: bool


class Turns:
    """Readers go together, and a writer alone. After each writer, all waiting readers go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._queue: list[_Ticket] = []
        self._moved = threading.Condition()

    @contextmanager
    def take(self, alone: bool, patience: float) -> Iterator[None]:
        ticket = _Ticket(alone)
        try:
            with self._moved:
                self._queue.append(ticket)
                if not self._moved.wait_for(lambda: self._is_due(ticket), patience):
                    raise CatalodeError(
                        f"{self.path} is still held by another thread of this process."
                    )
            end = time.monotonic() + min(patience, _GIVE_WAY_SECONDS)
            while self._others_wait(readers_too=alone) and time.monotonic() < end:
                time.sleep(0.01)
            yield
        finally:
            with self._moved:
                had_it = self._queue[0] is ticket
                self._queue.remove(ticket)
                if alone and had_it:
                    self._queue.sort(key=lambda it: it.alone)
                self._moved.notify_all()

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

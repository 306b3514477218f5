"""Damage, a full disk and Ctrl-C: saying what happened, and whether the change was stored."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from catalode.errors import CatalodeError

_DAMAGE = re.compile(
    r"(Corrupt database file|Data Corruption Error|Could not read (enough|all) bytes"
    r"|Serialization Error|Failure while replaying WAL|Corrupt WAL).*"
)

stored_revisions: list[int] = []
"""The revisions that this process has stored, for the message after an interruption."""


def damage(path: Path, error: BaseException) -> CatalodeError | None:
    """The error to raise instead, if this one shows that the file is damaged."""
    if not (found := _DAMAGE.search(str(error))):
        return None
    return CatalodeError(
        f"{path} is damaged, and nothing has been changed: {found[0]}\n"
        "If it was copied or synchronised, copy it again, with its .wal file if it has one. "
        "Otherwise go back to a copy from `catalode backup`."
    )


def outcome(made: list[int]) -> str:
    """Say that these revisions, or none, were stored."""
    if len(made) > 1:
        return f"Revisions {', '.join(map(str, made))} were stored."
    return f"Revision {made[0]} was stored." if made else "Nothing was stored."


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the end, so that it is known whether a commit went through."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *arguments: pressed.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        handler(*pressed[0])

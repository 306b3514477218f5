"""Progress and notices. Both go to stderr, so that stdout holds only results."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """How far a piece of work has got."""

    description: str
    done: int
    total: int | None


_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_watcher: ContextVar[Callable[[Step], object] | None] = ContextVar("watcher", default=None)


def note(text: str) -> None:
    if (kept := _notes.get()) is None:
        print(text, file=sys.stderr, flush=True)
    else:
        kept.append(text)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a progress bar when a person is watching."""
    if watcher := _watcher.get():
        return _watched(items, watcher, description, total)
    if not sys.stderr.isatty():
        return items
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    return progress.track(
        items, escape(description), total=total, console=Console(stderr=True), transient=True
    )


@contextmanager
def listening(watcher: Callable[[Step], object] = lambda _: None) -> Iterator[list[str]]:
    """Within the block, this thread's notices go to the list, and its progress to `watcher`."""
    notes: list[str] = []
    noting, watching = _notes.set(notes), _watcher.set(watcher)
    try:
        yield notes
    finally:
        _notes.reset(noting)
        _watcher.reset(watching)


def _watched(
    items: Iterable[T], watcher: Callable[[Step], object], description: str, total: int | None
) -> Iterator[T]:
    total = len(items) if total is None and isinstance(items, Sized) else total
    watcher(Step(description, 0, total))
    for done, item in enumerate(items, 1):
        yield item
        watcher(Step(description, done, total))

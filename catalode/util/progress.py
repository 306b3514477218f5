"""Progress and notices. Both go to stderr, so that stdout holds only results."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a progress bar when a person is watching."""
    if not sys.stderr.isatty():
        return items
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    return progress.track(
        items, escape(description), total=total, console=Console(stderr=True), transient=True
    )

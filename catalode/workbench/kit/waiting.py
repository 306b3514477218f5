"""Slow work on a screen: it shows that it is under way, and is neither doubled nor outdated."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from nicegui import ui

from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import without_commands

_being_filled: set[ui.element] = set()


class Latest:
    """Tells the newest of several overlapping questions from those that it has outdated."""

    def __init__(self) -> None:
        self._asked = 0

    def begin(self) -> Callable[[], bool]:
        """Call this before a slow question. What it gives says whether that is still the newest."""
        self._asked = number = self._asked + 1
        return lambda: number == self._asked


@asynccontextmanager
async def filling(place: ui.element, text: str) -> AsyncIterator[None]:
    """What is made inside replaces what `place` held. A refusal stands there instead.

    Each filling has a box of its own, so that a slow one cannot write over a newer one.
    """
    for older in list(place.default_slot.children):
        older.set_visibility(False) if older in _being_filled else older.delete()
    with place, blocks.stack() as box:
        _being_filled.add(box)
        with ui.row().classes("items-center order-last") as waiting:
            ui.spinner(size="sm")
            blocks.soft(text)
        try:
            await ui.context.client.connected(timeout=60)
            yield
        except CatalodeError as error:
            blocks.problem(without_commands(error))
        finally:
            _being_filled.discard(box)
            waiting.delete() if box.visible else box.delete()


def action(text: str, work: Callable[[], Awaitable[object]], icon: str | None = None) -> ui.button:
    """A button that turns until its work is done, and meanwhile takes no second click."""

    async def clicked() -> None:
        if button.enabled:
            with blocks.busy(button):
                await work()

    button = ui.button(text, icon=icon, on_click=clicked)
    return button

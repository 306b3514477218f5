"""What the screens of an article and of a figure share."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.workbench.kit import blocks

Proceed = Callable[[Path, str | int | None, dict[str, Any] | None], Awaitable[None]]
"""The next step of an import, which takes a file, its `table` and its `article` settings."""
_MOST_BUTTONS = 10


def toolbar() -> ui.element:
    return ui.element("div").classes("toolbar")


def choice(options: dict[Any, str], value: object, changed: Callable[[Any], object]) -> ui.toggle:
    """A row of buttons. `changed` hears of the user's clicks, and not of a value that is set."""
    toggle = ui.toggle(options, value=value).props("toggle-color=blue-1 toggle-text-color=primary")
    return toggle.on("update:model-value", lambda: changed(toggle.value))


def chooser(
    what: str, options: dict[Any, str], changed: Callable[[Any], object]
) -> ui.toggle | ui.select:
    """Buttons for a few, and a list for many."""
    if len(options) <= _MOST_BUTTONS:
        return choice(options, None, changed).set_visibility(bool(options))
    select = ui.select(options, label=what).style("width: 220px")
    return select.on("update:model-value", lambda: changed(select.value))


def icon_button(icon: str, name: str, clicked: Callable[[], object]) -> ui.button:
    button = ui.button(icon=icon, on_click=lambda: clicked()).props("flat dense color=grey-8")
    button.props.update({"aria-label": name, "title": name})
    return button


class Pager:
    """Turns a PDF's pages."""

    def __init__(self, turn: Callable[[int], object]) -> None:
        self.page, self._pages, self._turn = 1, 1, turn
        self._back = icon_button("o_chevron_left", "Previous page", lambda: self._go(self.page - 1))
        self._number = ui.number(value=1, precision=0).props("aria-label=Page debounce=400")
        self._number.style("width: 76px").on_value_change(lambda it: self._go(it.value))
        self._count = blocks.soft("")
        self._on = icon_button("o_chevron_right", "Next page", lambda: self._go(self.page + 1))

    def set(self, page: int, pages: int) -> None:
        self.page, self._pages = page, pages
        self._number.value, self._count.text = page, f"of {pages:,}"
        self._back.enabled, self._on.enabled = page > 1, page < pages

    def _go(self, page: float | None) -> object:
        if page is None or int(page) == self.page or not 1 <= page <= self._pages:
            return None
        self.set(int(page), self._pages)
        return self._turn(self.page)


def numbers(values: Iterable[float]) -> str:
    """As an option takes them, with no digit lost."""
    return ",".join(repr(float(value)).removesuffix(".0") for value in values)

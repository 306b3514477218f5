"""The buttons that turn the pages of a long list."""

from collections.abc import Callable

from nicegui import ui


def page_buttons(number: int, pages: int, go: Callable[[int], object]) -> None:
    """`go` gets the number of the wanted page, from 1. A single page needs no buttons."""
    turns = [
        ("First page", "first_page", 1),
        ("Previous page", "chevron_left", number - 1),
        ("Next page", "chevron_right", number + 1),
        ("Last page", "last_page", pages),
    ]
    for name, icon, wanted in turns if pages > 1 else ():
        button = ui.button(icon=icon, on_click=lambda it=wanted: go(it))
        button.props(f'flat dense aria-label="{name}"')
        button.set_enabled(wanted != number and 1 <= wanted <= pages)

"""Headings, panels, notices and the other still parts of a screen."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from nicegui import html, ui

from catalode.api.base import DEFAULT_NAME


@contextmanager
def heading(title: str, lead: str = "") -> Iterator[None]:
    """A screen's title. What is made inside it stands on its right."""
    with ui.element("header").classes("heading"):
        with ui.element("div"):
            html.h1(title)
            if lead:
                soft(lead)
        with actions():
            yield


def title(text: str, lead: str = "") -> None:
    """A heading with nothing beside it."""
    with heading(text, lead):
        pass


@contextmanager
def panel(title: str = "", lead: str = "") -> Iterator[ui.element]:
    with ui.element("section").classes("panel") as element:
        if title:
            with ui.element("div"):
                html.h2(title)
                if lead:
                    soft(lead)
        yield element


@contextmanager
def dialog(title: str) -> Iterator[ui.dialog]:
    """An open dialog, which is removed once it has closed. Await it for what it `submit`s."""
    with ui.context.client.content, ui.dialog(value=True) as element, panel(title):
        element.on("hide", element.delete)
        yield element


def columns(widths: str) -> ui.element:
    """Its children side by side. `widths` is as CSS has it, such as "260px 1fr"."""
    return ui.element("div").classes("columns").style(f"grid-template-columns: {widths}")


def stack() -> ui.element:
    """Its children one above the other, at full width."""
    return ui.element("div").classes("stack")


def actions() -> ui.element:
    return ui.element("div").classes("actions")


def tabs(addresses: Mapping[str, str], current: str) -> None:
    """Links to the views of one section, by their names."""
    with ui.element("nav").classes("tabs"):
        for name, address in addresses.items():
            ui.link(name, address).classes("current" * (name == current))


def soft(text: str) -> ui.label:
    return ui.label(text).classes("soft")


def notice(text: str) -> ui.label:
    return ui.label(text).classes("notice")


def success(text: str) -> ui.label:
    return ui.label(text).classes("notice good").props("role=status")


def problem(error: Exception | str) -> ui.label:
    return ui.label(str(error)).classes("notice bad").props("role=alert")


@contextmanager
def empty(icon: str, title: str, text: str) -> Iterator[None]:
    """What a screen shows while it has nothing to show. Put the way to begin inside it."""
    with ui.element("section").classes("panel empty"):
        ui.icon(icon)
        html.h2(title)
        soft(text)
        yield


def tiles(figures: Mapping[str, str | int]) -> None:
    with ui.element("div").classes("tiles"):
        for name, figure in figures.items():
            with ui.element("div"):
                ui.label(f"{figure:,}" if isinstance(figure, int) else figure).classes("figure")
                soft(name)


def link_button(text: str, address: str, icon: str | None = None) -> ui.button:
    """A link that looks like a button, so that it can be opened in a new tab."""
    button = ui.button(text, icon=icon)
    button.props["href"] = address
    return button


def command(*words: object) -> None:
    """The command line that does the same, from the words after `catalode`.

    It is for a terminal in the store's folder.
    """
    name = ui.context.client.request.state.caller.store_name
    store = () if name == DEFAULT_NAME or words[0] == "demo" else ("--db", name)
    line = " ".join(["catalode", *(_quoted(str(word)) for word in (*store, *words))])
    with ui.element("div").classes("command"):
        html.code(line)
        copy = ui.button(icon="o_content_copy").props("flat dense size=sm aria-label=Copy")
        copy.on("click", js_handler=f"() => Quasar.copyToClipboard({json.dumps(line)})")


def _quoted(word: str) -> str:
    """In double quotes where those are safe, since they suit SQL, and Windows' shells too."""
    if shlex.quote(word) == word or re.search(r'["$`!\\]', word):
        return shlex.quote(word)
    return f'"{word}"'


@contextmanager
def busy(button: ui.button) -> Iterator[None]:
    """The button turns, and takes no second click, until the work inside is done."""
    button.props("loading").disable()
    try:
        yield
    finally:
        if not button.is_deleted:
            button.props(remove="loading").enable()

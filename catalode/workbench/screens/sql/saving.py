"""Keeping a query in the store, as a view or as a task."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.util.sql_sandbox import unterminated
from catalode.workbench.kit import blocks
from catalode.workbench.visit import Visit

_PARTS = {"population": "The rows to train on", "features": "The features"}


def buttons(visit: Visit, query: str, rows: pl.DataFrame) -> None:
    query = unterminated(query)
    ui.button("Save as view", on_click=lambda: _as_view(visit, query)).props("flat")
    ui.button("Save as task", on_click=lambda: _as_task(visit, query, rows)).props("flat")


async def _as_view(visit: Visit, query: str) -> None:
    with blocks.dialog("Save this query as a view") as dialog:
        blocks.soft("A view can be queried by its name, and follows the records as they change.")
        name = ui.input("Name", placeholder="light_alloys").props("autofocus")
        _finish(
            visit,
            dialog,
            lambda store, why, replace: store.add_view(name.value.strip(), query, why, replace),
            lambda: ["view", "add", name.value.strip() or "NAME", query],
        )
    if await dialog:
        ui.navigate.to(visit.link("/sql", query=f'SELECT * FROM "{name.value.strip()}"'))


async def _as_task(visit: Visit, query: str, rows: pl.DataFrame) -> None:
    held = await visit.ask(lambda store: store.collections())
    shared = {name: len(it.columns.keys() & rows.columns) for name, it in held.items()}

    def offer() -> None:
        """The collection's columns, and those of a population."""
        fields = held[collection.value].columns
        own = rows.schema if part.value == "population" else pl.Schema()
        numbers = [n for n, it in fields.items() if it.numeric]
        numbers += [n for n, kind in own.items() if kind.is_float() and n not in fields]
        outcomes = [n for n in numbers if n not in fields or fields[n].role == "outcome"]
        likely = sorted(outcomes, key=lambda it: it not in own)
        target.set_options(numbers, value=next(iter(likely), None))
        group.set_options(list(dict.fromkeys([*fields, *own])), value=None)
        features.set_options(list(fields), value=[])
        features.visible = part.value == "population"

    def settings() -> dict[str, Any]:
        stated = {"target": target.value, "group": group.value, "features": features.value}
        return {key: value for key, value in stated.items() if value} | {part.value: query}

    def store_it(store: Store, why: str | None, replace: bool) -> None:
        if not target.value:
            raise CatalodeError("Choose the column to predict.")
        store.add_task(name.value.strip(), collection.value, why, replace, **settings())

    def words() -> list[str]:
        stated = {"collection": collection.value} | settings()
        texts = {key: it if isinstance(it, str) else ",".join(it) for key, it in stated.items()}
        options = [word for key, text in texts.items() for word in (f"--{key}", text)]
        return ["task", "add", name.value.strip() or "NAME", *options]

    with blocks.dialog("Save this query as a task") as dialog:
        blocks.soft("A task says what a model learns, from which features and on which rows.")
        with blocks.columns("1fr 1fr"):
            name = ui.input("Name", placeholder="laves_enthalpy").props("autofocus")
            likeliest = max(shared, key=lambda it: (it in query.lower(), shared[it]))
            collection = ui.select(list(held), label="Collection", value=likeliest, on_change=offer)
            usual = "population" if "record_id" in rows else "features"
            part = ui.select(_PARTS, label="The query gives", value=usual, on_change=offer)
            target = ui.select([], label="Column to predict")
            group = ui.select([], label="Keep together in cross-validation", clearable=True)
            features = ui.select([], label="Features, if not recipe and conditions", multiple=True)
        offer()
        _finish(visit, dialog, store_it, words)
    if await dialog:
        ui.navigate.to(visit.link("/models", task=name.value.strip()))


def _finish(
    visit: Visit,
    dialog: ui.dialog,
    store_it: Callable[[Store, str | None, bool], object],
    words: Callable[[], Sequence[str]],
) -> None:
    """The end of both forms: the note, the command as the form stands, and the buttons."""

    async def save() -> None:
        trouble.clear()
        try:
            with blocks.busy(button):
                await visit.ask(lambda store: store_it(store, why.value or None, replace.value))
        except CatalodeError as error:
            with trouble:
                blocks.problem(error)
            return
        dialog.submit(True)

    def show_command() -> None:
        with command.clear():
            note = ["--why", why.value] if why.value else []
            blocks.command(*words(), *["--replace"] * bool(replace.value), *note)

    why = ui.input("Note, for the log")
    command, trouble = blocks.stack(), blocks.stack()
    with blocks.actions():
        replace = ui.checkbox("Replace one of this name").classes("q-mr-auto")
        ui.button("Cancel", on_click=dialog.close).props("flat")
        button = ui.button("Save", on_click=save)
    for field in dialog.descendants():
        if isinstance(field, ui.input | ui.select | ui.checkbox):
            field.on_value_change(show_command)
    show_command()

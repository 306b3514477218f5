"""A file as it was read, the settings by which it was, and its columns."""

from typing import Any

from nicegui import ui

from catalode.curate.importing.preview import FileView, Preview
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.tables import grid
from catalode.workbench.screens.importing.columns import ColumnTable
from catalode.workbench.screens.importing.destination import Adjust
from catalode.workbench.screens.importing.entry import Entry

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Mac Roman",
}
_MARKS = {".": "Point: 1.5", ",": "Comma: 1,5"}
_HEADER_ROWS = 30


class FilePanel:
    def __init__(self, adjust: Adjust, read_again: Adjust) -> None:
        self.adjust, self.read_again = adjust, read_again
        self.at, self.view = 0, "columns"
        self.table = ColumnTable(adjust)
        with blocks.panel() as self.root:
            self.settings = ui.row(align_items="center").classes("read-settings")
            self.notes, self.body = ui.element("div").classes("notes"), blocks.stack()
        self.root.set_visibility(False)

    def show(self, shown: Preview) -> None:
        self.root.set_visibility(True)
        self.at = self.at if self.at < len(shown.files) else 0
        file = shown.files[self.at] if shown.files else None
        with self.settings.clear():
            if file and file.columns:
                views = {"columns": "Columns", "cells": "The file as read"}
                switch = ui.toggle(views, value=self.view)
                switch.props("toggle-color=blue-1 toggle-text-color=primary")
                switch.on_value_change(lambda it: self._turn(shown, self.at, it.value))
            ui.space()
            self._settings(shown, file)
        with self.body.clear():
            if file and file.columns and self.view == "columns":
                self.table.show(shown, file)
            elif file:
                grid(file.cells, columns={" ": {"pinned": "left"}}, height=360)
                blocks.soft(f"{file.cells.height} of {file.rows:,} rows, as they were typed.")

    def show_notes(self, shown: Preview) -> None:
        with self.notes.clear():
            for note in shown.notes:
                blocks.soft(note)
            for name, offer in shown.offers.items():
                text = f'Set {name} to {offer.value}, since the article says "{offer.quote}"'
                box = ui.checkbox(text, value=name in shown.plan.accepted).props("dense")
                box.on_value_change(
                    lambda it, name=name: self.adjust(lambda plan: plan.accepting(name, it.value))
                )

    def _turn(self, shown: Preview, at: int, view: str) -> None:
        self.at, self.view = at, view
        self.show(shown)

    async def _read(self, **options: Any) -> None:
        await self.read_again(lambda plan: plan.read_with(**options))

    def _settings(self, shown: Preview, file: FileView | None) -> None:
        way = shown.plan.reading
        if len(shown.files) > 1:
            one_file = len(shown.plan.sources) == 1
            names = dict(enumerate(it.sheet if one_file else it.name for it in shown.files))
            ui.select(names, label="Showing", value=self.at).on_value_change(
                lambda it: self._turn(shown, it.value, self.view)
            )
        if len(shown.sheets) > 1:
            self._sheets(shown)
        if file and file.has_structures:
            self._gases(way.gases or {})
            return
        rows = file.header_rows if file else range(0)
        if way.tables or way.article:  # The article's own step has settled its layout.
            rows = None
        if rows is not None:
            found = "-".join(map(str, dict.fromkeys([rows[0], rows[-1]]))) if rows else None
            numbers = {0: "None"} | {row: str(row) for row in range(1, _HEADER_ROWS + 1)}
            self._choice("Header row", "header_row", numbers, way.header_row, found)
        self._choice("Decimal mark", "decimal", _MARKS, way.decimal, file.decimal if file else None)
        if not shown.sheets and rows is not None:
            found = (file.encoding or "utf-8") if file else None
            self._choice("Encoding", "encoding", _ENCODINGS, way.encoding, found)

    def _gases(self, stated: dict[str, float]) -> None:
        async def take(text: str) -> None:
            await self.adjust(lambda plan: plan.read_with(gases=_energies(text)))

        text = ", ".join(f"{gas}={energy}" for gas, energy in stated.items())
        box = Entry("Total energies of gases (eV)", text, take).style("width: 240px")
        box.props["placeholder"] = "Such as H2=-6.77, CO=-14.8"

    def _sheets(self, shown: Preview) -> None:
        """A click reads that sheet alone. Its tick box adds it to the others."""
        read = [it.sheet for it in shown.files if it.sheet in shown.sheets]
        read = list(dict.fromkeys(shown.plan.reading.sheets or read))
        with ui.button(", ".join(map(str, read)) or "Choose a sheet", icon="o_tab") as button:
            button.props("outline color=grey-8 icon-right=arrow_drop_down aria-label=Sheet")
            with ui.menu():
                for name in shown.sheets:
                    others = [it for it in read if it != name] or None
                    toggled = others if name in read else [*read, name]
                    with ui.row(align_items="center").classes("no-wrap q-px-sm sheet-choice"):
                        box = ui.checkbox(value=name in read).props("dense")
                        box.on_value_change(lambda _, it=toggled: self._read(sheet=it))
                        ui.item(name, on_click=lambda it=name: self._read(sheet=it)).props("dense")

    def _choice(
        self, label: str, setting: str, options: dict[Any, str], value: Any, found: str | None
    ) -> None:
        automatic = f"{options.get(found, found)} (found)" if found else "Automatic"
        listed = {"": automatic if value is None else "Automatic"} | options
        listed |= {} if value in (None, *listed) else {value: str(value)}
        select = ui.select(listed, label=label, value="" if value is None else value)
        select.on_value_change(
            lambda it: self._read(**{setting: None if it.value == "" else it.value})
        )


def _energies(text: str) -> dict[str, float]:
    pairs = (each.partition("=") for each in text.replace("−", "-").split(",") if each.strip())
    try:
        return {gas.strip(): float(energy) for gas, _, energy in pairs}
    except ValueError:
        raise CatalodeError("Write each gas with its energy, as in H2=-6.77, CO=-14.8.") from None

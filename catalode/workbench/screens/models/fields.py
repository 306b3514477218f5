"""Fields that the forms of predictions and screens share."""

import shutil
from pathlib import Path

import polars as pl
from nicegui import ui

from catalode.ml.inputs import Input
from catalode.util.table_export import write_table
from catalode.workbench.kit import files
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.models.parts import Refresh
from catalode.workbench.visit import Visit

Recipe = dict[str, str]
_MOST_OFFERED = 40


def value_field(it: Input, label: str | None = None) -> ui.input:
    """Any text can be typed, and the terms that training has seen are offered."""
    field = ui.input(label, placeholder="unknown" if it.optional else None)
    if it.known and not it.is_mixture:
        with field.add_slot("append"), ui.button(icon="arrow_drop_down") as offer, ui.menu():
            for term in it.known[:_MOST_OFFERED]:
                ui.menu_item(term, lambda chosen=term: field.set_value(chosen)).props("dense")
        offer.props("flat dense size=sm color=grey-7 tabindex=-1 aria-label=Choose")
    return field


def write_recipes(recipes: list[Recipe], path: Path) -> Path:
    """`path` is a workbook's. In a CSV file, "-40 °C" would get a quote that marks it as text."""
    rows = [{name: text or None for name, text in recipe.items()} for recipe in recipes]
    write_table(pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String)), path)
    return path


class GivenRuns:
    """A few measured runs, dropped as a file or added singly, to which predictions are adjusted."""

    def __init__(self, visit: Visit, changed: Refresh, path: Path | None = None) -> None:
        self._visit, self._changed, self._typed = visit, changed, list[Recipe]()
        text = "Optional: drop a file of a few runs that you have measured"
        with ui.element("div").classes("model-drop") as self._empty:
            files.drop_zone(visit, text, self._dropped)
        with ui.element("div").classes("model-line") as self._filled:
            self._name = ui.label()
            ui.button("Download", on_click=self._download).props("flat dense")
            ui.button("Leave them out", on_click=lambda: self._dropped([])).props("flat dense")
        self._show(path)

    @property
    def words(self) -> list[str]:
        return ["--given", self.path.name] if self.path else []

    async def add(self, run: Recipe) -> None:
        self._typed.append(run)
        await self._use(write_recipes(self._typed, self._visit.new_folder() / "runs.xlsx"))

    async def _dropped(self, paths: list[Path]) -> None:
        self._typed.clear()
        await self._use(paths[0] if paths else None)

    async def _use(self, path: Path | None) -> None:
        self._show(path)
        if waiting := self._changed():
            await waiting

    def _show(self, path: Path | None) -> None:
        self.path = path
        self._empty.set_visibility(path is None)
        self._filled.set_visibility(path is not None)
        if self._typed:
            self._name.text = f"Adjusting to {counted(len(self._typed), 'typed run')}."
        elif path:
            self._name.text = f"Adjusting to the runs in {path.name}."

    async def _download(self) -> None:
        if path := self.path:
            await files.download(self._visit, path.name, lambda _, it: shutil.copy(path, it))

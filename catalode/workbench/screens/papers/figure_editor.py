"""One plot with its ticks and points over it, beside the forms of its axes and series."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nicegui import html, ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.readers.articles.pdf.view import PageView
from catalode.readers.doubts import without_options
from catalode.readers.figures.by_hand.tracing import Tracing
from catalode.readers.figures.digitised import Digitised
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.tables import grid
from catalode.workbench.kit.waiting import action
from catalode.workbench.kit.wording import without_commands
from catalode.workbench.screens.papers import parts
from catalode.workbench.screens.papers.figure_command import digitise_options
from catalode.workbench.screens.papers.figure_forms import AxisForm, SeriesList
from catalode.workbench.screens.papers.figure_tools import FigureTools
from catalode.workbench.screens.papers.parts import Proceed
from catalode.workbench.visit import Visit

_ABOUT = {"figure": "Figure", "doi": "DOI", "legend": "The series' names give"}
_SEARCHES = {"auto": "Markers, or else lines", "markers": "Only markers", "lines": "Only lines"}
_SHOWN = 2000


class FigureEditor:
    def __init__(
        self, visit: Visit, path: Path, page: int | None, steps: list[Tracing], proceed: Proceed
    ) -> None:
        self.visit, self.path, self.page, self.proceed = visit, path, page, proceed
        self.done, self.undone = steps, list[Tracing]()
        """The plot after each step. The caller keeps the list, for when the user comes back."""
        self.in_turn = asyncio.Lock()
        """Steps are made in the order of the clicks, however long each takes."""

    @property
    def tracing(self) -> Tracing:
        return self.done[-1]

    async def build(self, view: PageView, about: dict[str, str], leave: Callable[[], None]) -> None:
        with blocks.columns("1fr 350px"):
            with blocks.stack().classes("tight stays-in-view"):
                self.tools = FigureTools(view, self.tracing, self.change, self.undo, leave)
            with blocks.stack().classes("tight"):
                self._axes()
                self._series()
                self._about(about)
                self.remarks = blocks.stack().classes("tight")
                with blocks.actions() as self.buttons:
                    self._actions()
        self.command = blocks.stack()
        self.tools.on_tick, self.tools.on_bar = self._focus, self.series.ask_name
        self._show(texts=True)

    def _axes(self) -> None:
        html.h2("Axes")
        self.axes = [AxisForm(name, self.change) for name in "xy"]
        with parts.toolbar():
            self.side = parts.choice({"left": "Left y", "right": "Right y"}, "left", self._set_side)
            self.side.visible = self.tracing.has_second_y
            self.bars = ui.checkbox("Bar chart").props("dense size=sm").classes("soft")
            self.bars.on("update:model-value", self._set_bars)
            self.skewed = ui.checkbox("Skewed scan").props("dense size=sm").classes("soft")
            self.skewed.on("update:model-value", self._set_skewed)

    def _series(self) -> None:
        with parts.toolbar():
            html.h2("Series")
            ui.space()
            with ui.button("Search for…").props("flat dense"), ui.menu():
                for find, text in _SEARCHES.items():
                    ui.menu_item(text, lambda find=find: self._search(find))
                ui.menu_item("Nothing: I will place the points", self._set_bars)
            ui.button("New series", on_click=self._new_series).props("flat dense")
        self.series = SeriesList(self.change, self._choose)

    def _about(self, about: dict[str, str]) -> None:
        with ui.element("div").classes("fields").style("grid-template-columns: 1fr 2fr"):
            self.about = {name: ui.input(_ABOUT[name], value=it) for name, it in about.items()}
        hint = "Such as formula, or Temperature"
        self.legend = ui.input(_ABOUT["legend"], placeholder=hint)
        for field in (*self.about.values(), self.legend):
            field.props("debounce=250").on_value_change(lambda: self._show(texts=False))

    def _actions(self) -> None:
        self.values = ui.button("Values", icon="o_table_rows", on_click=self._values)
        self.values.props("outline")
        self.use = action("Use these points", self._use)

    async def change(self, step: Callable[[Tracing], Tracing], texts: bool = False) -> None:
        """`texts` says that the step may change what the fields hold."""
        async with self.in_turn:
            before = self.tracing
            try:
                after = await self.visit.ask(lambda _: step(before))
            except CatalodeError as error:
                ui.notify(without_commands(error), type="warning")
                after = before
            if after is not before:
                self.done.append(after)
                self.undone.clear()
            self._show(texts)

    async def undo(self, again: bool = False) -> None:
        async with self.in_turn:
            if again and self.undone:
                self.done.append(self.undone.pop())
            elif not again and self.done[1:]:
                self.undone.append(self.done.pop())
            self._show(texts=True)

    def _show(self, texts: bool) -> None:
        tracing = self.tracing
        self.tools.show(tracing, can_undo=len(self.done) > 1, can_redo=bool(self.undone))
        for form, axis in zip(self.axes, tracing.axes, strict=True):
            form.show(axis, texts)
        self.axes[0].form.visible, self.bars.value = not tracing.bars, tracing.bars
        self.side.value, self.skewed.value = tracing.axes[1].side, tracing.skewed
        self.series.show(tracing.series, self.tools.current, texts)
        lacks = tracing.lacks
        self.use.enabled = self.values.enabled = not lacks
        with self.remarks.clear():
            for doubt in filter(None, (axis.doubt for axis in tracing.read_axes)):
                blocks.notice(doubt)
            if tracing.has_second_y:
                blocks.notice("The plot has two y axes. Remove the series of the other one.")
            notices = [*tracing.notices, *(it for axis in tracing.read_axes for it in axis.notices)]
            for notice in filter(None, map(without_options, notices)):
                blocks.soft(notice)
            if lacks:
                blocks.notice(lacks)
            elif not all(axis.title for axis in tracing.read_axes):
                blocks.notice(
                    "Name the axes with their units, so that the values find their fields."
                )
        with self.command.clear():
            if not lacks:
                page = ["--page", self.page] if self.page else []
                options = digitise_options(self._options())
                blocks.command("digitise", self.path.name, *page, *options, "--out", self._name)

    def _options(self) -> dict[str, Any]:
        constants = {name: it.value.strip() for name, it in self.about.items() if it.value.strip()}
        more = {"legend_title": self.legend.value.strip(), "constants": constants}
        return self.tracing.options | {name: value for name, value in more.items() if value}

    @property
    def _name(self) -> str:
        """Of the project, which becomes the records' source."""
        plot = len(self.tracing.plots) > 1 and self.tracing.search and self.tracing.search.panel
        page = f"_page{self.page}" if self.page else ""
        return f"{self.path.stem}{page}{f'_plot{plot}' if plot else ''}.tar"

    def _writer(self) -> Callable[[Store, Path | None], Digitised]:
        scene, options = self.tracing.scene, self._options()
        return lambda store, out: store.digitise(scene, out=out, **options)

    async def _use(self) -> None:
        async with self.in_turn:
            write, project = self._writer(), self.visit.new_folder() / self._name
        await self.visit.ask(lambda store: write(store, project))
        await self.proceed(project, None, None)

    async def _values(self) -> None:
        write = self._writer()
        cells = await self.visit.ask(lambda store: write(store, None).cells())
        with blocks.dialog(f"{cells.height:,} points") as dialog:
            grid(cells.head(_SHOWN))
            with blocks.actions():
                files.download_button(self.visit, "Project, with the picture", self._name, write)
                files.export_button(self.visit, Path(self._name).stem, write)
                ui.button("Close", on_click=dialog.close).props("flat")

    def _choose(self, at: int) -> None:
        self.tools.choose(at)
        self._show(texts=False)

    def _focus(self, axis: int, tick: int) -> None:
        self.axes[axis].values[tick].run_method("focus")

    async def _new_series(self) -> None:
        await self.change(Tracing.with_new_series)
        self.tools.tool.value = "points"
        self._choose(len(self.tracing.series) - 1)

    async def _search(self, find: Any) -> None:
        with self.tools.working():
            await self.change(lambda it: it.searched(find), texts=True)

    async def _set_side(self, side: Any) -> None:
        await self.change(lambda it: it.on_side(side), texts=True)

    async def _set_bars(self) -> None:
        bars = self.bars.value
        await self.change(lambda it: it.without_found(bars), texts=True)
        self.tools.tool.value = "ticks" if self.tracing.next_tick else "points"
        self._show(texts=False)

    async def _set_skewed(self) -> None:
        skewed = self.skewed.value
        await self.change(lambda it: it.with_skew(skewed))

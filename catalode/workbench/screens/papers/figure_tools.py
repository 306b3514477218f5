"""A plot's picture, and what a click on it does with each tool."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nicegui import ui

from catalode.readers.articles.pdf.view import PageView
from catalode.readers.figures.by_hand.tracing import Tracing
from catalode.workbench.kit import blocks
from catalode.workbench.screens.papers import parts
from catalode.workbench.screens.papers.canvas import Canvas, Mark, mark

_TOOLS = {"ticks": "Ticks", "points": "Points", "erase": "Erase", "colour": "Series by colour"}
_HINTS = {
    "ticks": "Drag a tick that is off its mark, or click where it belongs. Then type its value.",
    "points": "Click to add a point to the marked series. Drag one to move it, or use the arrow "
    "keys. Right-click one to delete it.",
    "erase": "Click a point of the marked series, or drag a box around many.",
    "colour": "Click a marker or a line, and the plot is searched for that colour.",
}


class FigureTools:
    def __init__(
        self,
        view: PageView,
        tracing: Tracing,
        change: Callable[..., Awaitable[None]],
        undo: Callable[[bool], Awaitable[None]],
        leave: Callable[[], None],
    ) -> None:
        self.tracing, self.change, self.current = tracing, change, 0
        self.on_tick: Callable[[int, int], None] = lambda axis, tick: None
        """Hears which tick a click has placed."""
        self.on_bar: Callable[[int], None] = lambda series: None
        with parts.toolbar():
            first = "ticks" if tracing.next_tick else "points"
            self.tool = parts.choice(_TOOLS, first, lambda _: self._draw())
            self.back = parts.icon_button("o_undo", "Undo", lambda: undo(False))
            self.forth = parts.icon_button("o_redo", "Redo", lambda: undo(True))
            self.spinner = ui.spinner().set_visibility(False)
            ui.space()
            ui.button("Another plot", on_click=leave).props("flat")
        self.canvas = Canvas(magnifier=True)
        self.canvas.show(view, "The plot")
        self.canvas.fit(tracing.extent)
        self.hint = blocks.soft("")
        self.canvas.on_place(self._clicked)
        self.canvas.on_move(self._moved)
        self.canvas.on_pick(lambda _, at: self.tool.value == "erase" and self._erase(at))
        self.canvas.on_remove(lambda name, at: name in ("found", "hand") and self._erase(at))
        self.canvas.on_draw(self._erase)
        self.canvas.on_undo(undo)

    def show(self, tracing: Tracing, can_undo: bool, can_redo: bool) -> None:
        self.tracing, self.current = tracing, min(self.current, len(tracing.series) - 1)
        self.back.enabled, self.forth.enabled = can_undo, can_redo
        self._draw()

    def choose(self, series: int) -> None:
        self.current = series
        if self.tool.value != "erase":
            self.tool.value = "points"

    @contextmanager
    def working(self) -> Iterator[None]:
        """Clicks are not taken meanwhile, since the series are about to change."""
        self.spinner.visible = True
        self.canvas.classes("no-pointer-events")
        try:
            yield
        finally:
            self.spinner.visible = False
            self.canvas.classes(remove="no-pointer-events")

    def _draw(self) -> None:
        tool, wanted = self.tool.value, self.tracing.next_tick
        self.hint.text = _HINTS[tool]
        if tool == "points" and self.tracing.bars:
            self.hint.text = "Click the top of a bar, and type what it stands for."
        if tool == "ticks" and wanted:
            self.hint.text = f"Click tick {'xy'[wanted[0]]}{wanted[1] + 1}, and type its value."
        self.canvas.set_marks([*self._points(), *self._ticks()], drawing=tool == "erase")

    def _points(self) -> Iterator[Mark]:
        held = self.tool.value in ("points", "erase")
        for at, series in enumerate(self.tracing.series):
            found = self.tracing.found_places(at)
            if at != self.current:
                yield mark("points", found, "rest")
                yield mark("points", series.added, "hand rest")
                continue
            yield mark("points", found, "curve" if series.is_line else "found", "found" * held)
            yield mark("points", series.added, "hand", "hand" * held)

    def _ticks(self) -> Iterator[Mark]:
        """A point may lie on a tick, so ticks are held only with their own tool."""
        for axis in self.tracing.read_axes:
            for place, value in axis.readings:
                yield mark("tick", place, f"reading {axis.name}", label=f"{value:g}")
            for tick, at in enumerate(axis.places, 1):
                name = f"{axis.name}{tick}"
                if at:
                    yield mark("tick", at, axis.name, name * (self.tool.value == "ticks"), name)

    async def _clicked(self, at: Any) -> None:
        series = self.current
        match self.tool.value:
            case "ticks":
                await self._place_tick(at)
            case "points" if self.tracing.bars:
                await self._add_bar(at)
            case "points":
                await self.change(lambda it: it.with_point(series, at))
            case "colour":
                await self._pick_colour(at)

    async def _place_tick(self, at: Any) -> None:
        placed: list[tuple[int, int]] = []

        def step(tracing: Tracing) -> Tracing:
            placed.append(tracing.next_tick or tracing.nearest_tick(at))
            return tracing.with_tick(*placed[0], at)

        was_missing = self.tracing.next_tick
        await self.change(step)
        self.on_tick(*placed[0])
        if was_missing and not self.tracing.next_tick:
            self.tool.value = "points"
            self._draw()

    async def _add_bar(self, at: Any) -> None:
        def step(tracing: Tracing) -> Tracing:
            tracing = tracing.with_new_series() if all(map(len, tracing.series)) else tracing
            self.current = list(map(len, tracing.series)).index(0)
            return tracing.with_point(self.current, at)

        await self.change(step)
        self.on_bar(self.current)

    async def _pick_colour(self, at: Any) -> None:
        def step(tracing: Tracing) -> Tracing:
            found = tracing.with_colour_at(at)
            self.current = len(found.series) - 1
            return found

        with self.working():
            await self.change(step, texts=True)

    async def _moved(self, name: str, start: Any, end: Any) -> None:
        series = self.current
        if name in ("found", "hand"):
            await self.change(lambda it: it.without_points(series, start).with_point(series, end))
        else:
            await self.change(lambda it: it.with_tick("xy".index(name[0]), int(name[1]) - 1, end))

    async def _erase(self, spot: Any) -> None:
        series = self.current
        await self.change(lambda it: it.without_points(series, spot))

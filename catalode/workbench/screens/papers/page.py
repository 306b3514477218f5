"""A PDF's page with a table's region and column lines over it."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.readers.articles.article import PrintedTable
from catalode.workbench.kit import blocks
from catalode.workbench.screens.papers import parts
from catalode.workbench.screens.papers.canvas import Canvas, Mark, Place, mark
from catalode.workbench.screens.papers.printed import look_of
from catalode.workbench.visit import Visit

_MARGIN = 16
"""In points, around a table that fills the pane."""
_SLIP = 8
"""A box that is narrower, in points, was meant as a click."""


class TablePage:
    def __init__(
        self,
        visit: Visit,
        path: Path,
        change: Callable[..., Awaitable[None]],
        mark_out: Callable[[int, Place], Awaitable[None]],
        undo: Callable[[], Awaitable[None]],
    ) -> None:
        """`change` takes the settings that a drag has changed, and `mark_out` a new region."""
        self.visit, self.path, self.change, self.mark_out = visit, path, change, mark_out
        self.table: PrintedTable | None = None
        self.shown: int | None = None
        """The page in the pane."""
        self.page: int | None = None
        """The region's."""
        self.region: Place | None = None
        self.lines: list[float] = []
        self.across = 0
        with blocks.stack().classes("tight stays-in-view"):
            with parts.toolbar():
                self.pager = parts.Pager(self._turn)
                ui.space()
                self.again = ui.button(
                    "Find the columns", on_click=lambda: change(column_lines=None)
                )
                self.again.props("flat")
                self.back = parts.icon_button("o_undo", "Undo", undo)
            self.canvas = Canvas()
            blocks.soft(
                "Drag the region's edges or a column line. Click in the region to add a line, and "
                "right-click a line to remove it. Drag anywhere else to mark out a table."
            )
        self.canvas.on_draw(self._drawn)
        self.canvas.on_place(self._add_line)
        self.canvas.on_move(self._moved)
        self.canvas.on_remove(lambda name, at: name == "region" or self._set_lines(gone=at))
        self.canvas.on_undo(lambda _: undo())

    async def open(self, table: PrintedTable | None) -> None:
        await self._turn((table and table.page) or self.shown or 1)

    def set_table(
        self, table: PrintedTable | None, settings: dict[str, Any], can_undo: bool
    ) -> None:
        """What the user has set is drawn as they left it, even where it gave no table."""
        self.table, self.back.enabled = table, can_undo
        self.again.visible = "column_lines" in settings
        if "region" in settings:
            self.page, self.region = settings["page"], settings["region"]
        elif table or not settings:
            self.page, self.region = (table.page, _padded(table)) if table else (None, None)
        self.lines = [round(it, 1) for it in table.column_lines] if table else []
        self.across = int(table.sideways) if table else self.across
        self._draw()

    async def _turn(self, page: int) -> None:
        self.pager.page = page
        if page != self.shown:
            view = await self.visit.ask(lambda store: store.page(self.path, page))
            if page != self.pager.page:
                return
            self.shown = page
            self.pager.set(page, view.pages)
            self.canvas.show(view, f"Page {page}")
        self.canvas.fit(self.region and _grown(self.region, _MARGIN) if page == self.page else None)
        self._draw()

    def _draw(self) -> None:
        marks: list[Mark] = []
        for cell in self.table.cells if self.table else []:
            if self.table and cell.box and cell.page == self.shown:
                marks += [mark("box", cell.box, it) for it in [look_of(cell, self.table)] if it]
        if self.region and self.page == self.shown:
            for line in self.lines:
                ends = [line if at % 2 == self.across else it for at, it in enumerate(self.region)]
                marks.append(mark("line", ends, "column", f"line {line}"))
            marks.append(mark("box", self.region, "region", "region"))
        self.canvas.set_marks(marks, drawing=True)

    async def _drawn(self, box: Place) -> None:
        if self.shown and min(box[2] - box[0], box[3] - box[1]) > _SLIP:
            await self.mark_out(self.shown, box)

    async def _moved(self, name: str, start: Place, end: Place) -> None:
        if name == "region":
            await self.change(page=self.page, region=tuple(round(it, 1) for it in end))
        else:
            await self._set_lines(gone=start, new=end)

    async def _add_line(self, at: Place) -> None:
        if self.page == self.shown and self._holds(at, 0) and self._holds(at, 1):
            await self._set_lines(new=at)

    async def _set_lines(self, gone: Place | None = None, new: Place | None = None) -> None:
        """A line that is dragged out of the region is removed."""
        lines = {it for it in self.lines if not gone or it != gone[self.across]}
        lines |= {new[self.across]} if new and self._holds(new, self.across) else set()
        self.lines = sorted(lines)
        self._draw()
        await self.change(column_lines=self.lines)

    def _holds(self, at: Place, way: int) -> bool:
        return bool(self.region and self.region[way] < at[way] < self.region[way + 2])


def _padded(table: PrintedTable) -> Place | None:
    """Clear of the text, so that moving one edge cuts nothing at the others."""
    return table.region and _grown(table.region, 1.5)


def _grown(box: Place, by: float) -> Place:
    return tuple(round(edge + by * way, 1) for edge, way in zip(box, (-1, -1, 1, 1), strict=True))

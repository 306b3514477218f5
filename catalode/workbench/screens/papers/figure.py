"""A figure's points: choose the plot, set two ticks on each axis, and mend what was found."""

from functools import partial
from pathlib import Path

from nicegui import ui

from catalode.readers.figures.by_hand.tracing import Tracing
from catalode.readers.figures.captions import Figures
from catalode.workbench.kit import blocks
from catalode.workbench.screens.papers import parts
from catalode.workbench.screens.papers.canvas import Canvas, Place, mark
from catalode.workbench.screens.papers.figure_editor import FigureEditor
from catalode.workbench.screens.papers.parts import Proceed
from catalode.workbench.visit import Visit

_SLIP = 20
"""A frame that is smaller, in pixels or points, was meant as a click."""


async def show_figure(visit: Visit, path: Path, proceed: Proceed) -> None:
    figures = await visit.ask(lambda store: store.figures(path) if store.pages(path) else None)
    with blocks.panel():
        await _Plots(visit, path, proceed).build(figures)


class _Plots:
    """The choice of a page and of a plot on it, and then that plot's editor."""

    def __init__(self, visit: Visit, path: Path, proceed: Proceed) -> None:
        self.visit, self.path, self.proceed = visit, path, proceed
        self.page: int | None = None
        self.tracing: Tracing | None = None
        self.turns = 0
        self.begun: dict[object, list[Tracing]] = {}
        """The work on each plot, by its page and its number or frame."""

    async def build(self, figures: Figures | None) -> None:
        """An image has no `figures`."""
        self.figures, self.doi = (figures.pages, figures.doi) if figures else ({}, None)
        with blocks.stack().classes("tight") as self.chooser:
            with parts.toolbar().set_visibility(figures is not None):
                self.pager = parts.Pager(self._turn)
                self.labels = parts.chooser("Figure", {it: it for it in self.figures}, self._choose)
            with parts.toolbar():
                self.spinner = ui.spinner()
                self.hint = ui.label().props("role=status")
            self.canvas = Canvas()
        self.editor = blocks.stack()
        self.canvas.on_place(self._clicked)
        self.canvas.on_draw(self._drawn)
        await self._turn(next(iter(self.figures.values()), 1) if figures else None)
        if self.tracing and not self.figures and len(self.tracing.plots) == 1:
            await self._begin(plot=1)
        elif self.tracing and figures is None and not self.tracing.plots:
            await self._begin()

    async def _choose(self, label: str) -> None:
        await self._turn(self.figures[label])

    def _labels_on(self, page: int | None) -> list[str]:
        return [label for label, at in self.figures.items() if at == page]

    async def _turn(self, page: int | None) -> None:
        self.turns += 1
        turn, self.page, self.tracing = self.turns, page, None
        if self.labels.value not in (here := self._labels_on(page)):
            self.labels.value = next(iter(here), None)
        self._say("Looking for plots…", working=True)
        if page:  # The page is shown at once, since the search takes a moment.
            view = await self.visit.ask(lambda store: store.page(self.path, page))
            if turn != self.turns:
                return
            self.pager.set(page, view.pages)
            self.canvas.show(view, f"Page {page}")
        tracing = await self.visit.ask(lambda store: store.trace(self.path, page))
        if turn != self.turns:
            return
        if not page:
            self.canvas.show(await self.visit.ask(lambda _: tracing.view()), "The figure")
        self.tracing = tracing
        self.canvas.fit(tracing.extent)
        self._offer(tracing)

    def _offer(self, tracing: Tracing) -> None:
        boxes = enumerate(tracing.plots, 1)
        marks = [mark("box", box, "plot", label=str(number)) for number, box in boxes]
        self.canvas.set_marks(marks, drawing=True)
        start = (
            "Click a plot. If yours has no box," if marks else "No plot was found. If there is one,"
        )
        self._say(f"{start} drag along its axes, from one corner to the other.")

    def _say(self, text: str, working: bool = False) -> None:
        self.hint.text, self.spinner.visible = text, working

    async def _clicked(self, at: Place) -> None:
        if self.tracing and (plot := self.tracing.plot_at(at)):
            await self._begin(plot=plot)

    async def _drawn(self, box: Place) -> None:
        if min(box[2] - box[0], box[3] - box[1]) > _SLIP:
            await self._begin(region=box)

    async def _begin(self, plot: int | None = None, region: Place | None = None) -> None:
        if not (whole := self.tracing) or self.spinner.visible:
            return
        turn, key = self.turns, (self.page, plot, region)
        self._say("Looking for ticks and points…", working=True)
        try:
            if key not in self.begun:
                begin = partial(whole.in_plot, plot) if plot else partial(whole.in_region, region)
                self.begun[key] = [await self.visit.ask(lambda _: begin())]
            view = await self.visit.ask(lambda _: whole.view())
        finally:
            if turn == self.turns:
                self._offer(whole)
        if turn == self.turns:
            self.chooser.visible = False
            here = self._labels_on(self.page)  # Of several, nothing says which is this plot's.
            about = {"figure": here[0] if len(here) == 1 else "", "doi": self.doi or ""}
            with self.editor.clear():
                editor = FigureEditor(
                    self.visit, self.path, self.page, self.begun[key], self.proceed
                )
                await editor.build(view, about, self._leave)

    def _leave(self) -> None:
        self.editor.clear()
        self.chooser.visible = True

"""A table on its way in: every click changes the plan, and the page shows the plan's preview."""

import asyncio
from collections.abc import Callable
from functools import partial

from nicegui import ui

from catalode.api.store import Store
from catalode.curate.importing.destinations import Destination
from catalode.curate.importing.plan import Plan
from catalode.curate.importing.preview import Preview
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.screens.importing.destination import show_destination
from catalode.workbench.screens.importing.file_panel import FilePanel
from catalode.workbench.screens.importing.outcome import show_outcome, show_stored
from catalode.workbench.visit import Visit


class TableStep:
    def __init__(self, visit: Visit, plan: Plan) -> None:
        self.visit, self.plan = visit, plan
        self.shown: Preview | None = None
        self.places: list[Destination] = []
        self.placed = False
        """Whether the user has said where the file goes."""
        self.keep = True
        self.turn = asyncio.Lock()
        with blocks.stack().classes("table-step") as self.root:
            self.progress = ui.linear_progress(show_value=False, size="3px").props("indeterminate")
            self.where = blocks.stack()
            self.files = FilePanel(self.adjust, self.read_again)
            self.command = blocks.stack()
            self.outcome = ui.element("section").classes("panel verdict")
        with self.outcome:
            blocks.soft("Reading the file…")

    async def start(self) -> None:
        await self._show(self.plan, suggest=True)

    async def adjust(self, change: Callable[[Plan], Plan]) -> None:
        """A change that cannot be followed is refused, and the page stays as it was."""
        await self._show(change(self.plan), may_refuse=True)

    async def read_again(self, change: Callable[[Plan], Plan]) -> None:
        plan = change(self.plan)
        untouched = not (self.placed or plan.choices.headers or plan.reading.units or plan.target)
        await self._show(plan, suggest=untouched and plan.reading != self.plan.reading)

    async def send_to(self, place: Destination) -> None:
        self.placed = True
        await self._show(self.plan.into(place.plan.collection, place.plan.new))

    async def set_keep(self, keep: bool) -> None:
        self.keep = keep
        await self._show(self.plan)

    async def _show(self, plan: Plan, suggest: bool = False, may_refuse: bool = False) -> None:
        keep = self.keep and plan.has_choices and not plan.new
        self.plan = plan = plan.changed(keep_mapping=keep)
        self.root.classes("working")

        def outdated() -> bool:
            return self.plan is not plan or self.root.is_deleted

        async with self.turn:
            if suggest and not outdated():
                self.places = await self.visit.ask(lambda store: store.destinations(plan))
                if not outdated():
                    best = self.places[0].plan
                    self.plan = plan = best.changed(keep_mapping=best.has_choices and not best.new)
            for quick in (True, False):
                if outdated():
                    return
                shown = await self.visit.ask(partial(Store.preview, plan=plan, quick=quick))
                if outdated():
                    return
                refused = may_refuse and not shown.collection and self.shown
                if refused and refused.collection:
                    self.plan = refused.plan
                    self._draw(refused)
                    with self.root:
                        ui.notify(shown.doubts[0].message, type="negative", multi_line=True)
                    if not refused.complete:
                        plan = self.plan
                        continue
                    return
                self._draw(shown, only_counts=not quick)
                if shown.complete:
                    return

    def _draw(self, shown: Preview, only_counts: bool = False) -> None:
        """Counts that come later must not close a menu that has been opened meanwhile."""
        self.shown = shown
        self.root.classes(remove="working")
        if not only_counts or shown.doubts:
            with self.where.clear():
                show_destination(shown, self.places, self.send_to, self.adjust)
            self.files.show(shown)
            with self.command.clear():
                blocks.command(*shown.plan.words())
        self.files.show_notes(shown)
        with self.outcome.clear():
            show_outcome(shown, self.read_again, self.set_keep, self._store)

    async def _store(self, button: ui.button) -> None:
        shown = self.shown
        if shown is None or shown.plan is not self.plan or not button.enabled:
            return
        self.root.classes("storing")
        try:
            with blocks.busy(button):
                summary = await self.visit.ask(lambda store: store.ingest_plan(shown.plan))
        except CatalodeError:
            self.root.classes(remove="storing")
            raise
        with self.root.classes(remove="storing").clear():
            show_stored(self.visit, shown, summary)

"""A table on its way in: every click changes the plan, and the page shows the plan's preview."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from nicegui import ui

from catalode.curate.importing.destinations import Destination
from catalode.curate.importing.plan import Plan
from catalode.curate.importing.preview import Preview
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import without_commands
from catalode.workbench.screens.importing.destination import show_destination
from catalode.workbench.screens.importing.entry import Entry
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
        self.outcome.visible = False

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

    def _adopt(self, plan: Plan) -> Plan:
        self.plan = plan.changed(keep_mapping=self.keep and plan.has_choices and not plan.new)
        return self.plan

    async def _show(self, plan: Plan, suggest: bool = False, may_refuse: bool = False) -> None:
        plan = self._adopt(plan)
        self.root.classes("working")

        def outdated() -> bool:
            return self.plan is not plan or self.where.is_deleted

        # Of the clicks that wait here, only the last is worked out.
        async with self.turn, self._trouble_shown():
            if not outdated() and (suggest or not self.places):
                self.places = await self.visit.ask(lambda store: store.destinations(plan))
                plan = plan if outdated() else self._adopt(self.places[0].plan)
            if outdated():
                return
            shown = await self.visit.ask(lambda store: store.preview(plan, quick=True))
            if outdated():
                return
            if may_refuse and not shown.collection and self.shown and self.shown.collection:
                with self.root:
                    ui.notify(shown.doubts[0].message, type="negative", multi_line=True)
                shown = self.shown
                self.plan = plan = shown.plan
            self._draw(shown)
            if not shown.complete:
                shown = await self.visit.ask(lambda store: store.preview(plan))
                if not outdated():
                    self._draw(shown, only_counts=True)

    @asynccontextmanager
    async def _trouble_shown(self) -> AsyncIterator[None]:
        """Such as a store that is read-only, or that a long command holds."""
        try:
            yield
        except CatalodeError as error:
            if not self.root.is_deleted:
                self.root.classes(remove="working")
                with self.outcome.set_visibility(True).clear():
                    blocks.problem(without_commands(error))
                    again = ui.button("Try again", on_click=lambda: self._show(self.plan))
                    again.props("outline").classes("self-end")

    def _draw(self, shown: Preview, only_counts: bool = False) -> None:
        """Counts that come later must not close a menu that has been opened meanwhile."""
        self.shown = shown
        self.root.classes(remove="working")
        if shown.unreadable:
            with self.root.clear():
                blocks.problem(shown.unreadable)
            return
        if not only_counts or shown.doubts:
            with self.where.clear():
                show_destination(shown, self.places, self.send_to, self.adjust)
            self.files.show(shown)
            with self.command.clear():
                blocks.command(*shown.plan.words())
        self.files.show_notes(shown)
        with self.outcome.set_visibility(True).clear():
            show_outcome(shown, self.read_again, self.set_keep, self._store)

    async def _store(self) -> None:
        for entry in self.root.descendants():
            if isinstance(entry, Entry) and entry.edited:  # Its preview is to be seen first.
                await entry.enter()
                return
        shown = self.shown
        if shown is None or shown.plan is not self.plan:  # A newer preview is on its way.
            return
        self.root.classes("storing")
        try:
            summary = await self.visit.ask(
                lambda store: store.ingest_plan(shown.plan, seen=shown.summary)
            )
        except CatalodeError as error:
            with self.root.classes(remove="storing"):
                ui.notify(without_commands(error), type="negative", multi_line=True, timeout=15_000)
                await self._show(self.plan)
            return
        if not self.root.is_deleted:
            with self.root.classes(remove="storing").clear():
                show_stored(self.visit, shown, summary)

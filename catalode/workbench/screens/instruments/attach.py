"""From values to records: find the record, see the change, and give a reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.db.history.diff import Change
from catalode.instruments.folder import Measurements
from catalode.science.instruments.measurement import Measurement
from catalode.workbench.kit import blocks
from catalode.workbench.kit.changes import propose
from catalode.workbench.kit.waiting import Latest, action
from catalode.workbench.screens.instruments.settings import options
from catalode.workbench.visit import Visit

_LISTED = 6


@dataclass(frozen=True)
class Fit:
    """What was measured, and how."""

    kind: str
    paths: Sequence[Path]
    settings: dict[str, Any]
    found: Measurement | Measurements

    @property
    def words(self) -> list[object]:
        return ["measure", self.kind, *(it.name for it in self.paths), *options(self.settings)]

    def write(self, store: Store, out: Path) -> None:
        """A table with a row for each sample."""
        store.measure_each(self.kind, *self.paths, settings=self.settings, out=out)

    @property
    def names(self) -> list[str]:
        return self.found.names if isinstance(self.found, Measurements) else [*self.found.values]


class Attaching:
    """It outlives a change of the settings, so that the chosen record stays chosen."""

    def __init__(self, visit: Visit) -> None:
        self.visit, self.searches = visit, Latest()
        self.fit: Fit | None = None
        self.outdated = False
        self.record: int | None = None
        self.collection: str | None = None
        self.takers: dict[str, Any] = {}
        with blocks.panel("Attach to the store") as self.panel:
            self.nowhere = blocks.soft("")
            with blocks.stack().classes("tight") as self.one:
                self.search = ui.input("Find the record by its id, its key or any words in it")
                self.search.props("debounce=250 clearable").on_value_change(self._find)
                self.records = (
                    ui.list().props("dense separator bordered").classes("rounded-borders")
                )
            with ui.element("div").classes("fields") as self.many:
                self.into = ui.select([], label="Collection", on_change=self._set_collection)
                self.by = ui.select([], label="Field with the samples' names", clearable=True)
                self.by.props('hint="If empty, the key or the sample field"')
            with ui.element("div").classes("heading items-center") as self.last:
                self.values = ui.row().classes("items-center")
                with blocks.actions():
                    self.button = action("Attach…", self._attach)
            self.outcome = blocks.stack()
        self.panel.visible, self.boxes = False, dict[str, ui.checkbox]()

    def wait(self) -> None:
        """The fit is being made again, so the old one must not be attached."""
        self.outdated = True
        self._enable()

    async def offer(self, fit: Fit | None) -> None:
        before, self.fit, self.outdated = self.fit, fit, False
        self.panel.visible = bool(fit and fit.names)
        if not (fit and fit.names):
            return
        self.takers = await self.visit.ask(lambda store: store.collections_for(fit.names))
        many, able = isinstance(fit.found, Measurements), bool(self.takers)
        self.one.visible, self.many.visible = able and not many, able and many
        self.last.visible, self.nowhere.visible = able, not able
        self.nowhere.text = (
            "No collection of this store has a field of one of these names. Import the "
            "samples' records first, with such a column, even if it is empty."
        )
        if able and isinstance(fit.found, Measurements):
            chosen = self.into.value if self.into.value in self.takers else next(iter(self.takers))
            self.into.set_options(list(self.takers), value=chosen)
            self._set_collection()
        elif able and isinstance(fit.found, Measurement):
            if before is None and not self.search.value:
                await self._suggest(fit, fit.found.stated.get("sample"))
            await self._find()

    async def _suggest(self, fit: Fit, stated: str | None) -> None:
        """Look for the sample's name, if any record has it."""
        for name in filter(None, (stated, fit.paths[0].stem)):
            if (await self._matches(fit, name)).height:
                self.search.value = name
                return

    async def _matches(self, fit: Fit, text: str) -> pl.DataFrame:
        return await self.visit.ask(lambda store: store.records_for(fit.names, text, _LISTED + 1))

    async def _find(self) -> None:
        newest, fit = self.searches.begin(), self.fit
        found = await self._matches(fit, self.search.value or "") if fit else None
        if found is not None and newest():
            named = found.filter("named")["record_id"]
            self._list(found, named[0] if len(named) == 1 else self.record)

    def _list(self, found: pl.DataFrame, chosen: int | None) -> None:
        self.record = self.collection = None
        with self.records.clear():
            for record, collection, text, _ in found.head(_LISTED).rows():
                with ui.item(on_click=lambda record=record: self._list(found, record)) as item:
                    ui.label(f"{collection} {record}").classes("soft record-id")
                    ui.label(text).classes("ellipsis")
                if record == chosen:
                    self.record, self.collection = record, collection
                    item.props("active active-class=bg-blue-1")
            if found.height > _LISTED or found.is_empty():
                with ui.item():
                    blocks.soft(
                        "There are more. Type to narrow them."
                        if found.height
                        else "No record fits."
                    )
        self._show_values()

    def _set_collection(self) -> None:
        if (collection := self.into.value) in self.takers:
            self.collection, given = collection, self.takers[collection].given
            self.by.set_options([name for name, field in given.items() if field.type != "number"])
            self._show_values()

    def _show_values(self) -> None:
        fields = self.takers[self.collection].given if self.collection in self.takers else {}
        names = [name for name in (self.fit.names if self.fit else []) if name in fields]
        off = {name for name, box in self.boxes.items() if not box.value}
        with self.values.clear():
            self.boxes = {it: ui.checkbox(it, value=it not in off).props("dense") for it in names}
        for box in self.boxes.values():
            box.on_value_change(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.button.enabled = not self.outdated and any(box.value for box in self.boxes.values())

    async def _attach(self) -> None:
        fit, record, into, by = self.fit, self.record, self.collection, self.by.value
        if not (fit and into):
            return
        only = [name for name, box in self.boxes.items() if box.value]
        only = only if len(only) < len(self.boxes) else []

        def make(store: Store, why: str, dry_run: bool) -> Change:
            if isinstance(fit.found, Measurement):
                return store.attach_measurement(
                    record or 0, fit.found, fit.paths, only, why, dry_run
                )
            each = store.measure_each(
                fit.kind,
                *fit.paths,
                settings=fit.settings,
                into=into,
                by=by,
                only=only,
                why=why,
                dry_run=dry_run,
            )
            assert each.change
            return replace(each.change, notices=[*each.change.notices, *_matched(each)])

        if isinstance(fit.found, Measurement):
            title, where = f"Attach to record {record}", ["--attach", record]
            address = f"/record/{record}"
        else:
            title, where = f"Attach to {into}", ["--into", into, *["--by", by] * bool(by)]
            address = f"/records/{into}"
        words = [*fit.words, *where, *(word for name in only for word in ("--only", name))]
        if change := await propose(self.visit, title, make, words):
            with self.outcome.clear(), ui.row().classes("notice good").props("role=status"):
                ui.label(change.outcome)
                ui.link("See the record" + "s" * isinstance(fit.found, Measurements), address)


def _matched(found: Measurements) -> list[str]:
    """Where each sample goes, and first those that go nowhere."""
    left = [f"Not attached: {it.label}: {it.unattached}" for it in found.samples if it.unattached]
    taken = (it for it in found.samples if it.records)
    lines = left + [f"{it.label} → record {', '.join(map(str, it.records))}" for it in taken]
    return lines[:40] + [f"And {len(lines) - 40:,} more."] * (len(lines) > 40)

"""Reports of one experiment side by side. A curator picks the record and the values that stay."""

import re
from dataclasses import dataclass

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.db.repeats.review import Repeats, SideBySide
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.wording import counted, labelled, without_commands
from catalode.workbench.screens.review.desk import Asked, Desk
from catalode.workbench.visit import Visit

_PAGE = 5
_RULES = {
    "first": "the record from the earliest file",
    "last": "the record from the latest file",
    "fullest": "the record with the most values",
}


@dataclass
class _Found:
    collection: str
    records: list[int]
    skip: int
    repeats: Repeats | CatalodeError


@screen("/review/repeats", "Review")
async def repeats(visit: Visit) -> None:
    await Desk(visit, "repeats", _load, _draw).show()


def _load(store: Store, asked: Asked) -> _Found:
    several_first = asked.status.sort(pl.col("sources") < 2, maintain_order=True)
    name = asked["collection"] or several_first["collection"][0]
    records = [int(it) for it in re.findall(r"\d{1,18}", asked["records"] or "")]
    skip = 0 if records else asked.skip(_PAGE)
    try:
        found = store.repeats(name, *records, shown=_PAGE, skip=skip, as_of=asked.as_of)
    except CatalodeError as error:
        return _Found(name, records, skip, error)
    if skip != (last := asked.skip(_PAGE, found.experiments.height)):
        found = store.repeats(name, *records, shown=_PAGE, skip=last, as_of=asked.as_of)
    return _Found(name, records, last, found)


def _draw(desk: Desk, found: _Found) -> None:
    name, repeats = found.collection, found.repeats
    with blocks.actions().classes("justify-start"):
        desk.choice("Collection", "collection", desk.asked.status["collection"].to_list(), name)
        ids = ui.input("Or compare records, such as 12 2801", value=desk.asked["records"] or "")
        ids.classes("ids")
        ids.on("keydown.enter", lambda: desk.show(records=ids.value, page=None), [])
        ui.space()
        if isinstance(repeats, Repeats) and repeats.experiments.height and not found.records:
            desk.export("repeats", lambda _: repeats.experiments)
            if desk.visit.may_change and repeats.pairs.height:
                text = f"Merge {counted(repeats.pairs.height, 'repeat')}"
                ui.button(text, on_click=lambda: _merge_all(desk, name))
    if isinstance(repeats, CatalodeError):
        blocks.notice(without_commands(repeats))
        return
    total = repeats.experiments.height
    if not total:
        text = "When two files report the same recipe under the same conditions, they show here."
        with blocks.empty("o_task_alt", "No experiment stands in more than one file", text):
            return
    if not found.records:
        differing = total - repeats.experiments["same_results"].sum()
        blocks.soft(
            f"Experiments in several files: {total:,}. The {differing:,} that need judging come "
            "first. A repeat agrees with an earlier report to the digits that were typed."
        )
    for reports in repeats.side_by_side():
        _Merger(desk, repeats.collection, reports)
    if not found.records:
        desk.pager(found.skip, _PAGE, total, "experiment")
    desk.command("merge", name, *found.records)


async def _merge_all(desk: Desk, name: str) -> None:
    with blocks.dialog("Merge every repeat") as dialog:
        ui.label("Reports whose results differ stay apart. Of each of the others, keep")
        rule = ui.radio(_RULES, value="first").props("dense").classes("q-gutter-y-sm")
        ui.label("and fill its empty fields from the reports that go.")
        with blocks.actions():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Preview", on_click=lambda: dialog.submit(rule.value))
    if keep := await dialog:
        await desk.change(
            f"Merge the repeats of {name}",
            lambda store, why, dry_run, seen: store.merge(
                name, why=why, keep=keep, combine=True, dry_run=dry_run, seen=seen
            ),
            ["merge", name, "--keep", keep, "--combine"],
        )


def _verdict(reports: SideBySide) -> str:
    if reports.same_results is None:
        return "The chosen records"
    if not reports.comparable:
        return "They have no result in common"
    return "The results agree" if reports.same_results else "The results differ"


class _Merger:
    """One experiment's table. The ticked value of each field is the one that stays."""

    def __init__(self, desk: Desk, collection: Collection, reports: SideBySide) -> None:
        self.desk, self.collection, self.reports = desk, collection, reports
        self.merged, self.kept = set(reports.likely), reports.likely[0]
        self.picked: dict[str, int] = {}
        with blocks.panel() as self.panel:
            self._draw()

    def _giver(self, field: str) -> int:
        """The record that was picked, or else the kept one, or else the first with a value."""
        read = [it for it in self.reports.values[field] if (field, it) not in self.reports.unread]
        order = [self.picked.get(field), *(it for it in (self.kept, *read) if it in read)]
        return next((it for it in order if it in self.merged), self.kept)

    def _draw(self) -> None:
        self.panel.clear()
        with self.panel:
            with ui.element("header").classes("heading items-center"):
                html.h2(_verdict(self.reports))
                if self.desk.visit.may_change:
                    with blocks.actions():
                        blocks.soft("Click a value to take it.")
                        button = ui.button(f"Merge into record {self.kept}", on_click=self._merge)
                        button.props("outline").set_enabled(len(self.merged) > 1)
            with ui.element("div").classes("rows reports"), ui.element("table"):
                with ui.element("tr"):
                    html.th("")
                    for record in self.reports.places:
                        self._head(record)
                for field in self.reports.values:
                    with ui.element("tr").classes("differs" * self.reports.differs(field)):
                        html.th(labelled(field, self.collection.given[field].unit))
                        for record in self.reports.places:
                            self._value(field, record)
            if self.reports.more:
                blocks.soft(f"This experiment has {counted(self.reports.more, 'more record')}.")

    def _head(self, record: int) -> None:
        def keep() -> None:
            self.kept, self.picked = record, {}
            self.merged.add(record)
            self._draw()

        def include() -> None:
            self.merged ^= {record}
            self._draw()

        with ui.element("th"):
            ui.link(f"Record {record}", self.desk.visit.link(f"/record/{record}"))
            blocks.soft(self.reports.places[record])
            if not self.desk.visit.may_change:
                return
            with ui.row().classes("items-center"):
                if record == self.kept:
                    ui.label("Stays").classes("stays")
                    return
                ui.button("Keep this one", on_click=keep).props("flat dense size=12px")
                if len(self.reports.places) > 2:
                    ui.checkbox("Merge", value=record in self.merged, on_change=include).props(
                        "dense size=xs"
                    )

    def _value(self, field: str, record: int) -> None:
        def pick() -> None:
            self.picked[field] = record
            self._draw()

        text, choosing = self.reports.values[field].get(record), self.desk.visit.may_change
        if text and (field, record) in self.reports.unread:
            html.td(f'no value, from "{text}"').classes("soft")
            return
        if not (text and choosing and record in self.merged):
            html.td(text or "").classes("soft" * choosing)
            return
        with ui.element("td"):
            button = html.button(text).on("click", pick, [])
            button.props["aria-pressed"] = str(self._giver(field) == record).lower()

    async def _merge(self) -> None:
        name, records, kept = self.collection.name, sorted(self.merged), self.kept
        take = {field: it for field in self.reports.values if (it := self._giver(field)) != kept}
        taken = [word for field, it in take.items() for word in ("--take", f"{field}={it}")]
        await self.desk.change(
            f"Merge {counted(len(records), 'record')} into record {kept}",
            lambda store, why, dry_run, seen: store.merge(
                name, *records, why=why, keep=kept, take=take, dry_run=dry_run, seen=seen
            ),
            ["merge", name, *records, "--keep", kept, *taken],
            records=None,
        )

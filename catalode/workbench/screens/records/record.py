"""One record: all of its values, beside the source of the one that is chosen."""

import polars as pl
from nicegui import html, ui

from catalode.db.history.cell import Cell
from catalode.db.history.provenance import Record
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.files import export_button
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.wording import counted, option, without_commands
from catalode.workbench.screens.records import editing
from catalode.workbench.screens.records.cell import CellPanel, findings, history
from catalode.workbench.visit import Visit

_FROM = {"curated": "set by a curator", "derived": "derived"}


@screen("/record/{record}", "Records")
async def one_record(visit: Visit) -> None:
    record_id = visit.number("record") or 0
    try:
        await _RecordScreen(visit, record_id).open()
    except CatalodeError as error:
        blocks.problem(without_commands(error))
        ui.link("See all records", visit.link("/records"))


class _RecordScreen:
    def __init__(self, visit: Visit, record_id: int) -> None:
        self.visit, self.record_id = visit, record_id
        self.where = [f"record_id = {record_id}"]
        self.chosen = visit.query.get("field")
        self.drawn: Record | None = None
        self.lines: dict[str, ui.element] = {}
        with blocks.stack() as self.top:
            blocks.title(f"Record {record_id}")
        with blocks.columns("1fr 430px"):
            self.left = blocks.stack()
            self.panel = CellPanel(visit, None, self.choose, shown=self._follow)

    async def open(self) -> None:
        if not self.chosen:
            record = await self.visit.ask(lambda it: it.show(self.record_id, self.visit.as_of))
            self.chosen = next((name for name, text in record.values.items() if text), None)
            self._draw(record)
        if self.chosen:
            await self.panel.show(self.record_id, self.chosen)
        blocks.command("show", self.record_id, *option("as-of", self.visit.as_of))

    async def choose(self, _: int, name: str) -> None:
        self.chosen = name
        self.visit.remember(field=name)
        self._mark_chosen()
        await self.panel.show(self.record_id, name)

    def _follow(self, cell: Cell) -> None:
        """The list of values is never older than the one that is chosen."""
        drawn, record = self.drawn, cell.record
        if not (
            drawn
            and drawn.history.equals(record.history)
            and drawn.findings.equals(record.findings)
        ):
            self._draw(record)

    def _draw(self, record: Record) -> None:
        visit, self.drawn = self.visit, record
        with self.top.clear():
            self._heading(record)
            findings(visit, record.collection, record.findings)
        with self.left.clear():
            if record.values:
                self._values(record)
            with blocks.panel("History"):
                history(visit, record.history)

    def _heading(self, record: Record) -> None:
        visit, name = self.visit, record.collection

        async def delete() -> None:
            if await editing.delete(visit, record):
                ui.navigate.reload()

        with blocks.heading(f"Record {record.record_id}"):
            blocks.link_button(f"All of {name}", visit.link(f"/records/{name}")).props("flat")
            if record.values:
                export_button(
                    visit,
                    f"record_{record.record_id}",
                    lambda store, path: store.export(name, path, visit.as_of, self.where),
                )
            if record.values and visit.may_change:
                ui.button("Delete", icon="o_delete", color="negative", on_click=delete).props(
                    "outline"
                )
        if record.simulated:
            blocks.notice("This record is simulated. It is no measurement.")
        if not record.values:
            last = record.history["revision"][-1]
            with ui.element("div").classes("notice"):
                html.span(f"This record was removed in revision {last}. ")
                ui.link("See it as it was", visit.link(visit.path, as_of=last - 1))

    def _values(self, record: Record) -> None:
        origins = record.fields.unique("field", keep="first").rows_by_key(
            "field", named=True, unique=True
        )
        flagged = record.findings.filter(pl.col("waived").is_null(), pl.col("severity") != "note")
        empty = [name for name, text in record.values.items() if not text]
        with blocks.panel(), ui.element("div").classes("rows record-values") as rows:
            with ui.element("table"):
                for name, text in record.rounded.items():
                    origin = origins.get(name, {}) if text or name in flagged["field"] else {}
                    cell = f"{origin.get('column_letter') or 'row '}{origin.get('source_row')}"
                    said = f"{origin['file']}, {cell}" if origin.get("file") else ""
                    unit = origin.get("unit") if text else None
                    later = not text and name not in flagged["field"]
                    with ui.element("tr").classes("later" * later) as self.lines[name]:
                        with ui.element("th"):
                            html.button(name).classes("link")
                        value = html.td(f"{text} {unit or ''}".strip())
                        value.classes("warning" * (name in flagged["field"]))
                        html.td(_FROM.get(origin.get("origin", ""), said)).classes("soft")
                    self.lines[name].on(
                        "click", lambda it=name: self.choose(self.record_id, it), []
                    )
            if empty:
                more = ui.checkbox(f"Show {counted(len(empty), 'empty field')}").props("size=xs")
                more.on_value_change(lambda: rows.classes(toggle="unfolded"))
        self._mark_chosen()

    def _mark_chosen(self) -> None:
        for name, line in self.lines.items():
            line.classes(**{"add" if name == self.chosen else "remove": "chosen"})

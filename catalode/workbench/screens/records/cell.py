"""One value: its editor, its findings, where it came from, and its history."""

from collections.abc import Awaitable, Callable

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.db.history.cell import Cell
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.plots import picture
from catalode.workbench.kit.wording import option
from catalode.workbench.screens.records import editing
from catalode.workbench.screens.records.source import sheet
from catalode.workbench.visit import Visit

_LATEST = 50


class CellPanel:
    def __init__(
        self,
        visit: Visit,
        changed: Callable[[], Awaitable[None]] | None,
        choose: Callable[[int, str], object],
        close: Callable[[], object] | None = None,
        shown: Callable[[Cell], object] | None = None,
    ) -> None:
        """`choose` is called for a click on another field. With `close`, it is a drawer."""
        self._shown = shown
        self._visit, self._changed, self._choose, self._close = visit, changed, choose, close
        self._asked = 0
        self.element = ui.element("aside").classes("panel record-cell" + " drawer" * bool(close))

    def hide(self) -> None:
        self._asked += 1
        self.element.clear()

    async def show(
        self, record: int, name: str, typed: str | None = None, refusal: str = ""
    ) -> None:
        """After a `refusal`, the value shows as it now is, and what was `typed` stays."""
        visit = self._visit
        self._asked += 1
        asked = self._asked

        def look(store: Store) -> tuple[Cell, bytes | None]:
            cell = store.cell(record, name, visit.as_of)
            if visit.user.role == "reader" or not any(it.page for it in cell.sources):
                return cell, None
            store.crop(record, file := visit.new_folder() / "crop.png", name, visit.as_of)
            return cell, file.read_bytes()

        self.element.classes("working")
        try:
            cell, crop = await visit.ask(look)
        finally:
            self.element.classes(remove="working")
        if asked != self._asked:
            return
        if self._shown:
            self._shown(cell)
        with self.element.clear():
            self._heading(cell)
            if refusal:
                blocks.problem(refusal)
            findings(visit, cell.record.collection, cell.findings, with_fields=False)
            if visit.may_change and cell.settable and cell.record.values:
                self._editor(cell, cell.value if typed is None else typed)
            if cell.record.values:
                self._source(cell, crop)
            with _part("History"):
                history(visit, cell.history, with_fields=False)
            if self._close:
                blocks.command("show", record, *option("as-of", visit.as_of))

    def _heading(self, cell: Cell) -> None:
        record = cell.record.record_id
        with ui.element("header"):
            with ui.element("div"):
                html.h2(cell.name)
                if self._close:
                    ui.link(
                        f"Record {record}", self._visit.link(f"/record/{record}", field=cell.name)
                    )
            if self._close:
                ui.button(icon="close", on_click=self._close).props(
                    "flat round dense aria-label=Close"
                )
        with ui.element("div"):
            absent = "Empty" if cell.record.values else "Removed"
            value = (
                f"{cell.record.rounded.get(cell.name)} {cell.field.unit or ''}"
                if cell.value
                else absent
            )
            ui.label(value.strip()).classes("present" + " figure" * (len(value) < 30))
            blocks.soft(cell.field.description)

    def _editor(self, cell: Cell, text: str) -> None:
        async def preview() -> None:
            record, asked, typed = cell.record.record_id, self._asked, box.value
            if not button.enabled:
                return
            if typed.strip() == cell.value:
                ui.notify("That is the present value.")
                return
            try:
                with blocks.busy(button):
                    change = await editing.edit(self._visit, cell.record, cell.name, typed)
            except CatalodeError as error:
                with self.element:
                    await self.show(record, cell.name, typed, str(error))
                return
            with self.element:
                if change and self._changed:
                    await self._changed()
                if asked == self._asked:
                    await self.show(record, cell.name, None if change else typed)

        with ui.element("div"):
            with ui.element("div").classes("editor"):
                box = editing.value_input("New value", cell.field, text).on(
                    "keydown.enter", preview
                )
                button = ui.button("Preview", on_click=preview).props("outline")
            blocks.soft(editing.hint(cell.field))

    def _source(self, cell: Cell, crop: bytes | None) -> None:
        with _part("Source"):
            if cell.origin == "derived":
                self._derivation(cell)
            elif cell.origin == "curated":
                ui.label("A curator set this value" + (", in place of:" if cell.sources else "."))
            elif not cell.sources:
                ui.label("No source gives this value.")
            for it in cell.sources:
                page = f", page {it.page}" if it.page else ""
                ui.label(it.rows.place + page)
                if crop and it.page:
                    _crop(crop, f"{it.rows.file}{page}")
                if it.letters:
                    sheet(it.rows, it.letters)
                if it.conversion:
                    blocks.soft(f"Read as: {it.conversion.replace('->', '→')}")

    def _derivation(self, cell: Cell) -> None:
        ui.label("Derived from these fields, by:" if cell.inputs else "Derived by:")
        html.pre(cell.derivation or "")
        with ui.element("div").classes("inputs"):
            for name in cell.inputs:
                link = html.button(name).classes("link")
                link.on("click", lambda name=name: self._choose(cell.record.record_id, name), [])
                ui.label(cell.record.rounded[name])


def _crop(png: bytes, title: str) -> None:
    def enlarge() -> None:
        with blocks.dialog(title) as dialog:
            picture(png, title).on("click", dialog.close, [])
        dialog.classes("record-enlarged")

    with html.button().props('title="Enlarge the page"').classes("crop").on("click", enlarge, []):
        picture(png, title)


def _part(title: str) -> ui.element:
    with ui.element("section").classes("part") as part:
        html.h3(title)
    return part


def findings(visit: Visit, collection: str, rows: pl.DataFrame, with_fields: bool = True) -> None:
    for severity, name, said, waived in rows.select(
        "severity", "field", "message", "waived"
    ).rows():
        message = f"{name}: {said}" if with_fields and name and name not in said else said
        if waived is not None:
            blocks.soft(f"{message} Waived: {waived}")
        elif severity == "note":
            blocks.soft(message)
        else:
            with ui.element("div").classes("notice" + " bad" * (severity == "error")):
                html.span(f"{message} ")
                ui.link("Review", visit.link("/review/findings", collection=collection))


def history(visit: Visit, lines: pl.DataFrame, with_fields: bool = True) -> None:
    """The latest revision first."""
    revisions = lines.partition_by("revision")[::-1]
    for changes in revisions[:_LATEST]:
        first = changes.row(0, named=True)
        # A range or an uncertainty has a line of its own, and is shown with its value.
        whole = changes.group_by(
            "change", pl.col("field").str.strip_suffix(" qualifier"), maintain_order=True
        ).agg(pl.col("before", "after").str.join(" "))
        with ui.element("div").classes("record-event"):
            for change, name, before, after in whole.rows():
                with ui.element("div"):
                    if change != "changed":
                        html.span(f"Record {change}")
                        continue
                    if with_fields:
                        html.span(f"{name}: ")
                    html.s(before) if before else html.i("empty")
                    html.span(" → ")
                    html.b(after) if after else html.i("empty")
            if first["why"]:
                ui.label(first["why"])
            with ui.element("div").classes("soft"):
                html.span(f"{first['who']}, {first['time_utc']:%Y-%m-%d %H:%M} UTC, ")
                ui.link(
                    f"revision {first['revision']}", visit.link(f"/review/log/{first['revision']}")
                )
    if older := len(revisions[_LATEST:]):
        blocks.soft(f"The log has {older:,} earlier revisions of it.")

"""One finding in its row, with the boxes in which the right cells are typed."""

from dataclasses import dataclass

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.curate.findings.listing import Among, Finding
from catalode.db.history.cell import SourceRows
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import counted, option, without_commands
from catalode.workbench.screens.records.source import sheet
from catalode.workbench.screens.review.desk import Desk


@dataclass
class Opened:
    finding: Finding
    rows: SourceRows | None
    following: int | None
    """The finding that opens once this one is dealt with."""


def load_opened(store: Store, finding_id: int, following: int | None, as_of: int | None) -> Opened:
    finding = store.finding(finding_id, as_of)
    source_id, row = finding.line["source_id"], finding.line["source_row"]
    rows = store.source_rows(source_id, row, 1) if finding.cells.height else None
    return Opened(finding, rows, following)


def draw_opened(desk: Desk, opened: Opened) -> None:
    finding, line = opened.finding, opened.finding.line
    with blocks.stack():
        ui.label(without_commands(line["message"]))
        if opened.rows:
            marked = finding.cells.filter(pl.col("header").is_in(finding.headers))
            sheet(opened.rows, marked["column_letter"].to_list())
        for _, header, typed, text in finding.cells.rows():
            if text != typed:
                blocks.soft(f'{header} has been mended from "{typed or ""}" to "{text or ""}".')
        for header, message in finding.others.head(5).rows():
            place = f", under {header}" if header else ""
            blocks.soft(f"Also in this row{place}: {without_commands(message)}")
        if desk.visit.may_change:
            _form(desk, finding, opened.following)
        else:
            _record_link(desk, finding)


async def waive(
    desk: Desk,
    title: str,
    ids: list[int],
    cause: str | None = None,
    collection: str | None = None,
    following: int | None = None,
) -> None:
    retry = desk.tab == "quarantine"
    among: Among = "quarantine" if retry else "records"
    which: list[object] = [*ids] or ["--cause", cause, "--collection", collection, "--among", among]
    await desk.change(
        title,
        lambda store, why, dry_run, seen: store.waive(
            *ids,
            why=why,
            cause=cause,
            collection=collection,
            among=among,
            retry=retry,
            dry_run=dry_run,
            seen=seen,
        ),
        ["findings", "waive", *which, *option("retry", retry)],
        finding=following,
    )


def _form(desk: Desk, finding: Finding, following: int | None) -> None:
    line, boxes = finding.line, dict[str, ui.input]()
    texts = {header: text or "" for header, text in finding.cells.select("header", "text").rows()}

    async def mend() -> None:
        cells = {header: it.value for header, it in boxes.items() if it.value != texts[header]}
        everywhere, number = alike.value, line["finding_id"]
        typed = [word for cell in cells.items() for word in ("--set", *cell)]
        await desk.change(
            f"Mend {counted(finding.alike.height, 'row')}" if everywhere else "Mend this row",
            lambda store, why, dry_run, seen: store.repair_finding(
                number, cells, everywhere, why, dry_run, seen
            ),
            ["repair", "--finding", number, *typed, *option("alike", everywhere)],
            finding=following,
        )

    async def leave_out() -> None:
        number = line["finding_id"]
        await desk.change(
            "Leave this row out",
            lambda store, why, dry_run, seen: store.leave_out(
                number, why=why, dry_run=dry_run, seen=seen
            ),
            ["quarantine", "leave-out", number],
            finding=following,
        )

    def box(header: str) -> None:
        boxes[header] = ui.input(header, value=texts[header])
        boxes[header].on("keydown.enter", mend, [])

    def unfold() -> None:
        more.delete()
        with rest:
            for header in [it for it in texts if it not in boxes]:
                box(header)

    with ui.element("div").classes("typed") as rest:
        for header in finding.headers:
            box(header)
    others, same = finding.alike.height - 1, "cell" + "s" * (len(boxes) > 1)
    alike = ui.checkbox(f"Also {counted(others, 'other row')} with the same {same}")
    alike.props("dense").classes("self-start").set_visibility(others > 0)
    with blocks.actions().classes("justify-start"):
        if texts:
            ui.button("Mend", on_click=mend)
        if finding.waivable:
            ui.button("Waive").props("outline").on_click(
                lambda: waive(
                    desk, "Accept this as it is", [line["finding_id"]], following=following
                )
            )
        if line["record_id"] is None:
            ui.button("Leave out", on_click=leave_out).props("outline")
        if texts:
            more = ui.button("Edit the whole row", on_click=unfold).props("flat")
        _record_link(desk, finding)


def _record_link(desk: Desk, finding: Finding) -> None:
    if record := finding.line["record_id"]:
        address = desk.visit.link(f"/record/{record}", field=finding.line["field"])
        ui.link(f"Record {record}", address).classes("q-ml-auto")

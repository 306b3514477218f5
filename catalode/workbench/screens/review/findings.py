"""Quarantine and findings by cause. One of them is open, to be mended or waived."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.curate.findings.listing import Among
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.review.desk import Asked, Desk
from catalode.workbench.screens.review.mending import Opened, draw_opened, load_opened, waive
from catalode.workbench.visit import Visit

_PAGE, _CAUSES = 15, 200
_MEANING = {
    "quarantine": "These rows are not among the records yet.",
    "error": "These records are left out of training until they are mended or waived.",
    "warning": "These records are stored and used. Check them against their sources.",
    "note": "These say how a cell was read, and need nothing from you.",
}


@dataclass
class _Listed:
    causes: pl.DataFrame
    cause: Row
    skip: int
    lines: pl.DataFrame
    opened: Opened


@screen("/review", "Review")
async def review(visit: Visit) -> None:
    held = await visit.ask(
        lambda store: store.exists and store.causes("quarantine", as_of=visit.as_of).height
    )
    await (quarantine if held else findings)(visit)


@screen("/review/quarantine", "Review")
async def quarantine(visit: Visit) -> None:
    await Desk(visit, "quarantine", partial(_load, "quarantine"), _draw).show()


@screen("/review/findings", "Review")
async def findings(visit: Visit) -> None:
    await Desk(visit, "findings", partial(_load, "records"), _draw).show()


def _load(among: Among, store: Store, asked: Asked) -> _Listed | None:
    try:
        return _read(among, store, asked, asked.as_of)
    except CatalodeError:  # Someone has closed a finding between two calls. A revision holds still.
        return _read(among, store, asked, asked.status["revision"][0])


def _read(among: Among, store: Store, asked: Asked, as_of: int | None) -> _Listed | None:
    """When the cause or the finding that was asked for has gone, the next one shows."""
    causes = store.causes(among, as_of=as_of)
    if causes.is_empty():
        return None
    wanted = (pl.col(name).ne_missing(asked[name]) for name in ("collection", "cause"))
    cause = causes.sort(*wanted, maintain_order=True).row(0, named=True)
    same = causes.filter(collection=cause["collection"], cause=cause["cause"])
    cause["count"] = same["count"].sum()
    skip = asked.skip(_PAGE, cause["count"]) if cause["cause"] == asked["cause"] else 0
    lines = store.findings_of_cause(among, cause["collection"], cause["cause"], skip, _PAGE, as_of)
    if lines.is_empty():
        raise CatalodeError("These findings have just been closed.")
    ids = lines["finding_id"].to_list()
    at = next((at for at, it in enumerate(ids) if str(it) == asked["finding"]), 0)
    opened = load_opened(store, ids[at], next(iter(ids[at + 1 :]), None), as_of)
    return _Listed(causes, cause, skip, lines, opened)


def _draw(desk: Desk, listed: _Listed | None) -> None:
    if listed is None:
        _nothing(desk)
        return
    collection, cause, count = (listed.cause[name] for name in ("collection", "cause", "count"))
    desk.asked.query.update(collection=collection, cause=cause)
    with blocks.columns("250px 1fr"):
        _causes(desk, listed)
        with blocks.panel():
            with ui.element("header").classes("heading"):
                with ui.element("div"):
                    html.h2(cause).classes("cause-name")
                    blocks.soft(_MEANING.get(desk.tab) or _MEANING[listed.cause["severity"]])
                with blocks.actions():
                    _actions(desk, listed)
            _lines(desk, listed)
            desk.pager(listed.skip, _PAGE, count, "error" if _is_held(desk) else "finding")
            desk.command(desk.tab, "list", collection, "--cause", cause)


def _nothing(desk: Desk) -> None:
    said = (
        ("Nothing is in quarantine", "A row that cannot be accepted waits here, with the reason.")
        if _is_held(desk)
        else ("No record has an open finding", "What is doubtful about a record shows here.")
    )
    with blocks.empty("o_task_alt", *said):
        if _is_held(desk) and (waived := int(desk.asked.status["quarantined"].sum())):
            blocks.notice(f"The errors of {counted(waived, 'row')} have been waived.")
            if desk.visit.may_change:
                ui.button("Take them in", on_click=lambda: _retry(desk, None))


def _causes(desk: Desk, listed: _Listed) -> None:
    with ui.element("nav").classes("by-cause").props("aria-label=Causes"):
        for (collection,), part in listed.causes.partition_by("collection", as_dict=True).items():
            blocks.soft(collection)
            for _, severity, cause, count in part.head(_CAUSES).rows():
                chosen = (collection, cause) == (listed.cause["collection"], listed.cause["cause"])
                view = {"collection": collection, "cause": cause, "page": None, "finding": None}
                with html.button().classes("chosen" * chosen) as button:
                    html.i().classes(severity).props["title"] = severity
                    html.span(cause).classes("cause-name")
                    html.small(f"{count:,}")
                button.on("click", lambda view=view: desk.show(**view), [])


def _lines(desk: Desk, listed: _Listed) -> None:
    with ui.element("div").classes("findings"):
        for line in listed.lines.iter_rows(named=True):
            is_open = line["finding_id"] == listed.opened.finding.line["finding_id"]
            with ui.element("div").classes("open" * is_open):
                with html.button().classes("finding") as button:
                    html.span(line["file"] or f"Record {line['record_id']}").classes("soft")
                    html.span(f"row {line['source_row']}" if line["source_row"] else "")
                    html.span(line["header"] or line["field"] or "")
                    if line["header"]:
                        html.b(line["text"] or "empty").classes("soft" * (not line["text"]))
                button.on("click", lambda it=line["finding_id"]: desk.show(finding=it), [])
                if is_open:
                    draw_opened(desk, listed.opened)


def _actions(desk: Desk, listed: _Listed) -> None:
    collection, cause, count = (listed.cause[name] for name in ("collection", "cause", "count"))

    def found(store: Store) -> pl.DataFrame:
        listing = store.quarantine if _is_held(desk) else store.findings
        return listing(collection, cause, desk.visit.as_of)

    if desk.visit.may_change:
        if count > 1 and listed.opened.finding.waivable:
            ui.button(f"Waive all {count:,}").props("outline").on_click(
                lambda: waive(desk, f"Waive {count:,} findings: {cause}", [], cause, collection)
            )
        if _is_held(desk):
            ui.button("Try again", on_click=lambda: _retry(desk, collection)).props("outline")
        ui.button("Workbook", on_click=lambda: _workbook(desk, collection, cause)).props("outline")
    desk.export(desk.tab, found)


async def _retry(desk: Desk, collection: str | None) -> None:
    await desk.change(
        "Check the rows in quarantine again",
        lambda store, why, dry_run, seen: store.retry(collection, why, dry_run, seen),
        ["quarantine", "retry", *filter(None, [collection])],
    )


def _workbook(desk: Desk, collection: str, cause: str) -> None:
    def write(only: str | None, store: Store, path: Path) -> None:
        listing = store.quarantine if _is_held(desk) else store.findings
        store.export_for_repair(listing(collection, only), path)

    async def take_back(paths: list[Path]) -> None:
        dialog.close()
        await desk.change(
            f"Take back {paths[0].name}",
            lambda store, why, dry_run, seen: store.repair(paths[0], why, dry_run, seen),
            ["repair", paths[0].name],
        )

    with blocks.dialog("Mend in a spreadsheet") as dialog:
        ui.label("The workbook has the rows as they were typed, with the faulty cells marked.")
        with ui.row():
            for text, only in (("Rows with this cause", cause), (f"All of {collection}", None)):
                files.download_button(desk.visit, text, "repair.xlsx", partial(write, only))
        blocks.command(desk.tab, "export", collection, "--cause", cause, "--out", "repair.xlsx")
        files.drop_zone(desk.visit, "Drop the mended workbook here", take_back)
        with blocks.actions():
            ui.button("Close", on_click=dialog.close).props("flat")


def _is_held(desk: Desk) -> bool:
    return desk.tab == "quarantine"

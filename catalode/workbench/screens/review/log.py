"""The log, and one revision with its changes and its undo."""

from functools import partial

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.db.history.revision import Revision
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, grid, table
from catalode.workbench.kit.wording import option
from catalode.workbench.screens.review.desk import Asked, Desk
from catalode.workbench.visit import Visit

_REVISIONS, _RECORDS, _CHARACTERS = 25, 100, 200


@screen("/review/log", "Review")
async def log(visit: Visit) -> None:
    await Desk(visit, "log", _load_log, _draw_log).show()


@screen("/review/log/{revision}", "Review")
async def one_revision(visit: Visit) -> None:
    load = partial(_load_revision, visit.number("revision") or 0)
    await Desk(visit, "log", load, _draw_revision).show()


def _load_log(store: Store, asked: Asked) -> tuple[pl.DataFrame, pl.DataFrame]:
    whole, filters = store.log(as_of=asked.as_of), (asked["who"], asked["action"])
    return whole, store.log(*filters, asked.as_of) if any(filters) else whole


def _draw_log(desk: Desk, logs: tuple[pl.DataFrame, pl.DataFrame]) -> None:
    (whole, chosen), asked = logs, desk.asked
    with blocks.actions().classes("justify-start"):
        for label, name in (("User", "who"), ("Action", "action")):
            options = whole[name].drop_nulls().unique().sort().to_list()
            desk.choice(label, name, options, asked[name]).props("clearable")
        ui.space()
        desk.export("log", lambda _: chosen)
    skip = asked.skip(_REVISIONS, chosen.height)
    with blocks.panel() as panel:
        panel.classes("log")
        if chosen.is_empty():
            blocks.soft("No revision fits.")
        else:
            lines = chosen.reverse().slice(skip, _REVISIONS)
            table(
                lines.select(
                    "revision",
                    pl.col("time_utc").dt.strftime("%Y-%m-%d %H:%M").alias("time (UTC)"),
                    "who",
                    "action",
                    _shortened("detail"),
                    _shortened("why"),
                ),
                dict.fromkeys(["revision", "detail"], partial(_address, desk.visit)),
            )
            desk.pager(skip, _REVISIONS, chosen.height, "revision")
    desk.command("log", *option("who", asked["who"]), *option("action", asked["action"]))


def _address(visit: Visit, row: Row) -> str:
    return visit.link(f"/review/log/{row['revision']}")


def _shortened(name: str) -> pl.Expr:
    text = pl.col(name)
    return (
        pl.when(text.str.len_chars() > _CHARACTERS)
        .then(text.str.head(_CHARACTERS) + "…")
        .otherwise(text)
    )


def _load_revision(number: int, store: Store, asked: Asked) -> Revision:
    return store.revision(number, asked.skip(_RECORDS), _RECORDS, asked.as_of)


def _draw_revision(desk: Desk, revision: Revision) -> None:
    visit, entry = desk.visit, revision.entry
    number = entry["revision"]
    with blocks.panel():
        with ui.element("header").classes("heading"):
            with ui.element("div"):
                html.h2(f"Revision {number}: {entry['action']}")
                blocks.soft(f"By {entry['who']}, {entry['time_utc']:%Y-%m-%d %H:%M} UTC")
            with blocks.actions():
                blocks.link_button(
                    "The store as of this revision", visit.link("/", as_of=number), "o_history"
                ).props("outline")
                if revision.diff.height:
                    desk.export(f"revision-{number}", lambda store: store.diff(number - 1, number))
                if visit.may_change and not revision.undone_by:
                    ui.button("Undo", icon="o_undo", on_click=lambda: _undo(desk, number))
        if later := revision.undone_by:
            with ui.element("div").classes("notice"):
                ui.link(f"Undone by revision {later}", _address(visit, {"revision": later}))
        with ui.element("div").classes("said"):
            ui.label(entry["detail"])
            if entry["why"]:
                ui.label(f"Reason: {entry['why']}")
            for line in revision.summary or ["No record or finding was changed."]:
                blocks.soft(line)
        _changes(desk, revision)
    blocks.command("diff", number - 1, number)


def _changes(desk: Desk, revision: Revision) -> None:
    def open_record(row: Row, _: str) -> None:
        if row["record_id"]:
            field = (row.get("field") or "").removesuffix(" qualifier")
            ui.navigate.to(desk.visit.link(f"/record/{row['record_id']}", field=field))

    if revision.diff.height:
        filled = pl.DataFrame([it for it in revision.diff if it.count() or it.name == "record_id"])
        grid(filled, open_record, {"record_id": {"cellClass": "linked"}}, height=340)
    total = sum(revision.records.values())
    desk.pager(desk.asked.skip(_RECORDS), _RECORDS, total, "record")


async def _undo(desk: Desk, number: int) -> None:
    await desk.change(
        f"Undo revision {number}",
        lambda store, why, dry_run, seen: store.revert(number, why, dry_run, seen),
        ["revert", number],
    )

"""The kept files, what became of their rows, and the retraction of a paper."""

from dataclasses import dataclass
from functools import partial

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, table
from catalode.workbench.screens.review.desk import Asked, Desk
from catalode.workbench.visit import Visit

_PAGE = 25
_FATES = ["read", "accepted", "quarantined", "duplicates", "skipped"]
_SET_ASIDE = """SELECT source_row AS row, fate, cause, record_id AS "repeats record" FROM set_aside
    WHERE source_id = {} ORDER BY ALL"""


@dataclass
class _Source:
    line: Row
    skip: int
    set_aside: pl.DataFrame


@screen("/review/sources", "Review")
async def sources(visit: Visit) -> None:
    await Desk(visit, "sources", lambda store, it: store.sources(it.as_of), _draw_all).show()


@screen("/review/sources/{source}", "Review")
async def one_source(visit: Visit) -> None:
    await Desk(visit, "sources", partial(_load_one, visit.number("source")), _draw_one).show()


def _draw_all(desk: Desk, kept: pl.DataFrame) -> None:
    visit, kind, collection = desk.visit, desk.asked["kind"] or "file", desk.asked["collection"]
    chosen = kept.filter(kind=kind, **({"collection": collection} if collection else {}))
    with blocks.actions().classes("justify-start"):
        names = kept["collection"].unique().sort().to_list()
        desk.choice("Collection", "collection", names, collection).props("clearable")
        desk.choice("Kind", "kind", kept["kind"].unique().sort().to_list(), kind)
        ui.space()
        if visit.may_change:
            ui.button("Retract a paper", on_click=lambda: _retract(desk)).props("outline")
        desk.export("sources", lambda _: chosen)
    skip = desk.asked.skip(_PAGE, chosen.height)
    with blocks.panel() as panel:
        panel.classes("kept")
        if chosen.is_empty():
            blocks.soft("The store keeps no such file.")
        else:
            name = pl.concat_str("name", "sheet", separator=", ", ignore_nulls=True)
            lines = chosen.reverse().slice(skip, _PAGE)
            table(
                lines.select(
                    pl.col("source_id").alias("id"),
                    name.alias("file"),
                    "collection",
                    "revision",
                    *_FATES,
                ),
                {
                    "file": lambda it: visit.link(f"/review/sources/{it['id']}"),
                    "revision": lambda it: visit.link(f"/review/log/{it['revision']}"),
                },
            )
            desk.pager(skip, _PAGE, chosen.height, "file")
    desk.command("sources")


def _load_one(source_id: int | None, store: Store, asked: Asked) -> _Source:
    found = store.sources(asked.as_of).filter(source_id=source_id)
    if found.is_empty():
        raise CatalodeError(f"There is no source {source_id}. It may have been replaced or undone.")
    line = found.row(0, named=True)
    skip = asked.skip(_PAGE, line["read"] - line["accepted"])
    sql = f"{_SET_ASIDE.format(source_id)} LIMIT ? OFFSET ?"
    return _Source(line, skip, store.sql(sql, _PAGE, skip, as_of=asked.as_of))


def _draw_one(desk: Desk, source: _Source) -> None:
    visit, line = desk.visit, source.line
    source_id, name, collection = line["source_id"], line["name"], line["collection"]
    with blocks.panel():
        with ui.element("header").classes("heading"):
            with ui.element("div"):
                html.h2(", ".join(filter(None, [name, line["sheet"]])))
                blocks.soft(f"Source {source_id}, a {line['kind']} of {collection}")
            if visit.may_change:
                files.download_button(
                    visit, "The file as it came", name, lambda it, out: it.extract(source_id, out)
                )
        blocks.tiles(
            {f"Rows {fate}" if fate == "read" else fate.title(): line[fate] for fate in _FATES}
        )
        with ui.row():
            where = f"source_id = {source_id}"
            ui.link("Its records", visit.link(f"/records/{collection}", where=where))
            if line["quarantined"]:
                ui.link("The quarantine", visit.link("/review/quarantine", collection=collection))
            ui.link(f"Revision {line['revision']}", visit.link(f"/review/log/{line['revision']}"))
        if visit.may_change:
            blocks.command("extract", source_id, "--out", name.rpartition("/")[2])
    if source.set_aside.height:
        query = _SET_ASIDE.format(source_id)
        with blocks.panel():
            with ui.element("header").classes("heading items-center"):
                html.h2("The rows that are no records")
                desk.export("set-aside", lambda store: store.sql(query, as_of=visit.as_of))
            repeated = {"repeats record": lambda it: visit.link(f"/record/{it['repeats record']}")}
            table(source.set_aside, repeated)
            desk.pager(source.skip, _PAGE, line["read"] - line["accepted"], "row")
            desk.command("sql", " ".join(query.split()))


async def _retract(desk: Desk) -> None:
    with blocks.dialog("Retract a paper") as dialog:
        ui.label("Its records leave every collection, and later rows that cite it are quarantined.")
        box = ui.input("Its DOI, or its reference as the records have it")
        box.props("autofocus").on("keydown.enter", lambda: dialog.submit(box.value), [])
        with blocks.actions():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Preview", on_click=lambda: dialog.submit(box.value))
    if paper := (await dialog or "").strip():
        await desk.change(
            f"Retract {paper}",
            lambda store, why, dry_run, seen: store.retract(paper, why, dry_run, seen),
            ["retract", paper],
        )

"""The overview: what the store holds, what waits for a curator, and what was done last."""

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, table
from catalode.workbench.kit.wording import counted
from catalode.workbench.visit import Visit

_LATEST = 6


@screen("/", "Overview")
async def overview(visit: Visit) -> None:
    def look(store: Store) -> tuple[str, pl.DataFrame, pl.DataFrame]:
        if not store.exists:
            return store.path.name, pl.DataFrame(), pl.DataFrame()
        lookups = [name for name, collection in store.collections().items() if collection.lookup]
        held = store.status(visit.as_of).with_columns(
            lookup=pl.col("collection").is_in(lookups),
            simulated=pl.col("collection").is_in(list(store.simulated(visit.as_of))),
        )
        return store.path.name, held, store.log(as_of=visit.as_of).sort("revision").tail(_LATEST)

    name, held, log = await visit.ask(look)
    if held.is_empty():
        blocks.title(name)
        how_to_begin(visit)
        return
    with blocks.heading(name, f"Revision {held['revision'][0]}"):
        if visit.may_change:
            blocks.link_button("Import a file", "/import", "o_upload_file")
    with blocks.columns("repeat(auto-fill, minmax(200px, 1fr))").style("align-items: stretch"):
        for row in held.remove("lookup").iter_rows(named=True):
            _collection(visit, row)
    with ui.row().classes("items-baseline"):
        blocks.soft("Lookup tables:")
        for name, count in held.filter("lookup").select("collection", "records").rows():
            ui.link(f"{name} ({count:,})", visit.link(f"/records/{name}"))
    time = pl.col("time_utc").dt.strftime("%Y-%m-%d %H:%M").alias("time (UTC)")
    latest = log.reverse().select("revision", time, "who", "action", "detail", "why")
    with blocks.panel("Latest changes"):
        table(latest, {"revision": lambda it: visit.link(f"/review/log/{it['revision']}")})
    blocks.command("status")


def how_to_begin(visit: Visit) -> None:
    """What any screen says of a store that holds nothing."""
    text = (
        "Begin with a file: a spreadsheet, an article, a figure or an instrument's export. "
        "You will see how it was read before anything is stored."
        if visit.may_change
        else "Its records will show here once a curator has imported a file."
    )
    with blocks.empty("o_upload_file", "This store is empty", text):
        if visit.may_change:
            blocks.link_button("Import a file", "/import")
            blocks.soft("To look around a full store first, make the demo's:")
            blocks.command("demo")


def simulated_mark() -> None:
    ui.label("Holds simulated data").classes("simulated-mark")


def _collection(visit: Visit, row: Row) -> None:
    name = row["collection"]
    with blocks.panel():
        with ui.link(target=visit.link(f"/records/{name}")):
            html.h2(name)
        with ui.element("div"):
            ui.label(f"{row['records']:,}").classes("figure")
            blocks.soft(f"records, from {counted(row['sources'], 'file')}")
        if row["simulated"]:
            simulated_mark()
        waiting = (
            {"quarantine": f"{row['quarantined']:,} in quarantine"} if row["quarantined"] else {}
        )
        waiting |= {"findings": f"{row['findings']:,} to check"} if row["findings"] else {}
        with ui.row():
            for view, text in waiting.items():
                ui.link(text, visit.link(f"/review/{view}", collection=name))
            if not waiting:
                blocks.soft("Nothing to review")

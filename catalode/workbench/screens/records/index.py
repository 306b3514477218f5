"""The collections, and the views that people have saved."""

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, table
from catalode.workbench.kit.wording import counted, option
from catalode.workbench.screens.home import how_to_begin, simulated_mark
from catalode.workbench.visit import Visit


@screen("/records", "Records")
async def index(visit: Visit) -> None:
    def listed(store: Store) -> list[pl.DataFrame]:
        if not store.exists or (counts := store.status(visit.as_of)).is_empty():
            return []
        known = pl.DataFrame(
            [
                (n, it.lookup, " ".join(it.description.split()))
                for n, it in store.collections().items()
            ],
            {"collection": pl.String, "lookup": pl.Boolean, "description": pl.String},
            orient="row",
        )
        held = counts.join(known, "collection", "left", maintain_order="left").with_columns(
            simulated=pl.col("collection").is_in(list(store.simulated(visit.as_of)))
        )
        return [held, store.views(visit.as_of).filter(kind="written").sort("view")]

    def link(row: Row) -> str:
        return visit.link(f"/records/{next(iter(row.values()))}")

    blocks.title("Records")
    if not (found := await visit.ask(listed)):
        how_to_begin(visit)
        return
    held, views = found
    with blocks.columns("repeat(auto-fill, minmax(260px, 1fr))").classes("records-index"):
        for row in held.remove("lookup").iter_rows(named=True):
            with ui.link(target=link(row)).classes("panel"):
                html.h2(row["collection"])
                ui.label(counted(row["records"], "record"))
                if row["simulated"]:
                    simulated_mark()
                blocks.soft(row["description"] or "")
    if views.height:
        with blocks.panel("Saved views", "Each is a query, whose rows follow the records."):
            table(views.select("view", "description"), {"view": link})
    if (lookups := held.filter("lookup")).height:
        with blocks.panel("Lookup tables", "Reference data, from which fields are derived."):
            table(lookups.select("collection", "records", "description"), {"collection": link})
    blocks.command("view", "list", *option("as-of", visit.as_of))

"""The drop zone, which sends a file to the step that suits it."""

from pathlib import Path
from typing import Any

from nicegui import html, ui

from catalode.curate.importing.plan import Plan
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.waiting import filling
from catalode.workbench.screens.importing.step import TableStep
from catalode.workbench.screens.instruments.measure import show_instrument
from catalode.workbench.screens.papers.article import show_article
from catalode.workbench.screens.papers.figure import show_figure
from catalode.workbench.visit import Visit

_KINDS = {
    "table": "Table",
    "article": "Article",
    "figure": "Figure",
    "instrument": "Instrument's file",
}
_WHAT_IS_READ = {
    "Tables": "CSV, Excel, ODS, Parquet or JSON, as you keep them. Several at once are fine.",
    "Articles": "PDF, Word, HTML or XML. You pick the table, beside its page.",
    "Figures": "A picture of a plot, whose points are read off.",
    "Instruments": "UV-vis, XRD, isotherms, GC runs and others, for a record that you have.",
    "Calculations": "Structures, a zip of DFT runs, or a file from Catalysis-hub.",
    "References": "A BibTeX file, for the papers that records cite.",
}


@screen("/import", "Import")
async def import_files(visit: Visit) -> None:
    for name in ("importing", "papers", "instruments"):
        ui.add_css(Path(__file__).parents[1] / name / f"{name}.css")

    async def take(paths: list[Path]) -> None:
        zone.classes("slim")
        await _show_files(visit, body, paths)

    with blocks.heading("Import", "You will see how a file was read before anything is stored."):
        _entry_sheets(visit)
    zone = files.drop_zone(visit, "Drop files here, or click to choose", take, several=True)
    with blocks.stack() as body, blocks.columns("repeat(3, 1fr)"):
        for title, text in _WHAT_IS_READ.items():
            with ui.element("div").classes("file-kind"):
                html.h2(title)
                blocks.soft(text)


def _entry_sheets(visit: Visit) -> None:
    async def download(name: str) -> None:
        await files.download(visit, f"{name}.xlsx", lambda store, path: store.template(name, path))

    async def offer() -> None:  # An import on this page may have added a collection.
        listed = await visit.ask(lambda store: store.list_collections())
        with names.clear():
            for name in listed.filter(kind="records")["collection"]:
                ui.menu_item(name, lambda it=name: download(it))

    with ui.button("Entry sheet", icon="o_download", on_click=offer).props("outline"), ui.menu():
        blocks.soft("An empty workbook with units and drop-downs.").classes("q-px-md q-py-sm")
        names = ui.list()
        blocks.command("template", "NAME")


async def _show_files(visit: Visit, body: ui.element, paths: list[Path]) -> None:
    async def show(kind: str) -> None:
        async with filling(steps, "Reading the file…"):
            await _first_step(visit, kind, paths)

    kind = None
    async with filling(body, "Reading the file…"):
        kind = await visit.ask(lambda store: store.file_kind(paths[0]))
        with ui.row(align_items="center").classes("justify-between no-wrap"):
            html.h2(", ".join(path.name for path in paths)).classes("ellipsis")
            with ui.row(align_items="center").classes("no-wrap text-no-wrap"):
                blocks.soft("Read as")
                switch = ui.toggle(_KINDS, value=kind, on_change=lambda it: show(it.value))
                switch.props("dense toggle-color=blue-1 toggle-text-color=primary")
                switch.props("padding='2px 10px'")
        steps = blocks.stack()
    if kind and not steps.is_deleted:
        await show(kind)


async def _first_step(visit: Visit, kind: str, paths: list[Path]) -> None:
    """An article or a figure is out of reach during its import, which would not follow a change."""

    async def proceed(path: Path, table: str | int | None, article: dict[str, Any] | None) -> None:
        above.visible, below.visible = False, True
        async with filling(below, "Reading the table…"):
            back = ui.button(f"Back to the {kind}", icon="o_arrow_back", on_click=go_back)
            back.props("flat dense").classes("self-start")
            plan = Plan(sources=[path]).read_with(table=table, article=article)
            await TableStep(visit, plan).start()

    def go_back() -> None:
        above.visible, below.visible = True, False

    if kind == "table":
        await TableStep(visit, Plan(sources=paths)).start()
    elif kind == "instrument":
        await show_instrument(visit, paths)
    else:
        if len(paths) > 1:
            blocks.notice(f"Articles and figures are taken one by one. This is {paths[0].name}.")
        above, below = blocks.stack(), blocks.stack()
        with above:
            await (show_article if kind == "article" else show_figure)(visit, paths[0], proceed)

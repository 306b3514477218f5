"""A collection or a view: its grid, with all the ways to narrow it and to look at it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.api.store import Store
from catalode.db.browse.elements import symbol_lists
from catalode.db.browse.page import Page
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.files import export_button
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.pager import page_buttons
from catalode.workbench.kit.wording import counted, option
from catalode.workbench.screens.home import how_to_begin, simulated_mark
from catalode.workbench.screens.records import editing, narrowing
from catalode.workbench.screens.records.address import Address, toggle
from catalode.workbench.screens.records.cell import CellPanel
from catalode.workbench.screens.records.plot import first_axes, plot
from catalode.workbench.screens.records.rows import Rows
from catalode.workbench.visit import Visit

_BACK_TO_THE_FIRST_PAGE = {"where", "search", "sort"}


@screen("/records/{name}", "Records")
async def records(visit: Visit) -> None:
    name, address = visit.names["name"], Address.of(visit)
    try:
        page = await visit.ask(
            lambda it: address.browse(it, name, visit.as_of) if it.exists else None
        )
    except CatalodeError as error:
        blocks.title(name)
        blocks.problem(error)
        ui.link("Begin again", visit.link(visit.path if address != Address() else "/records"))
        return
    if page is None:
        blocks.title(name)
        how_to_begin(visit)
        return
    browser = _Browser(visit, address, page)
    if address.record is not None and address.field:
        await browser.panel.show(address.record, address.field)


class _Browser:
    def __init__(self, visit: Visit, address: Address, page: Page) -> None:
        self.visit, self.address, self.page, self.name = visit, address, page, page.relation.name
        self.wanted = address
        """The view of the latest click, whose rows may not have come yet."""
        with ui.element("div").classes("records-browser") as self.frame:
            self._heading()
            self._toolbar()
            self.band = ui.element("div").classes("records-band")
            with ui.element("div").classes("records-below"):
                self.facets = ui.element("div").classes("records-facets")
                with ui.element("div").classes("records-listing"):
                    self.rows = Rows(self.go, self.open_cell)
                    self.footer = ui.element("div").classes("footer")
            self.command = blocks.stack()
        self.panel = CellPanel(visit, self.go, self.open_cell, self.close_cell)
        self._draw()

    async def go(self, **change: Any) -> None:
        """Show another view. One that the store refuses leaves the present one as it is."""
        if change.keys() & _BACK_TO_THE_FIRST_PAGE:
            change["page"] = None
        wanted = self.wanted = self.wanted.changed(change)
        visit = self.visit
        self.frame.classes("working")
        with self.frame:  # What was clicked may be gone by the time of the answer.
            try:
                page = await visit.ask(lambda it: wanted.browse(it, self.name, visit.as_of))
            except CatalodeError:
                if wanted is self.wanted:
                    self.wanted = self.address
                    self.frame.classes(remove="working")
                raise
            if wanted is not self.wanted:
                return
            self.frame.classes(remove="working")
            self.page = page
            self.address = replace(wanted, record=self.address.record, field=self.address.field)
            self.address.remember(visit)
            self._draw()
            if "page" in change:
                self.rows.to_top()

    async def open_cell(self, record: int, name: str) -> None:
        """A view's cell may be anything, so it leads to its record's own page."""
        if name == "record_id" or not self.page.relation.is_collection:
            own = all(name in it.columns for it in self.page.relation.collections)
            ui.navigate.to(self.visit.link(f"/record/{record}", field=name if own else None))
            return
        with self.frame:
            self.address = replace(self.address, record=record, field=name)
            self.address.remember(self.visit)
            await self.panel.show(record, name)
            self.rows.reveal(name)

    def close_cell(self) -> None:
        self.address = replace(self.address, record=None, field=None)
        self.address.remember(self.visit)
        self.panel.hide()

    def _heading(self) -> None:
        visit, relation = self.visit, self.page.relation

        async def add() -> None:
            if change := await editing.add(visit, relation.collections[0], self.page.rows.columns):
                added = change.diff.filter(change="added", collection=self.name)["record_id"][0]
                ui.navigate.to(f"/record/{added}")

        def export(store: Store, path: Path) -> None:
            view = self.address
            store.export(self.name, path, visit.as_of, view.where, view.search, view.sort)

        with blocks.heading(self.name, relation.description):
            self.to_sql = blocks.link_button("Open in SQL", "/sql").props("flat")
            with export_button(visit, self.name, export):
                self.export_command = blocks.stack().classes("records-export")
            if visit.may_change and relation.is_collection:
                ui.button("Add a record", icon="add", on_click=add)

    def _toolbar(self) -> None:
        def add_filter() -> None:
            narrowing.filter_dialog(self.page, lambda it: self.go(where=lambda old: (*old, it)))

        def elements() -> object:
            return self.go(show=toggle("elements"))

        def plotted() -> object:
            no_plot = {"x": None, "y": None, "colour": None, "log": ()}
            return self.go(**no_plot if self.page.points else first_axes(self.page))

        with ui.element("div").classes("toolbar"):
            search = ui.input(placeholder="Search the text", value=self.address.search)
            search.props("debounce=350 type=search aria-label=Search")
            search.on_value_change(lambda it: self.go(search=it.value or ""))
            with search.add_slot("prepend"):
                ui.icon("search", size="18px")
            ui.button("Filter", icon="o_filter_alt", on_click=add_filter).props("flat")
            self.chips = ui.element("div").classes("chips")
            self.elements = ui.button("Elements", icon="o_grid_view", on_click=elements)
            self.elements.props("flat").visible = bool(symbol_lists(self.page.relation.columns))
            self.plot = ui.button("Plot", icon="o_scatter_plot", on_click=plotted).props("flat")

    def _draw(self) -> None:
        page, address, go = self.page, self.address, self.go
        self.to_sql.props["href"] = self.visit.link("/sql", query=page.query)
        self.elements.props["aria-pressed"] = page.elements is not None
        self.plot.props["aria-pressed"] = page.points is not None
        with self.chips.clear():
            if page.holds_simulated:
                simulated_mark()
            narrowing.chips(page, go)
        with self.band.clear():
            if page.elements:
                with blocks.panel():
                    narrowing.periodic_table(page, address, go)
            if page.points:
                with blocks.panel() as panel:
                    panel.classes("plot")
                    plot(page, page.points, address, go, self.open_cell)
        with self.facets.clear():
            narrowing.facets(page, address, go)
        self.rows.show(page, address)
        with self.footer.clear():
            self._pages() if page.total else self._nothing()
        as_of, out = option("as-of", self.visit.as_of), f"{self.name}.csv"
        with self.command.clear():
            blocks.command("sql", page.query, *as_of)
        with self.export_command.clear():
            blocks.command("export", self.name, "--out", out, *address.options, *as_of)

    def _pages(self) -> None:
        page, go = self.page, self.go
        first = (page.number - 1) * page.size
        what = "record" if page.relation.is_collection else "row"
        part = f"{first + 1:,}–{first + page.rows.height:,} of " * (page.pages > 1)
        ui.label(part + counted(page.total, what)).props("role=status")
        if empty := len(page.empty_columns):
            verb = "Hide" if "empty" in self.address.show else "Show"
            button = ui.button(f"{verb} {counted(empty, 'empty column')}")
            button.on_click(lambda: go(show=toggle("empty")))
            button.props("flat dense size=13px")
        ui.space()
        page_buttons(page.number, page.pages, lambda it: go(page=it))

    def _nothing(self) -> None:
        if self.address.where or self.address.search:
            with blocks.empty("o_search_off", "Nothing matches", "Try fewer filters or words."):
                ui.link("Show all", self.visit.link(self.visit.path))
        else:
            with blocks.empty("o_table_rows", "Nothing here yet", f"{self.name} has no rows."):
                if self.visit.may_change and self.page.relation.is_collection:
                    ui.link("Import a file", "/import")

"""An article's tables, each beside its page, where its region and column lines can be dragged."""

from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.errors import CatalodeError
from catalode.mapping.option_words import reading_words
from catalode.mapping.parsed_file import ReadOptions
from catalode.readers.articles.article import Article, PrintedTable
from catalode.readers.doubts import without_options
from catalode.workbench.kit import blocks
from catalode.workbench.kit.waiting import Latest
from catalode.workbench.kit.wording import without_commands
from catalode.workbench.screens.papers import parts
from catalode.workbench.screens.papers.page import TablePage
from catalode.workbench.screens.papers.parts import Proceed
from catalode.workbench.screens.papers.printed import show_printed
from catalode.workbench.visit import Visit

_SAMPLES = {None: "As found", False: "Rows", True: "Columns"}


async def show_article(visit: Visit, path: Path, proceed: Proceed) -> None:
    pages = await visit.ask(lambda store: store.pages(path))
    try:
        article = await visit.ask(lambda store: store.tables(path))
    except CatalodeError as error:
        if not pages:
            raise
        article = Article(path.name, [], notices=[str(error)])  # Its pages are still shown.
    with blocks.panel(article.citation.title or "", article.citation.byline):
        await _Tables(visit, path, article, proceed).build(with_page=bool(pages))


class _Tables:
    def __init__(self, visit: Visit, path: Path, article: Article, proceed: Proceed) -> None:
        self.visit, self.path, self.article, self.proceed = visit, path, article, proceed
        self.found = {article.name_of(table): table for table in article.tables}
        self.name: str | None = None
        """That of the chosen table, or None for one that the user has marked out."""
        self.history: list[dict[str, Any]] = [{}]
        """The settings after each change."""
        self.table: PrintedTable | None = None
        self.page: TablePage | None = None
        self.readings = Latest()

    @property
    def settings(self) -> dict[str, Any]:
        return self.history[-1]

    async def build(self, with_page: bool) -> None:
        with parts.toolbar():
            names = {name: name.replace("#", "No. ") for name in self.found}
            self.chooser = parts.chooser("Table", names, self.choose)
            if with_page:
                ui.space()
                blocks.soft("For the points of its plots, read it as a Figure.")
        for notice in filter(None, map(without_options, self.article.notices)):
            blocks.notice(notice)
        with blocks.columns("1fr 1fr" if with_page else "1fr"):
            if with_page:
                self.page = TablePage(self.visit, self.path, self.change, self.mark_out, self.undo)
            with blocks.stack():
                self.result = blocks.stack().classes("tight")
                with blocks.stack() as self.next_step:
                    self._form()
        await self.choose(next(iter(self.found), None))

    def _form(self) -> None:
        counts = {None: "As found"} | {count: str(count) for count in range(1, 9)}
        with ui.element("div").classes("fields").style("grid-template-columns: 4fr 4fr 7fr"):
            self.header = ui.select(counts, label="Header lines" if self.page else "Header rows")
            self.header.on("update:model-value", lambda: self.change(header_rows=self.header.value))
            self.samples = ui.select(_SAMPLES, label="Samples are")
            self.doi = ui.input("DOI", value=self.article.citation.doi or "")
        self.command = blocks.stack()
        with blocks.actions():
            self.use = ui.button("Use this table", on_click=self._use)

    async def choose(self, name: str | None) -> None:
        self.name, self.history, self.chooser.value = name, [{}], name
        self.samples.value = None
        table = await self._read()
        if self.page:
            await self.page.open(table)

    async def mark_out(self, page: int, region: tuple[float, ...]) -> None:
        """A region that overlaps the chosen table is that table's. Any other is a new one."""
        table = self.table or self.found.get(self.name or "")
        if not (table and table.lies_in(page, region)):
            self.name, self.chooser.value, self.history = None, None, [{}]
        await self.change(page=page, region=region, column_lines=None)

    async def change(self, **settings: Any) -> None:
        changed = self.settings | settings
        self.history.append({name: value for name, value in changed.items() if value})
        await self._read()

    async def undo(self) -> None:
        self.history = self.history[:-1] or [{}]
        await self._read()

    @property
    def _wanted(self) -> str | None:
        """A region holds one table, which has no place among the others."""
        return None if "region" in self.settings and str(self.name)[0] == "#" else self.name

    async def _read(self) -> PrintedTable | None:
        newest, wanted, settings = self.readings.begin(), self._wanted, self.settings
        table, trouble = self.found.get(self.name or ""), None
        self.use.disable()
        self.result.style("opacity: 0.5")
        try:
            if settings:
                read = await self.visit.ask(lambda store: store.tables(self.path, wanted, settings))
                table = read.table()
        except CatalodeError as error:
            table, trouble = None, error
        if newest():
            self.table = table
            self._show(trouble)
        return table

    def _show(self, trouble: CatalodeError | None) -> None:
        table, settings = self.table, self.settings
        self.header.value, self.use.enabled = (
            settings.get("header_rows"),
            bool(table and table.cells),
        )
        self.next_step.visible = bool(table or settings)
        with self.result.clear().style("opacity: 1"):
            if trouble:
                blocks.problem(without_commands(trouble))
            elif table:
                show_printed(table)
                self._say_pages(table)
            elif self.page:
                text = "Turn to its page, and drag a box around its header and its rows."
                with blocks.empty("o_highlight_alt", "Mark out a table", text):
                    pass
            else:
                blocks.notice(f"{self.path.name} holds no table.")
        with self.command.clear():
            way = ReadOptions(table=self._wanted, article=settings)
            blocks.command("tables", self.path.name, *reading_words(way))
        if self.page:
            self.page.set_table(table, settings, can_undo=len(self.history) > 1)

    def _say_pages(self, table: PrintedTable) -> None:
        found = self.found.get(self.name or "", table)
        if len(table.pages) > 1:
            blocks.soft(f"The table runs over pages {table.pages[0]} to {table.pages[-1]}.")
        elif len(found.pages) > 1:
            blocks.notice(
                "A region holds one page, so the rest of the table is left out. Mark out and "
                "import its other pages one by one."
            )

    async def _use(self) -> None:
        if not self.use.enabled:  # The table is being read again, or this is a second click.
            return
        settings, doi = dict(self.settings), self.doi.value.strip()
        if self.samples.value is not None:
            settings["transpose"] = self.samples.value
        if doi and doi != self.article.citation.doi:
            settings["doi"] = doi
        with blocks.busy(self.use):
            await self.proceed(self.path, self._wanted, settings or None)

"""What the views of Review share: their tabs, their address, and the way to a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.db.history.diff import Change
from catalode.errors import CatalodeError
from catalode.util.table_export import write_table
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.changes import propose
from catalode.workbench.kit.pager import page_buttons
from catalode.workbench.kit.waiting import Latest
from catalode.workbench.kit.wording import counted, option, without_commands
from catalode.workbench.screens.home import how_to_begin
from catalode.workbench.visit import Visit

T = TypeVar("T")
_TABS = {
    "quarantine": "Quarantine",
    "findings": "Findings",
    "repeats": "Repeats",
    "spellings": "Spellings",
    "log": "Log",
    "sources": "Files",
}
_LAST_PAGE = 10**9


@dataclass(frozen=True)
class Asked:
    """What a view is to show."""

    query: dict[str, str]
    as_of: int | None
    status: pl.DataFrame

    def __getitem__(self, name: str) -> str | None:
        return self.query.get(name) or None

    def skip(self, size: int, total: int | None = None) -> int:
        """How many lines stand before the page. One past the end is the last."""
        page = self["page"] or ""
        before = min(int(page[:12]), _LAST_PAGE) - 1 if page.isdecimal() else 0
        return size * max(0, before if total is None else min(before, (total - 1) // size))


class Desk(Generic[T]):
    """A view that `load` reads in one call, and that is drawn anew after each click or change."""

    def __init__(
        self,
        visit: Visit,
        tab: str,
        load: Callable[[Store, Asked], T],
        draw: Callable[["Desk[Any]", T], None],
    ) -> None:
        self.visit, self.tab, self._load, self._draw = visit, tab, load, draw
        self.asked = Asked(dict(visit.query), visit.as_of, pl.DataFrame())
        self._body = blocks.stack().classes("review")
        self._latest, self._changing = Latest(), False

    @property
    def seen(self) -> int:
        """The revision that is on the screen."""
        return int(self.asked.status["revision"][0])

    async def show(self, **query: object) -> None:
        """Show the store as it is now, with these parts of the address changed."""
        stated = {name: str(it) for name, it in (self.asked.query | query).items() if it}

        def load(store: Store) -> tuple[Asked, list[T]]:
            # The revision is read first, so that nothing newer than it counts as seen.
            status = store.status(self.visit.as_of) if store.exists else pl.DataFrame()
            asked = replace(self.asked, query=stated, status=status)
            return asked, [self._load(store, asked)] if status.height else []

        is_latest = self._latest.begin()
        self._body.classes("asking")
        try:
            asked, loaded = await self.visit.ask(load)
        finally:
            self._body.classes(remove="asking" * is_latest())
        if not is_latest():
            return
        self.asked = asked
        with self._body.clear():
            if query:
                self.visit.remember(**stated)
            blocks.title("Review")
            if loaded:
                self._tabs()
                self._draw(self, loaded[0])
            else:
                how_to_begin(self.visit)

    async def change(
        self,
        title: str,
        make: Callable[[Store, str, bool, int], Change],
        words: Sequence[object],
        **query: object,
    ) -> None:
        """Preview `make(store, why, dry_run, seen)`. Once it is stored, `show` the `query`."""
        seen = self.seen

        def worded(store: Store, why: str, dry_run: bool) -> Change:
            try:
                change = make(store, why, dry_run, seen)
            except CatalodeError as error:
                error.args = (without_commands(error),)
                raise
            return replace(change, notices=list(map(without_commands, change.notices)))

        if self._changing:  # A double click opens one preview.
            return
        with self._body:
            self._changing = True
            self._body.classes("asking")
            try:
                made = await propose(self.visit, title, worded, words)
            except CatalodeError as error:
                await self._refused(error, seen)
                return
            finally:
                self._changing = False
                self._body.classes(remove="asking")
            if made:
                await self.show(**query)

    def pager(self, skip: int, size: int, total: int, thing: str) -> None:
        if total > size:
            with blocks.actions().classes("pager"):
                blocks.soft(f"{skip + 1:,}–{min(skip + size, total):,} of {counted(total, thing)}")
                page_buttons(skip // size + 1, -(-total // size), lambda it: self.show(page=it))

    def choice(self, label: str, name: str, options: Sequence[str], value: str | None) -> ui.select:
        """A list that sets one part of the address."""
        listed = list(dict.fromkeys([*options, *filter(None, [value])]))
        select = ui.select(listed, label=label, value=value).classes("narrowing")
        return select.on_value_change(
            lambda it: self.show(**{name: it.value, "page": None, "records": None})
        )

    def export(self, stem: str, rows: Callable[[Store], pl.DataFrame]) -> None:
        def write(store: Store, path: Path) -> None:
            write_table(rows(store), path)

        files.export_button(self.visit, stem, write)

    def command(self, *words: object) -> None:
        """The command that shows the same, at the same revision."""
        blocks.command(*words, *option("as-of", self.visit.as_of))

    def _tabs(self) -> None:
        status = self.asked.status
        waiting = {"quarantine": status["quarantined"].sum(), "findings": status["findings"].sum()}
        names = {tab: f"{_TABS[tab]} ({count:,})" for tab, count in waiting.items() if count}
        names = _TABS | names
        addresses = {name: self.visit.link(f"/review/{tab}") for tab, name in names.items()}
        blocks.tabs(addresses, names[self.tab])

    async def _refused(self, error: CatalodeError, seen: int) -> None:
        latest = await self.visit.ask(lambda store: store.status()["revision"][0])
        with blocks.dialog("Nothing was changed") as dialog:
            blocks.problem(error)
            with blocks.actions():
                ui.button("Close", on_click=dialog.close).props("flat")
                if latest != seen:
                    ui.button("Look again", on_click=lambda: dialog.submit(True))
        if await dialog:
            await self.show()

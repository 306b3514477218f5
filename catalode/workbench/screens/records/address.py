"""All that a view of the records is, which its address holds."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from catalode.api.store import Store
from catalode.db.browse.page import Page
from catalode.db.browse.points import Plot
from catalode.workbench.kit.wording import option
from catalode.workbench.visit import Visit

Go = Callable[..., Awaitable[None]]
"""Shows another view. It takes the parts that differ, or for each a function of its latest value,
so that a second click need not wait for the answer to the first."""


@dataclass(frozen=True)
class Address:
    where: tuple[str, ...] = ()
    search: str = ""
    sort: str | None = None
    page: int | None = None
    facet: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    """Any of "elements" and "empty", for the periodic table and the empty columns."""
    x: str | None = None
    y: str | None = None
    colour: str | None = None
    log: tuple[str, ...] = ()
    record: int | None = None
    field: str | None = None

    @classmethod
    def of(cls, visit: Visit) -> Address:
        def each(name: str) -> tuple[str, ...]:
            return tuple(filter(None, visit.query.getlist(name)))

        return cls(
            where=each("where"),
            search=visit.query.get("search", ""),
            sort=visit.query.get("sort"),
            page=visit.number("page"),
            facet=each("facet"),
            show=each("show"),
            x=visit.query.get("x"),
            y=visit.query.get("y"),
            colour=visit.query.get("colour"),
            log=each("log"),
            record=visit.number("record"),
            field=visit.query.get("field"),
        )

    def changed(self, change: dict[str, Any]) -> Address:
        parts = {n: it(getattr(self, n)) if callable(it) else it for n, it in change.items()}
        return replace(self, **parts)

    @property
    def options(self) -> list[object]:
        """Those of `catalode export` that choose the same rows."""
        given = [
            *(("where", it) for it in self.where),
            ("search", self.search),
            ("sort", self.sort),
        ]
        return [word for name, value in given for word in option(name, value or None)]

    def remember(self, visit: Visit) -> None:
        visit.remember(**asdict(self))

    def browse(self, store: Store, name: str, as_of: int | None) -> Page:
        plot = None
        if self.x and self.y:
            plot = Plot(self.x, self.y, self.colour, "x" in self.log, "y" in self.log)
        return store.browse(
            name,
            self.where,
            self.search,
            self.sort,
            self.page or 1,
            facets=self.facet or None,
            elements="elements" in self.show,
            plot=plot,
            as_of=as_of,
        )


def toggle(item: str) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    return lambda items: tuple(it for it in items if it != item) + (item,) * (item not in items)

"""One page of the selected rows, with all that is counted beside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from catalode.db.browse.elements import Element, periodic_table
from catalode.db.browse.filters import OPEN_FINDING, Filter, Selection, among
from catalode.db.browse.points import Plot, Points, points
from catalode.db.browse.relation import Relation
from catalode.db.history.values import QUALIFIER, written
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.schema.collection import companions
from catalode.util.sql_sandbox import quote

MOST_ROWS = 10_000
MEGABYTES = 16
"""For each core, the memory that a page usually needs, however many rows there are."""
_FACETS, _TERMS, _MOST_TERMS = 4, 30, 20_000
_SPARSE = 0.2


@dataclass(frozen=True)
class Facet:
    """A column's commonest values, counted as if none of them had been chosen."""

    column: str
    counts: dict[str | None, int]
    """By value, as a filter writes it. None stands for the empty cells."""
    values: int | None
    """How many different ones there are. None if they are too many to count."""


@dataclass(frozen=True)
class Page:
    relation: Relation
    revision: int
    query: str
    """The SELECT that gives the rows of all the pages."""
    filters: list[Filter]
    total: int
    """The number of rows on all the pages."""
    number: int
    size: int
    rows: pl.DataFrame
    """Without the columns that are empty on every page, and with the sparse ones last."""
    qualified: dict[tuple[int, str], str]
    """By record and field, a range, a bound, or a value with its uncertainty."""
    findings: pl.DataFrame
    """The `record_id`, `field`, `severity` and `message` of this page's open findings."""
    simulated: set[int]
    """The places, in `rows`, of simulated records."""
    holds_simulated: bool
    """Whether any page has one."""
    facets: list[Facet]
    elements: list[Element] | None
    points: Points | None

    @property
    def pages(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def empty_columns(self) -> list[str]:
        return [name for name in self.relation.columns if name not in self.rows.columns]


def browse(
    reader: ReadSession,
    selection: Selection,
    number: int,
    size: int,
    facets: Sequence[str] | None,
    elements: bool,
    plot: Plot | None,
) -> Page:
    """A `number` past the end gives the last page."""
    if number < 1 or not 1 <= size <= MOST_ROWS:
        raise CatalodeError(f"Pages count from 1, and hold from 1 to {MOST_ROWS:,} rows.")
    relation, query, selection = selection.relation, selection.query, selection.searched(reader)
    simulated = relation.simulated(reader)
    total, filled = _filled(reader, selection)
    sparse = {name for name, count in filled.items() if count <= _SPARSE * total}
    number = min(number, max(-(-total // size), 1))
    rows = _rows(reader, selection, simulated, f"LIMIT {size} OFFSET {(number - 1) * size}")
    marked = set(rows.drop_in_place(rows.columns[-1]).arg_true())
    ids = rows["record_id"].drop_nulls().to_list() if relation.has_records else []
    qualified = _qualified(reader, rows, ids) if relation.is_collection else {}
    names = _arranged(relation, [name for name, count in filled.items() if count], sparse)
    return Page(
        relation=relation,
        revision=reader.latest,
        query=query,
        filters=selection.filters,
        total=total,
        number=number,
        size=size,
        rows=pl.DataFrame([rows[name] for name in names]),
        qualified=qualified,
        findings=reader.frame(
            "SELECT record_id, field, severity, message FROM _store.findings "
            f"WHERE {OPEN_FINDING} AND {among(ids)} ORDER BY finding_id"
        ),
        simulated=marked,
        holds_simulated=bool(
            marked or reader.value(f"SELECT EXISTS (SELECT 1 {selection.rows(simulated)})")
        ),
        facets=_facets(reader, selection, facets, sparse),
        elements=periodic_table(reader, relation.columns, selection.rows()) if elements else None,
        points=points(reader, selection, plot) if plot else None,
    )


def _rows(reader: ReadSession, selection: Selection, simulated: str, part: str) -> pl.DataFrame:
    """The page, and last whether each row is simulated."""
    relation = selection.relation
    listed = ", ".join(f"{relation.sql(name)} AS {quote(name)}" for name in relation.columns)
    select = f'SELECT {listed}, coalesce({simulated}, false) AS " simulated"'
    if not relation.is_collection:
        return reader.frame(f"{select} {selection.rows()}{selection.order} {part}")
    # Only the columns that choose the records are read for the whole table.
    ids = reader.frame(f"SELECT record_id {selection.rows()}{selection.order} {part}")
    rows = reader.frame(f"{select} FROM {quote(relation.name)} WHERE {among(ids['record_id'])}")
    return ids.join(rows, "record_id", maintain_order="left")


def _qualified(
    reader: ReadSession, rows: pl.DataFrame, ids: list[int]
) -> dict[tuple[int, str], str]:
    found = reader.rows(f"SELECT record_id, field, {QUALIFIER} FROM qualifiers WHERE {among(ids)}")
    place = {record: at for at, record in enumerate(ids)}
    return {
        (record, name): written(rows[place[record], name], *qualifier, digits=6)
        for record, name, *qualifier in found
        if name in rows.columns
    }


def _filled(reader: ReadSession, selection: Selection) -> tuple[int, dict[str, int]]:
    """How many rows are selected, and by column how many of them have a value or a range."""
    relation = selection.relation
    counts = (
        f"count({quote(n)})" + f" + count(*) FILTER ({relation.ranges(n)})" * (n in relation.ranged)
        for n in relation.columns
    )
    ((total, *filled),) = reader.rows(f"SELECT count(*), {', '.join(counts)} {selection.rows()}")
    return total, dict(zip(relation.columns, filled, strict=True))


def _arranged(relation: Relation, filled: list[str], sparse: set[str]) -> list[str]:
    """A collection's sparse columns, and those that restate a formula, go to the end."""
    if not relation.is_collection:
        return filled
    formulas = [name for name, field in relation.columns.items() if field.type == "formula"]
    restated = {it for name in formulas for it in companions(name)}
    return sorted(filled, key=lambda name: (name in sparse, name in restated))


def _facets(
    reader: ReadSession, selection: Selection, asked: Sequence[str] | None, sparse: set[str]
) -> list[Facet]:
    """Unless some are `asked` for: the first categories that tell rows apart, or are filtered."""
    if asked is not None:
        return [_facet(reader, selection, name) for name in dict.fromkeys(asked)]
    found: list[Facet] = []
    chosen = {it.column for it in selection.filters if it.is_choice}
    for name, field in selection.relation.columns.items():
        wanted = name in chosen or (len(found) < _FACETS and name not in sparse)
        if field.type in ("category", "boolean") and wanted:
            facet = _facet(reader, selection, name)
            found += [facet] * (name in chosen or len(facet.counts) > 1)
    return found


def _facet(reader: ReadSession, selection: Selection, name: str) -> Facet:
    relation = selection.relation
    column = relation.sql(name)
    single = [f"NOT {relation.ranges(name)}"] if name in relation.ranged else []
    rows = selection.rows(*single, any_of=name)
    # Counting holds every different value in memory, so a column such as a serial number is not.
    few = relation.field(name).type in ("category", "boolean")
    if not few and reader.value(f"SELECT approx_count_distinct({column}) {rows}") > _MOST_TERMS:
        return Facet(name, {}, None)
    counted = reader.rows(
        f"""SELECT value::VARCHAR, n, count(*) OVER ()
            FROM (SELECT {column} AS value, count(*) AS n {rows} GROUP BY 1)
            ORDER BY value IS NULL, n DESC, value LIMIT {_TERMS}"""
    )
    counts = {value: count for value, count, _ in counted}
    return Facet(name, counts, counted[0][2] if counted else 0)

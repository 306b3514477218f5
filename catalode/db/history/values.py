"""A record's values as people write them: `3 to 5`, `<2`, `0.85 ± 0.02`."""

from typing import Any

from catalode.db.reader import ReadSession
from catalode.db.tables import held_at, records_table
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote

QUALIFIER = "qualifier, low, high, uncertainty"
"""The columns that `written` takes after the value."""


def written(
    value: Any,
    qualifier: str | None = None,
    low: float | None = None,
    high: float | None = None,
    uncertainty: float | None = None,
    *,
    digits: int | None = None,
) -> str:
    """Text that, typed into the cell, gives the same again, unless it is cut to some `digits`."""

    def text(it: Any) -> str:
        if isinstance(it, float):
            short = f"{it:.{digits or 15}g}"
            return short if digits or float(short) == it else repr(it)
        return "" if it is None else str(it).lower() if isinstance(it, bool) else str(it)

    if qualifier == "range":
        said = f"{text(low)} to {text(high)}"
    else:
        said = (qualifier or "") + text(value) + text(low) + text(high)
    return said if uncertainty is None else f"{said} ± {text(uncertainty)}"


def values_at(
    reader: ReadSession,
    collection: Collection,
    record_id: int,
    revision: int,
    digits: int | None = None,
) -> dict[str, str]:
    """Every field of a record as it stood at a revision. None of them, if the record did not."""
    held = f"WHERE record_id = {record_id:d} AND {held_at(revision)}"
    rows = reader.rows(
        f"SELECT {', '.join(map(quote, collection.columns))} "
        f"FROM _store.{records_table(collection.name)} {held}"
    )
    qualifiers = {
        name: rest
        for name, *rest in reader.rows(f"SELECT field, {QUALIFIER} FROM _store.qualifiers {held}")
    }
    return {
        name: written(value, *qualifiers.get(name, ()), digits=digits)
        for row in rows
        for name, value in zip(collection.columns, row, strict=True)
    }

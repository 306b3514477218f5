"""The column in which an export states the units that its headers do not."""

from dataclasses import replace

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.table import Table, is_export
from catalode.schema.collection import Collection
from catalode.schema.units.convert import suffix

UNITS_COLUMN = "catalode_units"


def units_text(collection: Collection) -> str:
    """Such as `pressure: bar; t: K`. Another store may keep fields of these names in others."""
    return "; ".join(
        f"{name}: {field.unit}"
        for name, field in collection.given.items()
        if field.unit and not name.endswith(f"_{suffix(field.unit)}")
    )


def with_exported_units(table: Table) -> Table:
    """An export's columns, as if those units stood in a row under their headers."""
    if UNITS_COLUMN not in table.frame or not is_export(table.frame.columns):
        return table
    units: dict[str, str] = {}
    for text in table.frame[UNITS_COLUMN].cast(pl.String).drop_nulls().unique(maintain_order=True):
        for name, _, unit in (entry.strip().partition(": ") for entry in text.split(";")):
            if unit and units.setdefault(name, unit) != unit:
                raise CatalodeError(
                    f"{table.where(column=UNITS_COLUMN)} gives {name} in both {units[name]} and "
                    f"{unit}. Keep the exports of different stores in files of their own."
                )
    columns = [replace(it, unit=units.get(it.header, it.unit)) for it in table.columns]
    return replace(table, columns=columns)

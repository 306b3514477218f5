"""How far a unit that the user states reaches: to which of the files, and whether to later ones."""

from collections.abc import Iterable
from dataclasses import dataclass

from catalode.mapping.choices import fields_by_column
from catalode.mapping.headers.meaning import Headers
from catalode.readers.table import Table, written_unit
from catalode.schema.mapping import Mapping
from catalode.schema.units.convert import convertible, same_unit


@dataclass(frozen=True)
class StatedUnit:
    named: str
    """The header or the field, as the user named it."""
    field: str
    unit: str
    written: str | None
    """The unit that the file itself gives."""

    @property
    def corrects(self) -> bool:
        """Whether the file is said to be wrong. A unit of another kind was only misunderstood."""
        said = self.written
        return bool(said and convertible(said, self.unit) and not same_unit(said, self.unit))


def stated_units(units: dict[str, str], table: Table, mapping: Mapping) -> list[StatedUnit]:
    """Those that are about this table. A mapping may spell a header in its own way."""
    find, given = Headers(table).find, fields_by_column(table, mapping)
    found = []
    for named, unit in units.items():
        column = find(named)
        if column and (column.header in given or column.header not in mapping.ignore):
            field = given.get(column.header, [named])[0]
        elif column is None and mapping.fills(named):
            field, source = named, mapping.fields.get(named)
            column = find(source.column) if source and source.column else None
        else:
            continue
        found.append(StatedUnit(named, field, unit, written_unit(column) if column else None))
    return found


def lacking(files: Iterable[list[StatedUnit]]) -> set[str]:
    """The columns that have no unit in some file. What is stated for them overrules no other."""
    return {it.named for stated in files for it in stated if not it.written}


def by_field(stated: Iterable[StatedUnit]) -> dict[str, str]:
    return {it.field: it.unit for it in stated}


def for_later_files(mapping: Mapping, stated: list[StatedUnit], replacing: bool) -> Mapping:
    """`mapping` with those of the units that can be trusted for the next file of its layout.

    The correction of a header is not among them. Nor is a unit that differs from the one kept for
    an earlier file, unless that file is being replaced: the layout is then known to come in both.
    """
    kept = mapping.with_units(by_field(it for it in stated if not it.corrects))
    before = {name: source.unit for name, source in mapping.fields.items() if source.unit}
    varying = [it for it in stated if not same_unit(before.get(it.field, it.unit), it.unit)]
    return without_units(kept, (it.field for it in varying if not (replacing or it.written)))


def without_units(mapping: Mapping, names: Iterable[str]) -> Mapping:
    fields = dict(mapping.fields)
    for name in fields.keys() & names:
        fields[name] = fields[name].model_copy(update={"unit": None})
    return mapping.model_copy(update={"fields": fields})

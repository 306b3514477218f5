"""What a header says: which field it names, and in which unit."""

from __future__ import annotations

from collections.abc import Iterator

from catalode.mapping.cells.numbers import destination
from catalode.readers.table import Column, Table, written_unit
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.schema.mapping import REPEAT, header_key
from catalode.schema.units.convert import header_splits, split_header, suffix
from catalode.schema.units.parse import parse_unit

"""What a reader adds to the second of two equal headers."""


class Headers:
    """Finds a table's columns by a mapping's spelling of their headers."""

    def __init__(self, table: Table) -> None:
        self.exact = {column.header: column for column in table.columns}
        self.loose: dict[str, list[Column]] = {}
        for column in table.columns:
            for key in {header_key(spelling) for spelling in _spellings(column)}:
                self.loose.setdefault(key, []).append(column)

    def find(self, header: str) -> Column | None:
        near = self.loose.get(header_key(header), [])
        return self.exact.get(header) or (near[0] if len(near) == 1 else None)


def _spellings(column: Column) -> list[str]:
    """A header alone, and with what stands above and below it."""
    header = column.header
    spellings = [header, f"{header} ({column.unit})"] if column.unit else [header]
    return spellings + [f"{column.group} {text}" for text in spellings if column.group]


def stem(name: str, field: Field) -> str:
    """A field's name without the unit that ends it."""
    if not field.unit:
        return name
    ending = suffix(field.unit)
    for tail in (ending, ending.removeprefix("per_")):
        if name.endswith(f"_{tail}"):
            return name.removesuffix(f"_{tail}")
    return split_header(name)[0]


def outlets(collection: Collection, name: str) -> dict[str, Field]:
    """The field, then the others of its family, which take the units that it cannot."""
    names = [name, *collection.columns[name].alternatives]
    for other, alternatives in collection.alternatives.items():
        if name in alternatives:
            names += [other, *alternatives]
    return {each: collection.given[each] for each in names if each in collection.given}


def stated_unit(column: Column, name: str, field: Field) -> str | None:
    """The unit that a column itself gives for a field's values. Nothing is guessed."""
    if not field.unit:
        return None
    if column.unit:
        return column.unit
    header, key = column.header, header_key(column.header)
    if header == name or key in map(header_key, field.bare_aliases):
        return field.unit
    if not parse_unit(field.unit) and key.endswith(header_key(field.unit)):
        return field.unit
    own = key == header_key(name) and stem(name, field) != name
    if own and not header.endswith((")", "]")):
        return field.unit
    return written_unit(column, {header_key(label) for label in _labels(name, field)})


def _labels(name: str, field: Field) -> list[str]:
    return [name, *field.bare_aliases, *field.aliases, stem(name, field)]


class Names:
    """Finds the fields that a header names, by name, alias, or either of them and a unit."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.labels: dict[str, list[tuple[str, str, int]]] = {}
        for name, field in collection.given.items():
            # "Band gap (meV)" is still the field whose alias is "Band gap (eV)".
            measured = field.aliases + field.bare_aliases if field.unit else []
            ranked = [(name, 0), *((alias, 1) for alias in field.bare_aliases + field.aliases)]
            ranked += [(stem(name, field), 2), *((split_header(a)[0], 3) for a in measured)]
            if field.unit and not parse_unit(field.unit):
                ranked += [(f"{label} ({field.unit})", rank) for label, rank in ranked]
            for label, rank in ranked:
                self.labels.setdefault(header_key(label), []).append((name, label, rank))

    def claims(self, column: Column) -> dict[str, tuple[bool, bool]]:
        """The best fields for a column, each with how weak the claim is: unfit unit, other case."""
        found = sorted(self._candidates(column))
        best = {name: score[:2] for score, name in found if score == found[0][0]}
        # Within one family, the cells' units or `--unit` will choose.
        first = next((name for name in self.collection.given if name in best), None)
        if first and best.keys() <= outlets(self.collection, first).keys():
            return {first: best[first]}
        return best

    def _candidates(self, column: Column) -> Iterator[tuple[tuple[bool, bool, int, int], str]]:
        bare = Column(REPEAT.sub("", column.header), column.position, column.unit, column.group)
        readings: list[tuple[str, str | None]] = [(text, None) for text in _spellings(bare)]
        readings += header_splits(bare.header)
        for text, split_unit in readings:
            for name, label, rank in self.labels.get(header_key(text), []):
                field = self.collection.given[name]
                if split_unit and not _takes_unit(field, split_unit):
                    continue
                unit = stated_unit(bare, name, field)
                home = destination(outlets(self.collection, name), unit) if unit else name
                # Case tells symbols apart (T and t, Co and CO), but not words.
                other_case = len(label) <= 2 and text != label
                if home or not other_case:
                    yield (home is None, other_case, bool(split_unit), rank), home or name


def _takes_unit(field: Field, unit: str) -> bool:
    if field.type == "amounts" or (field.numeric and field.unit):
        return True
    parsed = parse_unit(unit)
    return field.numeric and parsed is not None and (parsed.is_share or bool(parsed.basis))

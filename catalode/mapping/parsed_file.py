"""One file, read and normalised against a collection. Nothing here needs a store."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.mapping.headers.match_columns import Needed, choose_mapping, complete_mapping
from catalode.mapping.headers.meaning import stem
from catalode.mapping.normalise import normalise
from catalode.readers import load, read, read_bytes
from catalode.readers.raw_file import loose
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping
from catalode.validation.batch import Batch

_LAYOUT = ("sheet", "table", "header_row", "decimal", "encoding", "article", "gases", "rules")
ADDRESS = r"^\s*[\w.+-]+@[\w-]+(\.[\w-]+)*\.[a-z]{2,}\s*$"


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about a file. Each overrules the mapping's own setting."""

    mapping: Mapping | str | Path | None = None
    """A mapping, its TOML file, or the name of a stored one."""
    sheet: str | Sequence[str] | None = None
    """Several only for `ParsedFile.each_of`."""
    header_row: int | None = None
    decimal: str | None = None
    units: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    table: str | int | Sequence[str | int] | None = None
    """In an article: the table's label, or its number. Several as for `sheet`."""
    article: dict[str, Any] | None = None
    """The fields of `ArticleSettings`."""
    gases: dict[str, float] | None = None

    @property
    def sheets(self) -> list[str]:
        return _several(self.sheet)

    @property
    def tables(self) -> list[str]:
        return _several(self.table)


def _several(given: object) -> list[str]:
    names = given if isinstance(given, list | tuple) else [given]
    return list(dict.fromkeys(str(name) for name in names if name is not None))


@dataclass
class ParsedFile:
    collection: Collection
    table: Table
    mapping: Mapping
    batch: Batch

    @classmethod
    def of(
        cls,
        source: Any,
        collection: Collection,
        mappings: dict[str, Mapping],
        options: ReadOptions,
        needed: Needed = None,
        beside: Sequence[str] = (),
    ) -> ParsedFile:
        """Read a path, a frame, a `Table`, or a file's name and bytes."""
        chosen = _chosen(options.mapping, mappings)
        layout = _layout(chosen, options)
        candidates = [chosen] if chosen else list(mappings.values())
        known = _known_headers(collection, candidates)
        if isinstance(source, Table):
            table = source
        elif isinstance(source, tuple):
            table = read_bytes(*source, known=known, beside=beside, **layout)
        else:
            # A prediction repeats its file's cells, so it needs them as text.
            numbers = _number_headers(collection, candidates) if needed is None else []
            table = read(source, known=known, numbers=numbers, beside=beside, **layout)
        if chosen:
            mapping = complete_mapping(table, collection, chosen)
        else:
            mapping = choose_mapping(table, collection, mappings, needed)
        mapping = mapping.with_units(options.units).model_copy(update=layout)
        return cls(collection, table, mapping, normalise(table, collection, mapping, needed))

    @classmethod
    def each_of(
        cls, source: Any, collection: Collection, mappings: dict[str, Mapping], options: ReadOptions
    ) -> list[ParsedFile]:
        """One reading for each sheet, or each of an article's tables, that `options` names."""
        each = [
            replace(options, sheet=sheet, table=table)
            for sheet in options.sheets or (None,)
            for table in options.tables or (None,)
        ]
        if len(each) > 1 and isinstance(source, str | os.PathLike):
            source = load(Path(source).expanduser())  # standard input can be read only once
        return [cls.of(source, collection, mappings, one, beside=options.sheets) for one in each]

    @property
    def settings(self) -> str:
        """What reads this very file again: the mapping, with the encoding that was found."""
        found = {"encoding": self.table.encoding or self.mapping.encoding}
        return self.mapping.model_copy(update=found).to_toml()

    @property
    def skipped(self) -> pl.DataFrame:
        """The rows that hold no record, whether the reader or the mapping said so."""
        notes = pl.DataFrame(
            list(self.table.skipped.items()), self.batch.skipped.schema, orient="row"
        )
        return pl.concat([notes, self.batch.skipped])

    @property
    def explained(self) -> pl.DataFrame:
        """By line and field, the cells that gave no value although they were not empty."""
        unread = self.batch.findings.filter(severity="error")
        return pl.concat([part.select("line", "field") for part in (self.batch.qualifiers, unread)])

    def placed(self, cells: pl.DataFrame) -> pl.DataFrame:
        """`cells`, by line and field, with each one's row, and its column where that is unusual."""
        rows = self.batch.values.select("line", _own_row="source_row")
        return (
            cells.join(rows, "line")
            .join(self.batch.origins.unique(["line", "field"]), ["line", "field"], "left")
            .with_columns(pl.col("source_row").fill_null(pl.col("_own_row")))
            .drop("_own_row")
        )

    def describe(self, finding: dict[str, Any]) -> str:
        """A placed finding as an error message: file, row, column, cause and remedy."""
        usual = (use.position for use in self.batch.uses if use.field == finding["field"])
        position = finding["position"] if finding["position"] is not None else next(usual, None)
        header = next((c.header for c in self.table.columns if c.position == position), None)
        return f"{self.table.where(finding['source_row'], header)}: {finding['message']}"


def _chosen(given: Mapping | str | Path | None, stored: dict[str, Mapping]) -> Mapping | None:
    if given is None or isinstance(given, Mapping):
        return given
    if given in stored:
        return stored[str(given)]
    if Path(given).suffix or Path(given).is_file():
        return Mapping.from_file(given)
    raise unknown("mapping", str(given), stored)


def _layout(mapping: Mapping | None, options: ReadOptions) -> dict[str, Any]:
    """The settings that a reader takes, from the user or else from the mapping."""
    if len(options.sheets) > 1 or len(options.tables) > 1:
        raise CatalodeError("Only one sheet or table can be read here.")
    kept = mapping.model_dump(include=set(_LAYOUT), exclude_defaults=True) if mapping else {}
    given = {name: getattr(options, name, None) for name in _LAYOUT} | {
        "sheet": next(iter(options.sheets), None),
        "table": next(iter(options.tables), None),
        "article": kept.get("article", {}) | (options.article or {}),
        "gases": kept.get("gases", {}) | (options.gases or {}),
    }
    stated = kept | {name: value for name, value in given.items() if value not in (None, {})}
    if not stated:
        return {}
    checked = Mapping.from_dict({"name": "", **stated}, "The way to read the file")
    return {name: getattr(checked, name) for name in stated}


def _known_headers(collection: Collection, mappings: list[Mapping]) -> list[str]:
    named = (h for n, f in collection.columns.items() for h in (n, *f.aliases, *f.bare_aliases))
    return [*named, *(header for mapping in mappings for header in mapping.known_headers)]


def _number_headers(collection: Collection, mappings: list[Mapping]) -> list[str]:
    """Headers under which only a cell's value can matter, and never its spelling."""
    if collection.private:
        return []
    numbers: list[str] = []
    others: list[str] = []
    for name, kind in collection.given.items():
        sources = [mapping.fields[name] for mapping in mappings if name in mapping.fields]
        headers = [name, stem(name, kind), *kind.aliases, *kind.bare_aliases]
        headers += [header for source in sources for header in source.columns]
        plain = kind.numeric and not any(source.values or source.missing for source in sources)
        (numbers if plain else others).extend(headers)
    spelled = set(map(loose, others))
    return [header for header in numbers if loose(header) not in spelled]


def visible_cells(reading: ParsedFile) -> pl.DataFrame:
    """The table's cells as text. Where a collection has private columns, those are blank, and so
    is an e-mail address that a renamed column or a shifted row has put elsewhere."""
    private = reading.collection.private

    def visible(header: str) -> pl.Series:
        cells = reading.table.frame[header].cast(pl.String)
        if reading.collection.is_private(header):
            return cells.clear(cells.len())
        return cells.set(cells.str.contains(ADDRESS).fill_null(False), None) if private else cells

    return pl.DataFrame([visible(column.header) for column in reading.table.columns])

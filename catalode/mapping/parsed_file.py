"""One file, read and normalised against a collection. Nothing here needs a store."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.mapping.choices import Choices, following
from catalode.mapping.headers.match_columns import Needed, choose_mapping, complete_mapping
from catalode.mapping.headers.meaning import stem
from catalode.mapping.headers.recognise_layout import recognise
from catalode.mapping.normalise import normalise
from catalode.readers import load, named_bytes, read_bytes
from catalode.readers.notation.decimals import Decimals
from catalode.readers.raw_file import loose
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping
from catalode.validation.batch import Batch

_LAYOUT = ("sheet", "table", "header_row", "decimal", "encoding", "article", "gases", "rules")
ADDRESS = r"^\s*[\w.+-]+@[\w-]+(\.[\w-]+)*\.[a-z]{2,}\s*$"


@dataclass(frozen=True, kw_only=True)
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

    def each(self) -> list[ReadOptions]:
        """These options for each of their sheets and tables alone."""
        return [
            replace(self, sheet=sheet, table=table)
            for sheet in self.sheets or (None,)
            for table in self.tables or (None,)
        ]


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
        table, options = read_table(source, collection, mappings, options, needed, beside)
        mapping = mapping_for(table, collection, mappings, options, needed)
        mapping = mapping.with_units(options.units)
        return cls(collection, table, mapping, normalise(table, collection, mapping, needed))

    @classmethod
    def each_of(
        cls, source: Any, collection: Collection, mappings: dict[str, Mapping], options: ReadOptions
    ) -> list[ParsedFile]:
        """One reading for each sheet, or each of an article's tables, that `options` names."""
        each = options.each()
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


def read_table(
    source: Any,
    collection: Collection,
    mappings: dict[str, Mapping],
    options: ReadOptions,
    needed: Needed = None,
    beside: Sequence[str] = (),
) -> tuple[Table, ReadOptions]:
    """The table, and `options` with whatever a stored mapping has said of this layout."""
    if isinstance(source, Table):
        return source, options
    chosen = _chosen(options.mapping, mappings)
    candidates = [chosen] if chosen else list(mappings.values())
    known = _known_headers(collection, candidates)
    # A prediction repeats its file's cells, so it needs them as text. So does a kept source.
    as_text = needed is not None or isinstance(source, tuple)
    numbers = [] if as_text else _number_headers(collection, candidates)
    name, content = named_bytes(source)

    def read(way: ReadOptions) -> Table:
        layout = _layout(chosen, way)
        return read_bytes(name, content, known=known, numbers=numbers, beside=beside, **layout)

    def as_kept(plain: Table | None) -> tuple[Table, ReadOptions] | None:
        for mapping in () if chosen else candidates:
            if (way := _way_of(mapping, options, plain, collection)) != options:
                with suppress(CatalodeError):
                    table = read(way)
                    # Columns that are known by their places alone must all be there, and no more.
                    width = len(mapping.headers) if way.header_row == 0 else 0
                    alike = width in (0, len(table.columns)) or needed is not None
                    if alike and recognise(table, collection, [mapping], needed):
                        return table, way
        return None

    try:
        table = read(options)
    except CatalodeError:
        if kept := as_kept(None):
            return kept
        raise
    return as_kept(table) or (table, options)


def _way_of(
    mapping: Mapping, options: ReadOptions, plain: Table | None, collection: Collection
) -> ReadOptions:
    """A stored header row or encoding is tried only where the `plain` reading leaves room."""
    open_encoding = plain is None or plain.encoding not in (None, "utf-16")
    if mapping.encoding and open_encoding and not options.encoding:
        options = replace(options, encoding=mapping.encoding)
    if mapping.header_row is None or options.header_row is not None:
        return options
    # Any file at all can be read as one that has no header.
    astray = plain is None or (mapping.header_row and not recognise(plain, collection, [mapping]))
    return replace(options, header_row=mapping.header_row) if astray else options


def mapping_for(
    table: Table,
    collection: Collection,
    mappings: dict[str, Mapping],
    options: ReadOptions,
    needed: Needed = None,
) -> Mapping:
    """The named or the recognised mapping, with the layout by which the table was read."""
    chosen = _chosen(options.mapping, mappings)
    if chosen:
        mapping = complete_mapping(table, collection, chosen)
    else:
        mapping = choose_mapping(table, collection, mappings, needed)
        if private := tuple(filter(collection.is_private, table.frame.columns)):
            mapping = following(Choices(private=private), table, collection, mapping)
        mark = mapping.decimal and (Decimals(table.frame).shown or mapping.decimal)
        unused = dict.fromkeys(("sheet", "table", "header_row", "encoding"))
        mapping = mapping.model_copy(update=unused | {"decimal": mark})
    return mapping.model_copy(update=_layout(chosen, options))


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

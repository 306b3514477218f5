"""Fields for the columns that no mapping, name or alias claims. Each reading is announced."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import polars as pl

from catalode.mapping.cells.numbers import destination
from catalode.mapping.headers.likeness import Cells, Likenesses
from catalode.mapping.headers.meaning import Headers, outlets
from catalode.readers.table import Column, Table, written_unit
from catalode.schema.collection import Collection
from catalode.schema.mapping import FieldSource, Mapping, header_key
from catalode.schema.units.convert import same_unit, split_header

DOI = r"10\.\d{4,9}(?:/|%2[fF])[^\s#]"
_PAGE_OF_ARTICLE = r"(\.pdf|/(full|abstract|e?pdf|meta|html)?)$"
_SAMPLE = 2000


class Inferred(FieldSource):
    """A source that was taken on evidence, so that the user is told of it."""

    notice: str = ""
    evidence: str = ""

    @classmethod
    def of(cls, column: Column, name: str, evidence: str, **settings: Any) -> Inferred:
        notice = f'Column "{column.header}" was read as {name}, {evidence}.'
        return cls(column=column.header, notice=notice, evidence=evidence, **settings)


def infer_fields(
    table: Table,
    collection: Collection,
    mapping: Mapping,
    unused: list[Column],
    stored: Iterable[Mapping],
) -> dict[str, FieldSource]:
    """A column is read only as the one field that it surely is, and that no other column is."""
    kin = [each for each in stored if _shares_headers(table, each)]
    likenesses = Likenesses(collection)
    offers: dict[str, list[Inferred]] = {}
    for column in unused:
        cells = table.frame[column.header]
        found = _borrowed(column, cells, collection, kin) or {
            each.field: Inferred.of(column, each.field, f"by its {each.evidence}")
            for each in likenesses.rank(column, cells, named=True)
            if each.sure
        }
        if len(found) == 1:
            ((name, source),) = found.items()
            offers.setdefault(name, []).append(source)
    filled = {*mapping.fields, *((wide.header, wide.value) if (wide := mapping.unpivot) else ())}
    return {name: each[0] for name, each in offers.items() if len(each) == 1 and name not in filled}


def _shares_headers(table: Table, mapping: Mapping) -> bool:
    """Whether a file is in the shorthand of this mapping's layout, though not in the layout."""
    signs = mapping.headers or mapping.columns
    present = sum(found is not None for found in map(Headers(table).find, signs))
    return present > 2 and 2 * present > len(signs)


def _borrowed(
    column: Column, cells: pl.Series, collection: Collection, kin: list[Mapping]
) -> dict[str, Inferred]:
    """How kindred mappings read this header, if they agree and the values bear them out."""
    label, unit = split_header(column.header)[0], written_unit(column)
    readings = [
        (name, source, mapping.name)
        for mapping in kin
        for name, source in mapping.fields.items()
        if source.column and name in collection.given
        if header_key(source.column) in (header_key(column.header), header_key(label))
    ]
    if len({(name, source.unit, source.scale) for name, source, _ in readings}) != 1:
        return {}
    name, source, origin = readings[0]
    field = collection.given[name]
    if unit and not (source.unit and same_unit(unit, source.unit) and source.scale == 1):
        return {}
    if source.unit and destination(outlets(collection, name), source.unit) != name:
        return {}
    sample = Cells(cells)
    if field.numeric != sample.numeric or sample.within(field, source.unit, source.scale) is False:
        return {}
    settings = source.model_dump(include={"unit", "scale", "missing", "values"})
    return {name: Inferred.of(column, name, f"as in the mapping {origin}", **settings)}


def doi_from_links(
    table: Table, collection: Collection, mapping: Mapping, unused: list[Column]
) -> dict[str, FieldSource]:
    """`doi` from the reference's cells that hold one, or from an unused column of such links."""
    field = collection.given.get("doi")
    if "doi" in mapping.fields or field is None or field.type != "doi":
        return {}
    cited = mapping.fields.get("reference")
    reference = Headers(table).find(cited.column) if cited and cited.column else None
    if reference and _with_doi(table.frame[reference.header]).any():
        return {"doi": _extracted(reference)}
    texts = pl.DataFrame([it for c in unused if (it := table.frame[c.header]).dtype == pl.String])
    shares = texts.head(_SAMPLE).select(pl.all().str.contains(DOI).mean())
    linked = [c for c in unused if c.header in shares and (shares[c.header][0] or 0) > 0.5]
    if len(linked) != 1:
        return {}
    # The links that are no DOIs still say which paper a row is from.
    mixed = not _with_doi(texts[linked[0].header]).all() and "reference" in collection.given
    rest = {"reference": FieldSource(column=linked[0].header)} if mixed and not cited else {}
    return {"doi": _extracted(linked[0])} | rest


def _with_doi(cells: pl.Series) -> pl.Series:
    return cells.str.contains(DOI) if cells.dtype == pl.String else pl.Series(dtype=pl.Boolean)


def doi_sql(header: str) -> str:
    """The DOI in each cell that holds exactly one."""
    cell = '"{}"::VARCHAR'.format(header.replace('"', '""'))
    found = f"regexp_replace(regexp_extract({cell}, '{DOI}+'), '{_PAGE_OF_ARTICLE}', '')"
    return f"CASE WHEN len(regexp_extract_all({cell}, '{DOI}')) = 1 THEN {found} END"


def _extracted(column: Column) -> Inferred:
    notice = f'The DOIs in column "{column.header}" were read into doi.'
    return Inferred(sql=doi_sql(column.header), notice=notice, evidence="its cells hold DOIs")

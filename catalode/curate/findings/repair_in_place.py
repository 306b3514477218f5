"""Repairing a finding's row from cells that are typed on the spot.

They are kept as a repair sheet, so the values lead back to what was typed, and the row is read
in the same way whenever it is tried again.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from catalode.curate.findings.listing import Finding, finding, repaired_cells
from catalode.curate.findings.repair_export import read_sheets, typed_rows, with_cells
from catalode.curate.findings.repair_import import repair_source
from catalode.db.edits import stored
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.ingest.repair_cells import OWN_COLUMNS, SHEET_PREFIX
from catalode.util.table_export import add_sheet, workbook
from catalode.util.tabulate import cell_text

_SHOWN = 4


def repair_in_place(
    tx: Transaction, finding_id: int, cells: Mapping[str, str], alike: bool
) -> list[str]:
    found = finding(tx, finding_id)
    changes = _changes(found, cells)
    rows = found.alike if alike else found.alike.filter(finding_id=finding_id)
    if alike and changes.keys() - set(found.headers):
        raise CatalodeError("Only the finding's own cells can be repaired in all rows alike.")
    with tempfile.TemporaryDirectory(prefix="catalode") as folder:
        with workbook(path := Path(folder, f"repair-{tx.revision}.xlsx")) as book:
            for (source_id,), part in rows.partition_by("source_id", as_dict=True).items():
                add_sheet(book, f"{SHEET_PREFIX}{source_id}", _sheet(tx, source_id, part, changes))
        notices = [notice for sheet in read_sheets(path) for notice in repair_source(tx, sheet)]
    if not _has_effect(tx):
        raise CatalodeError("\n".join(notices) or "No field is read from the changed cells.")
    count = rows.n_unique(["source_id", "source_row"])
    place = f"{found.line['file']}, row {found.line['source_row']}"
    place += f" and {count - 1:,} more" * (count > 1)
    before = dict(found.cells.select("header", "text").rows())
    typed = (f'{header} "{before[header] or ""}" to "{text}"' for header, text in changes.items())
    tx.detail = f"{place}: mended {', '.join(typed)}"
    return [f"{tx.detail}.", *_as_read(tx, found.line["collection"]), *notices]


def _changes(found: Finding, cells: Mapping[str, str]) -> dict[str, str]:
    texts = dict(found.cells.select("header", "text").rows())
    if not texts:
        raise CatalodeError(
            "This finding is in no row of a file. Correct its record with `catalode curate`."
        )
    for header in sorted(cells.keys() - texts.keys()):
        raise unknown(f"column of {found.line['file']} named", header, texts)
    changes = {
        header: text.strip()
        for header, text in cells.items()
        if text.split() != (texts[header] or "").split()
    }
    if not changes:
        raise CatalodeError("No cell has been changed. If the row is right, waive the finding.")
    return changes


def _sheet(
    tx: Transaction, source_id: int, findings: pl.DataFrame, changes: Mapping[str, str]
) -> pl.DataFrame:
    """The changed columns, and the earlier repairs that must be read together with them."""
    sql = """SELECT field FROM _store.column_uses JOIN _store.source_columns
             USING (source_id, position) WHERE rev_to IS NULL AND source_id = ? AND header IN ?"""
    fields = tx.frame(sql, source_id, list(changes))["field"].implode()
    earlier = repaired_cells(tx, findings)
    earlier = earlier.filter(pl.col("field").is_null() | pl.col("field").is_in(fields))
    rows = with_cells(typed_rows(tx, source_id, findings), earlier)
    rows = rows.with_columns(
        pl.lit(text or None, pl.String).alias(h) for h, text in changes.items()
    )
    wanted = {*OWN_COLUMNS, *changes, *earlier["header"]}
    return pl.DataFrame([column for column in rows if column.name in wanted])


def _has_effect(tx: Transaction) -> bool:
    """Whether more has been stored than the sheet itself."""
    tables = ("_store.findings", "_store.origins", "record_versions")
    sql = " OR ".join(f"EXISTS (FROM {it} WHERE $1 IN (rev_from, rev_to))" for it in tables)
    return bool(tx.value(f"SELECT {sql}", tx.revision))


def _as_read(tx: Transaction, collection_name: str) -> list[str]:
    """What the new cells have given the first of their records."""
    cells = tx.frame(
        """SELECT DISTINCT record_id, field FROM _store.origins WHERE rev_from = ? AND by_hand
           QUALIFY record_id = min(record_id) OVER () ORDER BY ALL""",
        tx.revision,
    )
    collection = tx.collection(collection_name)
    values = [
        f"{name} = {cell_text(record[name])} {collection.columns[name].unit or ''}".strip()
        for record in stored(tx, collection, cells).to_dicts()
        for name in cells["field"].head(_SHOWN)
        if record[name] is not None
    ]
    return [f"Record {cells[0, 0]} has {', '.join(values)}."] if values else []

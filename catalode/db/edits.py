"""Changing stored records: propose edits, see what they would break, then apply them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.retractions import RETRACTED, citing, retracted_papers, retraction_errors
from catalode.db.tables import PUBLICATIONS, RECORD_COLUMNS, held_at, records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.validation.checks import validate
from catalode.validation.derive import COMPUTED, as_given

CELL = ["record_id", "field"]
_SAME_FINDING = [*CELL, "severity", "cause", "message"]
_ROUNDING = 1e-11
"""Relative. The same arithmetic differs by less, as rows are taken singly or together."""
_NO_CELLS = pl.Schema({"record_id": pl.Int64(), "field": pl.String()})


@dataclass
class Edits:
    """New values for some fields of some records. Every frame has `record_id`."""

    values: pl.DataFrame
    cells: pl.DataFrame = field(default_factory=_NO_CELLS.to_frame)
    """The fields that `values` sets, with the source, row and position of each, if it has them."""
    qualifiers: pl.DataFrame = field(default_factory=_NO_CELLS.to_frame)
    findings: pl.DataFrame = field(default_factory=_NO_CELLS.to_frame)
    by_hand: bool = False
    """Whether a person chose these values. They then outlast any change of the sources."""

    def without(self, records: pl.DataFrame) -> "Edits":
        parts = (self.values, self.cells, self.qualifiers, self.findings)
        values, cells, qualifiers, findings = (
            it.join(records, "record_id", "anti") for it in parts
        )
        return Edits(values, cells, qualifiers, findings, self.by_hand)


@dataclass
class Proposal:
    """Records as they would be stored, and what the checks find in them."""

    collection: Collection
    edits: Edits
    before: pl.DataFrame
    """Those of the records that the store holds, as it holds them."""
    records: pl.DataFrame
    findings: pl.DataFrame
    new_findings: pl.DataFrame

    @property
    def errors(self) -> pl.DataFrame:
        """The errors that the records do not have already."""
        return self.new_findings.filter(severity="error")

    def without(self, records: pl.DataFrame) -> "Proposal":
        if records.is_empty():
            return self
        parts = (self.before, self.records, self.findings, self.new_findings)
        kept = (part.join(records, "record_id", "anti") for part in parts)
        return Proposal(self.collection, self.edits.without(records), *kept)


def stored(
    reader: ReadSession,
    collection: Collection,
    ids: pl.DataFrame | None = None,
    at: int | None = None,
) -> pl.DataFrame:
    """Whole rows of the records table, now or `at` a revision: those in `ids`, or all."""
    columns = ", ".join(map(quote, [*RECORD_COLUMNS, *collection.columns]))
    held = "rev_to IS NULL" if at is None else held_at(at)
    sql = f"SELECT {columns} FROM _store.{records_table(collection.name)} WHERE {held}"
    if ids is None:
        rows = reader.frame(sql)
    else:
        rows = reader.frame(f"{sql} AND record_id IN (FROM _ids)", _ids=ids.select("record_id"))
    return rows if rows["record_id"].is_sorted() else rows.sort("record_id")


def aligned(rows: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """The row of each record of `ids`, in that order. It is null where `rows` has none."""
    if rows["record_id"].equals(ids["record_id"]):
        return rows
    return ids.select("record_id").join(rows, "record_id", "left", maintain_order="left")


def attached_to(reader: ReadSession, table: str, ids: pl.DataFrame) -> pl.DataFrame:
    """The current rows of a side table that belong to these records."""
    return reader.frame(
        f"SELECT * EXCLUDE (rev_from, rev_to) FROM _store.{table} "
        "WHERE rev_to IS NULL AND record_id IN (SELECT record_id FROM _ids)",
        _ids=ids.select("record_id"),
    )


def corrections(reader: ReadSession, ids: pl.DataFrame) -> pl.DataFrame:
    """The cells of these records that a person has set, each with what it was `as_read`."""
    return reader.frame(
        """SELECT DISTINCT record_id, field, as_read FROM _store.origins
           WHERE rev_to IS NULL AND by_hand AND record_id IN (FROM _ids)""",
        _ids=ids.select("record_id"),
    ).sort(CELL)


def propose(
    reader: ReadSession,
    collection: Collection,
    edits: Edits,
    base: pl.DataFrame | None = None,
    before: pl.DataFrame | None = None,
) -> Proposal:
    """Lay `edits` over the records, or over `base`, and derive and check the result.

    `before` spares a query where the caller has these records as they are stored.
    """
    if before is None:
        before = stored(reader, collection, edits.values if base is None else base)
    if base is None:
        base = as_given(collection, before)
    new = aligned(edits.values, base)
    edited = base.with_columns(
        pl.when(pl.col("record_id").is_in(cells["record_id"].implode()))
        .then(new[name].cast(base.schema[name]))
        .otherwise(name)
        .alias(name)
        for (name,), cells in edits.cells.partition_by("field", as_dict=True).items()
    )
    kept_bounds = attached_to(reader, "qualifiers", base).join(edits.cells, CELL, "anti")
    explained = pl.concat([kept_bounds.select(CELL), edits.qualifiers.select(CELL)])
    records, findings = validate(
        collection,
        edited.with_columns(line="record_id"),
        reader.lookups(collection),
        explained.rename({"record_id": "line"}),
    )
    findings = pl.concat([findings, retraction_errors(reader, collection, records)])
    findings = findings.rename({"line": "record_id"})
    known = attached_to(reader, "findings", base)
    new_findings = findings.join(known, _SAME_FINDING, "anti", nulls_equal=True)
    records = _steadied(collection, records.drop("line"), before)
    return Proposal(collection, edits, before, records, findings, new_findings)


def _steadied(collection: Collection, records: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """A computed number that differs from the stored one only by rounding stays as it is stored."""
    held = aligned(before, records)

    def steady(name: str) -> pl.Expr:
        same = (pl.col(name) - held[name]).abs() <= _ROUNDING * held[name].abs()
        if name in collection.given:
            same &= pl.col(COMPUTED).str.contains(f",{name},", literal=True)
        return pl.when(same).then(held[name]).otherwise(name).alias(name)

    return records.with_columns(
        steady(name)
        for name, it in collection.columns.items()
        if it.type == "number" and (name in collection.fillable or name not in collection.given)
    )


def apply(tx: Transaction, proposal: Proposal) -> None:
    """Store a proposal. A record that it leaves as it was gets no new version."""
    collection, edits, records = proposal.collection, proposal.edits, proposal.records
    before = aligned(proposal.before, records)
    differs = pl.any_horizontal(pl.col(name).ne_missing(before[name]) for name in before.columns)
    changed = records.filter(differs)
    changed = _with_dropped_fields(tx, collection, changed)
    tx.retire(records_table(collection.name), changed.select("record_id"))
    tx.add(records_table(collection.name), changed)

    cells = edits.cells.select(CELL)
    origins = edits.cells.drop("by_hand", "as_read", strict=False)
    if edits.by_hand:
        origins = origins.join(_as_read(tx, proposal), CELL).with_columns(by_hand=True)
    elif "position" in origins:  # A value in its usual cell of the record's own row needs no entry.
        usual = records.select(
            "record_id", "source_id", "source_row", position=pl.lit(None, pl.Int64)
        )
        origins = origins.join(usual, usual.columns, "anti", nulls_equal=True)
    for table, rows in (("origins", origins), ("qualifiers", edits.qualifiers)):
        tx.retire(table, cells)
        tx.add(table, rows)
    tx.retire("findings", cells.with_columns(stage=pl.lit("cell")))
    add_findings(tx, collection, edits.findings.with_columns(stage=pl.lit("cell")))

    known = attached_to(tx, "findings", records).filter(stage="check")
    mended = known.join(proposal.findings, _SAME_FINDING, "anti", nulls_equal=True)
    tx.retire("findings", mended.select("finding_id"))
    add_findings(tx, collection, _placed(tx, proposal.new_findings, records))


def _as_read(reader: ReadSession, proposal: Proposal) -> pl.DataFrame:
    """What the sources gave in each edited cell, as text, whatever has been corrected before."""
    cells = proposal.edits.cells.select(CELL)
    given = as_given(proposal.collection, proposal.before)
    earlier = corrections(reader, cells).join(cells, CELL, "semi")
    first = (
        given.select("record_id", field=pl.lit(name), as_read=pl.col(name).cast(pl.String))
        for name in cells["field"].unique()
    )
    return pl.concat([earlier, *(it.join(earlier, CELL, "anti") for it in first)])


def _with_dropped_fields(
    reader: ReadSession, collection: Collection, records: pl.DataFrame
) -> pl.DataFrame:
    """A field that has left the definition keeps its given values, for the day that it returns."""
    table = f"_store.{records_table(collection.name)}"
    known = {*records.columns, "rev_from", "rev_to"}
    dropped = [name for name in reader.connection.sql(f"FROM {table}").columns if name not in known]
    if not dropped or records.is_empty():
        return records
    given = (
        f"if(contains(_computed, ',{name},'), NULL, {quote(name)}) AS {quote(name)}"
        for name in dropped
    )
    latest = reader.frame(
        f"SELECT record_id, {', '.join(given)} FROM {table} WHERE record_id IN (FROM _ids) "
        "QUALIFY rev_from = max(rev_from) OVER (PARTITION BY record_id)",
        _ids=records.select("record_id"),
    )
    return records.join(latest, "record_id", "left", maintain_order="left")


def _placed(reader: ReadSession, findings: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Findings of the checks, each at the cell of the file that gave its field."""
    if findings.is_empty():
        return findings
    return reader.frame(
        """SELECT f.*, 'check' AS stage, o.position,
                  coalesce(o.source_id, r.source_id) AS source_id,
                  coalesce(o.source_row, r.source_row) AS source_row,
                  if(o.source_id <> r.source_id, NULL, r._line) AS line
           FROM _found f JOIN _records r ON r.record_id = f.record_id
           LEFT JOIN _store.origins o
               ON o.record_id = f.record_id AND o.field = f.field AND o.rev_to IS NULL
               AND o.source_id IN (SELECT source_id FROM sources WHERE kind = 'file')
           ORDER BY f.record_id, f.field, f.cause""",
        _found=findings,
        _records=records.select("record_id", "source_id", "source_row", "_line"),
    )


def add_findings(tx: Transaction, collection: Collection, findings: pl.DataFrame) -> None:
    """A finding's `stage` is "cell" if reading found it, and "check" if each change looks again."""
    if findings.height:
        numbered = findings.with_columns(tx.new_ids("finding_id", findings.height))
        tx.add("findings", numbered, collection=collection.name)


def remove(tx: Transaction, collection: Collection, ids: pl.DataFrame) -> None:
    """Retire records that the sources no longer give."""
    for table in (records_table(collection.name), "origins", "qualifiers", "findings"):
        tx.retire(table, ids.select("record_id"))


def delete(tx: Transaction, collection: Collection, ids: pl.DataFrame) -> None:
    """Retire records by a curator's decision, which keeps out every row that repeats them.

    Where `ids` have `merged_into` and `merged_at`, that lasts only while that record stands.
    """
    remove(tx, collection, ids)
    tx.add("deletions", ids.select("record_id", "^merged_(into|at)$").unique(maintain_order=True))


def recheck(tx: Transaction, collection: Collection, once_derived: Iterable[str] = ()) -> None:
    """Derive and check every record again, after its definition or a lookup has changed.

    What stands in the `once_derived` fields came from no source, and goes.
    """
    before = stored(tx, collection)
    base = as_given(collection, before)
    base = base.with_columns(base[name].clear(base.height) for name in once_derived)
    apply(tx, propose(tx, collection, Edits(base.select("record_id")), base, before))


def recheck_dependents(tx: Transaction, changed: str) -> None:
    for collection in tx.collections().values():
        if changed in collection.lookups:
            recheck(tx, collection)
            recheck_dependents(tx, collection.name)
        elif changed == PUBLICATIONS and not collection.lookup:
            marked = "SELECT record_id FROM _store.findings WHERE rev_to IS NULL AND cause = ?"
            ids = [citing(tx, collection, retracted_papers(tx)), tx.frame(marked, RETRACTED)]
            if (edits := Edits(pl.concat(ids).drop_nulls().unique())).values.height:
                apply(tx, propose(tx, collection, edits))


def check_keys(reader: ReadSession, collection: Collection) -> None:
    """Refuse a change that leaves two records with one key."""
    if not collection.key:
        return
    key = ", ".join(map(quote, collection.key))
    whole = " AND ".join(f"{quote(name)} IS NOT NULL" for name in collection.key)
    if records := reader.value(
        "SELECT min(record_id) || ' and ' || max(record_id) "
        f"FROM _store.{records_table(collection.name)} "
        f"WHERE rev_to IS NULL AND {whole} GROUP BY {key} HAVING count(*) > 1 LIMIT 1"
    ):
        raise CatalodeError(
            f"Records {records} would have the same {', '.join(collection.key)}, which is the key "
            f"of {collection.name}. Correct or delete one of them with `catalode curate`."
        )

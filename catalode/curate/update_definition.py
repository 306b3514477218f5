"""Changing a collection's definition. Records stay, whatever the new rules say of them."""

from collections.abc import Sequence

import polars as pl

from catalode.db.edits import (
    CELL,
    apply,
    attached_to,
    check_keys,
    propose,
    recheck,
    recheck_dependents,
    stored,
)
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.fold import fold
from catalode.ingest.duplicates.taken import reread_cells, taken_from
from catalode.ingest.insert import land_again
from catalode.ingest.install_collection import install
from catalode.ingest.merge_by_key import records_fed_by
from catalode.ingest.settle import settle_records
from catalode.ingest.sources import StoredSource, note_reading, read_again
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle
from catalode.validation.derive import as_given


def update_collection(tx: Transaction, bundle: Bundle, read_anew: Sequence[str] = ()) -> list[str]:
    """`read_anew` are fields for which the kept sources' readings have been changed."""
    new = bundle.collection
    old = tx.collection(new.name)
    install(tx, bundle)
    if once_derived := [name for name in new.given if name in old.columns.keys() - old.given]:
        recheck(tx, new, once_derived)
    reread = [
        name
        for name, field in new.given.items()
        if name not in old.given or field.vocabulary != old.given[name].vocabulary
    ]
    sources = "SELECT source_id FROM sources WHERE collection = ? AND kind IN ('file', 'seed')"
    added = [name for name in reread if name not in old.given]
    for (source_id,) in tx.rows(sources, new.name) if reread or read_anew else []:
        kept = read_again(tx, source_id, reread)
        if read_anew:  # The conversions that the old reading recorded go with it.
            tx.retire("readings", pl.DataFrame({"source_id": [source_id]}))
        note_reading(tx, kept)
        refill(tx, kept, [*reread, *read_anew])
        _part_duplicates(tx, kept, added)
    settled = settle_records(tx, new) if read_anew else []
    if read_anew or reread != added:
        settled += _fold_changed(tx, new)
    recheck(tx, new)
    check_keys(tx, new)
    errors = tx.value(
        "SELECT count(DISTINCT record_id) FROM findings WHERE severity = 'error' AND revision = ?",
        tx.revision,
    )
    recheck_dependents(tx, new.name)
    tx.detail = f"updated collection {new.name}"
    notices = settled + [
        f"{name} leaves the view. Its values stay in the history."
        for name in old.given
        if name not in new.columns
    ]
    if errors:
        notices.append(
            f"{errors:,} records break a rule. They stay, with a finding, and are left out of "
            "training until they are corrected or the finding is waived."
        )
    return notices


def refill(tx: Transaction, kept: StoredSource, fields: list[str]) -> None:
    """Have the values that came from a source's cells say what those say now."""
    _fill_from(tx, kept, fields)
    _refill_merged(tx, kept, fields)


def _fill_from(tx: Transaction, kept: StoredSource, fields: list[str]) -> None:
    """Give these fields what a kept source says, except where a curator or another source has."""
    collection, source_id = kept.reading.collection, kept.source_id
    records = records_fed_by(tx, kept)
    others = attached_to(tx, "origins", records).filter(pl.col("source_id").ne_missing(source_id))
    cells = kept.filled_cells().filter(pl.col("field").is_in(fields)).join(records, "line")
    cells = cells.sort("line").unique(CELL, keep="first")
    by_hand = others.filter("by_hand").drop("as_read")
    by_hand = by_hand.join(kept.as_read(cells.join(by_hand, CELL, "semi")), CELL)
    tx.retire("origins", by_hand.select(CELL))
    tx.add("origins", by_hand)
    if (cells := cells.join(others, CELL, "anti")).height:
        base = as_given(collection, stored(tx, collection, cells))
        bounds = kept.lines.select("_bounds", _line="line", source_id=pl.lit(source_id, pl.Int64))
        base = base.update(
            bounds, ["source_id", "_line"], include_nulls=True, maintain_order="left"
        )
        apply(tx, propose(tx, collection, reread_cells(tx, kept, cells), base))


def _refill_merged(tx: Transaction, kept: StoredSource, fields: list[str]) -> None:
    """A value that a merge took from a cell of this source goes on saying what that cell says."""
    cells = taken_from(tx, kept).filter(pl.col("field").is_in(fields))
    if (
        cells.height
        and (cells := cells.join(kept.filled_cells(), ["line", "field"], "semi")).height
    ):
        apply(tx, propose(tx, kept.reading.collection, reread_cells(tx, kept, cells, by_hand=True)))


def _fold_changed(tx: Transaction, collection: Collection) -> list[str]:
    """Records of two sources may say the same, now that their cells are read in another way."""
    sql = f"SELECT record_id FROM _store.{records_table(collection.name)} WHERE rev_from = ?"
    folded = fold(tx, collection, tx.frame(sql, tx.revision))
    return [f"{folded:,} records have become duplicates of others."] * bool(folded)


def _part_duplicates(tx: Transaction, kept: StoredSource, fields: list[str]) -> None:
    """A row that was taken for a duplicate is none if a new field tells it from its record."""
    collection, values = kept.reading.collection, kept.reading.batch.values
    fields = [name for name in fields if name in values]
    twins = tx.frame(
        "SELECT line, record_id FROM _store.set_aside WHERE source_id = ? AND rev_to IS NULL "
        "AND fate = 'duplicate'",
        kept.source_id,
    )
    if not fields or twins.is_empty():
        return
    records = as_given(collection, stored(tx, collection, twins))
    ours, theirs = (pl.col(fields).name.prefix(side) for side in ("_row ", "_record "))
    both = twins.join(values.select("line", ours), "line")
    both = both.join(records.select("record_id", theirs), "record_id")
    differs = (pl.col(f"_row {name}") != pl.col(f"_record {name}") for name in fields)
    if (parted := both.filter(pl.any_horizontal(differs))).height:
        land_again(tx, kept, parted)

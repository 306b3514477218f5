"""Making one record of several reports. Each value goes on leading to its own source cell."""

from collections.abc import Mapping, Sequence

import polars as pl

from catalode.db.edits import (
    CELL,
    Edits,
    apply,
    attached_to,
    check_keys,
    delete,
    propose,
    recheck_dependents,
    stored,
)
from catalode.db.repeats.pairs import find_disputes, find_repeats, with_firsts
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given

RULES = ("first", "last", "fullest")
_SHOWN = 5


def merge(
    tx: Transaction,
    collection: Collection,
    records: Sequence[int],
    keep: str | int,
    combine: bool,
    take: Mapping[str, int],
    disagreeing: bool,
) -> list[str]:
    """Merge these `records`, or else each set of repeats. `Store.merge` explains the rest."""
    sets = _named(collection, records, take) if records else _found(tx, collection, disagreeing)
    if not records and (take or isinstance(keep, int)):
        raise CatalodeError("Name the records to merge, or keep by a rule such as first.")
    if sets.is_empty():
        return [f"{collection.name} has no repeats to merge."]
    reports = as_given(collection, stored(tx, collection, sets))
    for record in set(records) - set(reports["record_id"]):
        raise CatalodeError(f"{collection.name} has no record {record}.")
    filled = _filled(tx, collection, reports)
    ranked = _ranked(sets.join(reports.select("record_id", "source_id"), "record_id"), filled, keep)

    givers = filled.join(ranked, "record_id").sort("rank").unique(["kept", "field"], keep="first")
    if not combine:
        givers = givers.filter(pl.col("record_id") == pl.col("kept"))
    if take:
        taken = pl.DataFrame({"field": list(take), "record_id": list(take.values())})
        givers = pl.concat([taken.join(ranked, "record_id"), givers], how="diagonal")
        givers = givers.unique(["kept", "field"], keep="first")
    moved = givers.filter(pl.col("record_id") != pl.col("kept")).select(*CELL, "kept")
    gone, notices = ranked.filter(pl.col("rank") > 0), []
    if moved.height:
        proposal = propose(tx, collection, _edits(tx, reports, moved))
        refused = proposal.errors.unique("record_id", maintain_order=True)
        notices = [
            f"Record {record} and its repeats stay apart: {message}"
            for record, message in refused.select("record_id", "message").head(_SHOWN).rows()
        ]
        if records and notices:
            raise CatalodeError(f"{notices[0]} Keep one of them, or take other values.")
        gone = gone.join(refused.select(kept="record_id"), "kept", "anti")
        apply(tx, proposal.without(refused))
    delete(tx, collection, gone.select("record_id", merged_into="kept", merged_at=tx.revision))
    check_keys(tx, collection)
    recheck_dependents(tx, collection.name)

    merged = (
        ", ".join(map(str, gone["record_id"])) if records else f"{gone.height:,} of the repeats"
    )
    into = f"record {ranked[0, 'kept']}" if records else "the records that stay"
    tx.detail = f"{collection.name}: merged {merged} into {into}"
    lost = filled.join(gone, "record_id").join(givers, ["kept", "field"], "anti")
    if lost.height:
        fields = ", ".join(lost["field"].unique().sort())
        notices.append(
            f"{lost.height:,} values ({fields}) stood only in the records that go. "
            "--combine keeps such values."
        )
    return [f"Merged {merged} into {into}.", *notices]


def _named(collection: Collection, records: Sequence[int], take: Mapping[str, int]) -> pl.DataFrame:
    if len(set(records)) < 2:
        raise CatalodeError("Name at least two records to merge.")
    for name, record in take.items():
        if name not in collection.given:
            raise unknown(
                f"field of {collection.name} that sources give, named", name, collection.given
            )
        if record not in records:
            raise CatalodeError(f"{name} cannot come from {record}, which is not being merged.")
    return pl.DataFrame({"record_id": sorted(set(records))}).with_columns(first=min(records))


def _found(tx: Transaction, collection: Collection, disagreeing: bool) -> pl.DataFrame:
    pairs = with_firsts(find_repeats(tx, collection))
    if disagreeing:
        disputes = with_firsts(find_disputes(tx, collection))
        sets = pairs.join(disputes, "record_id", "left", suffix="_disputed")
        # A record whose results show it to repeat another experiment is in no dispute.
        parted = sets.filter(pl.col("first_disputed").n_unique().over("first") > 1)
        disputes = disputes.join(parted.select(first="first_disputed"), "first", "anti")
        pairs = pl.concat([pairs.join(disputes, "record_id", "anti"), disputes])
    return pairs


def _filled(tx: Transaction, collection: Collection, reports: pl.DataFrame) -> pl.DataFrame:
    """The cells that hold a value, a range or a bound."""
    has = reports.select("record_id", pl.col(list(collection.given)).is_not_null())
    values = has.unpivot(index="record_id", variable_name="_field", value_name="_has")
    values = values.filter("_has").select("record_id", field="_field")
    return pl.concat([values, attached_to(tx, "qualifiers", reports).select(CELL)]).unique()


def _ranked(sets: pl.DataFrame, filled: pl.DataFrame, keep: str | int) -> pl.DataFrame:
    """Each record's `rank` in its set, and the one of rank 0, which is `kept`."""
    source, record = pl.col("source_id"), pl.col("record_id")
    if isinstance(keep, int):
        if keep not in sets["record_id"]:
            raise CatalodeError(f"Record {keep} is not among those to merge.")
        best = record != keep
    elif keep.startswith("source:") and keep[7:].isdecimal():
        if int(keep[7:]) not in sets["source_id"]:
            raise CatalodeError(f"None of the reports is from {keep}. See `catalode sources`.")
        best = source != int(keep[7:])
    elif keep in RULES:
        best = {"first": source, "last": -source, "fullest": -pl.col("len").cast(pl.Int64)}[keep]
    else:
        raise unknown("rule", keep, [*RULES, "source:ID"])
    ordered = sets.join(filled.group_by("record_id").len(), "record_id").sort(best, source, record)
    return ordered.select(
        record, rank=pl.int_range(pl.len()).over("first"), kept=record.first().over("first")
    )


def _edits(tx: Transaction, reports: pl.DataFrame, moved: pl.DataFrame) -> Edits:
    """The `moved` cells as edits of the kept records, with all that is known of each."""

    def of_kept(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(moved, CELL).with_columns(record_id="kept").drop("kept")

    values = moved.select(record_id=pl.col("kept").unique())
    for (name,), cells in moved.partition_by("field", as_dict=True).items():
        given = cells.join(reports.select("record_id", _value=name), "record_id")
        given = given.select(pl.col("_value").alias(name), record_id="kept")
        values = values.join(given, "record_id", "left")
    elsewhere = attached_to(tx, "origins", moved)
    own_row = moved.select(CELL).join(elsewhere, CELL, "anti")
    own_row = own_row.join(reports.select("record_id", "source_id", "source_row"), "record_id")
    findings = (
        attached_to(tx, "findings", moved).filter(stage="cell").drop("finding_id", "collection")
    )
    return Edits(
        values,
        of_kept(pl.concat([elsewhere, own_row], how="diagonal")),
        of_kept(attached_to(tx, "qualifiers", moved)),
        of_kept(findings),
        by_hand=True,
    )

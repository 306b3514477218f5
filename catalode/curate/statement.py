"""A curator's UPDATE or DELETE. It runs as a SELECT, whose values are read like cells."""

from collections.abc import Container
from dataclasses import replace

import polars as pl
from sqlglot import exp

from catalode.curate.retract import follow_marks
from catalode.db.edits import (
    CELL,
    apply,
    attached_to,
    check_keys,
    delete,
    propose,
    recheck_dependents,
    stored,
)
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.sources import StoredSource
from catalode.mapping.normalise import CURATED
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.readers.table import Column, Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import FieldSource, Mapping
from catalode.util.sql_sandbox import sql_errors
from catalode.util.sql_tree import parse
from catalode.validation.derive import as_given, inputs_of

_WHERE = "The statement"
_SHOWN = 10


def curate(tx: Transaction, statement: str) -> list[str]:
    """Carry the statement out, and give what there is to tell the curator."""
    tree = parse(statement.strip().rstrip(";"), _WHERE)
    if not isinstance(tree, exp.Update | exp.Delete) or not isinstance(tree.this, exp.Table):
        raise CatalodeError(
            "`curate` takes one UPDATE or DELETE. New records come by `ingest` or `record add`, "
            "and queries by `sql`."
        )
    collection = tx.collection(tree.this.name.lower())
    assignments = _assignments(tree, collection)
    with sql_errors(_WHERE):
        rows = tx.frame(_as_select(tree, assignments)).unique().sort("record_id")
    if rows.is_empty():
        return ["No record matches."]
    if (ambiguous := rows.filter(pl.col("record_id").is_duplicated())).height:
        raise CatalodeError(f"{_WHERE} gives record {ambiguous[0, 0]} several different values.")
    notices = []
    if assignments:
        relative = {
            name
            for name, value in assignments.items()
            if any(column.name.lower() == name for column in value.find_all(exp.Column))
        }
        notices = update(tx, collection, rows, relative)
    else:
        delete(tx, collection, rows)
    recheck_dependents(tx, collection.name)
    tx.detail = statement.strip()
    return notices


def _assignments(tree: exp.Update | exp.Delete, collection: Collection) -> dict[str, exp.Expr]:
    assignments = {}
    for item in tree.expressions:
        if not isinstance(item, exp.EQ) or not isinstance(item.this, exp.Column):
            raise CatalodeError(f"{_WHERE}: write each change as field = value, not {item.sql()}.")
        name = item.this.name.lower()
        check_settable(collection, name)
        if name in assignments:
            raise CatalodeError(f"{_WHERE} sets {name} twice.")
        assignments[name] = item.expression
    if isinstance(tree, exp.Update) and not assignments:
        raise CatalodeError(f"{_WHERE} sets nothing. Write UPDATE ... SET field = value WHERE ...")
    return assignments


def check_settable(collection: Collection, name: str) -> None:
    collection.field(name)
    if name not in collection.given:
        inputs = [
            n
            for step in collection.steps
            if name in step.fields
            for n in inputs_of(step, collection)
        ]
        raise CatalodeError(
            f"{name} is derived from {', '.join(inputs)}. Change those, and it follows."
        )


def _as_select(tree: exp.Update | exp.Delete, assignments: dict[str, exp.Expr]) -> str:
    understood = ("this", "expressions", "where", "with_", "from_", "using")
    if other := [name for name, part in tree.args.items() if part and name not in understood]:
        raise CatalodeError(f"{_WHERE} cannot have {other[0].upper()}. Choose records with WHERE.")
    columns = (value.as_(name, quoted=True) for name, value in assignments.items())
    select = exp.select(exp.column("record_id", tree.this.alias_or_name), *columns).from_(tree.this)
    joined = [tree.args["from_"].this] if tree.args.get("from_") else tree.args.get("using") or []
    select.set("joins", [exp.Join(this=table) for table in joined])
    for clause in ("where", "with_"):
        select.set(clause, tree.args.get(clause))
    return select.sql("duckdb")


def update(
    tx: Transaction,
    collection: Collection,
    rows: pl.DataFrame,
    relative: Container[str] = (),
    reading: ParsedFile | None = None,
) -> list[str]:
    """Give records the values in `rows`, of which the caller may have the `reading` already.

    A `relative` field was set from itself, as in `x = 2 * x`. Where that leaves its value as it
    was, so are its range, its uncertainty and its being computed.
    """
    reading = reading or as_reading(collection, rows.drop("record_id"), _WHERE, b"")
    batch = reading.batch
    lines = batch.values.with_columns(rows["record_id"])
    refuse(batch.findings.filter(pl.col("severity") != "note").join(lines, "line"))
    # A value in another kind of unit goes to another field, and leaves the named one empty.
    named = rows.columns[1:]
    others = [name for name in collection.given if name in lines and name not in named]
    lines = lines.with_columns(pl.lit(None).alias(name) for name in named if name not in lines)

    shown = stored(tx, collection, rows)
    given, qualifiers = as_given(collection, shown), attached_to(tx, "qualifiers", rows)
    ids, changing, notices = lines.select("line", "record_id"), [], []
    for name in [*named, *others]:
        had, has = (
            ids[key].is_in(it.filter(field=name)[key].implode())
            for key, it in (("record_id", qualifiers), ("line", batch.qualifiers))
        )
        if name in others:
            differs = lines[name].is_not_null() | has
        elif name in relative:
            differs = lines[name].ne_missing(shown[name]) | has
            if ranges := (had & ~differs & shown[name].is_null()).sum():
                notices.append(f"{ranges:,} ranges or bounds of {name} stay as they are.")
        else:
            differs = lines[name].ne_missing(given[name]) | has | had
        changing.append(ids.filter(differs).with_columns(field=pl.lit(name)))
    if (cells := pl.concat(changing)).height:
        edits = StoredSource(0, reading).edits(cells)
        edits = replace(
            edits, cells=cells.select(CELL), findings=edits.findings.clear(), by_hand=True
        )
        proposal = propose(
            tx,
            collection,
            edits,
            before=shown.join(cells, "record_id", "semi", maintain_order="left"),
        )
        refuse(proposal.errors)
        apply(tx, proposal)
        check_keys(tx, collection)
        notices += follow_marks(tx, collection)
    return notices


def as_reading(
    collection: Collection, values: pl.DataFrame, name: str, content: bytes
) -> ParsedFile:
    """Typed values as a table whose every column is in its field's own unit."""
    numbers = [
        n
        for n, dtype in values.schema.items()
        if dtype.is_numeric() and collection.columns[n].type == "number"
    ]
    if nested := [n for n, dtype in values.schema.items() if dtype.is_nested()]:
        raise CatalodeError(f"{nested[0]} takes a single value.")
    frame = values.select(
        pl.col(n).cast(pl.String).cast(pl.Float64 if n in numbers else pl.String)
        for n in values.columns
    )
    columns = [Column(header, position) for position, header in enumerate(frame.columns)]
    table = Table(
        name, content, frame, pl.int_range(1, frame.height + 1, eager=True), columns, decimal="."
    )
    fields = {n: FieldSource(column=n, unit=collection.columns[n].unit) for n in frame.columns}
    mapping = Mapping(name=CURATED, fields=fields, decimal=".")
    return ParsedFile.of(table, collection, {}, ReadOptions(mapping=mapping))


def refuse(faults: pl.DataFrame) -> None:
    if faults.height:
        lines = [
            f"\n  record {record}: {text}"
            for record, text in faults.select("record_id", "message").head(_SHOWN).rows()
        ]
        more = f"\n  ... and {faults.height - _SHOWN:,} more" if faults.height > _SHOWN else ""
        raise CatalodeError(f"Nothing was changed, because:{''.join(lines)}{more}")

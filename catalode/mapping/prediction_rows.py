"""Rows to predict: read as `ingest` reads them, with one row out for each row in."""

from dataclasses import dataclass

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.from_reader import file_notices
from catalode.mapping.mapped_table import unguarded
from catalode.mapping.parsed_file import ParsedFile, ReadOptions, visible_cells
from catalode.readers import Readable
from catalode.readers.table import Table
from catalode.snapshot.task import CompiledTask, features_of, unmet_requirement
from catalode.util.progress import note
from catalode.validation.batch import Batch
from catalode.validation.checks import MISSING, field_findings
from catalode.validation.derive import derive, inputs_of, steps_for, unusable


@dataclass
class NewRows:
    table: Table
    values: pl.DataFrame
    """`source_row`, and the fields behind the features in the collection's units."""
    features: pl.DataFrame
    problems: pl.Series
    """For each row, why its features are not what it states, or null."""
    hopeless: pl.Series
    """Whether that leaves no prediction. Otherwise it only lacks what some training rows lack."""
    cells: pl.DataFrame
    """For each row, the file's own cells, without the collection's private columns."""
    absent: list[str]
    """The fields that features read, and that no column of the file gives."""


def read_new_rows(
    task: CompiledTask, source: Readable, options: ReadOptions | None = None
) -> NewRows:
    collection = task.collection
    reading = ParsedFile.of(
        source, collection, task.mappings, options or ReadOptions(), task.inputs
    )
    table, batch = reading.table, reading.batch
    for notice in file_notices(table):
        note(notice)
    task = task.with_lookups(_brought_along(task, table))
    steps = steps_for(collection, task.needs)
    values, derived = derive(collection, batch.values, task.lookups, steps)
    absent = _absent(task, reading, values)
    features = features_of(task, values)

    blank = values.filter(features.select(pl.all_horizontal(pl.all().is_null())).to_series())
    errors, *unread = _faulty_cells(task, batch, values)
    lost = pl.concat(
        cells.select("line", "field", "message")
        for cells in (*unread, unusable(steps, values, derived))
    )
    vital = pl.col("field").is_in([f for name in task.always_known for f in _behind(task, name)])
    reasons = [
        errors,
        lost.filter(vital),
        values.select("line", message=unmet_requirement(task, values)),
        *(_lacking_composition(task, name, values) for name in task.always_known),
        blank.select("line", message=pl.lit("It gives none of the model's features.")),
    ]
    problems = pl.concat(
        [
            *(it.select("line", _problem="message", _hopeless=True) for it in reasons),
            lost.select("line", _problem="message", _hopeless=False),
        ]
    ).drop_nulls()
    rows = (
        values.select("line", "source_row", *dict.fromkeys([*task.needs, *task.inputs]))
        .join(problems.unique("line", keep="first"), "line", "left", maintain_order="left")
        .with_columns(_features=features.to_struct())
    )
    skipped = batch.skipped.rename({"cause": "_problem"}).with_columns(_hopeless=True)
    rows = pl.concat([rows, skipped], how="diagonal")
    rows = rows.sort("source_row", maintain_order=True)
    cells = table.frame
    if collection.private:
        texts = [name for name, kind in cells.schema.items() if kind == pl.String]
        cells = cells.with_columns(visible_cells(reading)[texts])
        cells = cells[[name for name in cells.columns if not collection.is_private(name)]]
    cells = cells.with_columns(unguarded(table, column) for column in cells)
    return NewRows(
        table,
        rows.drop("line", "_problem", "_hopeless", "_features"),
        rows["_features"].struct.unnest(),
        rows["_problem"].alias("problem"),
        rows["_hopeless"].fill_null(False),
        cells[rows["source_row"].replace_strict(table.rows, range(table.rows.len()))],
        absent,
    )


def _behind(task: CompiledTask, name: str) -> set[str]:
    """A field, and those that it is derived from."""
    steps = steps_for(task.collection, [name])
    return {name, *(field for step in steps for field in inputs_of(step, task.collection))}


def _absent(task: CompiledTask, reading: ParsedFile, values: pl.DataFrame) -> list[str]:
    """What no column here gives. If every training row had it, that is an error."""
    given = set(reading.batch.values.columns)
    absent = [n for n in task.reads if values[n].is_null().all() and not _behind(task, n) & given]
    for name in absent:
        if name in task.always_known:
            wanted = " or ".join(field for field in task.inputs if field in _behind(task, name))
            raise CatalodeError(
                f"{reading.table.where()} has no column for {wanted}, which this model needs. "
                "Add it, or name its column with --mapping."
            )
    return absent


def _faulty_cells(task: CompiledTask, batch: Batch, values: pl.DataFrame) -> list[pl.DataFrame]:
    """Inputs that are impossible, unreadable or no single value. An empty one is imputed."""
    found = pl.concat([batch.findings, *field_findings(task.collection, values)])
    errors = found.filter(
        pl.col("field").is_in(task.inputs) | (pl.col("field").is_null()),
        pl.col("cause") != MISSING,
        severity="error",
    )
    nulls = values.select("line", pl.col(task.inputs).is_null())
    empty = nulls.unpivot(index="line", variable_name="field").filter("value")
    bounded = batch.qualifiers.with_columns(
        message=pl.format("{} is a range or a bound. Give one value.", "field")
    )
    unread = (batch.findings.filter(severity="warning"), bounded)
    return [errors, *(cells.join(empty, ["line", "field"], "semi") for cells in unread)]


def _brought_along(task: CompiledTask, table: Table) -> dict[str, pl.DataFrame]:
    """The model's lookups, with the rows that the file itself holds for them."""
    lookups = {}
    for name in task.lookups.keys() & table.related.keys():
        lookup = task.lookup_collections[name]
        batch = ParsedFile.of(table.related[name], lookup, {}, ReadOptions()).batch
        rows = derive(lookup, batch.values, task.lookups)[0].select(list(lookup.columns))
        together = pl.concat([task.lookups[name], rows])
        lookups[name] = together.unique(lookup.key or None, keep="first", maintain_order=True)
    return lookups


def _lacking_composition(task: CompiledTask, name: str, values: pl.DataFrame) -> pl.DataFrame:
    """A missing number can be imputed, but a missing composition leaves nothing to go on."""
    lacking = pl.col(name).is_null() & (task.collection.columns[name].type == "composition")
    return values.filter(lacking).select("line", message=pl.lit(f"It has no {name}."))

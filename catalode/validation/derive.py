"""Computing a collection's derived fields. Ingest, curation and prediction all come here."""

from collections.abc import Iterable
from itertools import takewhile

import polars as pl

from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.schema.field import Derive
from catalode.science.derivation import find_derivation
from catalode.validation.batch import FINDINGS
from catalode.validation.sql_expressions import Lookups, evaluate, mentioned

COMPUTED = "_computed"
"""The column that lists, between commas, a row's fillable fields that no source gave."""


def inputs_of(step: Derive, collection: Collection) -> list[str]:
    """A step sees the given fields, and those that earlier steps derived."""
    earlier = takewhile(lambda other: other is not step, collection.steps)
    known = dict.fromkeys(
        [*collection.given, *(name for other in earlier for name in other.fields)]
    )
    if early := [name for name in step.inputs if name not in known]:
        raise CatalodeError(
            f"{collection.name}: {step.fields[0]} is derived from {early[0]}, which is not yet "
            "known. Steps run in the order in which they are written."
        )
    return mentioned(step.sql, known) if step.sql else step.inputs


def steps_for(
    collection: Collection, wanted: Iterable[str], known: Iterable[str] = ()
) -> list[Derive]:
    """The steps that `wanted` fields rest on, short of derived fields that are already `known`."""
    settled = set(known) - set(collection.given)
    needed, steps = set(wanted) - settled, []
    for step in reversed(collection.steps):
        if needed & set(step.fields):
            steps.append(step)
            needed |= set(inputs_of(step, collection)) - settled
    return steps[::-1]


def derive(
    collection: Collection,
    values: pl.DataFrame,
    lookups: Lookups,
    steps: list[Derive] | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`values`, which has a `line` column, with every field of the collection; and the findings."""
    values = values.with_columns(
        pl.col(name).cast(dtype) if name in values else pl.lit(None, dtype).alias(name)
        for name, dtype in collection.schema_of_values.items()
    )
    was_empty = {name: values[name].is_null() for name in collection.fillable}
    findings = [FINDINGS.to_frame()]
    for step in collection.steps if steps is None else steps:
        result = _run(step, collection, values, lookups)
        findings.append(_findings(step, values, result))
        computed = [_stored(result[name], collection) for name in step.fields]
        values = values.with_columns(
            values[column.name].fill_null(column) if step.fill else column for column in computed
        )
    marks = [
        pl.when(empty & values[name].is_not_null()).then(pl.lit(f"{name},"))
        for name, empty in was_empty.items()
    ]
    listed = pl.concat_str(pl.lit(","), *marks, ignore_nulls=True).replace(",", None)
    return values.with_columns(listed.alias(COMPUTED)), pl.concat(findings)


def unusable(steps: list[Derive], values: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """The findings on inputs that were given, yet left their step with no result.

    A model would take a formula or a lamp that cannot be read for one that was never stated.
    """
    lost = (
        values.filter(pl.col(step.fields[0]).is_null(), pl.col(name).is_not_null()).select(
            "line", field=pl.lit(name)
        )
        for step in steps
        for name in step.inputs
    )
    cells = pl.concat([findings.select("line", "field").clear(), *lost])
    return findings.join(cells, cells.columns, "semi", maintain_order="left")


def as_given(collection: Collection, records: pl.DataFrame) -> pl.DataFrame:
    """Stored records without what `derive` added to them."""
    derived = collection.columns.keys() - collection.given.keys()
    marks = "".join(records[COMPUTED].drop_nulls().unique())
    return records.with_columns(
        pl.when(~pl.col(COMPUTED).fill_null("").str.contains(f",{name},")).then(name)
        for name in collection.given
        if f",{name}," in marks
    ).drop(COMPUTED, *derived)


def _run(
    step: Derive, collection: Collection, values: pl.DataFrame, lookups: Lookups
) -> pl.DataFrame:
    names = inputs_of(step, collection)
    if step.sql:
        where = f"{collection.name}, derived field {step.field}"
        return evaluate(
            {str(step.field): step.sql},
            collection.name,
            values.select("line", *names),
            lookups,
            where,
        )
    function = find_derivation(str(step.function))
    inputs = values.select(pl.col(name).alias(f"_{i}") for i, name in enumerate(step.inputs))
    distinct = inputs.unique(maintain_order=True)
    if distinct.is_empty():
        return values.select(step.fields)
    arguments = [column.alias(name) for column, name in zip(distinct, step.inputs, strict=True)]
    result = function(*arguments, *(lookups[name] for name in step.lookups))
    if missing := set(step.outputs.values()) - set(result.columns):
        raise CatalodeError(
            f"{collection.name}: {step.function} has no result {min(missing)}. "
            f"It gives {', '.join(result.columns)}."
        )
    result = result.select(
        *(pl.col(column).alias(name) for name, column in step.outputs.items()),
        *(
            pl.col(n).alias(f"_{n}")
            for n in ("field", "severity", "cause", "message")
            if n in result
        ),
    )
    if distinct.height == inputs.height:
        return result
    answers = distinct.hstack(result)
    return inputs.join(answers, inputs.columns, "left", nulls_equal=True, maintain_order="left")


def _findings(step: Derive, values: pl.DataFrame, result: pl.DataFrame) -> pl.DataFrame:
    if "_cause" not in result:
        return FINDINGS.to_frame()
    found = pl.col("_cause").is_not_null()
    if step.fill:  # Why nothing could be computed is of no interest where the source gave it all.
        found &= values.select(pl.any_horizontal(pl.col(step.fields).is_null())).to_series()

    def given_or(name: str, default: str) -> pl.Expr:
        return pl.col(name).fill_null(default) if name in result else pl.lit(default)

    return (
        result.with_columns(values["line"])
        .filter(found)
        .select(
            "line",
            field=given_or("_field", step.inputs[0]),
            severity=given_or("_severity", "warning"),
            cause="_cause",
            message="_message",
        )
        .cast(FINDINGS)
    )


def _stored(column: pl.Series, collection: Collection) -> pl.Series:
    """In the field's type, and NULL where arithmetic gave no finite number."""
    field = collection.columns[column.name]
    try:
        column = column.cast(field.dtype)
    except pl.exceptions.PolarsError:
        raise CatalodeError(
            f"{collection.name}: {column.name} is a {field.type}, but is derived as {column.dtype}."
        ) from None
    return (
        column.set(~column.is_finite().fill_null(True), None) if field.type == "number" else column
    )

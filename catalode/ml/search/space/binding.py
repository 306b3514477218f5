"""Fitting a space to its models: every name is a field that they read, and none is left out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
import tomli_w

from catalode.errors import CatalodeError, unknown
from catalode.mapping.cells.amounts import spell_amounts
from catalode.mapping.cells.categories import read_words
from catalode.ml.search.space.definition import Space
from catalode.ml.search.space.dimensions import Choices, Span
from catalode.schema.field import Field
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import CompiledTask, prepare, unmet_requirement
from catalode.validation.checks import field_checks
from catalode.validation.derive import derive, steps_for, unusable
from catalode.validation.sql_expressions import mentioned

_WRITTEN_AS = {"elements": ("formula", "composition"), "amounts": ("amounts",)}


def fields_of(space: Space, columns: Mapping[str, Field]) -> dict[str, Field]:
    """The field behind each name of the space, provided that it can hold the space's values."""
    for name in space.named:
        if name not in columns:
            raise CatalodeError(f"The space: {unknown('field', name, columns)}")
    for name, mixture in space.mixtures:
        for kind, types in _WRITTEN_AS.items():
            if getattr(mixture, kind) and columns[name].type not in types:
                raise CatalodeError(
                    f"The space: a mixture of {kind} needs a field of type {types[0]}, "
                    f"but the type of {name} is {columns[name].type}."
                )
    fields = {name: columns[name] for name in space.named}
    for values in _extremes(space):
        _check_values(values, fields[values.name])
    return fields


def typed(rows: pl.DataFrame, fields: Mapping[str, Field]) -> pl.DataFrame:
    """Values as the store would hold them: in each field's type, and `MeOH` as `methanol`."""
    return rows.with_columns(_typed(it, fields[it.name]) for it in rows if it.name in fields)


def read_by(tasks: Sequence[CompiledTask]) -> list[str]:
    return list(dict.fromkeys(name for task in tasks for name in (*task.inputs, *task.reads)))


def check_read(space: Space, tasks: Sequence[CompiledTask]) -> None:
    """Varying a field that nothing reads would only repeat each candidate."""
    read = {*read_by(tasks), *mentioned(space.all_sql, space.named)}
    if idle := [name for name in space.named if name not in read]:
        inputs = dict.fromkeys(name for task in tasks for name in task.inputs)
        raise CatalodeError(
            f"The space names {', '.join(idle)}, which the model does not read. It reads "
            f"{', '.join(inputs)}. Take it out, or train on a task that has it among its features."
        )


def check_complete(space: Space, snapshot: Snapshot, sample: pl.DataFrame) -> None:
    """Refuse a space that leaves unknown what the model was trained to rely on.

    A field that is left out is needed if, given a usual value, it would fill in a feature that is
    not optional.
    """
    task = snapshot.task
    omitted = [name for name in task.inputs if name not in space.named]
    omitted.sort(key=lambda name: snapshot.inputs[name].count())
    needed = {name: usual(snapshot.inputs[name]) for name in omitted}
    needed = {name: value for name, value in needed.items() if value is not None}

    def gaps(values: dict[str, Any]) -> int:
        rows = sample.with_columns(pl.lit(value).alias(name) for name, value in values.items())
        features = prepare(task, rows)
        return sum(it.null_count() for it in features if it.name not in task.definition.optional)

    if needed and (present := gaps({})) and (fewest := gaps(needed)) < present:
        for name in list(needed):
            rest = {other: value for other, value in needed.items() if other != name}
            needed = rest if gaps(rest) <= fewest else needed
        raise CatalodeError(
            f"The model needs {', '.join(needed)}, which the space leaves out. Put each under "
            "[vary], [sweep] or [fixed], or list it in passive or blank. Usual values are:\n\n"
            + tomli_w.dumps({"fixed": needed}).rstrip()
        )
    _check_derivable(task, sample)


def usual(column: pl.Series) -> Any:
    """The most common value, or None if there is none."""
    return column.drop_nulls().mode().sort().first()


def average(column: pl.Series) -> Any:
    """What a passive variable is set to: the mean of a number, or else its most common value."""
    if column.dtype.is_integer():
        return column.to_frame().mean().to_series().round().cast(pl.Int64).item()
    if column.dtype.is_float():
        return column.to_frame().mean().to_series().round_sig_figs(6).item()
    return usual(column)


def _check_derivable(task: CompiledTask, sample: pl.DataFrame) -> None:
    """A formula or a lamp that cannot be read would be predicted as if it were missing."""
    steps = steps_for(task.collection, task.needs, sample.columns)
    lines = sample.with_columns(line=pl.int_range(pl.len()))
    values, findings = derive(task.collection, lines, task.lookups, steps)
    if (lost := unusable(steps, values, findings)).height:
        raise CatalodeError(f"The space's {lost['field'][0]}: {lost['message'][0]}")
    if (unmet := unmet_requirement(task, values).drop_nulls()).len():
        raise CatalodeError(f"The space does not suit the model of {task.name}: {unmet[0]}")


def _extremes(space: Space) -> list[pl.Series]:
    """For each field, the values that stand for all that the space gives it."""
    found = [pl.Series(name, [value]) for name, value in space.fixed.items()]
    for name, each in (space.vary | space.sweep).items():
        if isinstance(each, Choices):
            found.append(each.at(name, np.arange(each.size))[name])
        elif isinstance(each, Span):
            # The second value shows whether a grid stays on whole numbers.
            second = each.at(name, np.arange(min(each.size, 2))) if each.size else None
            ends = each.decode(name, np.array([[0], [np.pi / 10], [1]]))
            found.append((ends if second is None else pl.concat([ends, second]))[name])
    for _, mixture in space.mixtures:
        for field, steps in zip(mixture.fields, mixture.lattice.limits, strict=False):
            found.append(
                pl.Series(field, np.minimum(steps, mixture.lattice.total[1]) * mixture.step)
            )
    return found


def _check_values(values: pl.Series, field: Field) -> None:
    name, unit = values.name, f" in {field.unit}" if field.unit else ""
    if field.numeric and not values.dtype.is_numeric():
        raise CatalodeError(f'The space: {name} takes a plain number{unit}, not "{values[0]}".')
    if field.type == "integer" and (values != values.round()).any():
        raise CatalodeError(f"The space: {name} takes whole numbers. Give a list, or a whole step.")
    rows = _typed(values, field).to_frame()
    if rows[name].has_nulls():
        value = values.filter(rows[name].is_null())[0]
        raise CatalodeError(f'The space: "{value}" cannot be read as the {field.type} {name}.')
    for check in field_checks(name, field):
        if check.severity == "error" and (bad := rows.filter(~check.holds)).height:
            raise CatalodeError(f"The space: {bad.select(check.message).item(0, 0)}")


def _typed(values: pl.Series, field: Field) -> pl.Series:
    if field.numeric or values.dtype == pl.Null:
        return values.cast(field.dtype)
    if field.type in ("formula", "composition"):
        return values.cast(pl.String)
    if field.type == "amounts":
        return values.cast(pl.String).replace("", spell_amounts([]))
    return read_words(values, values.name, field).values[values.name].alias(values.name)

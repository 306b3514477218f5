"""A column of numbers: one cast for the plain ones, then units, ranges and uncertainties."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NoReturn

import polars as pl

from catalode.mapping.cells.result import CellValues, ColumnFault, on_lines
from catalode.mapping.cells.wrong_unit import likelier_unit, mistaken_for
from catalode.readers.doubts import DECIMAL_MARKS, Answer, one_of
from catalode.readers.notation.decimals import SAMPLE, Ambiguous, Decimals
from catalode.readers.notation.missing import Unreadable, as_text, shown, tidy
from catalode.schema.field import Field
from catalode.schema.units.convert import (
    SAME,
    Conversion,
    UnitError,
    conversion,
    convertible,
    same_unit,
)
from catalode.validation.batch import QUALIFIERS

PURE_NUMBER = "-"
_NUMBERS = pl.Schema(
    {"text": pl.String(), "value": pl.Float64(), "unit": pl.String()}
    | {name: QUALIFIERS[name] for name in ("qualifier", "low", "high", "uncertainty")}
    | {"aside": pl.String()}
)
_LARGEST_WHOLE = 2.0**53
_TOO_LARGE = Unreadable("not a number", "In the field's unit, this is too large to store.")


@dataclass(frozen=True)
class Measure:
    """What a column's numbers are, and where they may go."""

    fields: dict[str, Field]
    """The field, then its alternatives."""
    label: str
    """What `--unit` calls the column."""
    unit: str | None = None
    """Of cells that state none."""
    scale: float = 1.0
    settled: bool = False
    """Whether a person stated the unit, so that odd values are no reason to doubt it."""

    @property
    def name(self) -> str:
        return next(iter(self.fields))

    def remedy(self, unit: str | None) -> str:
        return f'--unit "{self.label}={unit or PURE_NUMBER}"'

    def answers(self, *units: str) -> list[Answer]:
        return one_of("unit", units, self.label)

    def ask_for_unit(self) -> NoReturn:
        kept = self.fields[self.name].unit
        raise ColumnFault(
            f"the unit is not stated. If it is {kept}, like {self.name}, pass {self.remedy(kept)}; "
            "otherwise name the unit there, in the header or in a mapping.",
            answers=self.answers(*mistaken_for(kept or PURE_NUMBER)),
        )


def destination(fields: dict[str, Field], unit: str) -> str | None:
    """The first of `fields` that takes values in `unit`."""
    tests = (same_unit, convertible)
    fits = (n for test in tests for n, f in fields.items() if test(unit, f.unit or PURE_NUMBER))
    return next(fits, None)


def is_ratio(header: str) -> bool:
    """Whether `3:1` under this header is 3, and neither a time nor three parts in four."""
    return bool(re.search(r"(?i)\w ?[/:] ?\w|(?<![a-z])ratio(?![a-z])", header))


def parse_numbers(
    cells: pl.Series, decimals: Decimals, ratios: bool = False
) -> tuple[pl.Series, pl.DataFrame, dict[str, Unreadable]]:
    """The plain numbers, the reading of each distinct other cell, and the cells that have none."""
    if cells.dtype.is_integer() or cells.dtype == pl.Float64:
        values = cells.cast(pl.Float64)
        if values.is_finite().all():
            return values, _NUMBERS.to_frame(), {}
        decimals = Decimals(decimals.frame, ".")
    elif cells.dtype != pl.String:
        decimals = Decimals(decimals.frame, ".")
    cells = as_text(cells)
    values = _cast(cells, decimals)
    if values.null_count() == cells.null_count():
        return values, _NUMBERS.to_frame(), {}
    from catalode.readers.notation.number import read_number

    others = cells.filter(values.is_null()).drop_nulls().unique(maintain_order=True)
    mark = decimals.mark(pl.concat([cells.head(SAMPLE), others]))
    simple = _with_units(others, Decimals(decimals.frame, mark) if mark else decimals)
    others = others.filter(~others.is_in(simple["text"].implode()))
    numbers, faults = [], {}
    for cell, text in zip(others, tidy(others), strict=True):
        try:
            if number := read_number(text, mark, decimals.reads_points, ratios):
                numbers.append((cell, *number))
        except Unreadable as fault:
            faults[cell] = fault
        except Ambiguous as doubt:
            line = cells.index_of(cell)
            raise ColumnFault(_two_readings(str(doubt)), line, answers=DECIMAL_MARKS) from None
    distinct = [pl.DataFrame(numbers, _NUMBERS, orient="row"), simple]
    return values, pl.concat(distinct, how="diagonal"), faults


def _with_units(cells: pl.Series, decimals: Decimals) -> pl.DataFrame:
    """The cells like `45%` or `573 K`, of which a column may have a million distinct ones."""
    from catalode.readers.notation.number import is_unit

    parts = cells.str.extract_groups(r"^(-?[\d.,]*\d) ?([^\d\s.,eE][^\d]*)$").struct.unnest()
    value, unit = _cast(parts["1"], decimals), parts["2"]
    known = [text for text in unit.drop_nulls().unique() if is_unit(text)]
    frame = pl.DataFrame({"text": cells, "value": value, "unit": unit})
    return frame.filter(value.is_not_null() & unit.is_in(known))


def _cast(cells: pl.Series, decimals: Decimals) -> pl.Series:
    if not decimals.reads_points:
        mark = decimals.mark(cells.head(SAMPLE))
        if mark != ".":
            cells = cells.set(cells.str.contains(".", literal=True), None)
        if mark == ",":
            cells = cells.str.replace(",", ".", literal=True)
    values = cells.cast(pl.Float64, strict=False)
    finite = values.is_finite()
    return values if finite.all() else values.set(~finite, None)


def _two_readings(digits: str) -> str:
    small, large = digits.replace(",", "."), digits.replace(",", "").replace(".", "")
    return (
        f'"{digits}" may be {small} or {large}, and the file\'s other numbers do not settle it. '
        'Name the decimal mark with --decimal "." or --decimal ",".'
    )


def read_numbers(cells: pl.Series, measure: Measure, decimals: Decimals) -> CellValues:
    field = measure.fields[measure.name]
    ratios = not (field.unit or measure.unit) and is_ratio(measure.label)
    values, numbers, faults = parse_numbers(cells, decimals, ratios)
    reading = CellValues()
    reading.values[measure.name] = pl.Series(dtype=pl.Float64).extend_constant(None, len(cells))
    if values.null_count() < len(values) or numbers["unit"].has_nulls():
        name, convert = _column_route(measure, values)
        reading.values[name] = _converted(values, convert)
        _describe(reading, measure, name, measure.unit, convert)
        if reading.values[name].count() < values.count():
            lost = (reading.values[name].is_null() & values.is_not_null()).arg_true()
            faults |= dict.fromkeys(as_text(cells.gather(lost)), _TOO_LARGE)
    if numbers.height or faults:
        cells = as_text(cells)
    for (unit,), group in numbers.partition_by("unit", as_dict=True).items():
        try:
            name, convert = _route(measure, unit) if unit else _column_route(measure, values)
        except UnitError as error:
            for text, value in group.select("text", "value").iter_rows():
                example = "" if value is None else f"{value:g}"
                faults[text] = Unreadable("wrong unit", error.explain(text, measure.name, example))
            continue
        if unit and convert != SAME and not measure.fields[name].unit and (values.abs() > 1).any():
            faults |= {text: _among_plain_numbers(text, name, unit) for text in group["text"]}
            continue
        if unit:
            _describe(reading, measure, name, unit, convert)
        lost = _converted(group["value"], convert).is_null() & group["value"].is_not_null()
        faults |= dict.fromkeys(group["text"].filter(lost), _TOO_LARGE)
        _place(reading, name, cells, group.filter(~lost), convert)
    reading.report(cells, faults, measure.name, field)
    if len(reading.values) > 1 and not faults and not reading.values[measure.name].count():
        ranges = any((frame["field"] == measure.name).any() for frame in reading.qualifiers)
        if not ranges:
            del reading.values[measure.name]
    for name in reading.values:
        if measure.fields[name].type == "integer":
            _make_whole(reading, name, measure.fields[name])
    return reading


def _among_plain_numbers(text: str, name: str, unit: str) -> Unreadable:
    """Beside 12 and 22, `15%` is no more 0.15 than it is 15."""
    return Unreadable(
        "wrong unit",
        f'"{text}" would be read as a fraction, since {name} has no unit, but the other values are '
        f"no fractions. If all are in {unit}, give the field that unit: "
        f'catalode collection set COLLECTION {name} --unit "{unit}"',
    )


def _route(measure: Measure, unit: str) -> tuple[str, Conversion]:
    if unit == (measure.fields[measure.name].unit or PURE_NUMBER):
        return measure.name, SAME
    name = destination(measure.fields, unit) or measure.name
    return name, conversion(unit, measure.fields[name].unit or PURE_NUMBER)


def _column_route(measure: Measure, values: pl.Series) -> tuple[str, Conversion]:
    """Where the cells that state no unit go."""
    expected = measure.fields[measure.name].unit
    if measure.unit is None and expected:
        measure.ask_for_unit()
    unit = measure.unit or PURE_NUMBER
    try:
        name, convert = _route(measure, unit)
    except UnitError as error:
        raise ColumnFault(
            f"{error.explain(unit, measure.name)} If the unit is wrong, pass "
            f"{measure.remedy(expected)}; if this is another quantity, ignore it in a mapping.",
            answers=[
                *measure.answers(expected or PURE_NUMBER),
                Answer("Leave the column out", "field", None, measure.label),
            ],
        ) from None
    convert = Conversion(convert.factor * measure.scale, convert.offset)
    field = measure.fields[name]
    if not measure.settled and (rival := likelier_unit(values, unit, convert, field)):
        taken = f"in {measure.unit}" if measure.unit else "as they are"
        raise ColumnFault(
            f"values from {values.min():g} to {values.max():g} are unlikely for {name} when "  # type: ignore[str-bytes-safe]
            f"read {taken}, and look like {rival}. Pass {measure.remedy(rival)} if they are, or "
            f"{measure.remedy(unit)} to keep them.",
            answers=measure.answers(rival, unit),
        )
    return name, convert


def _converted(values: pl.Series, convert: Conversion) -> pl.Series:
    if convert == SAME:
        return values
    converted = pl.Series(values.name, convert(values.to_numpy()))
    return converted.set(~converted.is_finite(), None)


def _describe(
    reading: CellValues, measure: Measure, name: str, unit: str | None, convert: Conversion
) -> None:
    if convert == SAME:
        return
    scale = f"×{measure.scale:g} " if measure.scale != 1 and unit == measure.unit else ""
    step = f"{scale}{unit or PURE_NUMBER} -> {measure.fields[name].unit or PURE_NUMBER}"
    earlier = reading.conversions.get(name)
    reading.conversions[name] = step if earlier in (None, step) else f"{earlier}; {step}"


def _place(
    reading: CellValues, name: str, cells: pl.Series, numbers: pl.DataFrame, convert: Conversion
) -> None:
    """Put the readings of distinct cells on their lines."""
    numbers = numbers.with_columns(
        *(_converted(numbers[column], convert) for column in ("value", "low", "high")),
        _converted(numbers["uncertainty"], convert.of_differences),
    )
    if convert.factor < 0:
        flipped = pl.col("qualifier").str.replace_many(["<", ">"], [">", "<"])
        numbers = numbers.with_columns(flipped, low="high", high="low")
    lines = on_lines(cells, numbers)
    values = reading.values.get(name, reading.values[next(iter(reading.values))].clear(len(cells)))
    reading.values[name] = values.clone().scatter(lines["line"], lines["value"])
    qualified = lines.filter(
        pl.col("qualifier").is_not_null() | pl.col("uncertainty").is_not_null()
    )
    reading.qualifiers.append(qualified.with_columns(field=pl.lit(name)).select(QUALIFIERS.names()))
    if lines["aside"].count():
        message = pl.format('In "{}", the figure in brackets is not stored as a value.', "text")
        notes = lines.drop_nulls("aside").select(
            "line",
            field=pl.lit(name),
            severity=pl.lit("note"),
            cause=pl.lit("figure in brackets"),
            message=message,
        )
        reading.findings.append(notes)


def _make_whole(reading: CellValues, name: str, field: Field) -> None:
    values = reading.values[name]
    broken = ((values != values.floor()) | (values.abs() >= _LARGEST_WHOLE)).fill_null(False)
    if broken.any():
        texts = as_text(values)
        message = "{} is not a whole number of at most 15 digits."
        faults = {
            text: Unreadable("not a whole number", message.format(shown(text)))
            for text in texts.filter(broken).unique()
        }
        reading.report(texts, faults, name, field)
        values = values.set(broken, None)
    reading.values[name] = values.cast(pl.Int64)

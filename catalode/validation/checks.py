"""The checks that a definition implies, as polars expressions, and what they find in a frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.validation.batch import FINDINGS
from catalode.validation.derive import derive
from catalode.validation.sql_expressions import Lookups, evaluate

MISSING = "required value missing"


@dataclass(frozen=True)
class Check:
    field: str
    severity: str
    cause: str
    holds: pl.Expr
    message: pl.Expr


def field_checks(name: str, field: Field) -> Iterator[Check]:
    value = pl.col(name)
    unit = f" {field.unit}" if field.unit else ""

    def says(text: str) -> pl.Expr:
        shown = value.round_sig_figs(6) if field.type == "number" else value
        return pl.concat_str(shown.cast(pl.String).str.strip_suffix(".0"), pl.lit(text))

    if field.required:
        message = pl.lit(f"{name} is required. Fill it in.")
        yield Check(name, "error", MISSING, value.is_not_null(), message)
    possible = value.is_between(*field.range) if field.range else pl.lit(True)
    if field.range:
        text = (
            f"{unit} is impossible: {name} lies {_between(field.range)}. Correct it, or its unit."
        )
        yield Check(name, "error", "impossible value", possible, says(text))
    if field.plausible:
        text = (
            f"{unit} is unusual: {name} mostly lies {_between(field.plausible)}. Check the source."
        )
        usual = value.is_between(*field.plausible) | ~possible
        yield Check(name, "warning", "implausible value", usual, says(text))
    if field.closed:
        text = f" is not a known {name}. Use one of {', '.join(field.vocabulary)}, or add the term."
        yield Check(name, "error", "unknown term", value.is_in(list(field.vocabulary)), says(text))


def validate(
    collection: Collection, values: pl.DataFrame, lookups: Lookups, explained: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Derive and check `values`: the completed rows, and all the findings.

    `explained` lists, by line and field, cells that are NULL without being empty, such as a range.
    """
    values, derived = derive(collection, values, lookups)
    frames = [
        derived,
        *field_findings(collection, values),
        *_broken_rules(collection, values, lookups),
    ]
    excused = explained.select("line", "field", cause=pl.lit(MISSING))
    return values, pl.concat(frames).join(excused, excused.columns, "anti", maintain_order="left")


def field_findings(collection: Collection, values: pl.DataFrame) -> list[pl.DataFrame]:
    return pl.collect_all(
        _found(values.lazy().filter(~check.holds), name, check.severity, check.cause, check.message)
        for name, field in collection.columns.items()
        for check in field_checks(name, field)
    )


def _broken_rules(
    collection: Collection, values: pl.DataFrame, lookups: Lookups
) -> list[pl.DataFrame]:
    if not collection.rules:
        return []
    checks = {str(i): f"CAST(({r.check}\n) AS BOOLEAN)" for i, r in enumerate(collection.rules)}
    held = evaluate(checks, collection.name, values, lookups, f"{collection.name}, a rule")
    lines = values.lazy().select("line")
    return pl.collect_all(
        _found(
            lines.filter(~holds), r.field, r.severity, r.name.replace("_", " "), pl.lit(r.message)
        )
        for r, holds in zip(collection.rules, held, strict=True)
    )


def _found(
    rows: pl.LazyFrame, field: str | None, severity: str, cause: str, message: pl.Expr
) -> pl.LazyFrame:
    return rows.select(
        "line", field=pl.lit(field), severity=pl.lit(severity), cause=pl.lit(cause), message=message
    ).cast(FINDINGS)


def _between(limits: tuple[float, float]) -> str:
    low, high = limits
    if high == float("inf"):
        return f"at or above {low:g}"
    return f"at or below {high:g}" if low == float("-inf") else f"between {low:g} and {high:g}"

"""Evaluating a definition's SQL expressions on each row of a frame."""

import re
from collections.abc import Iterable, Mapping

import polars as pl

from catalode.util.sql_sandbox import query, quote

Lookups = Mapping[str, pl.DataFrame]


def mentioned(sql: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that stand in `sql` outside its strings and comments.

    An expression is shown only the columns that it mentions, so this is also all that it can read.
    """
    words = set(re.findall(r"\w+", re.sub(r"'[^']*'|--[^\n]*", " ", sql).lower()))
    return [name for name in names if name in words]


def evaluate(
    expressions: Mapping[str, str], table: str, frame: pl.DataFrame, lookups: Lookups, where: str
) -> pl.DataFrame:
    """A column for each named expression, in the order of `frame`, which SQL knows as `table`."""
    text = "\n".join(expressions.values())
    rows = frame.select(pl.int_range(pl.len()).alias("_row"), *mentioned(text, frame.columns))
    columns = ", ".join(f"({sql}\n) AS {quote(name)}" for name, sql in expressions.items())
    frames = {name: lookups[name] for name in mentioned(text, lookups)} | {table: rows}
    result = query(f"SELECT _row, {columns} FROM {quote(table)}", where, **frames)
    return (result if result["_row"].is_sorted() else result.sort("_row")).drop("_row")

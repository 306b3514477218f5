"""A space's SQL, evaluated once for each candidate, with the element table at hand."""

import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.search.space.definition import Space
from catalode.science.elements import element_table
from catalode.util import limits
from catalode.util.sql_sandbox import Connection, literal, quote, scratch, single_query, sql_errors
from catalode.validation.sql_expressions import mentioned

ID = "_id"
"""The column that says which candidate a row belongs to. A sweep gives each several rows."""

_DIGITS = 12  # Threaded sums differ in their last digits from run to run.
_SHARES = "map_values(fractions(composition))"
_VALUES = "element_values(composition, property)"
_MASSES = "element_values(composition, 'atomicweight')"
_MACROS = {
    "by_atom": f"list_dot_product({_SHARES}, {_VALUES})",
    "by_mass": (
        f"list_sum(list_transform(list_zip({_SHARES}, {_MASSES}, {_VALUES}), "
        f"lambda e: e[1] * e[2] * e[3])) / list_dot_product({_SHARES}, {_MASSES})"
    ),
    "highest": f"list_max({_VALUES})",
    "lowest": f"list_min({_VALUES})",
}


def evaluate(
    space: Space, sql: str, rows: pl.DataFrame, changing: Collection[str], where: str
) -> pl.Series:
    """The value of `sql` for each candidate of `rows`, in order.

    In a sweep, the `changing` columns differ between a candidate's rows, and must be aggregated.
    """
    if sql in rows.columns and not space.sweep:
        return rows[sql]
    used = mentioned(sql, rows.columns)
    select = f"SELECT {ID}, ({sql}\n) AS value FROM candidates"
    advice = ""
    if space.sweep:
        select += f" GROUP BY {', '.join(quote(n) for n in {ID, *used} if n not in changing)}"
        advice = " (in a sweep, aggregate whatever changes along it, as in avg(prediction))"
    frames = {"candidates": rows.select(ID, *(name for name in used if name != ID))}
    if mentioned(sql, ["elements", *_MACROS]):
        frames["elements"] = _elements(space)
    with scratch(**frames) as connection, sql_errors(where + advice), _in_time(connection, where):
        if mentioned(sql, _MACROS):
            connection.execute(_element_macros(frames["elements"], sql))
        result = connection.sql(single_query(select, where)).pl().sort(ID)
    if result.height != rows[ID].n_unique():
        raise CatalodeError(f"{where} must have one value for each candidate{advice}.")
    value = result["value"]
    if value.dtype.is_float() or value.dtype.is_decimal():
        return value.cast(pl.Float64).round_sig_figs(_DIGITS)
    return value


@contextmanager
def _in_time(connection: Connection, where: str) -> Iterator[None]:
    late = threading.Event()

    def stop() -> None:
        late.set()
        connection.interrupt()

    timer = threading.Timer(limits.QUERY_SECONDS, stop)
    timer.daemon = True
    timer.start()
    try:
        yield
    except Exception:
        if late.is_set():
            raise CatalodeError(
                f"{where} took more than {limits.QUERY_SECONDS} seconds for one batch of "
                "candidates, which is the limit. Simplify it."
            ) from None
        raise
    finally:
        timer.cancel()


def _elements(space: Space) -> pl.DataFrame:
    """The element table, with the space's own values in front of the built-in ones."""
    table = element_table().rename(str.lower)
    return table.with_columns(
        pl.col("symbol")
        .replace_strict(
            values, default=table.get_column(name, default=None), return_dtype=pl.Float64
        )
        .alias(name)
        for name, values in space.elements.items()
    )


def _element_macros(table: pl.DataFrame, sql: str) -> str:
    """Macros over the properties that `sql` names. A gap is an error, never a cheaper alloy."""
    named = {"atomicweight", *re.findall(r"'(\w+)'", sql.lower())}
    cases = []
    for name in table.select(pl.col(pl.Float64)).columns:
        if name in named:
            pairs = table.select("symbol", name).drop_nulls().rows()
            entries = ", ".join(f"'{symbol}': {value:.17e}" for symbol, value in pairs)
            cases.append(f"WHEN {literal(name)} THEN (MAP {{{entries}}})[symbol]")
    gap = "format('there is no {0} for {1}. Add it under [elements.{0}].', property, symbol)"
    lookup = f"coalesce(CASE lower(property) {' '.join(cases)} END, error({gap}))"
    symbols = "regexp_extract_all(composition, '[A-Z][a-z]?')"
    macros = {"element_values": f"list_transform({symbols}, lambda symbol: {lookup})"} | _MACROS
    return ";".join(f"CREATE MACRO {n}(composition, property) AS {b}" for n, b in macros.items())

"""The elements that records name: in a formula, in amounts, or as a recipe's category."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from catalode.db.browse.names import sql_name
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import companions
from catalode.schema.field import Field
from catalode.science.elements import SYMBOLS

_PERIOD_ENDS = (2, 10, 18, 36, 54, 86, 118)
_SYMBOLS_IN = {
    "composition": "regexp_extract_all({}, '[A-Z][a-z]?')",
    "amounts": "regexp_extract_all({}, '(?:^|, )([^=]+)=', 1)",
    "category": "[{}]",
}


class Element(NamedTuple):
    """One square of the periodic table."""

    symbol: str
    row: int
    column: int
    records: int
    depth: float
    """From 0 to 1, on a logarithmic scale that ends at the commonest element."""


def symbol_lists(columns: Mapping[str, Field]) -> list[str]:
    """For each column that may name elements, the SQL that lists them."""
    lists = {
        name: _SYMBOLS_IN[field.type]
        for name, field in columns.items()
        if field.type in _SYMBOLS_IN and (field.type != "category" or field.role == "recipe")
    }
    # A formula such as Mg2Ni1-yBey has no composition, but its elements are known.
    for fractions, system in (companions(n) for n, it in columns.items() if it.type == "formula"):
        if system in columns:
            lists.pop(fractions, None)
            lists[system] = "string_split({}, '-')"
    return [sql.format(sql_name(name)) for name, sql in lists.items()]


def holds(columns: Mapping[str, Field], symbol: str) -> str:
    """The condition that a row names an element."""
    if symbol not in SYMBOLS:
        raise unknown("element", symbol, SYMBOLS)
    if not (tests := [f"'{symbol}' IN {it}" for it in symbol_lists(columns)]):
        raise CatalodeError(f"No column here names elements, so none can hold {symbol}.")
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def periodic_table(reader: ReadSession, columns: Mapping[str, Field], rows: str) -> list[Element]:
    """Every element, with the number of `rows` (a FROM and WHERE) that name it."""
    found = symbol_lists(columns)
    named = f"SELECT unnest(list_distinct(flatten([{', '.join(found)}]))) AS symbol {rows}"
    sql = f"SELECT symbol, count(*) FROM ({named}) GROUP BY ALL"
    counted = dict(reader.rows(sql)) if found else {}
    counts = {symbol: counted.get(symbol, 0) for symbol in SYMBOLS}
    most = math.log1p(max(counts.values())) or 1
    return [
        Element(symbol, *_place(number), count, math.log1p(count) / most)
        for number, (symbol, count) in enumerate(counts.items(), start=1)
    ]


def _place(number: int) -> tuple[int, int]:
    """The row and column of an element, with the f block in two rows beneath."""
    period = next(i for i, end in enumerate(_PERIOD_ENDS, start=1) if number <= end)
    offset = number - (0, *_PERIOD_ENDS)[period - 1]
    if period >= 6 and 3 <= offset <= 17:
        return period + 3, offset
    return period, offset if offset <= min(period, 2) else 18 - (_PERIOD_ENDS[period - 1] - number)

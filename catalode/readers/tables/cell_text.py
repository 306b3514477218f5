"""The typed cells of workbooks, JSON and frames, as text that loses nothing."""

from __future__ import annotations

import datetime
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import polars as pl

_EXACT_INTEGERS = 2**53


def is_number(value: Any) -> bool:
    """Whether a double holds it exactly. A boolean is no number."""
    return isinstance(value, float) or (type(value) is int and abs(value) <= _EXACT_INTEGERS)


def cell_text(value: Any, decimal: str | None = None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _number_text(value).replace(".", decimal or ".")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


@lru_cache(maxsize=4096)
def _number_text(value: float) -> str:
    text = float.__repr__(value).removesuffix(".0")
    whole, _, decimals = text.lstrip("-").partition(".")
    # Among cells typed as text, 1.234 could pass for a thousand and 1.2340 cannot.
    return f"{text}0" if len(decimals) == 3 and len(whole) <= 3 and whole != "0" else text


def as_numbers(text: pl.Series) -> pl.Series:
    """A column of numbers that `cell_text` wrote, as Int64 if all are whole, else Float64."""
    whole = text.cast(pl.Int64, strict=False)
    if whole.null_count() == text.null_count():
        return whole
    return text.str.replace(",", ".", literal=True).cast(pl.Float64).fill_nan(None)


def typed_column(name: str, values: Sequence[Any], decimal: str | None = None) -> pl.Series:
    """A number column if every filled cell is a number, and a text column otherwise."""
    text = pl.Series(name, [cell_text(value, decimal) for value in values], dtype=pl.String)
    numeric = all(is_number(value) for value in values if value is not None)
    return as_numbers(text) if numeric and text.count() else text

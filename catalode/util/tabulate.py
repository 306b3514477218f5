"""Rows as aligned text. No cell is cut short, so that a value can be copied or searched for."""

import re
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import polars as pl

_CONTROL = r"[\x00-\x1f\x7f-\x9f]"
"""Such characters in a user's cell must not reach the terminal."""


def tabulate(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    columns = []
    for name, *values in zip(header, *rows, strict=True):
        texts = [cell_text(value) for value in (name, *values)]
        width = max(map(len, texts))
        align = str.rjust if any(isinstance(value, Number) for value in values) else str.ljust
        columns.append([align(text, width) for text in (texts[0], "-" * width, *texts[1:])])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def as_text(frame: "pl.DataFrame") -> str:
    return tabulate(frame.columns, frame.rows())


def is_plain(frame: "pl.DataFrame") -> bool:
    return all(dtype.is_integer() or dtype.to_python() is str for dtype in frame.dtypes)


def as_lines(frame: "pl.DataFrame") -> "pl.Series":
    """The lines that `tabulate` gives for a plain frame, made a column at a time."""
    import polars as pl

    columns = []
    for values in frame:
        texts = pl.concat([pl.Series([values.name]), values.cast(pl.String).fill_null("")])
        texts = texts.str.replace_all(_CONTROL, " ")
        width = cast(int, texts.str.len_chars().max())
        texts = pl.concat([texts[:1], pl.Series(["-" * width]), texts[1:]]).alias(values.name)
        numbers = values.dtype.is_integer() and values.count()
        columns.append(texts.str.pad_start(width) if numbers else texts.str.pad_end(width))
    lines = pl.DataFrame(columns).select(pl.concat_str(pl.all(), separator="  "))
    return lines.to_series().str.strip_chars_end()


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else re.sub(_CONTROL, " ", str(value))

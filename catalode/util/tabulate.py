"""Rows as aligned text. No cell is cut short, so that a value can be copied or searched for."""

import re
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def tabulate(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    columns = []
    for name, *values in zip(header, *rows, strict=True):
        texts = [_text(value) for value in (name, *values)]
        width = max(map(len, texts))
        align = str.rjust if any(isinstance(value, Number) for value in values) else str.ljust
        columns.append([align(text, width) for text in (texts[0], "-" * width, *texts[1:])])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def as_text(frame: "pl.DataFrame") -> str:
    return tabulate(frame.columns, frame.rows())


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    # Control characters in a user's cell must not reach the terminal.
    return "" if value is None else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))

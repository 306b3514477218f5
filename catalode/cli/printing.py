"""Results on stdout, for a person or for a program."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import polars as pl

_SHOWN_ROWS = 1000


def print_json(content: Any) -> None:
    from catalode.util.table_export import dump_json

    dump_json(content, sys.stdout)


def print_result(result: Any, as_json: bool) -> None:
    """Print something that has `to_dict` for programs and `__str__` for people."""
    if as_json:
        print_json(result.to_dict())
    else:
        click.echo(result)


def print_frame(frame: pl.DataFrame, style: str = "table") -> None:
    """A long frame of whole numbers and text, such as a diff, is printed with no Python loop."""
    from catalode.util.table_export import defused
    from catalode.util.tabulate import as_lines, is_plain

    if style == "table" and sys.stdout.isatty():
        print_rows(frame.columns, frame.head(_SHOWN_ROWS).rows(), style, frame.height)
    elif frame.height <= _SHOWN_ROWS or not is_plain(frame):
        print_rows(frame.columns, frame.rows(), style)
    elif style == "json":
        click.echo(frame.write_json())
    elif style == "csv":
        sys.stdout.write(defused(frame).write_csv())
    else:
        for lines in as_lines(frame).to_frame().iter_slices(100_000):
            print(lines.to_series().str.join("\n").item())


def print_rows(
    header: Sequence[str], rows: Sequence[Sequence[Any]], style: str = "table", total: int = 0
) -> None:
    """`total` is the number of rows of which these are the first."""
    if style == "json":
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif style == "csv":
        from catalode.util.table_export import dump_csv

        dump_csv(header, rows, sys.stdout)
    else:
        from catalode.util.tabulate import tabulate

        shown = rows[:_SHOWN_ROWS] if sys.stdout.isatty() else rows
        click.echo(tabulate(header, shown))
        if more := max(total, len(rows)) - len(shown):
            click.echo(f"... and {more:,} more rows. --out FILE writes all.")

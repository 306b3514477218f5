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
    print_rows(frame.columns, frame.rows(), style)


def print_rows(header: Sequence[str], rows: Sequence[Sequence[Any]], style: str = "table") -> None:
    if style == "json":
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif style == "csv":
        from catalode.util.table_export import dump_csv

        dump_csv(header, rows, sys.stdout)
    else:
        from catalode.util.tabulate import tabulate

        shown = rows[:_SHOWN_ROWS] if sys.stdout.isatty() else rows
        click.echo(tabulate(header, shown))
        if len(shown) < len(rows):
            click.echo(f"... and {len(rows) - len(shown):,} more rows. --out FILE writes all.")

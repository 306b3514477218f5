"""`catalode sql`: one query, or a prompt."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from catalode import CatalodeError
from catalode.cli.printing import print_rows
from catalode.cli.root import (
    PATH,
    TAKES_SQL,
    as_of_option,
    cli,
    current_store,
    format_option,
    was_given,
)


@cli.command(context_settings=TAKES_SQL)
@click.argument("query", required=False)
@format_option
@click.option("--out", type=PATH, help="Write a .csv, .tsv, .xlsx, .parquet or .json file.")
@as_of_option
def sql(query: str | None, style: str, out: Path | None, as_of: int | None) -> None:
    """Run a query, which can only read. With no query, open a prompt.

    A collection's name selects its current records. `catalode view list` names the other views.

    \b
    Example:
      catalode sql "SELECT formula, ln_p_25c FROM hydrides WHERE capacity_wt_pct > 3"
    """
    store = current_store()
    if query is None:
        _prompt(style, as_of)
    elif out is None:
        print_rows(*store.rows(query, as_of=as_of), style)
    else:
        from catalode.util.table_export import write_table

        rows = store.sql(query, as_of=as_of)
        write_table(
            rows, out, "query", f".{style}" if was_given("style") and style != "table" else None
        )
        click.echo(f"Wrote {rows.height:,} rows to {out}.", err=True)


def _prompt(style: str, as_of: int | None) -> None:
    """The store is opened for each statement, so a prompt left open locks nobody out."""
    store, watched = current_store(), sys.stdin.isatty()
    store.database.require()
    if watched:
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its history and editing)
        click.echo("End a query with a semicolon. SHOW TABLES; lists the views. Ctrl-D leaves.")
    text, ended, failed = "", False, False
    while not ended:
        try:
            text += input(("      ...> " if text else "catalode> ") if watched else "") + "\n"
        except EOFError:
            ended = True
        if text.strip() in ("exit", "quit", ".quit"):
            break
        if text.strip() and (ended or text.rstrip().endswith(";")):
            try:
                print_rows(*store.rows(text, as_of=as_of), style)
            except CatalodeError as error:
                click.echo(f"Error: {error}", err=True)
                failed = True
            text = ""
    if failed and not watched:
        raise SystemExit(1)

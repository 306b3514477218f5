"""`catalode view`, `task` and `lineage`: curators' own SQL."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_frame, print_rows
from catalode.cli.root import (
    TAKES_SQL,
    as_of_option,
    cli,
    current_store,
    format_option,
    note_option,
)

replace_option = click.option("--replace", is_flag=True, help="Change one that exists.")


@cli.group()
def view() -> None:
    """Your own SQL, stored and versioned with the records.

    \b
    Example:
      catalode view list
    """


@view.command("add", context_settings=TAKES_SQL)
@click.argument("name")
@click.argument("sql")
@replace_option
@note_option
def add_view(name: str, sql: str, replace: bool, why: str | None) -> None:
    """Store a SELECT, or the one in a .sql file, as a view.

    \b
    Example:
      catalode view add light "SELECT * FROM hydrides WHERE capacity_wt_pct > 3"
    """
    current_store().add_view(name, _text(sql), why, replace)
    click.echo(f"Stored the view {name}.")


@view.command("list")
@as_of_option
@format_option
def list_views(as_of: int | None, style: str) -> None:
    """List the views, each after those that it reads.

    \b
    Example:
      catalode view list
    """
    print_frame(current_store().views(as_of), style)


@view.command("show")
@click.argument("name")
@as_of_option
def show_view(name: str, as_of: int | None) -> None:
    """Print a view's SQL.

    \b
    Example:
      catalode view show hydrides_outliers
    """
    click.echo(current_store().view(name, as_of))


@view.command("drop")
@click.argument("name")
@note_option
def drop_view(name: str, why: str | None) -> None:
    """Drop a view that nothing reads. Earlier revisions keep it.

    \b
    Example:
      catalode view drop light
    """
    current_store().drop_view(name, why)
    click.echo(f"Dropped the view {name}.")


@cli.group()
def task() -> None:
    """What is learned, from which features and on which rows.

    \b
    Example:
      catalode task list
    """


@task.command("add")
@click.argument("name")
@click.option("--collection", required=True, help="Whose records to learn from.")
@click.option("--target", required=True, help="The column to predict.")
@click.option("--group", help="Rows that share this column stay in one grouped fold.")
@click.option("--features", help="Fields between commas, a row-wise SELECT, or a .sql file.")
@click.option("--population", help="A SELECT of the rows to train on, or a .sql file.")
@click.option("--drop-outliers", is_flag=True, help="Train without rows beyond 1.5 IQR.")
@click.option(
    "--accept-relation", is_flag=True, help="Let up to three features give the target exactly."
)
@replace_option
@note_option
def add_task(
    features: str | None, population: str | None, drop_outliers: bool, **settings: Any
) -> None:
    """Add a task. One whose features leak the target is refused.

    \b
    Example:
      catalode task add dh --collection hydrides --target enthalpy_kj_mol --features formula
    """
    if features:
        text = _text(features)
        names = [name.strip() for name in text.split(",")]
        settings["features"] = names if all(name.isidentifier() for name in names) else text
    current_store().add_task(
        population=population and _text(population), outliers={"drop": drop_outliers}, **settings
    )
    click.echo(f"Stored the task {settings['name']}.")


@task.command("list")
@format_option
def list_tasks(style: str) -> None:
    """List the tasks.

    \b
    Example:
      catalode task list
    """
    rows = [
        (name, collection.name, it.target, it.group, it.description)
        for collection in current_store().collections().values()
        for name, it in collection.tasks.items()
    ]
    print_rows(["task", "collection", "target", "group", "description"], rows, style)


@cli.command()
@click.argument("column", metavar="VIEW.COLUMN")
@as_of_option
def lineage(column: str, as_of: int | None) -> None:
    """Trace a column down to the fields that it is computed from.

    \b
    Example:
      catalode lineage hydrides.ln_p_25c
    """
    click.echo(current_store().lineage(column, as_of))


def _text(sql: str) -> str:
    from catalode.schema.base import read_text

    return read_text(Path(sql)) if sql.lower().endswith(".sql") else sql

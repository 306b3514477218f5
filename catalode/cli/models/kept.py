"""`catalode model`."""

import click

from catalode.cli.printing import print_frame, print_rows
from catalode.cli.root import cli, current_store, format_option
from catalode.util.progress import note


@cli.group()
def model() -> None:
    """List the models kept beside the store, or a model's inputs.

    Those of lab.duckdb are the folders in lab.models, which the workbench shows too.

    \b
    Example:
      catalode model list
    """


@model.command("list")
@click.argument("task", required=False)
@format_option
def list_models(task: str | None, style: str) -> None:
    """List the kept models, with their error on unseen groups.

    \b
    Example:
      catalode model list hydrides
    """
    from catalode.ml.storage.shelf import table

    store = current_store()
    rows = table(store.models(task))
    print_rows(rows.columns, rows.rows(), style)
    if rows.is_empty():
        note(f"To keep one: catalode train TASK --out {store.models_folder / 'NAME'}")


@model.command()
@click.argument("subject", metavar="MODEL|TASK")
@format_option
def inputs(subject: str, style: str) -> None:
    """List what a prediction needs, with units and trained ranges.

    \b
    Example:
      catalode model inputs lab.models/hydrides-1
    """
    print_frame(current_store().inputs(subject).table(), style)


@model.command()
@click.argument("name")
def delete(name: str) -> None:
    """Delete a kept model for good.

    \b
    Example:
      catalode model delete hydrides-1
    """
    current_store().delete_model(name)
    click.echo(f"Deleted {name}.")

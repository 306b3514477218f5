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
    store = current_store()
    header = "model task method mae baseline_mae rows revision who time_utc simulated"
    rows = [
        (
            *(it.name, it.task, it.method, float(f"{it.mae:.3g}"), float(f"{it.baseline_mae:.3g}")),
            *(it.rows, it.revision, it.who, f"{it.time:%Y-%m-%d %H:%M}", it.simulated),
        )
        for it in store.models(task)
    ]
    print_rows(header.split(), rows, style)
    if not rows:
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

"""`collection` and `template`: what a store can hold."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_frame, print_rows
from catalode.cli.reading import (
    SOURCE,
    article_options,
    encoding_option,
    sheet_option,
    table_option,
)
from catalode.cli.root import EXISTING, PATH, cli, current_store, dry_run_option, format_option

_why_option = click.option("--why", help="The reason, which the log keeps.")


@cli.group()
def collection() -> None:
    """Define, inspect and change collections.

    \b
    Example:
      catalode collection new my_runs --from runs.xlsx --target "Yield (%)"
    """


@collection.command()
@click.argument("name")
@click.option("--from", "source", type=SOURCE, required=True, help="The table to draft it from.")
@click.option("--target", metavar="COLUMN", help="What a model should learn. Default: a guess.")
@click.option("--group", metavar="COLUMN", help="Rows that share it are held out together.")
@sheet_option
@click.option("--header-row", type=int, help="The row of column names, if it is not found.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@encoding_option
@table_option
@article_options
@click.option("--out", type=PATH, help="Also write the draft into this folder, for editing.")
@dry_run_option
def new(name: str, source: Path, **options: Any) -> None:
    """Draft a collection from a file, and add it with a task.

    \b
    Example:
      catalode collection new my_runs --from runs.xlsx --target "Yield (%)" --group Paper
    """
    from catalode.mapping.option_words import reading_words
    from catalode.mapping.parsed_file import ReadOptions

    click.echo(current_store().new_collection(name, source, **options))
    if options["dry_run"]:
        click.echo("This was a dry run: the store is unchanged.")
        return
    keys = ("sheet", "header_row", "decimal", "encoding", "table", "article")
    reading = ReadOptions(**{key: options[key] for key in keys})
    command = ["catalode", "ingest", name, str(source), *reading_words(reading)]
    click.echo(f"Added {name}. Next: {shlex.join(command)}")


@collection.command()
@click.argument("definition", type=EXISTING)
def add(definition: Path) -> None:
    """Add a collection from its TOML file or its folder.

    \b
    Example:
      catalode collection add examples/rwgs
    """
    added = current_store().add_collection(definition)
    tasks = f" Tasks: {', '.join(added.tasks)}." if added.tasks else ""
    click.echo(f"Added {added.name}, with {len(added.fields)} fields.{tasks}")


@collection.command("list")
@format_option
def list_collections(style: str) -> None:
    """List the store's collections, and the built-in ones that it lacks.

    \b
    Example:
      catalode collection list
    """
    print_frame(current_store().list_collections(), style)


@collection.command()
@click.argument("name")
@format_option
def show(name: str, style: str) -> None:
    """Show a collection's fields, rules and tasks. As csv or json, only the fields.

    \b
    Example:
      catalode collection show hydrides
    """
    from catalode.schema import describe

    definition = current_store().definition(name)
    if style != "table":
        print_rows(*describe.fields(definition), style)
        return
    click.echo(f"{definition.name}: {definition.description}".removesuffix(": "))
    for part in (describe.fields, describe.rules, describe.tasks):
        header, rows = part(definition)
        if rows:
            click.echo()
            print_rows(header, rows)


@collection.command()
@click.argument("name")
@click.option("--out", type=PATH, help="The folder to write. Default: the collection's name.")
def export(name: str, out: Path | None) -> None:
    """Write a definition with its views and mappings, to edit or share.

    \b
    Example:
      catalode collection export hydrides --out my_hydrides
    """
    current_store().export_collection(name, out or Path(name))
    click.echo(f"Wrote {(out or Path(name)) / 'collection.toml'}")


@collection.command()
@click.argument("definition", type=EXISTING)
@_why_option
@dry_run_option
def update(definition: Path, why: str | None, dry_run: bool) -> None:
    """Take an edited definition, as one revision that loses no record.

    At a terminal, it shows the effect and asks first.

    \b
    Example:
      catalode collection update my_hydrides --why "Add the cycle count" --dry-run
    """
    store, why = current_store(), why or f"updated from {definition.name}"
    _preview_and_apply(lambda dry: store.update_collection(definition, why, dry), dry_run)


@collection.command()
@click.argument("name", required=False)
@_why_option
@dry_run_option
def upgrade(name: str | None, why: str | None, dry_run: bool) -> None:
    """Take newer built-in definitions, and keep your own changes.

    Without NAME, it takes all of them. At a terminal, it shows the effect and asks first.

    \b
    Example:
      catalode collection upgrade --dry-run
    """
    store = current_store()
    _preview_and_apply(lambda dry: store.upgrade_collections(name, why, dry), dry_run)


def _preview_and_apply(change: Callable[[bool], object], dry_run: bool) -> None:
    if not dry_run and sys.stdin.isatty() and sys.stdout.isatty():
        click.echo(change(True))
        click.confirm("Apply it?", abort=True)
    click.echo(change(dry_run))


@collection.command("set")
@click.argument("collection_name", metavar="COLLECTION")
@click.argument("part", metavar="[FIELD or TASK]", required=False)
@click.option(
    "--role",
    type=click.Choice(["recipe", "condition", "property", "outcome", "meta"]),
    help="The field's role. The first three make it a feature.",
)
@click.option("--name", help="The field's new name.")
@click.option("--unit", help="What the files' cells are really in. They are read anew.")
@click.option("--source", help="The id or name of the one file that --unit is for.")
@click.option("--store-in", metavar="UNIT", help="Convert the field's values to this unit.")
@click.option("--alias", metavar="HEADER", help="Also read the field from this column.")
@click.option("--group", metavar="FIELD", help='What the task holds out together, or "".')
@click.option("--target", metavar="FIELD", help="What the task learns.")
@click.option(
    "--accept-relation/--no-accept-relation",
    default=None,
    help="Whether a few of the task's features may give its target exactly.",
)
@_why_option
@dry_run_option
def set_one(
    collection_name: str, part: str | None, why: str | None, dry_run: bool, **options: Any
) -> None:
    """Change a field's role, unit or name, or a task's group.

    It is one revision, in which features, mappings, rules and views follow. Without a TASK, the
    options of a task are for the one named like the collection.

    \b
    Example:
      catalode collection set my_runs k_app --role outcome
      catalode collection set my_runs t_c --unit K
      catalode collection set my_runs --group catalyst
    """
    of_task = {key: options.pop(key) for key in ("group", "target", "accept_relation")}
    for_task, for_field = (set(it.values()) != {None} for it in (of_task, options))
    store = current_store()
    if for_task and not for_field:
        click.echo(store.set_task(collection_name, part, why=why, dry_run=dry_run, **of_task))
    elif part and not for_task:
        click.echo(store.set_field(collection_name, part, why=why, dry_run=dry_run, **options))
    else:
        raise click.UsageError("Name a FIELD and give its options, or give those of a task.")


@cli.command()
@click.argument("name", metavar="COLLECTION")
@click.option("--out", type=PATH, help="The xlsx file to write. Default: COLLECTION.xlsx.")
def template(name: str, out: Path | None) -> None:
    """Write an xlsx entry sheet, with units, drop-downs and help. It ingests as it is.

    \b
    Example:
      catalode template hydrides --out hydrides.xlsx
    """
    path = out or Path(f"{name}.xlsx")
    current_store().template(name, path)
    click.echo(f"Wrote {path}. Fill it in, then: catalode ingest {name} {path}")

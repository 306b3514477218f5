"""Commands that look at the store."""

from pathlib import Path

import click

from catalode.cli.printing import print_frame, print_result
from catalode.cli.root import PATH, as_of_option, cli, current_store, format_option, json_option


@cli.command()
@click.argument("record")
@click.option("--crop", type=PATH, help="A .png file for the part of the PDF that gave the record.")
@click.option("--field", help="Mark only this field's cell in the crop.")
@as_of_option
@json_option
def show(
    record: str, crop: Path | None, field: str | None, as_of: int | None, as_json: bool
) -> None:
    """Trace a record's values to their cells, with its history.

    \b
    Example:
      catalode show 32
    """
    if field and not crop:
        raise click.UsageError("--field goes with --crop.")
    store = current_store()
    if crop:
        store.crop(record, crop, field, as_of)
        click.echo(f"Wrote {crop}.", err=True)
    print_result(store.show(record, as_of), as_json)


@cli.command()
@as_of_option
@format_option
def status(as_of: int | None, style: str) -> None:
    """Count the records, rows in quarantine and open findings.

    \b
    Example:
      catalode status
    """
    store = current_store()
    print_frame(store.status(as_of), style)
    if as_of is None and (outdated := store.outdated_collections()):
        click.echo(
            f"This release has newer definitions of {', '.join(outdated)}. "
            "`catalode collection upgrade` shows and takes them.",
            err=True,
        )


@cli.command()
@as_of_option
@format_option
def sources(as_of: int | None, style: str) -> None:
    """List the files that were read, and what became of their rows.

    \b
    Example:
      catalode sources
    """
    print_frame(current_store().sources(as_of), style)


@cli.command()
@click.argument("source")
@click.option("--out", type=PATH, required=True, help="The file to write.")
def extract(source: str, out: Path) -> None:
    """Write out a kept source file, byte for byte. SOURCE is its id or name.

    \b
    Example:
      catalode extract 1 --out original.csv
    """
    current_store().extract(source, out)


@cli.command()
@click.option("--who", help="Only this user's.")
@click.option("--action", help="Only those of this action, such as ingest or merge.")
@as_of_option
@format_option
def log(who: str | None, action: str | None, as_of: int | None, style: str) -> None:
    """List the revisions: who, when, what and why.

    \b
    Example:
      catalode log
    """
    print_frame(current_store().log(who, action, as_of), style)


@cli.command()
@click.argument("start", type=int)
@click.argument("end", type=int)
@format_option
def diff(start: int, end: int, style: str) -> None:
    """Show what turns one revision into another.

    \b
    Example:
      catalode diff 1 3
    """
    print_frame(current_store().diff(start, end), style)


@cli.command()
@click.argument("name")
@click.option(
    "--out", type=PATH, required=True, help="A .csv, .tsv, .xlsx, .parquet or .json file."
)
@click.option(
    "--where",
    multiple=True,
    metavar="FILTER",
    help='Only rows that pass, such as "temperature_c > 300 K" or "has Ni".',
)
@click.option("--search", default="", help="Only rows with these words in their text.")
@click.option(
    "--sort",
    metavar="COLUMN",
    help="The column to sort by. A minus before it puts the highest first.",
)
@as_of_option
def export(
    name: str, out: Path, where: tuple[str, ...], search: str, sort: str | None, as_of: int | None
) -> None:
    """Write a collection or a view to a file. Text never turns into a formula.

    \b
    Example:
      catalode export hydrides --out hydrides.xlsx
    """
    rows = current_store().export(name, out, as_of, where, search, sort)
    click.echo(f"Wrote {rows:,} rows to {out}.")

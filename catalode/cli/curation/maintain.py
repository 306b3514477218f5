"""`catalode backup`, `check` and `audit`."""

from pathlib import Path

import click

from catalode.cli.printing import print_result
from catalode.cli.root import PATH, cli, current_store, dry_run_option, json_option, note_option


@cli.command()
@click.option("--out", type=PATH, required=True, help="The file to write.")
def backup(out: Path) -> None:
    """Write a consistent copy of the store, to keep or to browse.

    \b
    Example:
      catalode backup --out copy.duckdb
    """
    current_store().backup(out)
    click.echo(f"Wrote {out}.")


@cli.command()
@click.option("--mend", is_flag=True, help="Put right the records that an older release left.")
@dry_run_option
@note_option
def check(mend: bool, dry_run: bool, why: str | None) -> None:
    """Check every block, kept file, view and derived value.

    \b
    Example:
      catalode check
    """
    if mend:
        click.echo(current_store().mend(why, dry_run))
        return
    if faults := current_store().check():
        raise click.ClickException("\n".join(faults))
    click.echo("The store is whole.")


@cli.command()
@click.argument("collection")
@click.option("--out", type=PATH, help="The folder for the HTML docs. Default: COLLECTION-audit.")
@json_option
def audit(collection: str, out: Path | None, as_json: bool) -> None:
    """Judge a collection's completeness, drift and damage.

    \b
    Example:
      catalode audit photo_her --out audit
    """
    out = out or Path(f"{collection}-audit")
    print_result(current_store().audit(collection, out), as_json)
    click.echo(f"The full results are in {out / 'index.html'}.", err=True)

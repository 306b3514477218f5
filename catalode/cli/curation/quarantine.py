"""`catalode quarantine` and `catalode findings`: list, repair, retry and waive."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from catalode.cli.printing import print_frame, print_result
from catalode.cli.root import (
    EXISTING,
    PATH,
    as_of_option,
    cli,
    current_store,
    dry_run_option,
    format_option,
    json_option,
    note_option,
    why_option,
)

if TYPE_CHECKING:
    import polars as pl

    from catalode.curate.findings.listing import Among

collection_argument = click.argument("collection", required=False)
cause_option = click.option("--cause", help="Only this cause.")
out_option = click.option("--out", type=PATH, required=True, help="The xlsx file to write.")


@cli.group()
def quarantine() -> None:
    """Rows that could not be accepted.

    \b
    Example:
      catalode quarantine list
    """


@cli.group()
def findings() -> None:
    """What is doubtful about accepted records.

    \b
    Example:
      catalode findings list
    """


@quarantine.command("list")
@collection_argument
@cause_option
@as_of_option
@format_option
def list_quarantine(
    collection: str | None, cause: str | None, as_of: int | None, style: str
) -> None:
    """Count the errors by cause, or with --cause list each.

    \b
    Example:
      catalode quarantine list --cause "impossible value"
    """
    _print_findings("quarantine", collection, cause, as_of, style)


@findings.command("list")
@collection_argument
@cause_option
@as_of_option
@format_option
def list_findings(collection: str | None, cause: str | None, as_of: int | None, style: str) -> None:
    """Count the open findings by cause, or with --cause list each.

    \b
    Example:
      catalode findings list hydrides --cause "implausible value"
    """
    _print_findings("records", collection, cause, as_of, style)


@quarantine.command("export")
@collection_argument
@cause_option
@out_option
def export_quarantine(collection: str | None, cause: str | None, out: Path) -> None:
    """Write the rows with their faulty cells marked, for `repair`.

    \b
    Example:
      catalode quarantine export --out repair.xlsx
    """
    _export(current_store().quarantine(collection, cause), out)


@findings.command("export")
@collection_argument
@cause_option
@out_option
def export_findings(collection: str | None, cause: str | None, out: Path) -> None:
    """Write the rows with their doubtful cells marked, for `repair`.

    \b
    Example:
      catalode findings export --cause "date in a number column" --out dates.xlsx
    """
    _export(current_store().findings(collection, cause), out)


@cli.command()
@click.argument("file", type=EXISTING, required=False)
@click.option("--finding", type=int, metavar="ID", help="Mend this finding's row, with no file.")
@click.option(
    "--set", "cells", nargs=2, multiple=True, metavar="HEADER TEXT", help="A cell of that row."
)
@click.option("--alike", is_flag=True, help="Also each row with that finding and the same cell.")
@note_option
@dry_run_option
@json_option
def repair(
    file: Path | None,
    finding: int | None,
    cells: tuple[tuple[str, str], ...],
    alike: bool,
    why: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take back a mended workbook, or mend one finding's row.

    \b
    Examples:
      catalode repair repair.xlsx --why "Checked against the papers"
      catalode repair --finding 17 --set "Pressure (atm)" "9-10" --alike --why "Excel made a date"
    """
    if file and finding is None and not (cells or alike):
        change = current_store().repair(file, why, dry_run)
    elif finding is not None and cells and not file:
        change = current_store().repair_finding(finding, dict(cells), alike, why, dry_run)
    else:
        raise click.UsageError("Give a workbook, or else --finding with --set.")
    print_result(change, as_json)


@quarantine.command()
@collection_argument
@note_option
@dry_run_option
@json_option
def retry(collection: str | None, why: str | None, dry_run: bool, as_json: bool) -> None:
    """Try the rows again, after a change of rule or a waiver.

    \b
    Example:
      catalode quarantine retry hydrides
    """
    print_result(current_store().retry(collection, why, dry_run), as_json)


@quarantine.command("leave-out")
@click.argument("ids", nargs=-1, type=int, required=True)
@why_option
@dry_run_option
@json_option
def leave_out(ids: tuple[int, ...], why: str, dry_run: bool, as_json: bool) -> None:
    """Give up the rows that have these errors, as skipped.

    \b
    Example:
      catalode quarantine leave-out 17 --why "A blank run, and no result"
    """
    print_result(current_store().leave_out(*ids, why=why, dry_run=dry_run), as_json)


@findings.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--cause", help="Every open finding of this cause.")
@click.option("--collection", help="Only in this collection.")
@click.option("--among", type=click.Choice(["records", "quarantine"]), help="Only among these.")
@click.option("--retry", is_flag=True, help="Take their rows out of quarantine at once.")
@why_option
@dry_run_option
@json_option
def waive(
    ids: tuple[int, ...],
    cause: str | None,
    collection: str | None,
    among: Among | None,
    retry: bool,
    why: str,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Accept findings as they are, with a reason.

    \b
    Example:
      catalode findings waive 17 18 --why "The paper does report this"
    """
    change = current_store().waive(
        *ids, why=why, cause=cause, collection=collection, among=among, retry=retry, dry_run=dry_run
    )
    print_result(change, as_json)


def _print_findings(
    among: Among, collection: str | None, cause: str | None, as_of: int | None, style: str
) -> None:
    store = current_store()
    if cause:
        found = (store.findings if among == "records" else store.quarantine)(
            collection, cause, as_of
        )
        columns = ["finding_id", "record_id", "file", "source_row", "header", "message"]
        print_frame(found.select(columns), style)
    else:
        print_frame(store.causes(among, collection, as_of), style)


def _export(found: pl.DataFrame, out: Path) -> None:
    rows = current_store().export_for_repair(found, out)
    click.echo(f"Wrote {rows:,} rows to {out}. Mend the marked cells, then: catalode repair {out}")

"""`catalode quarantine` and `catalode findings`: list, repair, retry and waive."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from catalode.cli.printing import print_frame, print_result
from catalode.cli.root import (
    EXISTING,
    PATH,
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
@format_option
def list_quarantine(collection: str | None, cause: str | None, style: str) -> None:
    """Count the errors by cause, or with --cause list each.

    \b
    Example:
      catalode quarantine list --cause "impossible value"
    """
    _print_findings(current_store().quarantine(collection, cause), cause, style)


@findings.command("list")
@collection_argument
@cause_option
@format_option
def list_findings(collection: str | None, cause: str | None, style: str) -> None:
    """Count the open findings by cause, or with --cause list each.

    \b
    Example:
      catalode findings list hydrides --cause "implausible value"
    """
    _print_findings(current_store().findings(collection, cause), cause, style)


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
@click.argument("file", type=EXISTING)
@note_option
@dry_run_option
@json_option
def repair(file: Path, why: str | None, dry_run: bool, as_json: bool) -> None:
    """Take back a mended workbook of quarantine or findings.

    \b
    Example:
      catalode repair repair.xlsx --why "Checked against the papers"
    """
    print_result(current_store().repair(file, why, dry_run), as_json)


@quarantine.command()
@collection_argument
@note_option
@dry_run_option
@json_option
def retry(collection: str | None, why: str | None, dry_run: bool, as_json: bool) -> None:
    """Try the rows again, after a rule has changed or an error was waived.

    \b
    Example:
      catalode quarantine retry hydrides
    """
    print_result(current_store().retry(collection, why, dry_run), as_json)


@findings.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--cause", help="Every open finding of this cause.")
@click.option("--collection", help="Only in this collection.")
@why_option
@json_option
def waive(
    ids: tuple[int, ...], cause: str | None, collection: str | None, why: str, as_json: bool
) -> None:
    """Accept findings as they are, with a reason.

    \b
    Example:
      catalode findings waive 17 18 --why "The paper does report this"
    """
    print_result(current_store().waive(*ids, why=why, cause=cause, collection=collection), as_json)


def _print_findings(found: pl.DataFrame, cause: str | None, style: str) -> None:
    if cause:
        columns = ["finding_id", "record_id", "file", "source_row", "header", "message"]
        print_frame(found.select(columns), style)
    else:
        counts = found.group_by("collection", "severity", "cause").len("count")
        print_frame(
            counts.sort("collection", "count", "cause", descending=[False, True, False]), style
        )


def _export(found: pl.DataFrame, out: Path) -> None:
    rows = current_store().export_for_repair(found, out)
    click.echo(f"Wrote {rows:,} rows to {out}. Mend the marked cells, then: catalode repair {out}")

"""The command group, and the options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import catalode

if TYPE_CHECKING:
    from catalode.api.store import Store

PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)

TAKES_SQL = {"ignore_unknown_options": True}
"""Context settings for an argument that may start with a `--` comment."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
as_of_option = click.option(
    "--as-of", type=int, metavar="REV", help="Use the records and definitions of that revision."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show what would happen, and change nothing."
)
why_option = click.option("--why", required=True, help="The reason, which the log keeps.")
note_option = click.option("--why", help="A note for the log.")
format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="How to print the rows.",
)
sheet_option = click.option("--sheet", help="The workbook's sheet to read.")
seed_option = click.option("--seed", default=0, help="One seed gives one result.")


def _plot_file(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a name that cannot be written before the work, and not after it."""
    if path:
        from catalode.util.safe_write import check_plot_file

        check_plot_file(path)
    return path


plot_option = click.option(
    "--plot", type=PATH, callback=_plot_file, help="A .png, .svg or .pdf file to draw in."
)


def _units(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter('write COLUMN=UNIT, such as "T=K".')
    return {name.strip(): unit.strip() for name, _, unit in (p.rpartition("=") for p in pairs)}


def reading_options(command: Any) -> Any:
    """How to read a file: `mapping`, `sheet`, `header_row`, `decimal` and `units`."""
    options = (
        click.option("--mapping", help="A mapping's TOML file, or the name of a stored one."),
        sheet_option,
        click.option(
            "--header-row", type=click.IntRange(0), help="The row of the headers; 0 for none."
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option(
            "--unit",
            "units",
            multiple=True,
            callback=_units,
            metavar="COLUMN=UNIT",
            help="The unit of a column that states none. May be repeated.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def was_given(option: str) -> bool:
    source = click.get_current_context().get_parameter_source(option)
    return source is not click.core.ParameterSource.DEFAULT


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except catalode.CatalodeError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--db", type=PATH, help="The store. Default: CATALODE_DB, else ./catalode.duckdb.")
@click.version_option(catalode.__version__)
def cli(db: Path | None) -> None:
    """A curated database of catalysis and hydrogen-materials records, with models on top.

    \b
    Example:
      catalode demo
    """


def current_store() -> Store:
    """The store that `--db` names. Opening it does not touch the file."""
    return catalode.open(click.get_current_context().find_root().params["db"])

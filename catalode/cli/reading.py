"""The options that say how to read a file."""

from typing import Any

import click

sheet_option = click.option("--sheet", help="The workbook's sheet to read.")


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

"""The options that say how to read a file."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catalode.cli.root import PATH, pairs

SOURCE = type(PATH)(exists=True, allow_dash=True, path_type=Path)
"""A file, a folder, or `-` for standard input."""

sheet_option = click.option("--sheet", help="The workbook's sheet to read.")
table_option = click.option("--table", help="The label or number of an article's table.")
encoding_option = click.option("--encoding", help="A text file's encoding, such as cp1250.")


def together(*options: Any) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _number(text: str) -> float:
    number: float = click.FLOAT(text.replace("−", "-"))
    if not math.isfinite(number):
        raise click.BadParameter(f"{text} is not a finite number.")
    return number


def _gases(context: click.Context, option: click.Parameter, given: Any) -> dict[str, float]:
    return {name: _number(energy) for name, energy in pairs(context, option, given).items()}


def _into_article(context: click.Context, option: click.Parameter, value: Any) -> None:
    settings = context.params.setdefault("article", {})
    if value is not None and value != ():
        numbers = option.name in ("region", "column_lines")
        settings[option.name] = list(map(_number, value.split(","))) if numbers else value


def _article_option(*names: str, **settings: Any) -> Any:
    return click.option(*names, callback=_into_article, expose_value=False, **settings)


region_options = together(
    _article_option("--page", type=click.IntRange(1), help="The PDF's page that holds the table."),
    _article_option(
        "--region",
        metavar="LEFT,TOP,RIGHT,BOTTOM",
        help="Where the table stands on --page, in points from the top left.",
    ),
    _article_option(
        "--column-lines", metavar="X,X,...", help="Where a PDF table's columns part, in points."
    ),
    _article_option(
        "--header-rows", type=click.IntRange(1), help="How many of the table's rows are its header."
    ),
)
article_options = together(
    region_options,
    _article_option(
        "--transpose/--no-transpose", default=None, help="The table has one sample in each column."
    ),
    _article_option(
        "--accept",
        multiple=True,
        metavar="FIELD",
        help='Use a condition from the caption or footnotes, or "all". May be repeated.',
    ),
    _article_option("--doi", help="The article's DOI, if the file prints none."),
)
"""They reach the command together, as the dictionary `article`."""

_mapping_option = click.option("--mapping", help="A mapping's TOML file, or a stored one's name.")
_layout_options = together(
    click.option(
        "--header-row", type=click.IntRange(0), help="The row of the headers; 0 for none."
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--unit",
        "units",
        multiple=True,
        callback=pairs,
        metavar="COLUMN=UNIT",
        help="The unit of a column that states none. May be repeated.",
    ),
    encoding_option,
)
reading_options = together(_mapping_option, sheet_option, table_option, _layout_options)
ingest_options = together(
    _mapping_option,
    click.option("--sheet", multiple=True, help="A workbook's sheet to read. May be repeated."),
    click.option(
        "--table", multiple=True, help="An article's table, by label or number. May be repeated."
    ),
    _layout_options,
    article_options,
    click.option(
        "--gas",
        "gases",
        multiple=True,
        callback=_gases,
        metavar="NAME=EV",
        help="The total energy of a gas that the calculations lack, such as H2=-6.77. "
        "May be repeated.",
    ),
)

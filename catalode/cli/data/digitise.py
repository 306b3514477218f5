"""`catalode digitise FILE`: the points of a figure."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_result
from catalode.cli.reading import together
from catalode.cli.root import (
    EXISTING,
    PATH,
    cli,
    current_store,
    json_option,
    named_texts,
    plot_option,
)
from catalode.util.progress import note

SCALE = click.Choice(["linear", "log", "reciprocal"])
BOX = "LEFT,TOP,RIGHT,BOTTOM"


def _numbers(text: str) -> list[float]:
    return [click.FLOAT(part.replace("−", "-")) for part in text.split(",")]


def _ticks(_: click.Context, __: click.Parameter, given: tuple[str, str] | None) -> Any:
    ticks = []
    for tick in given or ():
        value, placed, place = tick.partition("@")
        if "," in value:
            raise click.BadParameter(f"write {value} with a decimal point and no commas.")
        ticks.append(_numbers(value) + (_numbers(place) if placed else []))
    return ticks or None


def _region(_: click.Context, __: click.Parameter, given: str | None) -> Any:
    return given and _numbers(given)


def _boxes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Any:
    return tuple(map(_numbers, given))


def _spots(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Any:
    spots: dict[int, list[list[float]]] = {}
    for text in given:
        number, _at, places = text.partition("@")
        if not places.split():
            raise click.BadParameter("write a series' number and a place, as in 2@310,122.")
        spots.setdefault(click.INT(number), []).extend(map(_numbers, places.split()))
    return spots


def _keep(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[int]:
    return [click.INT(number) for numbers in given for number in numbers.split(",")]


def _axis_options(name: str, first: str, sides: list[str]) -> Any:
    return together(
        click.option(
            f"--{name}",
            nargs=2,
            metavar="FIRST LAST",
            callback=_ticks,
            help=f"The values of the first and the last label, from the {first}. Any other two "
            "ticks are given as VALUE@PLACE.",
        ),
        click.option(f"--{name}-title", help='The quantity and its unit, such as "T (K)".'),
        click.option(f"--{name}-scale", type=SCALE, help="Default: as the labels show."),
        click.option(f"--{name}-axis", type=click.Choice(sides), help="Which of two to read."),
    )


@cli.command()
@click.argument("file", type=EXISTING)
@click.option("--out", type=PATH, help="A .tar project, or a .csv or .xlsx of the points alone.")
@plot_option
@click.option("--page", type=click.IntRange(1), help="The PDF's page that holds the figure.")
@click.option("--panel", type=click.IntRange(1), help="Which of several plots, in reading order.")
@_axis_options("x", "left", ["bottom", "top"])
@_axis_options("y", "bottom", ["left", "right"])
@click.option("--name", "names", multiple=True, help="The next series' name. Repeat it for each.")
@click.option("--legend-title", help="What the names are, such as formula: a column's header.")
@click.option(
    "--set",
    "constants",
    multiple=True,
    metavar="COLUMN=VALUE",
    callback=named_texts,
    help="A column with one value for all points, such as doi. May be repeated.",
)
@click.option("--keep", multiple=True, metavar="N,N,...", callback=_keep, help="Only these series.")
@click.option("--markers", "find", flag_value="markers", help="Look only for markers.")
@click.option("--lines", "find", flag_value="lines", help="Trace lines, even through markers.")
@click.option("--colour", "colours", multiple=True, help="Only this colour. May be repeated.")
@click.option("--also", multiple=True, metavar="COLOUR", help="More series, found by this colour.")
@click.option(
    "--no-search", "search", flag_value=False, default=True, help="Only those of --also and --add."
)
@click.option(
    "--bars", is_flag=True, help="A bar chart: no x axis, and --add gives the bars' tops."
)
@click.option(
    "--add",
    multiple=True,
    metavar='"N@X,Y ..."',
    callback=_spots,
    help="Place points of series N by hand. The number after the last starts a new series.",
)
@click.option(
    "--drop",
    multiple=True,
    metavar='"N@X,Y ..."',
    callback=_spots,
    help=f"Take points out of series N: the one at X,Y, or all in {BOX}.",
)
@click.option("--region", metavar=BOX, callback=_region, help="The plot's frame, if none is found.")
@click.option(
    "--ignore", multiple=True, metavar=BOX, callback=_boxes, help="A part that holds no data."
)
@json_option
def digitise(file: Path, as_json: bool, find: Any, **settings: Any) -> None:
    """Take the points out of a plot in an image or a PDF.

    A vector figure's ticks, titles and legend are read from its text. For an image, give the first
    and the last label of each axis. Check the result with --plot. The project that --out writes
    can be ingested and measured. Places are in an image's pixels or a page's points, from the top
    left. The workbench (`catalode serve`) lets you click them, and shows this command.

    \b
    Example:
      catalode digitise isotherms.png --x 0 2.2 --y 0.01 100 --plot check.png --out isotherms.tar
    """
    print_result(current_store().digitise(file, find=find or "auto", **settings), as_json)
    if not (as_json or settings["out"]):
        note("Nothing was saved. Add --out NAME.tar to keep the points with their picture.")

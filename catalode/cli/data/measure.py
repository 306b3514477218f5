"""`catalode measure KIND FILE`: a command for each kind of instrument."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_result
from catalode.cli.reading import sheet_option
from catalode.cli.root import EXISTING, cli, current_store, json_option, plot_option

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
INDEX = click.FloatRange(1, 5)


@cli.group()
def measure() -> None:
    """Work out values from an instrument's file, and attach them.

    \b
    Example:
      catalode measure uvvis film.txt --plot film.png --attach 012_TiEt_600_160_3
    """


def _pairs(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"write {option.metavar}.")
    return {role.strip().lower(): text for role, text in (pair.split("=", 1) for pair in given)}


def _kind(describe: Callable[..., None]) -> click.Command:
    """A command with `describe`'s name, help and options, and the options that all kinds share."""
    shared = [
        click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING),
        plot_option,
        click.option("--attach", "record", metavar="RECORD", help="A record's key or record_id."),
        click.option("--only", multiple=True, metavar="FIELD", help="Attach only this value."),
        click.option("--why", help="The reason for attaching, which the log keeps."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=HEADER",
            callback=_pairs,
            help="The column to use, by header or number.",
        ),
        click.option(
            "--unit",
            "units",
            multiple=True,
            metavar="ROLE=UNIT",
            callback=_pairs,
            help="A unit that the file does not state.",
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        sheet_option,
        json_option,
    ]
    command = measure.command()(describe)
    for option in shared:
        option(command)
    command.callback = _run
    return command


def _run(files: tuple[Path, ...], as_json: bool, **settings: Any) -> None:
    kind = str(click.get_current_context().command.name)
    print_result(current_store().measure(kind, *files, **settings), as_json)


@_kind
@click.option(
    "--signal",
    type=click.Choice(["transmittance", "absorbance", "reflectance"]),
    help="What the file holds, if its header does not say.",
)
@click.option("--direct/--indirect", help="The kind of band gap. Default: indirect, as in anatase.")
@click.option(
    "--edge", "edge_ev", nargs=2, type=POSITIVE, help="Extrapolate between these energies, in eV."
)
@click.option("--substrate-index", default=1.52, type=INDEX, help="Default: 1.52, for glass.")
@click.option("--film-index", type=INDEX, help="Default: from the depth of the fringes.")
def uvvis() -> None:
    """Visible transmittance, Tauc band gap and Swanepoel thickness.

    A second file is the same film's reflectance, which sharpens the band gap.
    Roles: wavelength, signal.

    \b
    Example:
      catalode measure uvvis absorbance.txt --direct
    """


@_kind
@click.option(
    "--instrument-width",
    "instrument_width_deg",
    default=0.0,
    type=click.FloatRange(0, 5),
    help="A standard's peak width at half height, in degrees of 2θ.",
)
@click.option(
    "--wavelength",
    "wavelength_nm",
    default=0.15406,
    type=click.FloatRange(0.01, 0.25),
    help="In nm. Default: Cu Kα.",
)
def xrd() -> None:
    """Scherrer crystal size, and Harris texture coefficients of anatase.

    Roles: angle, intensity.

    \b
    Example:
      catalode measure xrd scan.xy --instrument-width 0.08
    """


@_kind
@click.option(
    "--light", "light_min", nargs=2, type=float, help="Lamp on and off, in min. Default: from NO."
)
@click.option(
    "--settle",
    "settle_min",
    default=3.0,
    type=click.FloatRange(0),
    help="Minutes to leave out after each switch. Default: 3.",
)
def nox() -> None:
    """NO and NOx conversion and NO2 selectivity, from a gas trace.

    Roles: time, no, and no2 or nox.

    \b
    Example:
      catalode measure nox trace.csv --light 10 40
    """


@_kind
def tas() -> None:
    """Charge population at 10 µs and half-life, from a transient decay.

    Roles: time, signal.

    \b
    Example:
      catalode measure tas decay.txt --unit time=s --unit signal=OD
    """


@_kind
@click.option(
    "--size",
    "size_um",
    multiple=True,
    type=POSITIVE,
    help="The scan's side in µm. Twice for a width and a length.",
)
@click.option(
    "--level",
    default="plane",
    type=click.Choice(["plane", "lines", "none"]),
    help="Take off the sample's tilt (default), each scan line's, or nothing.",
)
def afm() -> None:
    """Roughness and surface area, from a height map.

    Roles: height, and x and y in a file of three columns.

    \b
    Example:
      catalode measure afm heights.txt --size 5 --unit height=nm
    """


@_kind
def hydrogen() -> None:
    """The steady rate and induction time of hydrogen evolution.

    Roles: time, amount.

    \b
    Example:
      catalode measure hydrogen runs.xlsx --sheet "Cond 3"
    """


@_kind
@click.option(
    "--temperature",
    "temperature_c",
    multiple=True,
    type=click.FloatRange(-273, 2000),
    help="In °C, once for each file that has no temperature column.",
)
def pct() -> None:
    """Plateau, capacity, hysteresis, dH and dS, from PCT isotherms.

    Roles: temperature, pressure, content, branch.

    \b
    Example:
      catalode measure pct 25C.csv 50C.csv --temperature 25 --temperature 50
    """

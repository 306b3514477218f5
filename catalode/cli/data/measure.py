"""`catalode measure KIND FILE`: a command for each kind of instrument."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_result
from catalode.cli.reading import encoding_option, sheet_option
from catalode.cli.root import (
    EXISTING,
    PATH,
    Patterns,
    cli,
    current_store,
    dry_run_option,
    json_option,
    named_texts,
    plot_option,
)
from catalode.errors import CatalodeError

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
INDEX = click.FloatRange(1, 5)


@cli.group()
def measure() -> None:
    """Work out values from instruments' files, and attach them.

    Give a file, several files or a folder. What a file states is used, and what
    had to be assumed is printed.

    \b
    Example:
      catalode measure uvvis film.txt --plot film.png --attach 012_TiEt_600_160_3
      catalode measure xrd scans/ --plot fits.png --into nox_coatings --dry-run
    """


def _kind(describe: Callable[..., None]) -> click.Command:
    """A command with `describe`'s name, help and options, and the options that all kinds share."""
    shared = [
        click.argument(
            "files",
            metavar="FILE|FOLDER...",
            nargs=-1,
            required=True,
            type=EXISTING,
            cls=Patterns,
        ),
        plot_option,
        click.option("--out", type=PATH, help="A table to write, with a row for each sample."),
        click.option("--attach", "record", metavar="RECORD", help="A record's key or record_id."),
        click.option(
            "--into", metavar="COLLECTION", help="Attach each sample to the record of its name."
        ),
        click.option("--by", metavar="FIELD", help="With --into: every record with the name here."),
        dry_run_option,
        click.option("--only", multiple=True, metavar="FIELD", help="Attach only this value."),
        click.option("--why", help="The reason for attaching, which the log keeps."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=HEADER",
            callback=named_texts,
            help="The column to use, by header or number.",
        ),
        click.option(
            "--unit",
            "units",
            multiple=True,
            metavar="ROLE=UNIT",
            callback=named_texts,
            help="A unit that the file does not state.",
        ),
        click.option("--sample", help="The sample to take, of a file's several."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        encoding_option,
        sheet_option,
        json_option,
    ]
    command = measure.command()(describe)
    for option in shared:
        option(command)
    command.callback = _run
    return command


def _run(files: tuple[Path, ...], record: str | None, as_json: bool, **settings: Any) -> None:
    from catalode.instruments.analysis import SeveralSamples

    kind, store = str(click.get_current_context().command.name), current_store()
    shared = {name: settings.pop(name) for name in ("plot", "only", "why", "dry_run")}
    of_many = {name: settings.pop(name) for name in ("out", "into", "by")}
    if record and any(of_many.values()):
        raise click.UsageError("--attach is for one sample, and --out, --into and --by for many.")
    if not any(of_many.values()):
        try:
            one = store.measure(kind, *files, record=record, **shared, **settings)
            print_result(one, as_json)
            return
        except SeveralSamples as error:
            if record:
                raise CatalodeError(
                    f"{error.cause} --attach takes one: name its file or --sample, or match each "
                    "to its record with --into COLLECTION."
                ) from None
    print_result(store.measure_each(kind, *files, settings=settings, **shared, **of_many), as_json)


def _standards(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[float, str]:
    try:
        return {float(area): amount for area, amount in (pair.split("=") for pair in given)}
    except ValueError:
        raise click.BadParameter('write AREA=AMOUNT, such as "5200=1000 ppm".') from None


light_option = click.option(
    "--light",
    "light_min",
    nargs=2,
    type=float,
    metavar="ON OFF",
    help="When the lamp was on, in min. Default: found from the gas.",
)


@_kind
@click.option(
    "--signal",
    type=click.Choice(["transmittance", "absorbance", "reflectance", "kubelka-munk"]),
    help="What the file holds, if it does not say.",
)
@click.option(
    "--direct/--indirect",
    default=None,
    help="The kind of band gap. Default: indirect, as in anatase.",
)
@click.option(
    "--edge", "edge_ev", nargs=2, type=POSITIVE, help="Extrapolate between these energies, in eV."
)
@click.option("--substrate-index", type=INDEX, help="Default: 1.52, for glass.")
@click.option("--film-index", type=INDEX, help="Default: from the depth of the fringes.")
def uvvis() -> None:
    """Visible transmittance, Tauc band gap and Swanepoel thickness.

    A second file that holds the same film's reflectance sharpens the band gap.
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
    type=click.FloatRange(0.01, 0.25),
    help="In nm, if the file does not state it. Default: Cu Kα.",
)
@click.option("--anode", help="Cu, Co, Mo, Cr, Fe or Ag, in place of --wavelength.")
def xrd() -> None:
    """Crystal size, anatase and rutile shares, and anatase's texture.

    Roles: angle, intensity.

    \b
    Example:
      catalode measure xrd scan.xy --instrument-width 0.08
    """


@_kind
@light_option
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
@light_option
@click.option(
    "--calibration",
    multiple=True,
    metavar="AREA=AMOUNT",
    callback=_standards,
    help='A standard\'s peak area, as in "5200=1000 ppm". May be repeated.',
)
@click.option("--headspace", "headspace_ml", type=float, metavar="ML", help="The reactor's gas.")
@click.option("--flow", "flow_ml_min", type=float, metavar="ML/MIN", help="The gas stream.")
@click.option("--liquid", "liquid_ml", type=float, metavar="ML", help="For dissolved hydrogen.")
@click.option(
    "--injection",
    "injection_ml",
    type=float,
    metavar="ML",
    help="If µmol are per injection.",
)
@click.option(
    "--sampled",
    "sampled_ml",
    type=float,
    metavar="ML",
    help="The gas that each reading takes out. Its hydrogen is added back.",
)
@click.option(
    "--gas-temperature",
    "gas_temperature_c",
    type=float,
    metavar="CELSIUS",
    help="Of the volumes. Default: 25. For sccm, 0.",
)
@click.option("--gas-pressure", "gas_pressure_atm", type=float, metavar="ATM", help="Default: 1.")
def hydrogen() -> None:
    """The rate of hydrogen evolution while lit, in each cycle.

    Hydrogen may be in µmol, µmol/g, mL, ppm, vol%, Pa, µmol/L or peak areas.

    Roles: time, amount.

    \b
    Example:
      catalode measure hydrogen runs.xlsx --sheet "Cond 3"
      catalode measure hydrogen gc.csv --calibration "5200=1000 ppm" --headspace 45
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

"""The photon flux calculator, and the lamps that it knows."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from catalode.cli.reading import encoding_option, sheet_option
from catalode.cli.root import EXISTING, cli, current_store, json_option, note_option, plot_option


def spectrum_options(command: Any) -> Any:
    """How to read a spectrometer's file."""
    options = (
        click.option("--column", help="The spectrum's column, by header or number."),
        click.option("--unit", help="power or photons, if the spectrum's file does not say."),
        click.option(
            "--range",
            "range_nm",
            nargs=2,
            type=click.FloatRange(0),
            metavar="LOW HIGH",
            help="Count only these wavelengths of the spectrum, in nm.",
        ),
        sheet_option,
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        encoding_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@cli.command()
@click.option("--lamp", help='The lamp and its filters, as in "300 W Xe lamp, > 420 nm".')
@click.option(
    "--intensity",
    help='At the sample: mW/cm2, or with a unit, as in "1 sun", "65 W/m2", "1e-7 einstein/cm2/s".',
)
@click.option("--band-gap", required=True, help='In eV, or an edge such as "387 nm".')
@click.option("--band", help='What the meter reads, as in UVA or "320-400 nm". Default: all.')
@click.option("--spectrum", type=EXISTING, help="A measured spectrum to use in place of a lamp.")
@spectrum_options
@click.option("--rate", help="The H2 rate in µmol/h, for efficiencies. Needs --area.")
@click.option("--area", help="The illuminated area in cm2.")
@plot_option
@json_option
def acp(as_json: bool, **settings: Any) -> None:
    """Work out the flux of photons at or above a band gap (AcP).

    \b
    Example:
      catalode acp --lamp "AM 1.5G" --intensity "1 sun" --band-gap 3.2
    """
    from catalode.cli.printing import print_json

    result = current_store().acp(**settings)
    if as_json:
        print_json(result)
        return
    spread = result["acp_uncertainty_cm2_s"]
    active = f"{result['acp_cm2_s']:.3g}" + (f" ± {spread:.2g}" if spread else "")
    lines = {
        "Spectrum": f"{result['spectrum']} ({result['spectrum_basis']})",
        "Intensity": f"{result['intensity_mw_cm2']:.4g} mW/cm2 over all wavelengths",
        "AcP": f"{active} photons/cm2/s up to {result['band_edge_nm']:.1f} nm",
        "ApP": f"{result['app_cm2_s']:.3g} photons/cm2/s",
    }
    for name in ("Photonic efficiency", "Apparent quantum yield"):
        if (share := result.get(name.lower().replace(" ", "_") + "_pct")) is not None:
            lines[name] = f"{share:.3g} %"
    for name, text in lines.items():
        click.echo(f"{name:<{max(map(len, lines))}}  {text}")


@cli.group()
def lamp() -> None:
    """List the lamps whose spectra are known, or add a measured one.

    \b
    Example:
      catalode lamp list
    """


@lamp.command("list")
def list_lamps() -> None:
    """List the known lamps, with the AcP of 1 mW/cm2 at 3.2 eV.

    \b
    Example:
      catalode lamp list
    """
    from catalode.cli.printing import print_frame

    print_frame(current_store().lamps())


@lamp.command()
@click.argument("name")
@click.argument("file", type=EXISTING)
@spectrum_options
@note_option
def add(name: str, file: Path, **reading: Any) -> None:
    """Store a measured spectrum, and recompute the records of that lamp.

    A name from `lamp list` replaces that model wherever it is used.

    \b
    Example:
      catalode lamp add "Rig 2" spectrometer.csv
    """
    spectrum = current_store().add_lamp(name, file, **reading)
    x = spectrum.wavelength_nm
    click.echo(f'Stored "{name}": {len(x):,} points from {x[0]:.0f} to {x[-1]:.0f} nm.')

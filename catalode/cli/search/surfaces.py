"""`catalode surfaces`: sites, screening and structures."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_frame
from catalode.cli.root import (
    EXISTING,
    PATH,
    Patterns,
    cli,
    current_store,
    format_option,
    plot_option,
)
from catalode.util.progress import note

_SHOWN = ("rank", "file", "surface", "facet", "termination", "site", "prediction", "lower", "upper")


def _listed(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [word for text in given for word in text.replace(",", " ").split()]


def _list_option(name: str, example: str, help: str) -> Any:
    return click.option(name, multiple=True, callback=_listed, metavar=example, help=help)


facets_option = _list_option(
    "--facets", "111,100", "Default: an alloy's close-packed facet, or a crystal's low-index ones."
)
table_option = click.option("--out", type=PATH, help="A .csv, .xlsx, .parquet or .json file.")
export_option = click.option("--export", type=PATH, help="A folder to fill with DFT inputs.")
structure_format_option = click.option(
    "--as",
    "format",
    type=click.Choice(["poscar", "cif", "extxyz"]),
    default="poscar",
    show_default=True,
    help="The format of structure files.",
)


@cli.group()
def surfaces() -> None:
    """Find adsorption sites, screen surfaces, and export structures.

    \b
    Example:
      catalode surfaces screen model --exclude Pt,Ir --out surfaces.csv
    """


@surfaces.command()
@click.argument("names", cls=Patterns, nargs=-1, required=True, metavar="SURFACES...")
@facets_option
@table_option
@export_option
@structure_format_option
@format_option
def sites(names: tuple[str, ...], style: str, **options: Any) -> None:
    """List the distinct sites of alloys, slabs or crystals. They are rows for `predict`.

    \b
    Example:
      catalode surfaces sites Pt3Ni SrTiO3.cif --facets 100 --out sites.csv
    """
    table = current_store().sites(*names, **options)
    if options["out"]:
        note(f"Wrote {table.height:,} sites to {options['out']}.")
    else:
        print_frame(
            table.select(c for c in _SHOWN if c in table) if style == "table" else table, style
        )
    _tell_export(options["export"])


@surfaces.command()
@click.argument("model", type=EXISTING)
@click.argument("names", cls=Patterns, nargs=-1, metavar="[SURFACES]...")
@_list_option("--elements", "Ni,Mo,W", "Screen their binary alloys. Default: the model's metals.")
@_list_option("--exclude", "Pt,Ir", "Elements that no surface may hold.")
@facets_option
@click.option("--trust-all", is_flag=True, help="Rank surfaces outside the domain like the rest.")
@click.option("--top", type=click.IntRange(1), default=20, help="How many to print and export.")
@click.option("--sites", type=click.IntRange(1), default=3, help="How many of each to export.")
@table_option
@plot_option
@export_option
@structure_format_option
@format_option
def screen(model: Path, names: tuple[str, ...], style: str, **options: Any) -> None:
    """Rank surfaces by |ΔG(H)| at their most stable site, with no DFT.

    \b
    Example:
      catalode surfaces screen model --exclude Pt,Ir --plot volcano.png --export runs
    """
    ranked = current_store().screen_surfaces(model, *names, **options)
    best = ranked.head(options["top"])
    if style == "table":
        shown = best.select(
            c for c in (*_SHOWN, "measured", "measured_site", "in_domain") if c in best
        )
        best = shown.with_columns(c.round(3) for c in shown if c.dtype.is_float())
    print_frame(best, style)
    note(
        f"Screened {ranked['sites'].sum():,} sites of {ranked.height:,} surfaces, of which "
        f"{ranked['in_domain'].sum():,} are in the model's domain. Energies are ΔG(H) in eV."
    )
    _tell_export(options["export"])


@surfaces.command()
@click.argument("query", required=False)
@click.option("--out", type=PATH, required=True, help="The folder to write.")
@structure_format_option
def export(query: str | None, out: Path, format: str) -> None:
    """Write stored structures as files. By default every adsorbed one, or a query's structure_id.

    \b
    Example:
      catalode surfaces export "SELECT structure_id, site FROM adsorption" --out slabs --as cif
    """
    note(f"Wrote {current_store().export_structures(out, query, format):,} structures to {out}.")


def _tell_export(folder: Path | None) -> None:
    from catalode.api.screening import calculations

    if folder:
        note(f"Relax the structures, and then: catalode ingest {calculations().name} {folder}")

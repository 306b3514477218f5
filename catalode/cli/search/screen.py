"""`catalode screen` and `design`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.models.modelling import given_option, scheduler_option
from catalode.cli.printing import print_frame, print_json
from catalode.cli.root import (
    EXISTING,
    PATH,
    cli,
    current_store,
    format_option,
    json_option,
    plot_option,
    seed_option,
)
from catalode.util.progress import note

STRATEGIES = click.Choice(["exhaustive", "hypercube", "genetic", "bayesian"])
COUNT = click.IntRange(1)

evaluations_option = click.option(
    "--evaluations", type=COUNT, help="The most candidates to predict. Default: the strategy's own."
)
trust_option = click.option(
    "--trust-all", is_flag=True, help="Rank candidates outside the domain like the rest."
)
_out_option = click.option("--out", type=PATH, help="A .csv, .tsv, .xlsx, .parquet or .json file.")


@cli.command()
@click.argument("model", type=EXISTING)
@click.argument("space", type=EXISTING)
@_out_option
@click.option(
    "--with",
    "others",
    type=EXISTING,
    multiple=True,
    metavar="MODEL",
    help="A further model, whose prediction SQL knows by its target's name. May be repeated.",
)
@given_option
@click.option("--strategy", type=STRATEGIES, default="exhaustive", show_default=True)
@click.option("--top", type=COUNT, help="How many to list. Default: 100, or a Bayesian batch of 5.")
@evaluations_option
@click.option("--restarts", type=COUNT, default=12, show_default=True, help="Of a genetic search.")
@trust_option
@plot_option
@seed_option
@scheduler_option
@json_option
def screen(
    model: Path,
    space: Path,
    out: Path | None,
    plot: Path | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank the candidates of a space. An interrupted screen resumes when it is run again.

    \b
    Example:
      catalode screen model alloys.toml --out candidates.csv
    """
    from catalode.ml.cluster import on_cluster

    with on_cluster(scheduler):
        result = current_store().screen(model, space, out, **options)
    if as_json:
        tables = {"candidates": result.candidates, "frequencies": result.frequencies}
        print_json(
            {
                name: getattr(result, name)
                for name in ("strategy", "evaluated", "feasible", "objectives")
            }
            | {name: table.to_dicts() for name, table in tables.items() if table is not None}
        )
    else:
        click.echo(result)
        note(f"Wrote {out}." if out else "--out FILE writes them all, with their nearest records.")
    if plot:
        from catalode.report.plots.search import screen_figure
        from catalode.report.plots.style import save

        save(screen_figure(result), plot)


@cli.command()
@click.argument("space", type=EXISTING)
@click.option("--size", type=COUNT, required=True, help="How many experiments.")
@_out_option
@seed_option
@format_option
def design(space: Path, size: int, out: Path | None, seed: int, style: str) -> None:
    """Spread first experiments over a space, as a Latin hypercube.

    \b
    Example:
      catalode design recipes.toml --size 12 --out first.csv
    """
    experiments = current_store().design(space, size, out, seed)
    if experiments.height < size:
        note(f"The space has only {experiments.height} experiments that meet its constraints.")
    if out is None:
        print_frame(experiments, style)

"""`catalode campaign`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.models.modelling import given_option, scheduler_option
from catalode.cli.printing import print_json, print_result
from catalode.cli.reading import reading_options
from catalode.cli.root import (
    EXISTING,
    PATH,
    cli,
    current_store,
    json_option,
    plot_option,
    seed_option,
)
from catalode.cli.search.screen import COUNT, STRATEGIES, evaluations_option, trust_option
from catalode.util.progress import note

_STRATEGIES = click.Choice([*STRATEGIES.choices, "design"])
_model_option = click.option(
    "--model", metavar="NAME", help="As for `train`. Default: the task's own."
)


@cli.group()
def campaign() -> None:
    """Run the loop of train, suggest, measure and retrain.

    \b
    Example:
      catalode campaign start tife hydrides tife.toml
    """


@campaign.command()
@click.argument("name")
@click.argument("task")
@click.argument("space", type=EXISTING)
@click.option(
    "--with",
    "others",
    multiple=True,
    metavar="TASK",
    help="A further task, whose target the space's SQL may name. May be repeated.",
)
@click.option("--strategy", type=_STRATEGIES, default="bayesian", show_default=True)
@_model_option
@seed_option
def start(name: str, task: str, space: Path, **options: Any) -> None:
    """Start a campaign that searches SPACE with models of TASK.

    \b
    Example:
      catalode campaign start tife hydrides tife.toml
    """
    current_store().campaign_start(name, task, space, **options)
    click.echo(f"Started {name}. Next: catalode campaign suggest {name}")


@campaign.command()
@click.argument("name")
@click.option("--out", type=PATH, help="The lab's sheet. Default: NAME-round-N.xlsx.")
@click.option("--size", type=COUNT, default=5, show_default=True, help="How many new experiments.")
@click.option("--repeats", type=click.IntRange(0), default=0, help="Make so many of them twice.")
@click.option("--reference", type=int, metavar="RECORD", help="Also make this record's recipe.")
@click.option("--space", type=EXISTING, help="A space that replaces the campaign's from now on.")
@click.option("--strategy", type=_STRATEGIES, help="For this round. Default: the campaign's.")
@given_option
@evaluations_option
@trust_option
@scheduler_option
@json_option
def suggest(name: str, scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Train on all results, and write a sheet of the next experiments.

    \b
    Example:
      catalode campaign suggest tife --size 6 --repeats 1 --out round1.xlsx
    """
    from catalode.ml.cluster import on_cluster

    with on_cluster(scheduler):
        result = current_store().campaign_suggest(name, **options)
    if as_json:
        about = {
            "round": result.round.number,
            "sheet": result.sheet,
            "passive": result.round.passive,
        }
        print_json(about | {"experiments": result.experiments.to_dicts()})
        return
    click.echo(result)
    note(f"Wrote {result.sheet}. Once filled in: catalode campaign record {name} {result.sheet}")


@campaign.command()
@click.argument("name")
@click.argument("file", type=EXISTING)
@reading_options
@json_option
def record(name: str, file: Path, as_json: bool, **options: Any) -> None:
    """Take back a round's sheet. Rows with no result stay pending, and the sheet may come again.

    \b
    Example:
      catalode campaign record tife round1.xlsx
    """
    print_result(current_store().campaign_record(name, file, **options), as_json)


@campaign.command()
@click.argument("name", required=False)
@plot_option
@json_option
def status(name: str | None, plot: Path | None, as_json: bool) -> None:
    """Show each experiment's state and prediction, and the best so far.

    With no name, list the campaigns.

    \b
    Example:
      catalode campaign status tife --plot progress.png
    """
    store = current_store()
    if name is None:
        names = store.campaigns()
        print_json(names) if as_json else click.echo(
            "\n".join(names) or "There is no campaign yet."
        )
        return
    found = store.campaign_status(name)
    if as_json:
        print_json(
            {it: getattr(found, it).to_dicts() for it in ("rounds", "experiments", "points")}
        )
    else:
        click.echo(found)
    if plot:
        from catalode.report.plots.style import save

        save(found.figure(), plot)


@campaign.command()
@click.argument("name")
@click.option("--round", type=COUNT, help="Default: the latest.")
@click.option("--out", type=PATH, required=True, help="The folder to write.")
def export(name: str, round: int | None, out: Path) -> None:
    """Write a round's sheet, predictions and models as they were frozen.

    \b
    Example:
      catalode campaign export tife --round 1 --out round1
    """
    current_store().campaign_export(name, out, round)
    note(f"Wrote {out}.")


@campaign.command()
@click.argument("task", metavar="TASK|SNAPSHOT")
@click.option(
    "--start",
    default="10",
    show_default=True,
    help="The rows known at first: a SQL condition, or how many to draw at random.",
)
@click.option(
    "--strategy",
    type=click.Choice(["bayesian", "exhaustive", "random"]),
    default="bayesian",
    show_default=True,
)
@_model_option
@click.option("--minimise", is_flag=True, help="Seek the lowest values, not the highest.")
@click.option(
    "--best", type=COUNT, default=5, show_default=True, help="Stop at one of so many best."
)
@click.option("--batch", type=COUNT, default=5, show_default=True, help="Experiments in a round.")
@click.option("--seeds", type=COUNT, default=20, show_default=True, help="How often to run it.")
@click.option("--limit", type=COUNT, default=200, show_default=True, help="Give up after so many.")
@plot_option
@scheduler_option
@json_option
def replay(
    task: str, plot: Path | None, scheduler: str | None, as_json: bool, **options: Any
) -> None:
    """Count the experiments that a strategy saves on a finished table.

    \b
    Example:
      catalode campaign replay rwgs --start "iteration = 0"
    """
    from catalode.ml.cluster import on_cluster

    with on_cluster(scheduler):
        result = current_store().campaign_replay(task, **options)
    if as_json:
        means = {"experiments": result.experiments, "at_random": result.at_random}
        print_json(means | {"runs": result.runs.to_dicts()})
    else:
        click.echo(result)
    if plot:
        from catalode.report.plots.search import replay_figure
        from catalode.report.plots.style import save

        save(replay_figure(result), plot)

"""`catalode two-stage`: do measured properties help to predict an outcome?"""

from pathlib import Path
from typing import Any

import click

from catalode.cli.models.modelling import scheduler_option
from catalode.cli.printing import print_result
from catalode.cli.root import EXISTING, PATH, cli, current_store, json_option, seed_option


@cli.command("two-stage")
@click.argument("task")
@click.option("--out", type=PATH, help="A folder for scores, predictions, SHAP values and plots.")
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="FIELD",
    help='An outcome, or "all". May be repeated. Default: the task\'s target.',
)
@click.option(
    "--strategy", "strategies", multiple=True, help="Compare only these. Default: all six."
)
@click.option(
    "--learner",
    "learners",
    multiple=True,
    help="Choose only among these: linear, svr, random_forest, adaboost, xgboost.",
)
@click.option(
    "--folds",
    type=click.Choice(["leave-one-out", "grouped"]),
    help="The outer folds. Default: leave-one-out up to 100 rows.",
)
@click.option(
    "--predict",
    "recipes",
    type=EXISTING,
    help="New recipes, whose predicted properties and outcomes go into the --out folder.",
)
@seed_option
@scheduler_option
@json_option
def two_stage(
    task: str, out: Path | None, as_json: bool, scheduler: str | None, **settings: Any
) -> None:
    """Compare six ways to use a recipe and measured properties.

    TASK is a task or a snapshot's folder. Its fields need the roles recipe, property and outcome.

    \b
    Example:
      catalode two-stage nox_coatings --target all --out strategies
    """
    from catalode.ml.cluster import on_cluster

    with on_cluster(scheduler):
        comparison = current_store().two_stage(task, out, **settings)
    print_result(comparison, as_json)

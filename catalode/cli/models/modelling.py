"""`catalode train`, `compare` and `predict`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_frame, print_json
from catalode.cli.reading import SOURCE, article_options, reading_options
from catalode.cli.root import (
    EXISTING,
    PATH,
    as_of_option,
    cli,
    current_store,
    format_option,
    json_option,
    seed_option,
)
from catalode.util.progress import note

_MODELS = (
    "blend, stacking, linear, ridge, lasso, knn, svr, mlp, gaussian_process, decision_tree, "
    "random_forest, extra_trees, gradient_boosting, adaboost, xgboost, lightgbm, mixed_boosting, "
    "mixed_ridge, robust_network, curve_network, curve_process; "
    "padre:NAME; or a recipe's TOML file"
)

model_option = click.option("--model", metavar="NAME", help=f"Default: the task's own. {_MODELS}.")
split_option = click.option(
    "--split",
    default="grouped",
    show_default=True,
    help="grouped, random, leave-one-out, or a column whose classes are left out in turn.",
)
given_option = click.option(
    "--given",
    type=EXISTING,
    metavar="FILE",
    help="A few measured runs from your rig, to adjust to.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."
)


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--folds", type=EXISTING, help="A CSV file of source_row, random, grouped."),
        click.option("--drop-outliers", is_flag=True, help="Fence each fold's training rows."),
        *(as_of_option, seed_option, scheduler_option),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@cli.command()
@click.argument("task", metavar="TASK|SNAPSHOT")
@click.option("--out", type=PATH, required=True, help="The folder to write the model to.")
@model_option
@click.option(
    "--budget",
    type=click.FloatRange(0, 10**6),
    metavar="SECONDS",
    help="Search models, features and blends for about this long on one core.",
)
@click.option("--from", "base", type=EXISTING, metavar="MODEL", help="A model to transfer from.")
@click.option(
    "--repeats", type=click.IntRange(1, 100), default=1, help="Score on this many draws of folds."
)
@click.option(
    "--leave-out", multiple=True, metavar="COLUMN", help="Also leave out each of its classes."
)
@click.option("--leave-one-out", is_flag=True, help="Also leave out each row.")
@scoring_options
@json_option
def train(
    task: str,
    out: Path,
    leave_out: tuple[str, ...],
    leave_one_out: bool,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model, and score it on unseen rows and groups.

    \b
    Example:
      catalode train hydrides --out model
    """
    from catalode.ml.cluster import on_cluster

    left_out = [*leave_out, *["leave-one-out"] * leave_one_out]
    with on_cluster(scheduler):
        model = current_store().train(task, out, leave_out=left_out, **options)
    if as_json:
        about = {"task": model.task.name, "target": model.task.target.name, "out": str(out)}
        about |= {"model": model.recipe.label, "snapshot": model.snapshot.id}
        rest = {"rows": model.snapshot.rows.height, "scores": model.scores}
        print_json(about | rest | {"caveats": model.caveats})
    else:
        click.echo(model)
        note(f"Wrote {out}. Next: catalode predict {out} FILE --out predictions.csv")


@cli.command()
@click.argument("task", metavar="TASK|SNAPSHOT")
@click.option(
    "--model",
    "--models",
    "models",
    multiple=True,
    metavar="NAME",
    help="A model as `train` takes it, or several with commas. Default: all of those. "
    "Surfaces also have the graph networks cgcnn and ogcnn.",
)
@split_option
@scoring_options
@format_option
@json_option
def compare(
    task: str,
    models: tuple[str, ...],
    scheduler: str | None,
    style: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank models on the same folds, with each gap's uncertainty.

    \b
    Example:
      catalode compare hydrides --model ridge,svr,extra_trees
      catalode compare adsorption --models cgcnn,ogcnn,extra_trees
    """
    from catalode.ml.cluster import on_cluster

    names = [name.strip() for given in models for name in given.split(",")]
    with on_cluster(scheduler):
        ranking = current_store().compare(task, names, **options)
    if as_json or style != "table":
        print_frame(ranking, "json" if as_json else style)
        return
    print_frame(ranking.with_columns(c.round_sig_figs(3) for c in ranking if c.dtype.is_float()))
    note("behind: the MAE less the best one. margin: half the 95% interval of that difference.")


@cli.command()
@click.argument("model", type=EXISTING)
@click.argument("file", type=SOURCE)
@click.option("--out", type=PATH, help="A .csv, .tsv, .xlsx, .parquet or .json file to write.")
@given_option
@reading_options
@article_options
@format_option
def predict(model: Path, file: Path, out: Path | None, style: str, **options: Any) -> None:
    """Predict a file's rows, with 90% intervals and a domain check.

    \b
    Example:
      catalode predict model alloys.csv --out predictions.csv
      catalode predict model planned.csv --given my_runs.csv
    """
    rows = current_store().predict(model, file, out, **options)
    if out is None:
        print_frame(rows, style)
    failed = rows["prediction"].null_count()
    outside = rows.height - failed - int(rows["in_domain"].sum())
    counts = f"{rows.height - failed:,} predicted, of which {outside:,} out of domain"
    unread = f"; {failed:,} with no prediction" if failed else ""
    why = " The column domain_reason says why." if failed or outside else ""
    note(f"{rows.height:,} rows: {counts}{unread}.{why}")

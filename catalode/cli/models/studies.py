"""`catalode features ...` and `catalode study ...`."""

from collections.abc import Callable
from typing import Any

import click

from catalode.cli.models.modelling import scoring_options, split_option
from catalode.cli.printing import print_result
from catalode.cli.root import PATH, cli, current_store, json_option
from catalode.util.progress import note


def _shared(command: Callable[..., None]) -> Callable[..., None]:
    options: list[Callable] = [
        click.argument("task", metavar="TASK|SNAPSHOT|MODEL"),
        click.option("--out", type=PATH, help="A folder to write the tables and the plots to."),
        click.option("--model", metavar="NAME", help="As `train` takes it. Default: its own."),
        *(scoring_options, json_option),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _run(scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Call the store's verb that has the name of this command's group."""
    from catalode.ml.cluster import on_cluster

    *_, group, kind = click.get_current_context().command_path.split()
    given = {name: value for name, value in options.items() if value not in (None, ())}
    with on_cluster(scheduler):
        print_result(getattr(current_store(), group)(kind, **given), as_json)
    if "out" in given:
        note(f"Wrote {given['out']}.")


@cli.group()
def features() -> None:
    """Rank, select, ablate and reduce a task's features.

    \b
    Example:
      catalode features rank hydrides
    """


@features.command()
@_shared
def rank(**options: Any) -> None:
    """Rank the features by tree importance, beside their correlations.

    \b
    Example:
      catalode features rank hydrides --out ranking
    """
    _run(**options)


@features.command()
@click.option(
    "--method",
    type=click.Choice(["prune", "recursive", "importance", "correlation", "l1"]),
    default="prune",
    show_default=True,
    help="prune drops the one with the lower SHAP value of two correlated features.",
)
@click.option(
    "--keep", type=click.IntRange(1), help="The most to keep. Default: the method's choice."
)
@click.option("--threshold", type=float, help="The correlation at which prune acts. Default: 0.85.")
@split_option
@_shared
def select(**options: Any) -> None:
    """Choose fewer features, and score the choice on unseen rows.

    \b
    Example:
      catalode features select hydrides --method recursive --keep 10 --out ten
    """
    _run(**options)


@features.command()
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="NAME",
    help="A feature, term or descriptor set, or several joined by ' + '. Default: each feature.",
)
@split_option
@_shared
def ablate(features: tuple[str, ...], **options: Any) -> None:
    """Score the model without each of the named features.

    \b
    Example:
      catalode features ablate hydrides --feature miedema --feature "sites + miedema"
    """
    _run(features=[entry.split(" + ") for entry in features], **options)


@features.command()
@click.option(
    "--method", "methods", multiple=True, type=click.Choice(["pca", "tsne"]), help="Default: both."
)
@click.option(
    "--components", multiple=True, type=click.IntRange(1), help="For PCA. Default: 2, 5 and 10."
)
@split_option
@_shared
def reduce(**options: Any) -> None:
    """Score the model on principal components and on a t-SNE map.

    \b
    Example:
      catalode features reduce hydrides --method pca --components 10
    """
    _run(**options)


@cli.group()
def study() -> None:
    """Study what more data would bring, and where a model fails.

    \b
    Example:
      catalode study learning hydrides
    """


@study.command()
@click.option(
    "--size", "sizes", multiple=True, type=int, help="A number of training rows. Default: halvings."
)
@split_option
@_shared
def learning(**options: Any) -> None:
    """The error against the number of training rows.

    \b
    Example:
      catalode study learning hydrides --out curve
    """
    _run(**options)


@study.command()
@click.option(
    "--method", type=click.Choice(["kmeans", "dbscan"]), help="Default: the better silhouette."
)
@_shared
def clusters(**options: Any) -> None:
    """Cluster the rows, and leave out each cluster in turn.

    \b
    Example:
      catalode study clusters hydrides --method kmeans
    """
    _run(**options)


@study.command()
@click.option("--width", type=float, help="The bins' width, in the target's unit.")
@split_option
@_shared
def errors(**options: Any) -> None:
    """The error in each bin of the target, and parity plots.

    \b
    Example:
      catalode study errors hydrides --width 2 --out errors
    """
    _run(**options)


@study.command()
@click.option("--repeats", type=click.IntRange(1, 1000), default=20, help="How many shuffles.")
@split_option
@_shared
def scramble(**options: Any) -> None:
    """Score the model on shuffled targets, where it should fail.

    \b
    Example:
      catalode study scramble hydrides --model ridge
    """
    _run(**options)


@study.command()
@click.option("--repeats", type=click.IntRange(2, 100), default=2, help="How many seeds.")
@split_option
@_shared
def seeds(**options: Any) -> None:
    """How far the predictions of two seeds agree (Bland-Altman).

    \b
    Example:
      catalode study seeds hydrides --out seeds
    """
    _run(**options)

"""`catalode explain`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_frame, print_json
from catalode.cli.reading import SOURCE, article_options, reading_options
from catalode.cli.root import EXISTING, PATH, cli, current_store, json_option
from catalode.util.progress import note

_SHOWN = 12


@cli.command()
@click.argument("model", type=EXISTING)
@click.argument("file", type=SOURCE, required=False)
@click.option("--out", type=PATH, help="The folder to write the SHAP values and the plots to.")
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="NAME",
    help="A feature to plot in detail; the first two give the surface. Default: the top six.",
)
@click.option(
    "--waterfall",
    "waterfalls",
    multiple=True,
    type=int,
    metavar="N",
    help="A row of FILE, or else a record_id, to draw. Default: the highest and the lowest.",
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    help="The most training rows to explain. Default: 1,000, or fewer for a large kernel model.",
)
@reading_options
@article_options
@json_option
def explain(
    model: Path, file: Path | None, out: Path | None, as_json: bool, **options: Any
) -> None:
    """Say what drives a model's predictions. It explains the training rows, or those of a file.

    \b
    Example:
      catalode explain model --out explanation
    """
    explanation = current_store().explain(model, file, out, **options)
    ranking = explanation.importance()
    if as_json:
        about = {"target": explanation.target.name, "rows": len(explanation)}
        about |= {"exact": explanation.exact, "sampled": explanation.sampled}
        print_json(about | {"base": explanation.base, "importance": ranking.to_dicts()})
    else:
        click.echo(explanation.heading)
        top = ranking.head(_SHOWN).drop("feature")
        print_frame(top.with_columns(c.round_sig_figs(3) for c in top if c.dtype.is_float()))
        click.echo(explanation.method)
    if out is not None:
        note(f"Wrote {out}. Start with beeswarm.png; shap_values.csv holds every value.")

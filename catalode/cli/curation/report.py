"""`catalode report`."""

from pathlib import Path

import click

from catalode.cli.root import PATH, Patterns, cli, current_store


@cli.command()
@click.argument("subjects", nargs=-1, cls=Patterns)
@click.option("--out", type=PATH, required=True, help="The HTML file to write.")
def report(subjects: tuple[str, ...], out: Path) -> None:
    """Write one HTML page that opens offline. It shows collections, models, screens and campaigns.

    A subject is the name of a collection or a campaign, or a model's folder. After a model may come
    a file that `screen` wrote with it, or a space's TOML file to screen. The default is every
    collection that has records, and every campaign.

    \b
    Example:
      catalode report hydrides model candidates.csv --out report.html
    """
    current_store().report(*subjects, out=out)
    click.echo(f"Wrote {out}.")

"""`catalode demo`."""

from pathlib import Path

import click

from catalode.cli.root import PATH, cli


@cli.command()
@click.argument("collections", nargs=-1)
@click.option("--out", type=PATH, default="catalode-demo", show_default=True, help="Its folder.")
def demo(collections: tuple[str, ...], out: Path) -> None:
    """Go from raw files to ranked candidates and a report, offline.

    It uses the public files where `catalode fetch` has put them, and otherwise simulated examples.

    \b
    Example:
      catalode demo hydrides
    """
    from catalode.demo.tour import tour

    tour(out, collections)

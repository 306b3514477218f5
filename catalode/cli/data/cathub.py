"""`catalode cathub`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_result
from catalode.cli.root import PATH, cli, current_store, json_option


@cli.group()
def cathub() -> None:
    """Take reactions from Catalysis-hub. The key is in CATHUB_API_KEY.

    \b
    Example:
      catalode cathub pull --adsorbate H --out hydrogen.jsonl
    """


@cathub.command()
@click.option("--out", type=PATH, required=True, help="The .jsonl file that keeps the pages.")
@click.option("--publication", help="Its pubId, such as MamunHighT2019.")
@click.option("--adsorbate", help="A species among the products, such as H or OH.")
@click.option("--surface", help="Such as Pt3Ni, or ~Pt for every name that holds Pt.")
@click.option("--facet", help="Such as 111.")
@click.option("--functional", help="Such as BEEF-vdW.")
@click.option("--geometry", is_flag=True, help="With structures, at one request for each reaction.")
@click.option("--url", help="The service's address. Default: CATHUB_URL, else Catalysis-hub's.")
@click.option(
    "--per-minute",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="The most requests in a minute. Only a server of your own allows more.",
)
@click.option(
    "--dry-run", is_flag=True, help="Only say how many requests it takes, which takes one."
)
@json_option
def pull(out: Path, as_json: bool, **options: Any) -> None:
    """Save the reactions that match, and ingest them. Run it again to go on after a stop.

    \b
    Example:
      catalode cathub pull --publication MamunHighT2019 --adsorbate H --out mamun.jsonl
    """
    if summary := current_store().pull_cathub(out, **options):
        print_result(summary, as_json)


@cathub.command()
def allowance() -> None:
    """Say how many requests may still be sent today.

    \b
    Example:
      catalode cathub allowance
    """
    from catalode.remote.cathub.rate_limit import PER_DAY, Allowance

    click.echo(f"{Allowance().left()} of {PER_DAY} requests are left, counting the last 24 hours.")

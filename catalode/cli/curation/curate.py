"""Commands that change records."""

import click

from catalode.cli.printing import print_result
from catalode.cli.root import (
    cli,
    current_store,
    dry_run_option,
    json_option,
    note_option,
    why_option,
)


@cli.command()
@click.argument("statement")
@why_option
@dry_run_option
@json_option
def curate(statement: str, why: str, dry_run: bool, as_json: bool) -> None:
    """Correct records with a validated UPDATE or DELETE.

    \b
    Example:
      catalode curate "UPDATE hydrides SET capacity_wt_pct = 0.85 WHERE record_id = 32" --why "Typo"
    """
    print_result(current_store().curate(statement, why, dry_run), as_json)


@cli.command()
@click.argument("revision", type=int)
@note_option
@dry_run_option
@json_option
def revert(revision: int, why: str | None, dry_run: bool, as_json: bool) -> None:
    """Undo a revision, by a new one.

    \b
    Example:
      catalode revert 3 --why "The paper was right after all"
    """
    print_result(current_store().revert(revision, why, dry_run), as_json)


@cli.command()
@click.argument("paper")
@why_option
@dry_run_option
@json_option
def retract(paper: str, why: str, dry_run: bool, as_json: bool) -> None:
    """Remove a paper's records from every collection. PAPER is a DOI or an exact reference.

    \b
    Example:
      catalode retract 10.1000/example.1 --why "Retracted by the journal"
    """
    print_result(current_store().retract(paper, why, dry_run), as_json)

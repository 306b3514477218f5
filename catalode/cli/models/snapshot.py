"""`catalode snapshot`: take one, verify one, or compare two."""

from pathlib import Path

import click

from catalode.cli.printing import print_frame, print_json
from catalode.cli.root import (
    EXISTING,
    PATH,
    as_of_option,
    cli,
    current_store,
    format_option,
    json_option,
)


class _TakeByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["take", *args]
        return super().parse_args(ctx, args)


@cli.group(cls=_TakeByDefault, subcommand_metavar="TASK --out DIR | COMMAND [ARGS]...")
def snapshot() -> None:
    """Freeze a task's training rows into a folder that needs no store.

    `snapshot TASK` is short for `snapshot take TASK`.

    \b
    Example:
      catalode snapshot hydrides --out snapshot
    """


@snapshot.command()
@click.argument("task")
@click.option("--out", type=PATH, required=True, help="The folder to write.")
@click.option("--drop-outliers", is_flag=True, help="Leave out rows beyond the task's IQR fences.")
@click.option("--folds", type=EXISTING, help="Take just this file's source rows, with its folds.")
@as_of_option
@json_option
def take(
    task: str, out: Path, drop_outliers: bool, folds: Path | None, as_of: int | None, as_json: bool
) -> None:
    """Write a task's rows, folds, exclusions, SQL and citations.

    \b
    Example:
      catalode snapshot hydrides --out snapshot --drop-outliers
    """
    taken = current_store().snapshot(task, out, drop_outliers, as_of, folds)
    if as_json:
        print_json({"id": taken.id, "rows": taken.data.height, "exclusions": taken.exclusions})
        return
    simulated = ", with simulated data" if taken.simulated else ""
    groups = f"{taken.data['group'].n_unique():,} groups by {taken.grouping}"
    click.echo(f"Snapshot {taken.id} in {out}: {taken.data.height:,} rows in {groups}{simulated}.")
    for reason, count in taken.exclusions.items():
        click.echo(f"{count:>9,} left out: {reason}")


@snapshot.command()
@click.argument("folder", type=EXISTING)
def verify(folder: Path) -> None:
    """Check every file against the manifest and the snapshot's id.

    \b
    Example:
      catalode snapshot verify snapshot
    """
    from catalode.snapshot.snapshot import Snapshot

    click.echo(f"Snapshot {Snapshot.verify(folder).id} is whole.")


@snapshot.command()
@click.argument("old", type=EXISTING)
@click.argument("new", type=EXISTING)
@format_option
def diff(old: Path, new: Path, style: str) -> None:
    """List the rows that only one of two snapshots has.

    \b
    Example:
      catalode snapshot diff last-month today
    """
    from catalode.snapshot.snapshot import Snapshot

    first, second = Snapshot.load(old), Snapshot.load(new)
    same = "are the same" if first.id == second.id else "differ"
    click.echo(f"Snapshots {first.id} and {second.id} {same}.", err=True)
    if first.task.sql != second.task.sql:
        click.echo(f"Their features differ:\n- {first.task.sql}\n+ {second.task.sql}", err=True)
    print_frame(first.diff(second), style)

"""The command group, and the options that several commands share."""

from __future__ import annotations

import signal
import sys
from glob import glob
from os.path import exists, expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import catalode
from catalode.db.trouble import outcome, stored_revisions

if TYPE_CHECKING:
    from catalode.api.store import Store


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(expanduser(value), param, ctx)


class Patterns(click.Argument):
    """Any number of files. Windows' shells leave a pattern such as `*.csv` to the program."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        def matches(word: str) -> list[str]:
            return [] if exists(word) else sorted(glob(expanduser(word)))

        if isinstance(value, tuple | list):
            value = [it for word in value for it in matches(word) or [word]]
        return super().type_cast_value(ctx, value)


PATH = _Path(path_type=Path)
EXISTING = _Path(exists=True, path_type=Path)

TAKES_SQL = {"ignore_unknown_options": True}
"""Context settings for an argument that may start with a `--` comment."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
as_of_option = click.option(
    "--as-of", type=int, metavar="REV", help="Use the records and definitions of that revision."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show what would happen, and change nothing."
)
why_option = click.option("--why", required=True, help="The reason, which the log keeps.")
note_option = click.option("--why", help="A note for the log.")
format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="How to print the rows.",
)
seed_option = click.option("--seed", default=0, help="One seed gives one result.")


def _plot_file(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a name that cannot be written before the work, and not after it."""
    if path:
        from catalode.util.safe_write import check_plot_file

        check_plot_file(path)
    return path


plot_option = click.option(
    "--plot", type=PATH, callback=_plot_file, help="A .png, .svg or .pdf file to draw in."
)


def pairs(
    _: click.Context, option: click.Parameter, given: tuple[str, ...], split: Any = str.rpartition
) -> dict[str, str]:
    """The callback of a repeated option whose metavar is NAME=VALUE."""
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"write {option.metavar}.")
    return {name.strip(): value.strip() for name, _, value in (split(p, "=") for p in given)}


def named_texts(context: click.Context, option: click.Parameter, given: Any) -> dict[str, str]:
    """As `pairs`, where it is the value that may hold an equals sign."""
    return pairs(context, option, given, str.partition)


def was_given(option: str) -> bool:
    source = click.get_current_context().get_parameter_source(option)
    return source is not click.core.ParameterSource.DEFAULT


SECTIONS = {
    "Get started": "serve demo fetch status",
    "Bring data in": "collection template ingest tables digitise measure acp lamp cathub",
    "Look at the records": "sql show sources extract view lineage export report",
    "Review and correct": "quarantine findings repair record curate merge synonyms retract audit",
    "Look after the store": "log diff revert check backup user",
    "Train and explain": (
        "task snapshot train model compare predict explain features study two-stage"
    ),
    "Find the next candidates": "screen surfaces design campaign",
}


def summary(command: click.Command) -> str:
    """A command's line in a list of commands: the first sentence of its help, never cut short."""
    return command.get_short_help_str(limit=sys.maxsize)


class _Group(click.Group):
    group_class = type

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"Commands": " ".join(self.commands)} if ctx.parent else SECTIONS
        width = max(map(len, self.commands))
        for title, names in sections.items():
            listed = [name for name in names.split() if name in self.commands]
            with formatter.section(title):
                formatter.write_dl([(it.ljust(width), summary(self.commands[it])) for it in listed])

    def invoke(self, ctx: click.Context) -> Any:
        made = len(stored_revisions)
        try:
            return super().invoke(ctx)
        except catalode.CatalodeError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo(f"\nInterrupted. {outcome(stored_revisions[made:])}", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--db", type=PATH, help="The store. Default: CATALODE_DB, else ./catalode.duckdb.")
@click.version_option(catalode.__version__)
def cli(db: Path | None) -> None:
    """A curated database of catalysis and hydrogen-materials records, with models on top.

    \b
    Example:
      catalode demo
    """


def current_store() -> Store:
    """The store that `--db` names. Opening it does not touch the file."""
    return catalode.open(click.get_current_context().find_root().params["db"])

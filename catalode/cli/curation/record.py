"""`catalode record`: edit, add or delete one record."""

import click

from catalode.cli.printing import print_result
from catalode.cli.root import cli, current_store, dry_run_option, json_option, why_option


def _assignments(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A value may hold an equals sign itself, as amounts and bounds do."""
    values: dict[str, str] = {}
    for name, sign, value in (it.partition("=") for it in given):
        if not sign or name.strip() in values:
            raise click.BadParameter(f'write FIELD=VALUE once for each field, not "{name}{sign}".')
        values[name.strip()] = value
    return values


values_argument = click.argument(
    "values", nargs=-1, required=True, metavar="FIELD=VALUE...", callback=_assignments
)
seen_option = click.option(
    "--seen",
    type=int,
    metavar="REV",
    help="Refuse to overwrite what has changed since this revision.",
)


@cli.group()
def record() -> None:
    """Edit, add or delete one record.

    \b
    Example:
      catalode record edit 32 capacity_wt_pct=0.85 --why "Typo"
    """


@record.command()
@click.argument("which", metavar="RECORD")
@values_argument
@why_option
@seen_option
@dry_run_option
@json_option
def edit(
    which: str, values: dict[str, str], why: str, seen: int | None, dry_run: bool, as_json: bool
) -> None:
    """Set fields of a record, by its id or key.

    A value may have its own unit, or be a range or a bound. Nothing after the = empties the field.

    \b
    Example:
      catalode record edit 32 "temperature_c=298 K" "pressure_atm=2 to 3" --why "As in Table 2"
    """
    print_result(current_store().edit_record(which, values, why, seen, dry_run), as_json)


@record.command()
@click.argument("collection")
@values_argument
@why_option
@dry_run_option
@json_option
def add(collection: str, values: dict[str, str], why: str, dry_run: bool, as_json: bool) -> None:
    """Add one record to a collection.

    \b
    Example:
      catalode record add hydrides formula=LaNi4.8Sn0.2 capacity_wt_pct=1.4 --why "Our run 12"
    """
    print_result(current_store().add_record(collection, values, why, dry_run), as_json)


@record.command()
@click.argument("which", metavar="RECORD")
@why_option
@seen_option
@dry_run_option
@json_option
def delete(which: str, why: str, seen: int | None, dry_run: bool, as_json: bool) -> None:
    """Remove a record, by its id or key.

    \b
    Example:
      catalode record delete 32 --why "The sample was contaminated"
    """
    print_result(current_store().delete_record(which, why, seen, dry_run), as_json)

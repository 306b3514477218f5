"""`catalode merge` and `synonyms`."""

import click

from catalode.cli.printing import print_frame, print_result
from catalode.cli.root import (
    as_of_option,
    cli,
    current_store,
    dry_run_option,
    format_option,
    json_option,
    note_option,
    pairs,
)
from catalode.util.progress import note


@cli.command()
@click.argument("collection")
@click.argument("records", nargs=-1, type=int)
@click.option("--keep", metavar="RECORD|RULE", help="An id, or first, last, fullest or source:ID.")
@click.option("--combine", is_flag=True, help="Fill the kept record's gaps from the others.")
@click.option(
    "--take", multiple=True, callback=pairs, metavar="FIELD=RECORD", help="Take this value too."
)
@click.option("--disagreeing", is_flag=True, help="Also merge reports whose results differ.")
@click.option("--show", default=5, type=click.IntRange(0), help="How many experiments to show.")
@click.option("--why", help="The reason for merging, which the log keeps.")
@as_of_option
@dry_run_option
@json_option
def merge(
    collection: str,
    records: tuple[int, ...],
    keep: str | None,
    combine: bool,
    take: dict[str, str],
    disagreeing: bool,
    show: int,
    why: str | None,
    as_of: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Show repeats of a report side by side, and merge them.

    Without --keep, --combine or --take it only shows. Without RECORDS it takes every report that
    another source repeats with the same results.

    \b
    Examples:
      catalode merge hydrides
      catalode merge hydrides --keep first --combine --why "HyStor copies HYDPARK"
      catalode merge hydrides 12 2801 --keep 12 --take capacity_wt_pct=2801 --why "Checked"
    """
    store = current_store()
    if not (keep or combine or take):
        print_result(store.repeats(collection, *records, shown=show, as_of=as_of), as_json)
        return
    _refuse_earlier(as_of)
    if not all(record.isdecimal() for record in take.values()):
        raise click.BadParameter("write FIELD=RECORD, such as doi=14.", param_hint="--take")
    change = store.merge(
        collection,
        *records,
        why=why or ("a dry run" if dry_run else ""),
        keep=int(keep) if keep and keep.isdecimal() else keep or "first",
        combine=combine,
        take={name: int(record) for name, record in take.items()},
        disagreeing=disagreeing,
        dry_run=dry_run,
    )
    print_result(change, as_json)


@cli.command()
@click.argument("collection")
@click.argument("field", required=False)
@click.option(
    "--join",
    "joins",
    multiple=True,
    metavar="VARIANT=TERM",
    help="May be repeated.",
)
@click.option("--join-alike", is_flag=True, help="Join all that are written alike.")
@note_option
@as_of_option
@dry_run_option
@format_option
def synonyms(
    collection: str,
    field: str | None,
    joins: tuple[str, ...],
    join_alike: bool,
    why: str | None,
    as_of: int | None,
    dry_run: bool,
    style: str,
) -> None:
    """List a category's variant spellings, and join them.

    \b
    Examples:
      catalode synonyms hydrides
      catalode synonyms hydrides structure --join "BCC=bcc"
    """
    store = current_store()
    if joins and join_alike:
        raise click.UsageError("Give --join or --join-alike, not both.")
    if joins or join_alike:
        _refuse_earlier(as_of)
        held = set(store.spellings(collection, field)["spelling"])
        terms = dict(_variant_and_term(it, held) for it in joins)
        print_result(store.join_synonyms(collection, field, terms, why, dry_run), style == "json")
        return
    variants = store.synonyms(collection, field, as_of)
    print_frame(variants, style)
    if variants.height:
        note("--join-alike joins those written alike. Check the others, and --join each.")


def _variant_and_term(text: str, held: set[str]) -> tuple[str, str]:
    """A spelling may itself hold an equals sign, as "x = 0.1" does."""
    ways = [(text[:at].strip(), text[at + 1 :].strip()) for at, it in enumerate(text) if it == "="]
    if not ways:
        raise click.BadParameter("write VARIANT=TERM.", param_hint="--join")
    return max(ways, key=lambda it: (it[0] in held, it[1] in held))


def _refuse_earlier(as_of: int | None) -> None:
    if as_of is not None:
        raise click.UsageError("--as-of only shows. A change is made at the latest revision.")

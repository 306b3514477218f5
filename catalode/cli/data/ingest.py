"""`catalode ingest`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_json, print_result
from catalode.cli.reading import SOURCE, ingest_options
from catalode.cli.root import (
    PATH,
    Patterns,
    cli,
    current_store,
    dry_run_option,
    json_option,
    note_option,
    pairs,
)


@cli.command()
@click.argument("collection")
@click.argument("files", cls=Patterns, nargs=-1, required=True, type=SOURCE)
@ingest_options
@click.option("--new", is_flag=True, help="Draft COLLECTION from the first file, with a task.")
@click.option("--target", metavar="COLUMN", help="With --new: what a model should learn.")
@click.option("--group", metavar="COLUMN", help='With --new: what is held out together, or "".')
@click.option(
    "--field",
    "fields",
    multiple=True,
    callback=pairs,
    metavar="COLUMN=FIELD",
    help="The field that a column fills. A new name adds one. May be repeated.",
)
@click.option(
    "--type",
    "types",
    multiple=True,
    callback=pairs,
    metavar="COLUMN=TYPE",
    help="Make a new field number, category, formula, text, date, boolean or doi. May be repeated.",
)
@click.option(
    "--role",
    "roles",
    multiple=True,
    callback=pairs,
    metavar="COLUMN=ROLE",
    help="Make its field recipe, condition, property, outcome or meta. May be repeated.",
)
@click.option("--leave-out", multiple=True, metavar="COLUMN", help="Read no field from it.")
@click.option("--private", multiple=True, metavar="COLUMN", help="Keep its cells out of view.")
@click.option("--keep-mapping", is_flag=True, help="Read later files of this layout alike.")
@click.option("--replace", metavar="SOURCE", help="The id or name of this file's older version.")
@click.option("--add", is_flag=True, help="Keep the file beside a stored one that it resembles.")
@click.option("--strict", is_flag=True, help="Store nothing if any row would go to quarantine.")
@dry_run_option
@click.option("--save-mapping", type=PATH, help="Write the mapping that was used, for editing.")
@note_option
@json_option
def ingest(
    collection: str,
    files: tuple[Path, ...],
    save_mapping: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Read, validate and store files, as one revision.

    \b
    Example:
      catalode ingest hydrides alloys.xlsx --unit "T=K" --dry-run
      catalode ingest my_runs runs.xlsx --new --target "Yield (%)" --private Operator
    """
    from catalode.ingest.pipeline import Refused
    from catalode.util.safe_write import check_output_file, output_file

    check_output_file(save_mapping, "mapping", options["mapping"])
    try:
        summary = current_store().ingest(collection, *files, **options)
    except Refused as refusal:
        if as_json:
            print_json(refusal.summary.to_dict())
        raise
    if save_mapping:
        with output_file(save_mapping, "mapping", "") as draft:
            draft.write_text(summary.mappings[0], encoding="utf-8")
    if options["dry_run"] and not as_json:
        named = [f', {kind} "{name}"' for kind in ("sheet", "table") for name in options[kind]]
        parts = (file.name + part for file in files for part in dict.fromkeys(named) or [""])
        for part, mapping in zip(parts, summary.mappings, strict=False):
            click.echo(f"# The mapping for {part}\n{mapping}")
    print_result(summary, as_json)

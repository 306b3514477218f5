"""`catalode tables`."""

from pathlib import Path
from typing import Any

import click

from catalode.cli.printing import print_json, print_rows
from catalode.cli.reading import SOURCE, encoding_option, region_options, table_option
from catalode.cli.root import cli, current_store, format_option


@cli.command()
@click.argument("file", type=SOURCE)
@table_option
@region_options
@encoding_option
@format_option
def tables(file: Path, style: str, **options: Any) -> None:
    """Show the tables of an article: PDF, XML, HTML, docx or text.

    With - as FILE, it reads a table that is pasted on standard input.

    \b
    Example:
      catalode tables paper.pdf --table 2
    """
    from catalode.util.progress import note

    article = current_store().tables(file, **options)
    if style == "csv" or not (article.tables or style == "json"):
        header, *rows = article.table().rows or [[]]
        print_rows(header, rows, style)
    elif style == "json":
        print_json([table.to_dict() for table in article.tables])
    else:
        click.echo(article)
    for notice in article.notices:
        note(notice)

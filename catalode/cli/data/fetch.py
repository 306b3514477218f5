"""`catalode fetch`."""

import click

from catalode.cli.root import cli

_STATUS = {
    "downloaded": "downloaded",
    "present": "already there",
    "differs": "already there, and kept, though it differs from the published file",
}


@cli.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--list", "list_only", is_flag=True, help="Show the files, and download nothing.")
@click.option("--mirror", metavar="URL", help="A server that holds the files at the same paths.")
def fetch(names: tuple[str, ...], list_only: bool, mirror: str | None) -> None:
    """Download public data into CATALODE_DATA, or else your cache.

    NAME is a data set, such as hydrides, or one of its files. With no NAME, all are fetched. Each
    download is checked against its checksum, and a file that is already there is never replaced.

    \b
    Example:
      catalode fetch hydrides
    """
    from catalode.remote.public_files import data_folder, fetch_each, public_files

    files = public_files(names)
    if list_only:
        lines = ((file, file.address()) for file in files)
    else:
        lines = ((each.source, _STATUS[each.status]) for each in fetch_each(files, mirror))
    click.echo(f"Data folder: {data_folder()}")
    for file, line in lines:
        click.echo(f"\n{file.file}: {line}")
        click.echo(f"  Cite:    {file.citation}\n  Licence: {file.licence}")

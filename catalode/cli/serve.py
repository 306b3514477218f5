"""`catalode serve`."""

import click

from catalode.cli.root import cli, current_store


@cli.command()
@click.option("--port", default=8642, show_default=True, help="With 0, any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, no_browser: bool) -> None:
    """Open the workbench on the store, in a browser.

    \b
    Example:
      catalode serve
    """
    from catalode.workbench.server import serve

    serve(current_store().path, "127.0.0.1", port)

"""`catalode serve`, and the users of a served store."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from catalode.cli.printing import print_rows
from catalode.cli.root import EXISTING, cli, current_store, format_option

if TYPE_CHECKING:
    from catalode.db.users import Role
    from catalode.workbench.access.users import Users


@cli.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: loopback.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Default: 8642, or a free port if that is taken. With 0, any free port.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--cert", type=EXISTING, help="A TLS certificate, as a PEM file.")
@click.option("--key", type=EXISTING, help="The certificate's private key.")
@click.option(
    "--name", "names", multiple=True, help="The name that the group types. May be repeated."
)
@click.option("--proxy", metavar="URL", help="The https address of a proxy that stands in front.")
def serve(port: int | None, no_browser: bool, **site: Any) -> None:
    """Open the workbench on the store, in a browser.

    By default only this computer can reach it, with the token in the printed address. Serving a
    group needs named users (`catalode user add`), and either --cert and --key, or --proxy.

    \b
    Examples:
      catalode serve
      catalode serve --host 0.0.0.0 --name lab.example.org --cert lab.crt --key lab.key
    """
    from catalode.workbench.access.site import Site
    from catalode.workbench.server import serve

    def announce(address: str) -> None:
        click.echo(address)
        click.echo(f"The workbench on {path.name} is at that address. Ctrl-C stops it.", err=True)

    path = current_store().path
    serve(path, Site(**site), port, not no_browser, announce)


@cli.group()
def user() -> None:
    """The readers and curators who may use the workbench.

    \b
    Example:
      catalode user add ada --role curator
    """


@user.command("add")
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["reader", "curator"]),
    default="reader",
    show_default=True,
    help="A reader changes nothing, and gets no kept file.",
)
def add_user(name: str, role: Role) -> None:
    """Add a user, and print their token this once.

    \b
    Example:
      catalode user add ada --role curator
    """
    click.echo(_users().add(name, role))
    click.echo(f"That is the token of the {role} {name}. It cannot be shown again.", err=True)


@user.command("list")
@format_option
def list_users(style: str) -> None:
    """List the users, with their roles.

    \b
    Example:
      catalode user list
    """
    rows = [(it.user.name, it.user.role, it.since) for it in _users().accounts().values()]
    print_rows(["name", "role", "since"], rows, style)


@user.command("revoke")
@click.argument("name")
def revoke_user(name: str) -> None:
    """End a user's token at once, on open pages too.

    \b
    Example:
      catalode user revoke ada
    """
    _users().revoke(name)
    click.echo(f"Revoked the token of {name}. Their revisions keep their name.")


def _users() -> Users:
    from catalode.workbench.access.users import Users

    return Users(current_store().path)

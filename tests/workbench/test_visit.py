import asyncio

import pytest
from nicegui import Client, ui
from starlette.requests import Request

from catalode.workbench.access.callers import Callers
from catalode.workbench.kit import blocks
from catalode.workbench.visit import Visit


def page_of(store):
    callers = Callers(store, "own", None)
    caller = callers.with_cookie(callers.cookie_for("own"))
    scope = {"type": "http", "path": "/", "headers": [], "query_string": b""}
    return Client(ui.page(""), request=Request(scope | {"state": {"caller": caller}}))


def test_a_page_that_waits_long_for_the_store_is_not_dropped(tmp_path):
    with page_of(tmp_path / "lab.duckdb") as page:
        page.created -= 100
        asyncio.run(Visit(page.request).ask(lambda _: Client.prune_instances()))
        Client.prune_instances()
    assert not page.is_deleted
    page.delete()


@pytest.mark.parametrize(
    ("name", "word", "shown"),
    [
        ("catalode.duckdb", "status", "catalode status"),
        ("my lab.duckdb", "status", 'catalode --db "my lab.duckdb" status'),
        ("my lab.duckdb", "demo", "catalode demo"),
    ],
)
def test_a_shown_command_names_the_store_but_not_its_folder(tmp_path, name, word, shown):
    with page_of(tmp_path / name) as page:
        blocks.command(word)
    assert [it._text for it in page.elements.values() if it.tag == "code"] == [shown]
    page.delete()

import shutil

import pytest

import catalode
from tests.support.workbench import Server, visiting


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `catalode serve` for many tests: it holds its store's file only during a call."""
    with Server(tmp_path_factory.mktemp("served") / "catalode.duckdb") as running:
        yield running


@pytest.fixture
def store(server):
    """The served store, empty. `lab`, `cli` and the other fixtures that use `store` get this."""
    server.path.unlink(missing_ok=True)
    store = catalode.open(server.path)
    shutil.rmtree(store.models_folder, ignore_errors=True)
    return store


@pytest.fixture(scope="module")
def signed_in(browser, server):
    """One context keeps the scripts cached, which makes each later page far quicker."""
    context = browser.new_context(base_url=server.origin, viewport={"width": 1366, "height": 768})
    context.request.get(server.address)
    yield context
    context.close()


@pytest.fixture
def page(signed_in, server, store):
    """A curator's tab. A console error, an outside request or a server's traceback fails."""
    with visiting(signed_in, server) as tab:
        yield tab

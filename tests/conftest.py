import gc
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import catalode

pytest_plugins = [
    "tests.support.lab",
    "tests.support.explained",
    "tests.support.browser",
    "tests.support.modelled",
]

gc.set_threshold(200_000, 20, 20)  # As the command line does.
if "PYTEST_XDIST_WORKER" in os.environ:  # The workers fill every core, so more threads only wait.
    for pool in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(pool, "1")

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data files."""
    if not os.environ.get("CATALODE_DATA"):
        pytest.skip("needs the public data: set CATALODE_DATA and run `catalode fetch`")
    return Path(os.environ["CATALODE_DATA"])


@pytest.fixture
def store(tmp_path):
    return catalode.open(tmp_path / "test.duckdb")


@pytest.fixture
def cli(store):
    """Run a command against `store`. A failure must be a message, never a traceback."""
    from catalode.cli import cli as group

    def run(*arguments, ok=True, input=None):
        words = ["--db", str(store.path), *map(str, arguments)]
        result = CliRunner().invoke(group, words, input=input, catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result

    return run


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keep the receipts of written files out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_sessionfinish(session):
    """`.ci/run` provides all that the tests need, so there a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CATALODE_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

"""A call in a forked process works or says why not, and never hangs."""

import subprocess
import sys

SCRIPT = """
import multiprocessing, sys
import catalode
from catalode.demo.hydrides import simulate
from catalode.ml import Model, cross_validate, magpie, train

def attempt(name):
    try:
        eval(name)
    except catalode.CatalodeError as error:
        return "refused" if "spawn" in str(error) else str(error)
    return "worked"

def forked(*calls):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(*pool.map_async(attempt, calls).get(60))

forked("magpie(['TiFe'])")
store = catalode.open("store.duckdb")
store.ingest("hydrides", rows := simulate().head(30))
model = store.train("hydrides", "model", "knn")
forked(
    "magpie(['TiFe'])",
    "Model.load('model')",
    "model.predict(rows)",
    "train(model.snapshot)",
    "cross_validate(model.data)",
    "store.sql('FROM hydrides')",
    "store.ingest('hydrides', rows)",
)
"""


def test_a_fork_works_before_polars_has_started_and_is_refused_after(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    assert printed.split() == ["worked", *["refused"] * 7]

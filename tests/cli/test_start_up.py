"""A command imports only what it uses: several of these libraries take seconds."""

import subprocess
import sys

import pytest

HEAVY = {
    "sklearn",
    "scipy",
    "matplotlib",
    "numba",
    "xgboost",
    "lightgbm",
    "pandera",
    "pint",
    "ase",
    "sqlglot",
}
TEST_ONLY = {"pandas", "matminer", "pymatgen", "pvlib", "shap"}
RUN = """
import sys
from catalode.cli import cli
cli(sys.argv[1:], standalone_mode=False)
print(*sys.modules)
"""


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], {"duckdb", "polars", "numpy", "pydantic"}),
        (["sql", "FROM hydrides"], {"polars", "pyarrow", "numpy", "pydantic"}),
        (["ingest", "hydrides", "alloys.csv"], set()),
    ],
)
def test_light_commands_stay_light(store, tmp_path, command, unwanted):
    (tmp_path / "alloys.csv").write_text("formula,enthalpy_kj_mol\nLaNi5,30.8\n")
    store.ingest("hydrides", ("first.csv", b"formula,enthalpy_kj_mol\nTiFe,28\n"))
    words = [sys.executable, "-c", RUN, "--db", store.path, *command]
    output = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert set(output.splitlines()[-1].split()) & (HEAVY | TEST_ONLY | unwanted) == set()

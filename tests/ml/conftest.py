import numpy as np
import polars as pl
import pytest

import catalode
from catalode.ml import Dataset
from catalode.schema.collection import Collection

DEFINITION = """
name = "runs"
[fields.formula]
type = "formula"
role = "recipe"
[fields.support]
type = "category"
role = "recipe"
[fields.promoters]
type = "amounts"
role = "recipe"
[fields.reduced]
type = "boolean"
role = "recipe"
[fields.loading]
role = "recipe"
[fields.temperature_c]
unit = "°C"
role = "condition"
[fields.rate]
role = "outcome"
range = [0, inf]
[tasks.runs]
target = "rate"
group = "reference"
features = ["composition", "support", "promoters", "reduced", "loading", "temperature_c"]
[tasks.runs.model]
descriptors = ["fractions", { properties = ["Electronegativity"] }]
[tasks.simple]
target = "rate"
group = "reference"
features = ["support", "loading", "temperature_c"]
[tasks.simple.model]
name = "ridge"
"""


def make_runs(rows=120, seed=0):
    """Runs from papers of six, with a known law and every type of feature."""
    random = np.random.default_rng(seed)
    nickel, potassium = random.uniform(0.1, 0.9, (2, rows)).round(2)
    silica, reduced = random.random((2, rows)) < 0.5
    loading, temperature = random.uniform(1, 5, rows), random.uniform(200, 400, rows)
    law = 4 * nickel + 2 * silica + potassium + reduced + 0.3 * loading + 0.05 * temperature
    return pl.DataFrame(
        {
            "formula": [f"Ni{x}Fe{1 - x:.2f}" for x in nickel],
            "support": np.where(silica, "silica", "alumina"),
            "promoters": [f"K={x}" for x in potassium],
            "reduced": reduced,
            "loading": pl.Series(loading).scatter(range(0, rows, 9), None),
            "temperature_c": temperature,
            "rate": law + random.normal(0, 0.2, rows),
            "reference": [f"paper {seed}.{row // 6}" for row in range(rows)],
        }
    )


@pytest.fixture(scope="session")
def runs():
    return make_runs


@pytest.fixture(scope="session")
def store_of(tmp_path_factory):
    def build(frame):
        store = catalode.open(tmp_path_factory.mktemp("runs") / "runs.duckdb")
        store.add_collection(Collection.from_toml(DEFINITION))
        assert store.ingest("runs", frame).to_dict()["accepted"] == frame.height
        return store

    return build


@pytest.fixture(scope="session")
def filled(store_of):
    """A store that tests only read."""
    return store_of(make_runs())


@pytest.fixture(scope="session")
def dataset(filled):
    return Dataset.of(filled.snapshot("runs"))


@pytest.fixture(scope="session")
def model(filled):
    return filled.train("runs", model="ridge")


@pytest.fixture(scope="session")
def plain():
    """Makes a dataset of numbers alone."""
    from catalode.snapshot.task import Variable

    def build(x, y, groups=None, limits=None):
        features = pl.DataFrame(x, orient="row")
        variables = [Variable(name, "number") for name in features.columns]
        groups = np.arange(len(y)) if groups is None else groups
        return Dataset(features, variables, Variable("y", "number", range=limits), y, groups)

    return build

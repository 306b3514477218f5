"""A toy collection whose targets are straight lines, so that every search has a known answer."""

import itertools

import polars as pl
import pytest

import catalode

TOY = """
name = "toy"
[fields]
formula = { type = "formula", role = "recipe" }
solvent = { type = "category", role = "recipe", vocabulary = { methanol = ["MeOH"], water = [] } }
time_h = { unit = "h", role = "recipe", range = [0, 100] }
temperature_c = { unit = "degC", role = "condition" }
area_m2_g = { unit = "m2/g", role = "property" }
stirring_rpm = { unit = "rpm", role = "condition" }
rate = { unit = "1/s", role = "outcome" }
wear = { unit = "1/h", role = "outcome" }

[tasks.toy]
target = "rate"
features = '''SELECT fraction(composition, 'Ni') AS ni, solvent, time_h, temperature_c, area_m2_g
FROM toy'''
model = { name = "linear" }

[tasks.toy_wear]
target = "wear"
features = ["time_h"]
model = { name = "linear" }
"""


def true_rate(ni, solvent, time_h, temperature_c, area_m2_g):
    return 10 * ni + 3 * (solvent == "methanol") + time_h + temperature_c / 10 + area_m2_g / 100


def toy_rows():
    """Nickel 0 to 0.8, 1 to 9 h and 100 to 300 °C. The area averages 100. Noise is ±0.001."""
    grid = itertools.product((0, 0.4, 0.8), ("methanol", "water"), (1, 5, 9), (100, 200, 300))
    rows = []
    for i, (ni, solvent, time_h, temperature_c) in enumerate(grid):
        area, noise = 90 + 20 * (i % 2), 0.001 * (i * 7 % 5 - 2) / 2
        rows.append(
            {"formula": f"Fe{1 - ni:.1f}Ni{ni}" if ni else "Fe", "solvent": solvent}
            | {"time_h": time_h, "temperature_c": temperature_c, "area_m2_g": area}
            | {"rate": true_rate(ni, solvent, time_h, temperature_c, area) + noise}
            | {"wear": 2 * time_h + noise}
        )
    return pl.DataFrame(rows, infer_schema_length=None)


def add_toy(store, rows=None):
    definition = store.path.with_name("toy.toml")
    definition.write_text(TOY)
    store.add_collection(definition)
    if rows is not None:
        store.ingest("toy", rows, units={"rate": "1/s", "wear": "1/h"})
    return store


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return add_toy(catalode.open(tmp_path_factory.mktemp("toy") / "toy.duckdb"), toy_rows())


@pytest.fixture(scope="session")
def model(toy):
    return toy.train("toy", toy.path.with_name("model"))


@pytest.fixture(scope="session")
def wear(toy):
    return toy.train("toy_wear", toy.path.with_name("wear"))


@pytest.fixture
def space():
    """11 alloys, 2 solvents and 9 times. More nickel than 0.8 is out of domain."""
    return {
        "passive": ["area_m2_g"],
        "vary": {
            "formula": {"elements": ["Fe", "Ni"], "step": 0.1},
            "solvent": ["MeOH", "water"],
            "time_h": {"from": 1, "to": 9, "step": 1},
        },
        "fixed": {"temperature_c": 200},
        "objective": {"maximise": "rate"},
    }


@pytest.fixture
def toy_store(store, toy):
    """A copy of the toy's store that a test may change."""
    store.path.write_bytes(toy.path.read_bytes())
    return store


@pytest.fixture
def empty_toy_store(store):
    return add_toy(store)

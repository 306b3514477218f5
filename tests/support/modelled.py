"""A small table with a known law, for the `lab` store: rate = T / 10, and 20 more on platinum."""

import pytest

import catalode
from tests.support.workbench import MARKUP

HEADER = "metal,T (°C),mass_g,rate,reference"


def law(metal, celsius):
    return celsius / 10 + 20 * (metal == "Pt")


def runs():
    """Six rows from each of twelve papers, with scatter of up to 0.3."""
    rows = []
    for n in range(72):
        metal, celsius = ("Pt", "Au")[n % 2], 200 + 5 * (n * 7 % 61)
        rate = law(metal, celsius) + (n * 5 % 7 - 3) / 10
        rows.append(f'{metal},{celsius},{1 + n % 3},{rate:.1f},"{MARKUP} {n // 6}"')
    return rows


@pytest.fixture(scope="session")
def modelled(blank_lab, tmp_path_factory):
    """A store of those rows with the kept linear model `plain`. Copy it to change it."""
    store = catalode.open(tmp_path_factory.mktemp("modelled") / "lab.duckdb")
    store.path.write_bytes(blank_lab)
    store.ingest("runs", ("runs.csv", "\n".join([HEADER, *runs()]).encode()))
    store.train("runs", store.models_folder / "plain", "linear")
    return store

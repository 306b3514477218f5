import numpy as np
import polars as pl
import pytest

from catalode.ml import Dataset
from catalode.snapshot.task import Variable


@pytest.fixture(scope="session")
def numeric():
    """Makes a dataset of the numbers x0, x1, ... from a matrix."""

    def make(x, y, groups=None):
        features = pl.DataFrame(x, [f"x{i}" for i in range(x.shape[1])], orient="row")
        variables = [Variable(name, "number") for name in features.columns]
        groups = np.arange(len(y)) if groups is None else groups
        return Dataset(features, variables, Variable("y", "number", "eV"), y, groups)

    return make


@pytest.fixture(scope="session")
def mixed():
    """A percentage that depends on a number with gaps, a category, an amount and a composition."""
    random, rows = np.random.default_rng(0), 80
    heat, doping, share = random.random((3, rows))
    support = random.choice(["alumina", "ceria", "$silica$"], rows)
    features = pl.DataFrame(
        {
            "heat": np.where(np.arange(rows) % 9, 200 + 300 * heat, np.nan),
            "support": support,
            "promoters": [f"K={it:.2f}, Mo={i % 3}" for i, it in enumerate(doping)],
            "alloy": [f"Fe{it:.2f}Ti{1 - it:.2f}" for it in 0.1 + 0.8 * share],
        }
    ).fill_nan(None)
    variables = [
        Variable("heat", "number", "°C"),
        Variable("support", "category"),
        Variable("promoters", "amounts", "wt%"),
        Variable("alloy", "composition"),
    ]
    y = 100 / (1 + np.exp(4 - 4 * heat - 3 * (support == "ceria") - 2 * doping * share))
    return Dataset(features, variables, Variable("yield", "number", "%"), y, np.arange(rows) // 2)

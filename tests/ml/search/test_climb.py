"""The first pick of a Bayesian batch, against optima that are known in closed form."""

import numpy as np
import polars as pl
import pytest

import catalode
from catalode.ml.search.screening import screen

NAMES = [f"x{i}" for i in range(10)]
SLOPES = np.array([5, 4, 3, 2, 1, -1, -2, -3, -4, -5])
RANGES = {name: {"from": 0, "to": 1} for name in NAMES}
MIXTURE = {"fields": NAMES, "step": 0.05, "total": [0.5, 3], "each": [0, 1]}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("plane")
    x = random.random((80, 10)).round(3)
    fields = "".join(f'{name} = {{ role = "recipe" }}\n' for name in NAMES)
    task = f'[tasks.plane]\ntarget = "y"\nfeatures = {NAMES}\nmodel = {{ name = "linear" }}'
    definition = f'name = "plane"\n[fields]\n{fields}y = {{ role = "outcome" }}\n{task}'
    (folder / "plane.toml").write_text(definition)
    store = catalode.open(folder / "store.duckdb")
    store.add_collection(folder / "plane.toml")
    store.ingest(
        "plane", pl.DataFrame(x, NAMES).with_columns(y=x @ SLOPES + 1e-4 * random.random(80))
    )
    recipe = {"name": "linear", "bounds": False, "log_target": False, "log_features": False}
    return store.train("plane", model=recipe)


@pytest.mark.parametrize(
    ("vary", "constraints", "best"),
    [
        (RANGES, [], 15),
        (RANGES, ["x0 + x1 + x2 <= 1.5", "x9 >= x4"], 9),
        ({name: [0, 0.1, 0.2, 0.5, 1] for name in NAMES}, ["prediction < 14.95"], 14.9),
        ({"mix": MIXTURE}, [], 12),
        ({"mix": MIXTURE | {"total": 3, "min_elements": 5}}, ["x0 <= 0.5"], 10.45),
    ],
)
def test_the_first_pick_is_the_models_best(plane, vary, constraints, best):
    space = {"vary": vary, "constraints": constraints, "objective": {"maximise": "y"}}
    found = screen(plane, space, strategy="bayesian", trust_all=True, top=1)
    assert found.candidates["prediction"].item() == pytest.approx(best, abs=0.02)
    assert found.evaluated <= 12_000


def test_with_two_objectives_the_first_pick_lies_on_the_front(plane):
    objectives = [{"maximise": "y"}, {"minimise": "x0 + x1 + x2 + x3 + x4"}]
    space = {"vary": RANGES, "objective": objectives}
    batch = screen(plane, space, strategy="bayesian", trust_all=True, top=1).candidates
    assert batch.select(NAMES[5:]).to_numpy().sum() < 0.2


@pytest.mark.parametrize("evaluations", [1, 7, 100])
def test_a_small_budget_is_kept(plane, evaluations):
    space = {"vary": RANGES, "objective": {"maximise": "y"}}
    assert (
        screen(plane, space, strategy="bayesian", evaluations=evaluations).evaluated <= evaluations
    )

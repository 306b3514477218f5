import numpy as np
import polars as pl
import pytest

from catalode.schema.collection_folder import Bundle
from catalode.snapshot.relations import find_relation

FORMULAS = {
    "a + b": lambda a, b, c: a + b,
    "200 − a − b − c": lambda a, b, c: 200 - a - b - c,
    "0.01 × a × b": lambda a, b, c: a * b / 100,
    "a × b / c": lambda a, b, c: a * b / c,
    "100 − 100 × a / b": lambda a, b, c: 100 * (1 - a / b),
    "100 / (1 + b / a)": lambda a, b, c: 100 * a / (a + b),
    "share of three": lambda a, b, c: 100 * a / (a + b + c),
    "yield from the other selectivity": lambda a, b, c: a * (100 - b) / 100,
    "difference over a third": lambda a, b, c: (a - b) / c,
    "logarithm of a ratio": lambda a, b, c: np.log(a / b),
    "another unit": lambda a, b, c: a * 96.485,
}


def table(formula, rows=80, others=6, seed=0, noise=0.0, digits=2):
    """Three measured columns, rounded after the target was worked out, among set ones."""
    random = np.random.default_rng(seed)
    a, b, c = random.uniform(5, 60, (3, rows))
    y = formula(a, b, c)
    y = y + noise * y.std() * random.normal(size=rows)
    settings = {f"s{n}": random.choice([1.0, 2, 5, 10, 300], rows) for n in range(others // 2)}
    settings |= {f"m{n}": random.lognormal(size=rows).round(3) for n in range(others // 2)}
    measured = {"a": a.round(digits), "b": b.round(digits), "c": c.round(digits)}
    return pl.DataFrame(settings | measured), pl.Series("y", y.round(digits + 1))


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("shape", [{}, {"rows": 14}, {"others": 200}, {"digits": 1, "rows": 3000}])
def test_a_relation_is_found(name, shape):
    found = find_relation(*table(FORMULAS[name], **shape))
    assert found and set(found.features) <= set("abc") and found.rows >= 0.8 * found.of


@pytest.mark.parametrize("name", list(FORMULAS)[:6])
def test_the_formula_is_shown(name):
    assert find_relation(*table(FORMULAS[name], digits=4)).formula == f"y = {name}"


@pytest.mark.parametrize("name", FORMULAS)
def test_typos_gaps_and_converted_units_hide_nothing(name):
    features, y = table(FORMULAS[name], rows=200, seed=1)
    row = pl.int_range(pl.len())
    features = features.with_columns(
        a=pl.when(row % 2 == 0).then("a") / 1.01325,
        b=pl.col("b") / 1.01325,
        c=pl.col("c") / 1.01325,
    )
    y = y.scatter(range(0, 200, 20), y.gather(range(0, 200, 20)) * 10)
    assert find_relation(features, y)


@pytest.mark.parametrize("name", FORMULAS)
def test_a_strong_law_with_scatter_is_no_leak(name):
    assert find_relation(*table(FORMULAS[name], noise=0.01)) is None


def test_set_values_are_exact_so_their_digits_excuse_no_scatter():
    x = np.arange(50.0)
    y = (2 * x + np.random.default_rng(0).normal(0, 0.2, 50)).round(3)
    assert find_relation(pl.DataFrame({"x": x}), pl.Series("y", y)) is None


@pytest.mark.parametrize("rows", [3, 6, 9, 12, 20])
def test_chance_gives_no_relation_in_a_small_wide_table(rows):
    for seed in range(8):
        random = np.random.default_rng(seed)
        features = pl.DataFrame(random.uniform(1, 60, (rows, 25)).round())
        assert find_relation(features, pl.Series("y", random.uniform(1, 60, rows).round())) is None


def test_a_target_that_is_mostly_zero_is_no_relation():
    features, y = table(FORMULAS["a + b"], noise=0.5)
    assert find_relation(features, y.scatter(range(70), 0.0)) is None


def test_a_task_is_refused_until_it_accepts_the_relation(store, cli, tmp_path):
    store.add_collection(Bundle('name = "t"\n[fields.a]\n[fields.b]\n[fields.c]\n[fields.y]'))
    features, y = table(FORMULAS["a + b"], others=0)
    store.ingest("t", features.with_columns(y))
    task = ("task", "add", "sum", "--collection", "t", "--target", "y", "--features", "a,b,c")
    cli(*task)
    for command in (["snapshot", "sum"], ["train", "sum", "--model", "ridge"]):
        assert "y = a + b" in cli(*command, "--out", tmp_path / "out", ok=False).output
    cli(*task, "--replace", "--accept-relation")
    assert store.snapshot("sum").rows.height == 80

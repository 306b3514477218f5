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
    "the number behind a logarithm": lambda a, b, c: 10 ** (a / 20),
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
    advice = cli("snapshot", "sum", "--out", tmp_path / "out", ok=False).output.splitlines()
    commands = [line.split()[1:] for line in advice if line.startswith("  catalode")]
    assert [words[3] for words in commands] == ["a", "b", "sum"]
    cli(*commands[-1])
    assert store.snapshot("sum").rows.height == 80


@pytest.mark.parametrize("seed", range(4))
def test_a_measured_law_that_was_typed_to_few_digits_is_no_leak(seed):
    random = np.random.default_rng(seed)
    grid = np.stack(np.meshgrid([300.0, 350, 400], [1, 2, 3], [10, 20, 30])).reshape(3, -1).T
    time, oh = np.arange(0.0, 180, 13)[:, None], random.uniform(-2, 3, (30, 1))
    doping = random.random((12, 1)).round(2)
    for x, y in (
        (grid, (grid @ [0.23, 4.3, 0.37] + random.normal(0, 0.4, 27)).round()),
        (time, (0.47 * time[:, 0] * random.normal(1, 0.01, 14)).round()),
        (oh.round(1), (oh[:, 0] + random.normal(3.2, 0.05, 30)).round(1)),
        (doping, (3.92 - 0.3 * doping[:, 0] + random.normal(0, 0.003, 12)).round(2)),
    ):
        assert find_relation(pl.DataFrame(x), pl.Series("y", y)) is None


def test_plain_arithmetic_is_found_in_few_rows_of_whole_numbers():
    features, y = table(FORMULAS["0.01 × a × b"], rows=14, digits=0)
    found = find_relation(features, y)
    assert (found.formula, found.measured) == ("y = 0.01 × a × b", ("a", "b"))


def test_a_coarse_target_must_agree_in_more_than_one_row_of_each_value():
    a, b = (np.tile(it.ravel(), 10) for it in np.mgrid[:8, :8])
    scatter = np.random.default_rng(0).integers(-1, 2, 640) * (np.arange(640) >= 64)
    y = pl.Series("y", np.clip(a + b + scatter, 0, 14))
    assert find_relation(pl.DataFrame({"a": a, "b": b}), y) is None


def test_a_steady_target_with_one_wild_value_is_no_relation():
    for seed in range(5):
        x = np.random.default_rng(seed).normal(46, 0.01, (10, 4))
        x[0] = 1e4, 7, 3e3, 90
        assert find_relation(pl.DataFrame(x[:, 1:]), pl.Series("y", x[:, 0].round(1))) is None
        y = pl.Series("y", 46 + 0.1 * np.arange(10)).scatter(0, 1e4)
        assert find_relation(pl.DataFrame(x), y) is None

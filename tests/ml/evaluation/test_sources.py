"""What replicates and papers tell `train`."""

import numpy as np
import polars as pl
from pytest import approx

from catalode.ml import Dataset, train
from catalode.ml.uncertainty.calibration import papers_of


def test_only_one_papers_runs_of_one_experiment_give_a_noise_floor(store_of, runs):
    def floor(**changes):
        first = runs(60)
        again = first.with_columns(pl.col("rate") + 0.5).with_columns(**changes)
        return store_of(pl.concat([first, again])).train("simple").scores["noise_floor"]

    assert floor() == {"mae": approx(0.5 / 2**0.5), "rows": 120}
    assert floor(reduced=~pl.col("reduced")) is None  # a field that the task does not read
    assert floor(reference=pl.col("reference") + "b") is None


def test_intervals_hold_for_new_papers_where_the_groups_are_something_else(store_of, runs):
    def papers(seed, count):
        """Each paper has an offset, and a loading by which a model can tell it."""
        random = np.random.default_rng(seed)
        loading, offset = random.uniform(1, 5, count), random.normal(0, 4, count)
        return runs(6 * count, seed).with_columns(
            loading=loading.repeat(6),
            rate=30 + offset.repeat(6) + random.normal(0, 0.1, 6 * count),
            temperature_c=300,
            support=pl.lit("silica"),
        )

    store = store_of(papers(0, 80))
    store.add_task("alloys", "runs", target="rate", group="formula", features=["loading"])
    model, new = train(store.snapshot("alloys"), "decision_tree"), papers(1, 200)
    found = model.predict(new)
    assert model.scores["grouped"]["mae"] < 1
    assert new["rate"].is_between(found["lower"], found["upper"]).mean() > 0.82
    assert model.scores["intervals"]["coverage_by_paper"] > 0.82


def test_papers_cost_no_further_fits_where_they_are_the_groups(filled):
    assert papers_of(Dataset.of(filled.snapshot("simple"))) is None

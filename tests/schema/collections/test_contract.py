"""One contract for every built-in collection, on its simulated example."""

import importlib

import pytest
from polars.testing import assert_frame_equal

import catalode
from catalode.db.definitions.define import settle
from catalode.demo.tour import COLLECTIONS
from catalode.mapping.prediction_rows import read_new_rows
from catalode.schema.collection_folder import built_in, built_in_names


@pytest.fixture(scope="module", params=COLLECTIONS)
def filled(request, tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp(request.param) / "store.duckdb")
    rows = importlib.import_module(f"catalode.demo.{request.param}").simulate()
    assert store.ingest(request.param, rows).accepted == rows.height
    return store, request.param, rows


def test_every_built_in_collection_has_a_demo():
    assert {n for n in built_in_names() if not built_in(n).collection.lookup} == set(COLLECTIONS)


def test_it_passes_the_checks_that_a_users_definition_meets(filled):
    store, name, _ = filled
    with store.database.write("define", dry_run=True) as tx:
        settle(tx)
        assert not tx.changed
    assert all(field.description for field in store.definition(name).columns.values())


def test_new_rows_get_the_features_that_training_had(filled):
    store, name, rows = filled
    snapshot = store.snapshot(name)
    assert snapshot.simulated
    outcomes = store.definition(name).with_role("outcome")
    new = read_new_rows(snapshot.task, rows.drop(outcomes, strict=False))
    features = new.features.with_columns(new.values["source_row"])
    trained = snapshot.rows.select(features.columns)
    matched = trained.select("source_row").join(features, "source_row", maintain_order="left")
    assert_frame_equal(matched.select(features.columns), trained)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_its_export_ingests_as_the_same_records(filled, store, tmp_path, suffix):
    original, name, _ = filled
    original.export(name, tmp_path / f"export.{suffix}")
    assert store.ingest(name, tmp_path / f"export.{suffix}").quarantined == 0
    one, other = (
        it.sql(f"FROM {name} ORDER BY record_id").select(list(it.definition(name).given))
        for it in (original, store)
    )
    assert_frame_equal(other, one)

"""What a release wrote opens, whole, in every later one. `make.py` wrote the archives."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import catalode
from catalode.ml import Model
from catalode.snapshot.snapshot import Snapshot


@pytest.fixture(params=["format1"])
def old(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{request.param}.zip"), tmp_path)
    return tmp_path


def test_the_store_opens_whole_and_takes_changes(old):
    store, records = catalode.open(old / "store.duckdb"), pl.read_parquet(old / "records.parquet")
    assert_frame_equal(store.sql("FROM hydrides ORDER BY record_id")[records.columns], records)
    assert store.check() == []
    assert store.quarantine().height == 1
    assert store.show(31).fields.filter(field="pressure_atm")["as_typed"].item() == "3-5"
    assert (
        store.sql("SELECT enthalpy_kj_mol FROM hydrides WHERE record_id = 31", as_of=2).item()
        == 30.8
    )
    assert store.campaign_status("tife").experiments.height == 2
    store.revert(3)
    assert store.sql("SELECT enthalpy_kj_mol FROM stable WHERE record_id = 31").item() == 30.8


def test_the_snapshot_keeps_its_id_and_trains(old, store):
    snapshot = Snapshot.verify(old / "snapshot")
    assert catalode.open(old / "store.duckdb").snapshot("hydrides").id == snapshot.id
    assert store.train(snapshot, model="ridge").out_of_fold.height == snapshot.rows.height


def test_the_model_predicts_what_it_did(old):
    expected = pl.read_parquet(old / "predictions.parquet")
    found = Model.load(old / "model").predict(expected.select("formula"))
    columns = ["prediction", "lower", "upper", "in_domain"]
    assert_frame_equal(found[columns], expected[columns])

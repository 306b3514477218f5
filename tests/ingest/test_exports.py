"""An export is a faithful copy, in every format."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import catalode
from catalode import CatalodeError
from catalode.schema.collection_folder import Bundle
from catalode.util.table_export import SUFFIXES, write_table

ALLOYS = b"""Alloy,dH (kJ/mol),T (K),P (bar),capacity (wt%),H/M,notes
TiFe,28.1,303,4.1,1.86,,=1+1
TiFe,28.1,303,4.1,1.86,,=1+1
LaNi5,25-30,298,1.8 \xc2\xb1 0.2,<2,,"no plateau, 007"
Mg2Ni,~64.5,573,3.2,,1.333,-
ZrV2,>=150,323,1e-8,2.4,,'+quoted
"""
RECORDS = "SELECT * EXCLUDE (source_id, source_row) FROM hydrides ORDER BY record_id"
CORRECTION = "UPDATE hydrides SET pressure_atm = 8, capacity_wt_pct = 1 WHERE formula = 'TiFe'"


@pytest.fixture(scope="module")
def alloys(tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("alloys") / "alloys.duckdb")
    store.ingest("hydrides", ("alloys.csv", ALLOYS))
    store.curate("UPDATE hydrides SET temperature_c = '48-52' WHERE formula = 'ZrV2'", "paper")
    store.curate(CORRECTION, "typo")
    return store


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_adds_nothing_here_and_gives_the_same_elsewhere(alloys, store, tmp_path, suffix):
    out = tmp_path / f"export{suffix}"
    alloys.export("hydrides", out, as_of=2)
    assert alloys.ingest("hydrides", out, dry_run=True).duplicates == 5

    summary = store.ingest("hydrides", out)
    assert not [notice for notice in summary.notices if "catalode_" in notice]
    for query in (RECORDS, "FROM qualifiers ORDER BY ALL"):
        assert_frame_equal(store.sql(query), alloys.sql(query, as_of=2), check_exact=True)
    store.curate(CORRECTION, "typo")
    assert_frame_equal(store.sql(RECORDS), alloys.sql(RECORDS), check_exact=True)


def test_rows_with_no_marks_still_follow_a_correction(alloys, store, tmp_path):
    write_table(alloys.sql("FROM hydrides", as_of=2), tmp_path / "query.csv")
    assert alloys.ingest("hydrides", tmp_path / "query.csv", dry_run=True).duplicates == 5
    store.ingest("hydrides", tmp_path / "query.csv")
    store.curate(CORRECTION, "typo")
    assert_frame_equal(store.sql(RECORDS), alloys.sql(RECORDS))


def test_an_edited_export_is_refused_here_and_computed_afresh_elsewhere(alloys, store, tmp_path):
    alloys.export("hydrides", tmp_path / "export.parquet")
    rows = pl.read_parquet(tmp_path / "export.parquet")
    rows[0, "pressure_atm"] = 2.0
    with pytest.raises(CatalodeError, match="1 records have been edited"):
        alloys.ingest("hydrides", rows)
    store.ingest("hydrides", rows)
    assert store.findings(cause="computed value differs")["record_id"].unique().to_list() == [1]
    assert store.sql(RECORDS)[0, "ln_p_25c"] < alloys.sql(RECORDS)[0, "ln_p_25c"]


def test_the_export_of_hydpark_adds_nothing(store, data, tmp_path):
    store.ingest("hydrides", data / "hydrides" / "Sandia_Hydride_Database_final.csv")
    count = store.export("hydrides", tmp_path / "export.xlsx")
    assert store.ingest("hydrides", tmp_path / "export.xlsx").duplicates == count == 2722


def test_an_export_states_the_units_that_its_fields_names_do_not(store, tmp_path):
    def holding(where, unit):
        fields = f'p = {{ unit = "{unit}" }}\nsample.type = "text"'
        where.add_collection(Bundle(f'name = "t"\n[fields]\n{fields}'))
        return where

    giver = holding(catalode.open(tmp_path / "giver.duckdb"), "bar")
    giver.ingest("t", ("t.csv", "sample,p\na,2 ± 0.5\n".encode()))
    giver.export("t", tmp_path / "t.csv")
    holding(store, "kPa").ingest("t", tmp_path / "t.csv")
    assert store.rows("SELECT p, uncertainty FROM t, qualifiers")[1] == [(200, 50)]


def test_a_file_of_predictions_is_read_without_its_guarding_quotes(lab, csv):
    header = "metal,reference,prediction,lower,upper"
    lab.ingest("runs", csv("Pt,'-OH,2,1,3", header=header))
    assert lab.rows("SELECT reference FROM runs")[1] == [("-OH",)]

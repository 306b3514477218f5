import runpy
from pathlib import Path

import polars as pl
import pytest
from pytest import approx
from scipy import stats

from catalode.demo.simulated_coatings import simulate

EXAMPLES = Path(__file__).parents[3] / "examples"
TABLE_1 = EXAMPLES / "nox_coatings/lin2024_table1.csv"


@pytest.fixture
def ingest(store, tmp_path):
    def take(text):
        path = tmp_path / f"{abs(hash(text))}.csv"
        path.write_text(text, encoding="utf-8")
        return store.ingest("nox_coatings", path)

    return take


def test_table_1_ingests_as_it_is_and_a_later_file_fills_it_in(store, ingest):
    assert store.ingest("nox_coatings", TABLE_1).accepted == 18
    ingest(
        "precursor,deposition_c,bubbler_c,time_min,no_conversion_pct,nox_conversion_pct\n"
        "TiEt,600,160,3,22.3,6.6\n"
    )
    rows = store.sql("FROM nox_coatings")
    assert (rows.height, rows["thickness_nm"].count(), rows["band_gap_ev"].count()) == (18, 12, 17)
    best = rows.row(by_predicate=pl.col("sample") == "TiEt_600_160_3", named=True)
    assert (best["thickness_nm"], best["vlt_pct"]) == (1740, 47.46)
    assert best["glazing_score"] == approx(47.46 * 6.6 * 100)


def test_validation_sample_scores_as_in_the_paper(store, ingest):
    ingest(
        "Sample,NO conversion (%),NOx conversion (%),NO2 selectivity (%),VLT (%)\n"
        "TiEt_430_210_1,0.412,0.361,8.19,77\n"
        "Commercial self-cleaning glass,0.274,0.178,34.8,77\n"
    )
    ranked = store.sql("FROM nox_coatings_glazing")
    assert round(ranked["glazing_score"][0]) == 2913
    assert ranked["glazing_score"][1] == approx(1377, abs=2)
    assert ranked.select("precursor", "deposition_c", "bubbler_c", "time_min").rows() == [
        ("TiEt", 430, 210, 1),
        (None, None, None, None),
    ]


def test_reported_selectivity_replaces_the_derived_one_and_other_changes_conflict(store, ingest):
    ingest("sample,no_conversion_pct,nox_conversion_pct\n012_TiEt_600_160_3,20,5\n")
    query = "SELECT no2_selectivity_pct, denox_index_pct FROM nox_coatings_denox"
    assert store.sql(query).row(0) == approx((75, 20 - 3 * 15))
    assert ingest("sample,no2_selectivity_pct\n012_TiEt_600_160_3,70\n").quarantined == 0
    assert ingest("sample,no_conversion_pct\n012_TiEt_600_160_3,21\n").quarantined == 1
    assert store.sql(query).rows() == [approx((70, 20 - 3 * 14))]


def test_nox_conversion_cannot_exceed_no_conversion(ingest):
    assert ingest("sample,no_conversion_pct,nox_conversion_pct\nA,2,3\nB,3,2\n").quarantined == 1


@pytest.mark.parametrize("count", [2, 6, 7, 20])
def test_means_by_precursor_have_students_interval(store, count):
    samples = simulate().head(count)
    store.ingest("nox_coatings", samples)
    found = store.sql(
        "SELECT lower_80, upper_80 FROM nox_coatings_by_precursor WHERE quantity = 'vlt_pct'"
    )
    vlt = samples["vlt_pct"].to_numpy()
    assert found.row(0) == approx(
        stats.t.interval(0.8, count - 1, vlt.mean(), stats.sem(vlt)), abs=0.01
    )


def test_simulation_is_clean_and_marked(store):
    assert store.ingest("nox_coatings", simulate()).accepted == 56
    assert store.sql("FROM findings").is_empty()
    snapshot = store.snapshot("nox_coatings")
    assert snapshot.simulated
    assert [feature.role for feature in snapshot.task.features] == ["recipe"] * 4


def test_papers_screening_ranks_transparent_recipes_and_marks_untested_ones(store, capsys):
    store.ingest("nox_coatings", simulate())
    rank_recipes = runpy.run_path(str(EXAMPLES / "nox_coatings_paper.py"))["rank_recipes"]
    ranked = rank_recipes(store, "linear")
    assert f"{ranked.height:,} of 27,378" in capsys.readouterr().out
    assert ranked["vlt_pct"].min() >= 70
    assert ranked["glazing_score"].is_sorted(descending=True)
    ttip = ranked.filter(precursor="TTIP")
    untested = (ttip["time_min"] > 5) | (ttip["bubbler_c"] > 180)
    assert untested.any() and (ttip["outside_tested_range"] == untested).all()


def test_unnamed_replicates_stay_apart_and_a_later_file_finds_each(store):
    recipe = {"precursor": "TiEt", "deposition_c": 500, "bubbler_c": 160, "time_min": 3}
    store.ingest("nox_coatings", pl.DataFrame(recipe | {"no_conversion_pct": [4.0, 5.0, 5.0]}))
    store.ingest("nox_coatings", pl.DataFrame(recipe | {"vlt_pct": [70.0, 71.0]}))
    assert store.rows("SELECT sample, no_conversion_pct, vlt_pct FROM nox_coatings ORDER BY 1")[
        1
    ] == [
        ("TiEt_500_160_3", 4, 70),
        ("TiEt_500_160_3_repeat2", 5, 71),
        ("TiEt_500_160_3_repeat3", 5, None),
    ]
    assert store.check() == []

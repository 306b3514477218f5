"""The scr collection: its layouts, derived values, curves and groups."""

import numpy as np
import polars as pl
import pytest

import catalode
from catalode.demo import scr as demo


def ingest(store, text):
    return store.ingest("scr", ("points.csv", text.encode()))


def column(store, name):
    return store.sql(f"SELECT {name} FROM scr ORDER BY record_id").to_series().to_list()


@pytest.fixture(scope="module")
def public(data, tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("scr") / "scr.duckdb")
    assert store.ingest("scr", data / "scr/SCR.csv").accepted == 4289
    return store


def test_the_public_file_is_read_in_its_inferred_units(public):
    first = public.sql("FROM scr WHERE source_row = 2").row(0, named=True)
    expected = {"fe_wt_pct": 2.5, "support": "ZSM-5", "ghsv_per_h": 190_000, "nox_ppm": 1000}
    assert {name: first[name] for name in expected} == expected
    assert first["ghsv_ml_g_h"] is None
    counts = "SELECT count(ageing_c), count(*) FILTER (conversion_pct < 0) FROM scr"
    assert public.sql(counts).row(0) == (1507, 10)


def test_the_public_curves_agree_with_dense_interpolation(public, data):
    rows = pl.read_csv(data / "scr/SCR.csv", infer_schema_length=None)
    series = rows.partition_by(rows.columns[:16], maintain_order=True)
    curves = public.sql("FROM scr_curves ORDER BY curve")
    assert (curves.height, (curves["peak_pct"] < 90).sum()) == (410, 133)
    for points, curve in zip(series, curves.iter_rows(named=True), strict=True):
        means = points.group_by("Measurement_Temp").agg(pl.mean("Conversion"))
        t, x = means.sort("Measurement_Temp").to_numpy().T
        dense = np.union1d(t, np.arange(t[0], t[-1], 0.02))
        line = np.interp(dense, t, x)
        assert curve["window_90_c"] == pytest.approx(np.diff(dense) @ (line >= 90)[1:], abs=0.3)
        for level in (50, 90):
            crossed = x[0] <= level <= x.max()
            expected = pytest.approx(dense[np.argmax(line >= level)], abs=0.03) if crossed else None
            assert curve[f"t{level}_c"] == expected


def test_no_public_catalyst_straddles_a_grouped_fold(public, data):
    rows = pl.read_csv(data / "scr/SCR.csv", infer_schema_length=None)
    folds = public.snapshot("scr").rows.sort("source_row")["fold_grouped"]
    catalysts = rows.with_columns(folds).group_by(rows.columns[:6]).agg(pl.n_unique("fold_grouped"))
    assert catalysts["fold_grouped"].to_list() == [1] * 245


def test_a_curve_is_never_extrapolated(store):
    ingest(
        store,
        "Catalyst,100 °C,200 °C,300 °C,400 °C\n"
        "whole,20,80,100,50\nhot,70,95,100,92\npoor,5,20,45,30\nsingle,,95,,\ntwice,10,100,80,100\n",
    )
    shown = "catalyst, t50_c, t90_c, t90_end_c, peak_pct, peak_c, window_90_c, window_open"
    assert store.sql(f"SELECT {shown} FROM scr_curves ORDER BY catalyst").rows() == [
        ("hot", None, 180, None, 100, 300, 220, True),
        ("poor", None, None, None, 45, 300, 0, False),
        ("single", None, None, None, 95, 200, 0, True),
        pytest.approx(("twice", 100 + 400 / 9, 100 + 800 / 9, None, 100, 200, 100 + 100 / 9, True)),
        ("whole", 150, 250, 320, 100, 300, 70, False),
    ]


def test_space_velocities_by_volume_and_by_mass_stay_apart(store):
    ingest(
        store,
        "T (°C),GHSV,Flow (mL/min),Mass (mg),Bed volume (cm3),Conversion (%)\n"
        "200,60000 h-1,,,,50\n200,30 L/g/h,,,,60\n200,,100,100,,70\n200,,100,,0.2,80\n",
    )
    assert column(store, "ghsv_per_h") == [60_000, None, None, 30_000]
    assert column(store, "ghsv_ml_g_h") == [None, 30_000, 60_000, None]


def test_conversion_comes_from_inlet_and_outlet_where_none_is_given(store):
    ingest(
        store,
        "T (K),NO in (ppm),NO2 in (ppm),NO out (ppm),NO2 out (ppm),Conversion (%)\n"
        "473.15,400,,40,,\n473.15,250,250,30,20,\n473.15,250,250,30,,\n473.15,400,,80,,55\n"
        "473.15,400,,404,,\n473.15,0,,0,,\n",
    )
    assert column(store, "conversion_pct") == [90, 90, None, 55, -1, None]


def test_a_conversion_far_below_zero_goes_to_quarantine(store):
    summary = ingest(
        store, "temperature_c,ghsv_per_h,conversion_pct\n99,6e4,-0.5\n150,6e4,-40\n200,6e4,80\n"
    )
    assert (summary.accepted, summary.quarantined) == (2, 1)


def test_one_catalyst_has_one_key_however_it_is_written_aged_or_tested(store):
    ingest(
        store,
        "catalyst,formula,ageing_c,surface_area_m2_g,temperature_c,conversion_pct\n"
        "A,Fe0.4Mn0.6,,80,200,90\nA aged,Mn3Fe2,700,40,250,70\nB,Fe0.5Mn0.5,,80,200,85\n"
        "C,,,,200,60\nC,,700,,200,50\nD,,,,200,40\n",
    )
    keys = column(store, "catalyst_key")
    assert [keys.index(key) for key in keys] == [0, 0, 2, 3, 3, 5]


def test_only_a_name_that_is_plainly_a_formula_gives_one(store):
    names = ["Fe0.4Mn0.6Ox", "S1", "CS2", "Cu-SSZ-13", "Mn0.2Ce0.1/TiO2"]
    ingest(store, "catalyst,temperature_c\n" + "".join(f"{name},200\n" for name in names))
    assert column(store, "composition") == ["Fe0.4Mn0.6", None, None, None, None]


def test_the_public_layout_is_predicted_without_its_conversions(public, data, tmp_path):
    rows = pl.read_csv(data / "scr/SCR.csv", infer_schema_length=None).gather_every(40)
    rows.drop("Conversion").write_csv(tmp_path / "new.csv")
    quick = {"name": "lightgbm", "parameters": {"n_estimators": 30, "learning_rate": 0.4}}
    predictions = public.train("scr", model=quick).predict(tmp_path / "new.csv")
    assert (predictions["prediction"] - rows["Conversion"]).abs().mean() < 10
    ends = predictions.select("lower", "prediction", "upper").to_numpy()
    assert 0 <= ends.min() < ends.max() <= 100


def test_the_demo_ranks_a_catalyst_for_each_zeolite(store, tmp_path, monkeypatch):
    monkeypatch.setitem(demo.QUICK_MODEL["parameters"], "n_estimators", 40)
    store.ingest("scr", demo.simulate())
    demo.run(store, tmp_path)
    assert sorted(pl.read_csv(tmp_path / "candidates.csv")["support"]) == [
        "Beta",
        "SSZ-13",
        "ZSM-5",
    ]

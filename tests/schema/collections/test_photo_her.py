"""The photo_her collection, on the paper's workbooks and on a user's own file."""

import json

import polars as pl
import pytest
from pytest import approx

import catalode
from catalode.demo.photo_her import PUBLIC_FILES, simulate
from catalode.readers import read
from catalode.science.light import LightError, active_flux, light_source

OWN = """\
Sample,Co-catalyst,Loading (wt%),Sacrificial agent,Concentration (vol%),Light source,\
Light intensity (mW cm-2),Band gap (eV),Catalyst mass (mg),H2 evolution rate (mmol g-1 h-1),\
Irradiation area (cm2),Cocatalyst size (nm)
a,Pt,1,MeOH,10,AM 1.5G,1 sun,3.2,50,0.5,10,2.24
a,none,,TEOA,1 M,UV-LED 365 nm,1e-8 einstein/cm2/s,3.2,50,0.1,,
c,gold,1,glycerol,10,300 W Xe lamp,,3.2,50,2.2414 mL/h,,
d,MoS2,1,xylitol,10,UV light,65 W/m2,3.2,50,1,,
"""


@pytest.fixture(scope="module")
def published(data, tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("photo_her") / "published.duckdb")
    return store, [store.ingest("photo_her", data / name) for name in PUBLIC_FILES]


@pytest.fixture
def own(store, tmp_path):
    (tmp_path / "runs.csv").write_text(OWN, encoding="utf-8")
    assert store.ingest("photo_her", tmp_path / "runs.csv").accepted == 4
    return store


def column(store, name):
    return store.sql(f"SELECT {name} FROM photo_her ORDER BY source_row").to_series().to_list()


def test_every_row_is_accounted_for_and_none_is_doubled(published):
    store, (literature, in_house, modelled) = published
    assert (literature.accepted, in_house.accepted) == (920, 25)
    # Three modelled rows are in neither workbook, and AAV19 has two different rates.
    assert (modelled.read, modelled.quarantined) == (481, 1)
    assert store.rows("SELECT count(*), count(DISTINCT run_id) FROM photo_her")[1] == [(948, 948)]


def test_the_order_of_the_workbooks_does_not_matter(published, data, store):
    store.ingest("photo_her", *(data / name for name in reversed(PUBLIC_FILES)))
    query = (
        "SELECT * EXCLUDE (record_id, source_id, source_row) FROM photo_her "
        "WHERE run_id <> 'AAV19' ORDER BY run_id"
    )
    assert store.sql(query).equals(published[0].sql(query))


def test_every_impossible_acp_is_flagged(published):
    flagged = published[0].sql(
        "SELECT record_id FROM findings WHERE cause = 'reported acp impossible' ORDER BY 1"
    )
    rows = published[0].sql("FROM photo_her ORDER BY record_id")
    bound = 1e-3 * pl.col("intensity_mw_cm2") / (pl.col("band_gap_ev") * 1.602177e-19)
    assert flagged.height == 473
    assert flagged.equals(rows.filter(pl.col("acp_reported_cm2_s") > bound).select("record_id"))
    assert rows.filter(pl.col("acp_cm2_s") > bound).is_empty()


def test_each_lamp_spelling_is_read_or_settled_with_a_reason(published, data):
    table = read(data / PUBLIC_FILES[0])
    notes = published[0].sql(
        "SELECT source_row FROM findings WHERE field = 'lamp' AND cause = 'assumed value' "
        "AND file = 'all_lit_data.xlsx'"
    )
    assumed = set(notes["source_row"])
    for row, text in zip(table.rows, table.frame["LT"], strict=True):
        try:
            light_source(text)
        except LightError:
            assert row in assumed, text
    assert published[0].sql("FROM photo_her_lamps WHERE spectrum IS NULL").is_empty()


def test_the_xenon_model_against_the_in_house_photon_flux(data):
    runs = read(data / PUBLIC_FILES[1]).frame.select("Mean", "BG", "PP").cast(float).drop_nulls()
    assert runs.height == 22
    for intensity, gap, flux in runs.rows():
        assert active_flux("Xe", intensity, gap).acp_cm2_s == approx(flux, rel=0.3)


def test_the_papers_task_drops_what_the_default_keeps(published):
    default, paper = (published[0].snapshot(task) for task in ("photo_her", "photo_her_paper"))
    assert default.data.height == 906
    assert paper.data["rate_umol_h"].max() < 400
    assert (
        paper.data.select(it.name for it in paper.task.features).null_count().max_horizontal()[0]
        == 0
    )
    assert "acp_reported_cm2_s" not in default.task.inputs


def test_a_users_file_needs_no_mapping(own):
    assert column(own, "cocatalyst") == ["Pt", "bare", "Au", "MoS2"]
    assert column(own, "loading_wt_pct") == [1, 0, 1, 1]
    assert column(own, "rate_umol_h") == approx([25, 5, 100, 50], rel=1e-4)
    assert column(own, "alcohol_vol_pct")[1] == approx(149.19 / 1.124 / 10)
    fluxes = [approx(6.60e15, rel=0.002), approx(6.022e15, rel=0.002), None, None]
    assert column(own, "acp_cm2_s") == fluxes
    assert column(own, "cocatalyst_work_function_ev") == [5.65, None, 5.1, None]
    # 25 µmol/h is 4.18e15 molecules a second, from 2.56 µmol of platinum that is half surface.
    assert column(own, "photonic_efficiency_pct")[0] == approx(100 * 4.182e15 / 6.604e16, rel=0.01)
    assert column(own, "turnover_per_s")[0] == approx(25 / 3600 / 1.2815, rel=0.01)
    assert set(own.sql("SELECT source_row, cause FROM findings").rows()) == {
        (4, "no intensity"),
        (5, "vague lamp"),
        (5, "unknown cocatalyst"),
        (5, "unknown alcohol"),
    }


def test_a_curator_settles_a_lamp_and_an_alcohol(own, cli):
    cli("curate", "UPDATE photo_her SET lamp = 'LED 365 nm' WHERE sample = 'd'", "--why", "Fig. 2")
    own.ingest("alcohols", pl.DataFrame({"alcohol": ["xylitol"], "smiles": ["OCC(O)C(O)C(O)CO"]}))
    assert column(own, "acp_cm2_s")[3] == approx(6.5 * 1.837e15, rel=0.002)
    assert column(own, "hydroxyls")[3] == 5
    left = own.sql("SELECT cause FROM findings WHERE source_row = 5 AND collection = 'photo_her'")
    assert left["cause"].to_list() == ["unknown cocatalyst"]


def test_a_measured_lamp_recomputes_its_records(own, cli, tmp_path):
    def measure(peak, header):
        lines = [f"{peak + step},{3 - abs(step)}" for step in range(-3, 4)]
        (tmp_path / "lamp.csv").write_text("\n".join([f"Wavelength (nm),{header}", *lines]))
        cli("lamp", "add", "UV light", tmp_path / "lamp.csv")
        return column(own, "acp_cm2_s")[3] / (6.5 * 5.034e12 * peak)

    assert measure(365, "Irradiance") == approx(1, rel=1e-3)
    assert measure(254, "Photons") == approx(1, rel=1e-3)
    assert own.sql("FROM spectra").height == 7
    assert column(own, "spectrum_basis")[3] == "measured"
    result = cli("acp", "--lamp", "UV light", "--intensity", 6.5, "--band-gap", 3.2, "--json")
    assert json.loads(result.stdout)["acp_cm2_s"] == approx(column(own, "acp_cm2_s")[3])
    assert "UV light" in cli("lamp", "list").stdout


def test_the_modelled_rows_train_alone_and_beat_the_median(data, store):
    from catalode.ml import cross_validate

    store.ingest("photo_her", data / PUBLIC_FILES[2])
    snapshot = store.snapshot("photo_her", folds=data.parent / "folds/photo_her.csv")
    result = cross_validate(snapshot, folds="grouped")
    assert result.baseline_scores["mae"] == approx(113.6, abs=0.1)
    assert result.scores["mae"] <= 90


def test_the_cocatalysts_are_pymatgens():
    from pymatgen.core import Element

    from catalode.schema.collection_folder import built_in

    seed = pl.read_csv(built_in("cocatalysts").seed).drop_nulls("work_function_ev")
    for symbol, _, *values, _ in seed.rows():
        metal = Element(symbol)
        assert values == approx([metal.X, metal.Z, metal.atomic_mass, metal.molar_volume], rel=1e-4)


LIT = {"cocatalyst": "Pt", "loading_wt_pct": 1.0, "alcohol": "methanol", "alcohol_vol_pct": 10.0}


@pytest.fixture(scope="module", params=["simulated", "published"])
def model(request, tmp_path_factory):
    """The task's own model with few trees: on runs that all have an AcP, and where many lack it."""
    if request.param == "published":
        store = request.getfixturevalue("published")[0]
    else:
        store = catalode.open(tmp_path_factory.mktemp("photo_her") / "simulated.duckdb")
        store.ingest("photo_her", simulate())
    members = store.definition("photo_her").tasks["photo_her"].model["members"]
    trees = [it for it in members if "parameters" in it]
    few = [it | {"parameters": it["parameters"] | {"n_estimators": 12}} for it in trees]
    return store.train("photo_her", model={"members": few})


def test_a_row_with_no_lamp_is_predicted_and_out_of_domain(model):
    found = model.predict(pl.DataFrame(LIT | {"intensity_mw_cm2": [37.0, 0.0]}))
    assert found["in_domain"].to_list() == [False, False]
    assert "lamp" in found["domain_reason"][0]
    assert found["prediction"][0] > 0 and found["prediction"][1] == 0


def test_no_active_photons_give_no_hydrogen(model, tmp_path):
    from catalode.ml import Model
    from catalode.ml.explain.explainer import Explainer
    from catalode.snapshot.task import prepare

    lamps = ["LED 365 nm", "LED 365 nm", "300 W Xe lamp, > 420 nm", "LED 365 nm", "LED 365 nm"]
    light = {"lamp": lamps, "intensity_mw_cm2": [6.5, 0, 100, 0.001, 0.002], "band_gap_ev": 3.15}
    rows = pl.DataFrame(LIT | light)
    model.save(tmp_path / "model")
    found = Model.load(tmp_path / "model").predict(rows)
    lit, dark, filtered, dim, twice = found["prediction"]
    assert lit > 20 and dark == filtered == 0 and twice == approx(2 * dim, rel=0.01)
    assert found["in_domain"].to_list() == [True, False, False, False, False]

    runs = rows[[0, 0, 0, 1]].with_columns(rate_umol_h=pl.Series([5 * lit] * 3 + [0.0]))
    moved = model.predict(rows, given=runs)["prediction"]
    assert moved[0] > 3 * lit and moved[1] == 0
    told = Explainer.of(model).explain(prepare(model.task, rows))
    assert told.base + told.values.sum(axis=1) == approx(found["prediction"].to_numpy(), abs=1e-3)


def test_another_photocatalyst_is_out_of_domain(model):
    run = LIT | {"lamp": "LED 365 nm", "intensity_mw_cm2": 6.5, "band_gap_ev": 3.2}
    found = model.predict(pl.DataFrame(run | {"photocatalyst": ["ZnO"]}))
    assert "photocatalyst" in found["domain_reason"][0]


def test_the_default_beats_the_median_on_unseen_papers(published):
    from catalode.ml import cross_validate

    result = cross_validate(published[0].snapshot("photo_her"), folds="grouped")
    assert result.scores["mae"] < 0.8 * result.baseline_scores["mae"]

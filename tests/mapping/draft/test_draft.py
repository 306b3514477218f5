import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.mapping.draft import draft_collection
from catalode.mapping.headers.match_columns import choose_mapping
from catalode.mapping.normalise import normalise
from catalode.readers import read, read_bytes
from catalode.schema.mapping import Mapping

ROWS = 40
RANDOM = np.random.default_rng(0).uniform(1, 90, (6, ROWS)).round(2)


def drafted(table, **options):
    """The collection, and the values that its own mapping reads from the table."""
    bundle = draft_collection("lab", table, **options).bundle
    collection, mappings = bundle.collection, map(Mapping.from_toml, bundle.mappings.values())
    mapping = choose_mapping(table, collection, list(mappings))
    return collection, normalise(table, collection, mapping).values


def from_text(text, **options):
    return drafted(read_bytes("lab.csv", text.encode()), **options)


def test_types_units_and_vocabulary_come_from_the_file():
    collection, values = from_text(
        "Alloy,Support,T (°C),Time,Reduced,Made on,Code,ΔH [kJ mol−1],Rate (µmol/g/h)\n"
        "TiFe,Silica,25,2 h,yes,2024-05-01,007,28 ± 1,3\n"
        "LaNi5,silica,<30,3 h,no,2024-05-02,008,n/a,4\n"
        "Mg2Ni,Silica,300,30 min,yes,2024-05-03,010,64.5,9\n"
    )
    assert {name: (f.type, f.unit) for name, f in collection.fields.items()} == {
        "formula": ("formula", None),
        "support": ("category", None),
        "t_c": ("number", "°C"),
        "time_h": ("number", "h"),
        "reduced": ("boolean", None),
        "made_on": ("date", None),
        "code": ("category", None),
        "delta_h_kj_mol": ("number", "kJ mol-1"),
        "rate_umol_g_h": ("number", "µmol/g/h"),
    }
    assert collection.fields["support"].vocabulary == {"Silica": ["silica"]}
    assert values["time_h"].to_list() == [2, 3, 0.5]
    assert values["code"][0] == "007"


def test_other_outcomes_and_row_numbers_are_no_features():
    rate = RANDOM[0]
    columns = {
        "Nr.": range(ROWS),
        "k": range(100, 100 + ROWS),
        "Temperature (K)": 400 + rate + RANDOM[1] / 50,
        "Heating rate (K/min)": RANDOM[2],
        "NO": np.tile([200, 500], ROWS // 2),
        "Yield (%)": RANDOM[4],
        "Q": rate**2 + RANDOM[5],
        "Flow": np.log(rate),
        "Rate (mmol/h)": rate,
    }
    draft = draft_collection("lab", read(pl.DataFrame(columns)))
    task = draft.bundle.collection.tasks["lab"]
    assert task.target == "rate_mmol_h"
    assert task.features == ["temperature_k", "heating_rate_k_min", "no"]
    said = draft.fields.filter(pl.col("role").is_in(["meta", "outcome"]))
    assert said["column"].to_list() == ["Nr.", "k", "Yield (%)", "Q", "Flow", "Rate (mmol/h)"]


@pytest.mark.parametrize(
    "text",
    [
        "Pt (wt%),Au (wt%),Cu (wt%),Rate\n1,0,2.5,7\n0,3,0,8\n",
        ",Metals (wt%),,,Out\nRun,Pt,Au,Cu,Rate\n1,1,0,2.5,7\n2,0,3,0,8\n",
        "M1,M1 wt%,M2,M2 wt%,Rate\nPt,1,Cu,2.5,7\nAu,3,,,8\n",
        "Metal 1,Loading 1 (wt%),Metal 2,Loading 2 (wt%),Rate\nPt,1,Cu,2.5,7\nAu,3,0,0,8\n",
    ],
)
def test_columns_of_one_composition_become_one_field(text):
    collection, values = from_text(text)
    (name,) = collection.tasks["lab"].features
    assert values[name].to_list() == ["Cu=2.5, Pt=1", "Au=3"]


def test_a_reference_on_first_rows_is_filled_down_and_groups_the_folds():
    papers = [f"Paper {row // 4}" if row % 4 == 0 else None for row in range(ROWS)]
    frame = pl.DataFrame({"Ref.": papers, "x": RANDOM[0], "Yield": RANDOM[1]})
    collection, values = drafted(read(frame))
    assert collection.tasks["lab"].group == "reference"
    assert values["reference"].to_list() == [f"Paper {row // 4}" for row in range(ROWS)]


def test_citation_columns_are_the_ones_that_every_collection_has():
    collection, values = from_text(
        "x,Yield,Paper DOI,Fig.,Digitized\n1,2,doi:10.1000/A,2a,yes\n3,4,This study,3,no\n"
    )
    assert collection.tasks["lab"].features == ["x"]
    assert values.select("doi", "reference", "figure", "digitised").rows() == [
        ("10.1000/a", "doi:10.1000/A", "2a", True),
        (None, "This study", "3", False),
    ]


def test_awkward_headers_each_get_a_field():
    collection, values = from_text(
        'Group,order,record_id,T,T,t,2θ,温度,"a""; DROP",Yield\n1,2,3,4,5,6,7,8,9,10\n'
    )
    assert sorted(values.select(*collection.fields).row(0)) == list(range(1, 11))


def test_target_and_group_are_found_by_header_or_label():
    text = "Lab,T (K),Rate (1/s),Yield (%)\nA,300,1,5\nB,400,2,9\n"
    task = from_text(text, target="rate", group="Lab")[0].tasks["lab"]
    assert (task.target, task.group, task.features) == ("rate_per_s", "lab", ["t_k"])
    with pytest.raises(CatalodeError, match='no column "Yeld'):
        from_text(text, target="Yeld (%)")
    with pytest.raises(CatalodeError, match="does not hold numbers"):
        from_text(text, target="Lab")


@pytest.mark.parametrize(
    ("file", "target", "features"),
    [
        ("20220318_rwgs_250_dataset.xlsx", "co_formation_rate_mmol_min_g", ["ad_wt_pct"]),
        ("DOE(GSD)_1stRUN.csv", "fom", ["cu_content", "temperature", "time", "edta"]),
    ],
)
def test_real_tables_keep_their_leaks_out(data, file, target, features):
    task = drafted(read(data / "other" / file))[0].tasks["lab"]
    assert (task.target, task.features) == (target, features)


def test_small_percentages_are_read_as_stated_and_still_checked(store):
    small = pl.DataFrame({"O2 (vol%)": RANDOM[0] / 100, "Yield (%)": RANDOM[1] / 100})
    store.new_collection("lab", small)
    assert store.ingest("lab", small).accepted == ROWS
    store.ingest("lab", pl.DataFrame({"O2 (vol%)": [0.5], "Yield (%)": [320]}))
    assert store.sql("SELECT field, severity FROM findings").rows() == [("yield_pct", "warning")]


def test_a_name_made_of_other_columns_is_no_feature_and_likely_typos_are_pointed_out():
    rows = [
        [f"{metal}/{support}", metal, support, "impregnation", kelvin, rate]
        for metal in ("Ru", "Co", "Fe")
        for support in ("MgO", "CeO2")
        for kelvin, rate in ((600, 3), (625, 9), (650, 4), (700, 8))
    ]
    rows[0][3:5] = "impregnaton", 6000
    headers = ["Catalyst", "Metal", "Support", "Method", "T (K)", "Rate (1/s)"]
    draft = draft_collection("lab", read(pl.DataFrame(rows, headers, orient="row")))
    remarks = dict(draft.fields.select("field", "remark").iter_rows())
    assert draft.bundle.collection.tasks["lab"].features == ["metal", "support", "method", "t_k"]
    assert remarks["method"] == 'check "impregnaton": it may be "impregnation"'
    assert remarks["t_k"] == "check 6000: the next largest value is 700"


def test_ratios_are_numbers_only_under_a_header_that_says_so():
    _, values = from_text(
        "H2/CO,Started,Rate (1/s)\n3:2,9:30,1\n2,9:45,5\n1 : 4,10:15,2\n1:0,11:10,7\n0.5:1,9:30,3\n"
    )
    assert values["h2_co"].to_list() == [1.5, 2, 0.25, None, 0.5]
    assert values["started"][0] == "9:30"


def test_a_catalyst_like_those_trained_on_without_a_composition_is_predicted_and_flagged(store):
    catalysts = ["5 wt% Ni/CeO2", "1 wt% Ru/MgO", "2 wt% Co/SiO2", "Ni@SiO2"] * (ROWS // 4)
    runs = pl.DataFrame({"Material": catalysts, "Time (h)": RANDOM[0], "Rate (1/s)": RANDOM[1]})
    store.new_collection("lab", runs)
    store.ingest("lab", runs)
    new = pl.DataFrame({"Material": ["Co@SiO2"] * 2, "Time (h)": ["50", "long"]})
    found = store.predict(store.train("lab", model="ridge"), new)
    assert found["prediction"].is_null().to_list() == [False, True]
    assert found["in_domain"].to_list() == [False, False]
    assert "Co@SiO2" in found["domain_reason"][0] and "long" in found["domain_reason"][1]


def test_a_misnamed_column_puts_predictions_out_of_domain(store):
    runs = pl.DataFrame({"T (K)": RANDOM[0], "Time (h)": RANDOM[1], "Rate (1/s)": RANDOM[2]})
    runs[0, "T (K)"] = None
    store.new_collection("lab", runs)
    store.ingest("lab", runs)
    found = store.predict(store.train("lab", model="ridge"), runs.rename({"T (K)": "Heat (K)"}))
    assert found.select("in_domain", "domain_reason").unique().rows() == [
        (False, "no column gives t_k")
    ]

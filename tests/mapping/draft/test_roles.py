"""Roles and groups of made-up tables, in the shapes that other people's tables have."""

import numpy as np
import polars as pl
import pytest

from catalode.mapping.draft import draft_collection
from catalode.readers import read
from catalode.snapshot.relations import find_relation

ROWS = 60


@pytest.fixture
def random():
    return np.random.default_rng(1)


def draft(columns, target=None):
    return draft_collection("t", read(pl.DataFrame(columns)), target)


def features(columns, target=None):
    fields = draft(columns, target).fields
    assert fields["reason"].str.len_chars().min() > 0
    return fields.filter(pl.col("role").is_in(["recipe", "condition", "property"]))[
        "column"
    ].to_list()


def group(columns, target=None):
    return draft(columns, target).bundle.collection.tasks["t"].group


def measured(random, low=1, high=60):
    return random.uniform(low, high, ROWS).round(2)


def settings(random):
    return {"a1": random.choice([700, 750, 800], ROWS), "b2": random.choice([1, 2, 5, 10], ROWS)}


@pytest.mark.parametrize("target", ["q1", "q2", "q3"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_results_are_told_from_settings_with_no_words(random, target, mirrored):
    columns = settings(random) | {name: measured(random) for name in ("q1", "q2", "q3")}
    columns = dict(reversed(columns.items())) if mirrored else columns
    assert sorted(features(columns, target)) == ["a1", "b2"]


def test_results_under_suffixes_and_symbols(random):
    ethane, ethylene = measured(random, 1, 6), measured(random, 1, 9)
    columns = {"Name": [f"cat{row // 6}" for row in range(ROWS)], "Temp": settings(random)["a1"]}
    results = {"C2y": (ethane + ethylene).round(2), "C2H6y": ethane, "C2H4y": ethylene}
    results |= {name: measured(random) for name in ("SCO2", "fe_h2", "S(C2=), %", "S(C2), %")}
    found = draft(columns | results, "C2y")
    task = found.bundle.collection.tasks["t"]
    assert (task.features, task.group) == (["temp"], "name")
    assert found.fields["field"].to_list()[-3:] == ["fe_h2", "s_c2_ene_pct", "s_c2_pct"]


@pytest.mark.parametrize("header", ["Cf (mg/L)", "Concentration (mg/L)", "z"])
def test_a_column_that_gives_the_target_is_kept_out_under_any_name(random, header):
    start, share = random.choice([5, 10, 20], ROWS), random.uniform(0.1, 0.9, ROWS)
    columns = {header: (start * share).round(3), "Ci (mg/L)": start} | settings(random)
    frame = pl.DataFrame(columns | {"Efficiency (%)": (100 * (1 - share)).round(1)})
    kept = features(frame)
    assert kept == ["Ci (mg/L)", "a1", "b2"]
    assert find_relation(frame.select(kept), frame["Efficiency (%)"]) is None


def test_settings_that_never_repeat_stay_and_a_rate_constant_goes(random):
    conversion, time = measured(random, 5, 95), random.choice([10, 30, 60], ROWS)
    inputs = {
        "Temperature (°C)": measured(random, 200, 400),
        "Loading (wt%)": measured(random, 1, 5),
        "BET area (m2/g)": measured(random, 20, 300),
        "Oven Rising Rate degree min-1": random.choice([2, 5], ROWS),
        "Time (min)": time,
    }
    results = {"k_app (1/min)": (-np.log(1 - conversion / 100) / time).round(4)}
    assert features(inputs | results | {"Conversion (%)": conversion}) == list(inputs)


def test_a_random_design_and_computed_descriptors_are_features(random):
    inputs = {name: measured(random) for name in ("ab", "cd", "ef", "gh", "ij")}
    assert features(inputs | {"y": measured(random)}) == list(inputs)
    assert features({"y": measured(random)} | inputs, "y") == list(inputs)


def test_where_a_property_is_the_target_its_like_are_results(random):
    properties = {"Pore volume (cm3/g)": measured(random), "BET area (m2/g)": measured(random)}
    assert features(settings(random) | properties, "BET area") == ["a1", "b2"]


def test_results_in_words_are_kept_out(random):
    rate = measured(random)
    columns = {"Kind": np.where(rate > 30, "good", "poor")} | settings(random)
    columns |= {"Main product": random.choice(["CO", "CH4"], ROWS), "Rate": rate}
    assert features(columns | {"Colour": random.choice(["grey", "black"], ROWS)}) == ["a1", "b2"]


def test_a_doubtful_column_is_listed_with_the_command_that_takes_it_in(random):
    found = draft(
        {"Time (h)": settings(random)["b2"], "j": measured(random), "Cs": measured(random)}
    )
    assert found.fields.filter("doubtful")["field"].to_list() == ["j"]
    assert "catalode collection set t j --role condition" in str(found)


def test_a_table_of_five_rows():
    columns = {
        "Catalyst": ["Ni-1", "Ni-2", "Ni-3", "Ni-4", "Ni-5"],
        "SBET (m2/g)": [112, 87, 143, 95, 66],
        "T (°C)": [300, 300, 350, 350, 350],
        "X (%)": [12.1, 45.3, 33.8, 71.2, 25.4],
        "S (%)": [98.2, 91.5, 99.1, 85.4, 93.3],
    }
    assert features(columns, "X (%)") == ["SBET (m2/g)", "T (°C)"]


PAPER = np.arange(ROWS) // 6


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Title", [f"Study {paper}" for paper in PAPER]),
        ("Nr of publication", PAPER + 1),
        ("From", [f"https://doi.org/10.1000/x{paper}" for paper in PAPER]),
        ("Where", [f"https://example.org/{paper}" for paper in PAPER]),
        ("Quelle", [f"Lee et al., {2000 + paper}" for paper in PAPER]),
        ("Werk", [f"A made-up study of doped carbon for oxygen reduction, {p}" for p in PAPER]),
        ("文献", [f"[{paper}]" if row % 6 == 0 else None for row, paper in enumerate(PAPER)]),
    ],
)
def test_the_paper_is_the_group(store, random, header, cells):
    about = {"Country": np.array(list("ABCDEABCDE"))[PAPER], "IF": measured(random)[PAPER]}
    columns = {header: cells} | about | {"Year": 2000 + PAPER} | settings(random)
    frame = pl.DataFrame(columns | {"Yield (%)": measured(random)})
    store.new_collection("t", frame)
    store.ingest("t", frame)
    snapshot = store.snapshot("t")
    assert [feature.name for feature in snapshot.task.features] == ["a1", "b2"]
    assert snapshot.rows["group"].rle_id().to_list() == PAPER.tolist()


def test_without_a_paper_a_materials_rows_stay_together(random):
    runs = {"T (K)": settings(random)["a1"], "Yield (%)": measured(random)}
    recipe = {"Loading (wt%)": PAPER % 5 + 1, "Calcination (°C)": 400 + 100 * (PAPER // 5)}
    assert group(recipe | runs) == "recipe_key"
    coded = {"Carbon": [f"A{paper}" for paper in PAPER]} | recipe | runs
    assert group(coded) == "carbon"
    assert "Carbon" not in features(coded)


def test_atomic_numbers_are_not_amounts(store):
    rows = [("La", 57, "Co", 27, 70, 30, 12.3), ("Co", 27, "Li", 3, 30, 70, 15.9)]
    headers = ["M1", "M1_atom_number", "M2", "M2_atom_number", "M1_mol%", "M2_mol%", "Yield (%)"]
    frame = pl.DataFrame(rows, headers, orient="row")
    assert store.new_collection("t", frame).bundle.collection.tasks["t"].features == ["m_mol_pct"]
    store.ingest("t", frame)
    assert store.sql("SELECT m_mol_pct FROM t ORDER BY 1")[:, 0].to_list() == [
        "Co=30, La=70",
        "Co=30, Li=70",
    ]


def test_selectivities_under_one_heading_are_no_composition(tmp_path):
    (tmp_path / "t.csv").write_text(
        ",Selectivity (%),,,Result\nT (K),CH4,C2H6,C3H8,Conversion (%)\n"
        "500,10.5,20.5,69,7.1\n500,30.1,25.4,44.5,9.2\n550,50.2,30.3,19.5,14.4\n"
    )
    task = draft_collection("t", read(tmp_path / "t.csv")).bundle.collection.tasks["t"]
    assert task.features == ["t_k"]


def test_chinese_headers_give_roles_and_names(random):
    columns = {
        "温度": settings(random)["a1"],
        "搅拌": settings(random)["b2"],
        "乙醇转化率(%)": measured(random),
        "乙烯选择性（%）": measured(random),
    }
    assert draft(columns).fields.select("field", "role").rows() == [
        ("temperature", "condition"),
        ("jiaoban", "condition"),
        ("ethanol_conversion_pct", "outcome"),
        ("ethylene_selectivity_pct", "outcome"),
    ]

"""`collection set`: each change is one revision, which all else follows, and which reverts."""

import tomllib

import polars as pl
import pytest

from catalode import CatalodeError

RUNS = """Support,T (°C),Time,k_app (1/min),Yield (%)
CeO2,500,2,0.0132,12.5
TiO2,610,2,0.0411,31.2
CeO2,720 ± 4,5,0.0287,24.9
TiO2,500-610,5,0.0779,18.3
"""


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs.csv").write_text(RUNS, encoding="utf-8")
    return tmp_path / "runs.csv"


@pytest.fixture
def lab(store, runs):
    store.new_collection("lab", runs)
    store.ingest("lab", runs)
    return store


def column(store, name):
    return store.sql(f"SELECT {name} FROM lab ORDER BY record_id")[:, 0].to_list()


def state(store):
    views = ("lab", "qualifiers", "provenance")
    tables = [
        store.sql(f"FROM {view} ORDER BY ALL").drop("revision", strict=False) for view in views
    ]
    return store.definition("lab"), [table.rows() for table in tables]


def test_the_features_follow_a_role(cli, lab):
    assert (
        "support, t_c, time, k_app_per_min"
        in cli("collection", "set", "lab", "k_app_per_min", "--role", "condition").stdout
    )
    lab.set_field("lab", "time", role="meta")
    assert lab.definition("lab").tasks["lab"].features == ["support", "t_c", "k_app_per_min"]


def test_a_tasks_group_and_target(cli, lab):
    cli("collection", "set", "lab", "--group", "support", "--target", "time", "--accept-relation")
    task = lab.definition("lab").tasks["lab"]
    assert (task.group, task.target, task.features) == ("support", "time", ["support", "t_c"])
    assert task.accept_relation
    cli("collection", "set", "lab", "lab", "--group", "")
    assert lab.definition("lab").tasks["lab"].group is None


def test_misread_cells_are_read_anew_and_so_are_later_files(lab, tmp_path):
    lab.curate("UPDATE lab SET t_c = 300 WHERE record_id = 2", why="from the notebook")
    lab.set_field("lab", "t_c", unit="K")
    assert column(lab, "t_c") == [226.85, 300, 446.85, None]
    limits = lab.sql("SELECT low, high, uncertainty FROM qualifiers ORDER BY record_id").rows()
    assert limits == [(None, None, 4), (226.85, 336.85, None)]
    (tmp_path / "more.csv").write_text("Support,T (°C),Yield (%)\nZrO2,300,5\n", encoding="utf-8")
    lab.ingest("lab", tmp_path / "more.csv")
    lab.ingest("lab", pl.DataFrame({"Support": ["MgO"], "t_c": [40], "Yield (%)": [6]}))
    assert column(lab, "t_c")[-2:] == [26.85, 40]
    with pytest.raises(CatalodeError, match="Name the misread one with --source"):
        lab.set_field("lab", "t_c", unit="°F")
    lab.set_field("lab", "t_c", unit="°C", source="more.csv")
    assert column(lab, "t_c") == [226.85, 300, 446.85, None, 300, 40]


def test_a_unit_of_another_kind_leaves_the_numbers(lab):
    lab.set_field("lab", "t_c", unit="mV")
    lab.set_field("lab", "time", unit="h")
    assert column(lab, "t_mv") == [500, 610, 720, None]
    later = {"Support": ["MgO"], "T (°C)": [-400], "Time (min)": [30], "Yield (%)": [6]}
    lab.ingest("lab", pl.DataFrame(later))
    assert (column(lab, "t_mv")[-1], column(lab, "time")[-1]) == (-400, 0.5)


def test_another_storage_unit_keeps_the_meaning(lab):
    lab.curate("UPDATE lab SET t_c = 300 WHERE record_id = 2", why="from the notebook")
    lab.set_field("lab", "yield_pct", store_in="ppm")
    lab.set_field("lab", "t_c", store_in="K")
    assert column(lab, "t_k") == [773.15, 573.15, 993.15, None]
    assert lab.definition("lab").fields["t_k"].range[0] == 0
    lab.ingest("lab", pl.DataFrame({"Support": ["MgO"], "t_c": [40], "Yield (%)": [6]}))
    assert (column(lab, "t_k")[-1], column(lab, "yield_ppm")[-1]) == (313.15, 60_000)
    assert lab.sql("FROM findings").is_empty()
    assert lab.check() == []


def test_a_new_name_is_followed_everywhere(store, tmp_path):
    frame = pl.DataFrame(
        {"Alloy": ["TiFe", "LaNi5"], "T (K)": ["3000", "300 ± 1"], "dH (kJ/mol)": [28, 30]}
    )
    store.ingest("hydrides", frame)
    store.add_view("hot", "SELECT record_id, temperature_c FROM hydrides WHERE temperature_c > 99")
    (finding,) = store.sql("SELECT finding_id FROM findings")[:, 0]
    store.waive(finding, why="It was that hot")
    store.set_field("hydrides", "temperature_c", name="plateau_c")
    store.set_field("hydrides", "formula", name="alloy")
    assert store.sql("FROM hot").rows(named=True) == [{"record_id": 1, "plateau_c": 2726.85}]
    assert store.definition("hydrides").tasks["hydrides"].features == ["alloy_composition"]
    assert store.sql("SELECT field FROM qualifiers").rows() == [("plateau_c",)]
    assert store.status().filter(collection="hydrides")["findings"].item() == 0
    assert store.ingest("hydrides", frame).accepted == 0
    assert store.check() == []
    store.export_collection("hydrides", tmp_path / "out")
    assert "# Methane, the richest" in (tmp_path / "out/collection.toml").read_text("utf-8")
    mapping = tomllib.loads((tmp_path / "out/mappings/hydpark.toml").read_text("utf-8"))
    assert mapping["fields"]["plateau_c"]["column"] == "Temperature_oC"


@pytest.mark.parametrize(
    "change", [{"unit": "K"}, {"unit": "mV"}, {"store_in": "K"}, {"name": "heat", "role": "recipe"}]
)
def test_each_change_is_one_revision_that_reverts(lab, change):
    before = state(lab)
    assert lab.set_field("lab", "t_c", **change).revision == 3
    assert lab.sql("SELECT max(t_c) FROM lab", as_of=2).item() == 720
    lab.revert(3, why="It was right")
    assert state(lab) == before
    assert lab.check() == []


def test_no_revert_crosses_a_change_of_unit(lab):
    lab.curate("DELETE FROM lab WHERE record_id = 1", why="A leak")
    lab.set_field("lab", "t_c", store_in="K")
    with pytest.raises(CatalodeError, match="another unit or name since"):
        lab.revert(3, why="No leak")
    lab.ingest("lab", pl.DataFrame({"Support": ["MgO"], "T (K)": [400], "Yield (%)": [6]}))
    with pytest.raises(CatalodeError, match="records have come in"):
        lab.revert(4, why="Back to Celsius")


@pytest.mark.parametrize(("unit", "value"), [("°C", 300), ("K", 26.85)])
def test_an_alias_reads_a_column_that_was_left(store, unit, value):
    store.ingest("hydrides", pl.DataFrame({"Alloy": ["TiFe"], "Oven": [300]}))
    store.set_field("hydrides", "temperature_c", alias="Oven", unit=unit)
    store.ingest("hydrides", pl.DataFrame({"Alloy": ["LaNi5"], "Oven": [300]}))
    assert store.sql("SELECT temperature_c FROM hydrides")[:, 0].to_list() == [value, value]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["hydrides", "temperature_c", "--store-in", "K"],
            "would be wrong in K: the derived field",
        ),
        (["lab", "t_c", "--store-in", "bar"], "is a temperature"),
        (["lab", "t_c", "--unit", "furlong"], "not a known unit"),
        (["lab", "t_c", "--name", "time"], "already has a field"),
        (["lab", "t_c", "--name", "order"], "cannot name a field"),
        (["lab", "support", "--unit", "K"], "holds no numbers"),
        (["lab", "tc", "--role", "meta"], 'Did you mean "t_c"'),
        (["lab", "--group", "suport"], "support"),
        (["lab", "yield_pct", "--role", "condition"], "yield_pct"),
    ],
)
def test_a_change_that_cannot_be_made_changes_nothing(cli, lab, arguments, message):
    assert message in cli("collection", "set", *arguments, ok=False).output
    assert lab.log().height == 2

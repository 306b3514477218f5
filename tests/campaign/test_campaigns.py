import json

import openpyxl
import polars as pl
import pytest
import tomli_w

from catalode.errors import CatalodeError
from catalode.ml.model import Model


def fill(sheet, rows):
    """Type into a round's sheet, as a lab would: by data row and the start of a header."""
    book = openpyxl.load_workbook(sheet)
    cells = book["records"]
    headers = [cell.value for cell in cells[1]]
    for row, values in rows.items():
        for start, value in values.items():
            column = next(i for i, header in enumerate(headers, 1) if header.startswith(start))
            cells.cell(row + 2, column).value = value
    book.save(sheet)


def recipes(suggestion):
    return suggestion.experiments.select("formula", "solvent", "time_h").rows()


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_two_rounds(toy_store, space, cli, tmp_path):
    space["fixed"]["stirring_rpm"] = 300  # for the lab alone
    (tmp_path / "space.toml").write_text(tomli_w.dumps(space))
    cli("campaign", "start", "ni", "toy", "space.toml", "--strategy", "exhaustive")
    first = toy_store.campaign_suggest("ni", size=4, repeats=1, reference=1)
    assert first.experiments["purpose"].to_list() == ["best"] * 4 + ["repeat", "reference"]
    assert ("Fe0.2Ni0.8", "methanol", 9) not in recipes(first)  # the optimum has been measured
    assert recipes(first)[4:] == [recipes(first)[0], ("Fe", "methanol", 1)]
    assert first.round.passive == {"area_m2_g": 100}

    results = {
        0: {"rate": 39.5, "area": 104, "formula": "Fe0.25Ni0.75"},
        1: {"rate": 40.5, "area": 108},
        2: {"Failed": "yes"},
        5: {"rate": 25, "area": 90},
    }
    fill(first.sheet, results)
    summary = json.loads(cli("campaign", "record", "ni", first.sheet, "--json").stdout)
    assert (summary["accepted"], summary["skipped"]) == (3, 3)
    made = toy_store.sql("SELECT formula, stirring_rpm FROM toy WHERE figure = 'ni-1-01'")
    assert made.rows() == [("Fe0.25Ni0.75", 300)]

    second = toy_store.campaign_suggest("ni", size=4, strategy="bayesian")
    assert not set(recipes(first)) & set(recipes(second))
    assert second.round.passive == {"area_m2_g": 106}
    assert second.round.snapshot != first.round.snapshot

    status = toy_store.campaign_status("ni")
    states = ["done", "done", "failed", "pending", "pending", "done"]
    assert status.experiments["state"].to_list()[:6] == states
    assert status.rounds.select("done", "failed", "pending", "best_so_far").rows() == [
        (3, 1, 2, 40.5),
        (0, 0, 4, 40.5),
    ]
    # The first round's model, on the alloy as it was made.
    as_made = 7.5 + 3 + recipes(first)[0][2] + 20 + 1
    assert status.points["prediction"][0] == pytest.approx(as_made, abs=0.01)
    assert "Fe0.25Ni0.75" in cli("campaign", "status", "ni", "--plot", "status.png").stdout
    assert (tmp_path / "status.png").exists()

    cli("campaign", "export", "ni", "--round", 1, "--out", "frozen")
    assert Model.load(tmp_path / "frozen/toy").snapshot.id == first.round.snapshot
    assert (
        pl.read_csv("frozen/predictions.csv")["prediction"][0] == first.experiments["prediction"][0]
    )


def test_a_sheet_may_come_again_and_doubles_nothing(empty_toy_store, space):
    store = empty_toy_store
    store.campaign_start("ni", "toy", space)
    first = store.campaign_suggest("ni", size=3)
    assert first.round.strategy == "design" and first.round.models == []

    def rates(rows):
        fill(first.sheet, rows)
        store.campaign_record("ni", first.sheet)
        return store.sql("SELECT rate FROM toy ORDER BY figure")["rate"].to_list()

    assert rates({0: {"rate": 1}, 1: {"Failed": "yes"}}) == [1]
    assert rates({0: {"rate": 2}, 1: {"Failed": None, "rate": 3}, 2: {"rate": 4}}) == [2, 3, 4]
    assert rates({2: {"Failed": "yes"}}) == [2, 3]
    assert store.campaign_status("ni").experiments["state"].to_list() == ["done", "done", "failed"]
    with pytest.raises(CatalodeError, match="not a newer version"):
        rates({0: {"rate": None}, 1: {"rate": 5}})
    with pytest.raises(CatalodeError, match=r'row 2, column "Failed.*neither yes nor no'):
        rates({0: {"Failed": "cracked"}})
    with pytest.raises(CatalodeError, match='"ni-9-01" is no experiment'):
        rates({0: {"Experiment": "ni-9-01"}})
    store.curate("UPDATE toy SET rate = 7 WHERE figure = 'ni-1-01'", why="misread")
    assert store.campaign_status("ni").rounds["best_so_far"].to_list() == [7]


def test_a_swept_experiment_has_a_row_for_each_point(toy_store, space):
    space |= {"fixed": {}, "sweep": {"temperature_c": {"from": 100, "to": 300, "step": 5}}}
    space["objective"] = {"maximise": "avg((rate > 40)::INT)"}
    toy_store.campaign_start("ni", "toy", space)
    first = toy_store.campaign_suggest("ni", size=2)
    fill(first.sheet, {row: {"rate": 35 + 2 * row} for row in range(9)})
    assert toy_store.campaign_record("ni", first.sheet).accepted == 9
    swept = toy_store.sql("SELECT temperature_c FROM toy WHERE figure = 'ni-1-01' ORDER BY 1")
    assert swept["temperature_c"].to_list() == list(range(100, 301, 25))
    results = toy_store.campaign_status("ni").experiments["result"].to_list()
    assert results == [pytest.approx(6 / 9), None]


def test_refusals_leave_no_trace(store, tmp_path):
    space = {"vary": {"formula": ["TiFe", "LaNi5"]}, "objective": {"minimise": "prediction"}}
    with pytest.raises(CatalodeError, match="does not read"):
        store.campaign_start("ab", "hydrides", space | {"passive": ["pressure_atm"]})
    assert not store.path.exists()
    store.campaign_start("ab", "hydrides", space)
    with pytest.raises(CatalodeError, match="already"):
        store.campaign_start("ab", "hydrides", space)
    (tmp_path / "ab-round-1.xlsx").write_text("someone's work")
    with pytest.raises(CatalodeError, match="exists"):
        store.campaign_suggest("ab")
    assert "no round yet" in str(store.campaign_status("ab"))


def test_a_space_that_omits_a_field_is_refused_at_the_start(toy_store, space):
    with pytest.raises(CatalodeError, match="needs temperature_c"):
        toy_store.campaign_start("ni", "toy", space | {"fixed": {}})
    assert toy_store.campaigns() == []


def test_a_result_that_is_a_bound_or_a_range_counts_as_done(toy_store, space):
    toy_store.campaign_start("ni", "toy", space)
    first = toy_store.campaign_suggest("ni", size=5)
    results = [{"rate": 20}, {"rate": "<0.5"}, {"rate": "18 - 19"}, {"wear": "<1"}]
    fill(first.sheet, dict(enumerate(results)))
    toy_store.campaign_record("ni", first.sheet)
    status = toy_store.campaign_status("ni")
    assert status.rounds.select("done", "pending", "best_so_far").rows() == [(3, 2, 20)]
    assert status.experiments["reported"].to_list() == [None, "<0.5", "18 to 19", None, None]
    assert "<0.5" in str(status) and status.points.height == 1
    assert not set(recipes(first)) & set(recipes(toy_store.campaign_suggest("ni")))

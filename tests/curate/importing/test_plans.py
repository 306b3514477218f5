"""From a dropped file to records: the suggestion, the preview, the choices and what is kept."""

from itertools import chain

import pytest

from catalode import CatalodeError
from catalode.curate.importing.plan import Plan
from catalode.schema.collection_folder import Bundle

SHEET = "Paper,Support,Temp,Time (h),j,Operator,Rig,Yield (%)"
RUNS = [
    "Lee 2019,CeO2,773,2,0.132,ann@lab.org,A,12.5",
    "Lee 2019,TiO2,873,2,0.411,ann@lab.org,B,31.2",
    "Diaz 2021,CeO2,973,5,0.287,bo@lab.org,A,24.9",
    "Diaz 2021,TiO2,873,5,0.779,bo@lab.org,B,18.3",
    "Roy 2022,CeO2,773,2,0.356,ann@lab.org,A,41.7",
    "Roy 2022,TiO2,973,5,0.518,bo@lab.org,B,36,4",
]


def drafting(path):
    return Plan(sources=[path], collection="t", new=True)


def columns(preview):
    return {column.header: column for column in preview.files[0].columns}


def answer(preview, label):
    (found,) = (it for doubt in preview.doubts for it in doubt.answers if it.label == label)
    return preview.plan.answered(found)


def test_a_new_collection_is_previewed_changed_and_stored_as_one_revision(
    store, csv, cli, tmp_path, monkeypatch
):
    plan = store.destinations(csv(*RUNS, header=SHEET, name="My runs.csv"))[0].plan
    assert (plan.new, plan.collection) == (True, "my_runs")
    plan = plan.with_unit("Temp", "K").with_role("j", "outcome").with_field("j", "Current density")
    plan = plan.without("Operator", private=True).without("Rig").changed(group="Support")
    shown = store.preview(plan)
    assert not store.exists
    assert (shown.summary.accepted, shown.summary.quarantined) == (5, 1)
    assert "row 7" in shown.summary.causes[0].example
    assert [columns(shown)[it].fate for it in ("Operator", "Rig")] == ["private", "left out"]
    assert shown.task.features == ["support", "temp_k", "time_h"]
    assert shown.collection.fields["current_density"].role == "outcome"
    assert (shown.task.target, shown.task.group) == ("yield_pct", "support")

    monkeypatch.chdir(tmp_path)
    assert "Stored as revision 1" in cli(*plan.words()).stdout
    assert store.definition("my_runs") == shown.collection
    assert "lab.org" not in str(store.rows("FROM source_cells"))

    later = csv("Kim 2024,ZrO2,673,1,0.2,cy@lab.org,C,9.5", header=SHEET, name="later.csv")
    assert store.destinations(later)[0].plan.collection == "my_runs"
    assert store.ingest("my_runs", later).notices == []
    assert store.rows("SELECT temp_k FROM my_runs WHERE support = 'ZrO2'")[1] == [(673,)]


def test_choices_for_a_stored_collection_are_kept_and_reverted_with_the_file(lab, csv):
    header = "metal,T,Mass (mg),rate,r2,Cycles"
    lab.ingest("runs", csv("Pt,20,1,5,7", header="metal,T (°C),mass_g,rate,Cycles", name="old.csv"))
    before = lab.rows("FROM runs"), lab.definition("runs")
    shown = lab.preview(lab.destinations(csv("Au,300,500,1,2,3", header=header))[0].plan)
    assert shown.plan.collection == "runs" and shown.summary is None
    assert shown.doubts[0].message == 'runs.csv, column "T": the unit is not stated.'
    assert columns(shown)["Mass (mg)"].cells == [("500", "0.5")]

    plan = answer(shown, "K").with_field("r2", "rate").with_field("Cycles", "cycles")
    plan = (
        plan.with_role("Cycles", "condition").with_unit("Cycles", "1/h").changed(keep_mapping=True)
    )
    assert columns(lab.preview(plan))["rate"].fate == "left out"
    revision = lab.ingest_plan(plan).revision
    lab.ingest("runs", csv("Au,400,8,9,4", header="metal,T,rate,r2,Cycles", name="next.csv"))
    stored = lab.rows("SELECT temperature_c, rate, cycles FROM runs ORDER BY record_id")[1]
    assert stored == [(20, 5, 7), (26.85, 2, 3), (126.85, 9, 4)]
    assert lab.definition("runs").fields["cycles"].role == "condition"

    lab.revert(revision + 1)
    lab.revert(revision)
    assert (lab.rows("FROM runs"), lab.definition("runs")) == before
    with pytest.raises(CatalodeError, match="the unit is not stated"):
        lab.ingest("runs", csv("Au,300,500,1,2,3", header=header))


def test_a_stored_mapping_does_not_read_a_column_that_has_become_private(lab, csv):
    layout = 'name = "bench"\n[fields]\nmetal = "M"\nrate = "r"\nreference = "By"'
    lab.update_collection(Bundle(lab.definition("runs").to_toml(), mappings={"bench": layout}), "x")
    lab.ingest("runs", csv("Pt,1,Ann", header="M,r,By"), private="By")
    lab.ingest("runs", csv("Au,2,Bo,Cy", header="M,r,By,By", name="next.csv"))
    assert not {"Ann", "Bo", "Cy"} & set(chain(*lab.rows("FROM source_cells")[1]))
    assert lab.rows("SELECT rate, reference FROM runs")[1] == [(1, None), (2, None)]


def test_a_kept_layout_yields_to_what_a_later_file_shows(lab, csv, tmp_path):
    def sheet(name, rate, paper, encoding):
        (tmp_path / name).write_text(f"metal\trate\tref\nPt\t{rate}\t{paper}\n", encoding)
        return tmp_path / name

    shown = lab.preview(lab.destinations(sheet("a.tsv", "1,234", "Dvořák", "cp1250"))[0].plan)
    assert '"1,234" may be 1.234 or 1234' in shown.doubts[0].message
    plan = answer(shown, "Decimal comma").read_with(encoding="cp1250")
    lab.ingest_plan(plan.changed(keep_mapping=True))
    lab.ingest("runs", sheet("b.tsv", "2,345", "Čech", "cp1250"))
    lab.ingest("runs", sheet("c.tsv", "3.5\tŘeha\nAu\t1.125", "Řeha", "utf-8"))
    stored = lab.rows("SELECT rate, reference FROM runs ORDER BY record_id")[1]
    assert stored == [(1.234, "Dvořák"), (2.345, "Čech"), (3.5, "Řeha"), (1.125, "Řeha")]


def test_a_file_with_no_header_is_shown_and_can_be_taken(store, csv):
    path = csv("2,4.1", "3,6.3", header="1,2.2")
    shown = store.preview(store.destinations(path)[0].plan)
    assert shown.files[0].cells.row(0) == (1, "1", "2.2") and "--" not in shown.doubts[0].message
    plan = answer(shown, "It has no such row").with_field("column B", "rate")
    store.ingest_plan(plan)
    store.ingest(plan.collection, csv("5,9.9", header="4,8.8", name="next.csv"))
    assert store.sql(f"FROM {plan.collection}")["rate"].to_list() == [2.2, 4.1, 6.3, 8.8, 9.9]
    assert store.destinations(csv("2,5,9.9", header="1,4,8.8", name="wider.csv"))[0].plan.new


def test_an_edited_file_offers_to_replace_its_source_or_to_stand_beside_it(lab, csv):
    rows = [f"Pt,{20 + n},1,{n}" for n in range(6)]
    lab.ingest("runs", csv(*rows))
    shown = lab.preview(lab.destinations(csv("Pt,20,1,99", *rows[1:4]))[0].plan)
    shown = lab.preview(answer(shown, "Replace it"))
    assert "1 changed, 2 removed" in shown.about_versions
    beside = lab.preview(shown.plan.answered(*shown.versions))
    assert (beside.summary.accepted, beside.summary.duplicates) == (1, 3)
    assert [it.label for it in beside.versions] == ["Replace it"]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("Alloy,T (K),H capacity (wt%)", "TiFe,303,1.8", "hydrides"),
        ("Alloy,H capacity (wt%),P (bar),digitised", "TiFe,1,2,true\n" * 4, "runs"),
        ("Catalyst,T (°C),NO conversion (%)", "Cu/ZSM-5,300,80", "scr"),
        ("Catalyst,T (°C),Conversion (%)", "Pt/Al2O3,300,80", "runs"),
        ("Formula,T (K),Yield (%)", "TiFe,303,1.8", "runs"),
    ],
)
def test_a_built_in_collection_is_suggested_only_for_its_own_results(
    store, csv, header, row, expected
):
    assert store.destinations(csv(row, header=header))[0].plan.collection == expected


def test_choices_outlive_another_reading_unless_their_columns_go(store, csv, monkeypatch):
    monkeypatch.setattr("catalode.curate.importing.preview.QUICK_CELLS", 10)
    plan = drafting(csv(*RUNS, header=SHEET)).without("Yield (%)", private=True)
    shown = store.preview(plan.read_with(header_row=1), quick=True)
    assert shown.task.target == "j"
    assert not shown.complete and len(columns(shown)) == 8  # As if large, its rows are not counted.
    shown = store.preview(plan.read_with(header_row=0), quick=True)
    assert not store.preview(answer(shown, "Drop that choice"), quick=True).doubts


def test_headers_that_differ_in_case_or_hold_a_star_are_kept_apart(store, csv):
    first = csv("800,1,1.1,3.9,5", "700,2,1.6,4.6,7", header="Tact,tact,E(*OH),E(*OOH),Yield")
    store.ingest("t", first, new=True, leave_out="E(*OH)", fields={"E(*OOH)": "ooh"})
    own = ("a.csv", b"tact,tact_1\n3,600"), ("b.csv", b"tact,tact_1,id\n4,500,1")
    store.ingest("t", *own)
    stored = store.rows("SELECT tact, tact_1, ooh FROM t ORDER BY record_id")[1]
    assert stored == [(1, 800, 3.9), (2, 700, 4.6), (3, 600, None), (4, 500, None)]


def test_a_captions_condition_is_offered_and_taken_by_itself(lab, tmp_path):
    cells = "<tr><th>metal</th><th>rate</th></tr><tr><td>Pt</td><td>1.8</td></tr>"
    caption = "<caption>Table 1. Rates measured at 303 K.</caption>"
    (tmp_path / "t.html").write_text(f"<html><body><table>{caption}{cells}</table></body></html>")
    shown = lab.preview(lab.destinations(tmp_path / "t.html")[0].plan)
    assert shown.offers["temperature_c"].value == "303 K"
    plan = shown.plan.accepting("temperature_c")
    assert plan.words()[-2:] == ["--accept", "temperature_c"]
    lab.ingest_plan(plan)
    assert lab.rows("SELECT temperature_c FROM runs")[1] == [(29.85,)]


def test_a_new_fields_type_can_be_chosen_and_a_stored_ones_cannot(lab, csv):
    rows = ["111,CeO2,07,1.5", "100,TiO2,08,2.5", "211,ZrO2,broke,4"]
    plan = drafting(csv(*rows, header="Facet,Support,Load,Yield"))
    plan = plan.with_unit("Facet", "K").with_type("Facet", "category")
    plan = plan.with_type("Support", "formula").with_type("Load", "number")
    shown = lab.preview(plan)
    assert [it.type for it in columns(shown).values()] == ["category", "formula", *["number"] * 2]
    assert shown.collection.fields["facet"].vocabulary.keys() == {"100", "111", "211"}
    assert {("broke", "no value"), ("07", "07")} <= set(columns(shown)["Load"].cells)
    assert "Facet=category" in plan.words()

    path = csv("Pt,1,111", header="metal,rate,Facet")
    with pytest.raises(CatalodeError, match="type number, which cannot be changed"):
        lab.ingest("runs", path, types={"rate": "text"})
    lab.ingest("runs", path, fields={"Facet": "facet"}, types={"Facet": "category"})
    assert lab.rows("SELECT facet FROM runs")[1] == [("111",)]


def test_nothing_is_stored_that_differs_from_its_preview(lab, csv):
    shown = lab.preview(Plan(sources=[csv("Pt,20,1,5", "Au,30,1,6")], collection="runs"))
    lab.ingest("runs", csv("Pt,20,1,5", name="other.csv"))
    with pytest.raises(CatalodeError, match="changed since the preview"):
        lab.ingest_plan(shown.plan, seen=shown.summary)
    assert lab.rows("SELECT metal FROM runs")[1] == [("Pt",)]


@pytest.mark.parametrize(
    ("choices", "refusal"),
    [
        ({"leave_out": "Suport"}, 'Did you mean "Support"'),
        ({"roles": {"j": "input"}}, 'no role "input"'),
        ({"types": {"j": "float"}}, 'no type "float"'),
        ({"leave_out": "j", "target": "j"}, "is the target"),
        ({"fields": {"j": "x", "Temp": "x"}}, "cannot both fill x"),
        ({"fields": {"j": "select"}}, "a meaning of its own"),
        ({"units": {"Support": "K"}}, "does not hold numbers"),
        ({"private": "j", "roles": {"j": "recipe"}}, "left out or private"),
    ],
)
def test_a_choice_that_cannot_be_followed_leaves_no_store(store, csv, choices, refusal):
    with pytest.raises(CatalodeError, match=refusal):
        store.ingest("t", csv(*RUNS, header=SHEET), new=True, **choices)
    assert not store.exists

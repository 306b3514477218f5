import pytest
from hypothesis import given
from hypothesis import strategies as st

import catalode
from catalode import CatalodeError
from catalode.curate.one_record import Conflict
from catalode.db.history.values import written
from catalode.ingest.sources import read_again
from catalode.readers.notation.number import read_number


@pytest.fixture
def run(lab, csv):
    """The id of a record of `runs`, stored in revision 4."""
    lab.ingest("runs", csv("Pt,573,2,10", "Au,600,1,5", header="metal,T (K),mass_g,rate"))
    return lab.sql("SELECT min(record_id) FROM runs").item()


def test_values_are_read_as_people_type_them(lab, run, column):
    typed = {"temperature_c": "373,15 K", "mass_g": "500 mg", "metal": "gold"}
    assert lab.edit_record(run, typed, "notebook", dry_run=True).revision is None
    lab.edit_record(run, typed, "notebook")
    assert (
        lab.sql("SELECT metal, temperature_c, specific_rate, work_ev FROM runs")
        .rows()
        .count(("Au", 100, 20, 5.1))
    )
    for text, shown in {
        "3-5": "3 to 5",
        "0.6600000262260437": "0.6600000262260437",
        "< 2": "<2",
        "4,5 +/- 1": "4.5 ± 1",
        " ": "",
    }.items():
        lab.edit_record(run, {"rate": text}, "notebook")
        assert lab.cell(run, "rate").value == shown
    assert lab.sql("FROM qualifiers").is_empty()


@given(
    st.floats(-1e12, 1e12),
    st.sampled_from(["", "~", "<", ">=", "range", "±"]),
)
def test_a_value_as_it_is_shown_reads_as_itself(number, kind):
    above = abs(number) * 2 + 1
    parts = {
        "": (number, None, None, None, None),
        "~": (number, "~", None, None, None),
        "<": (None, "<", None, number, None),
        ">=": (None, ">=", number, None, None),
        "range": (None, "range", number, above, None),
        "±": (number, None, None, None, above),
    }[kind]
    value, _, *qualifier, _ = read_number(written(*parts), ".", True, False)
    assert (value, *qualifier) == parts


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rate": "1,234"}, "may be 1.234 or 1234"),
        ({"rate": "-1"}, "rate"),
        ({"mass_g": "3 K"}, "mass_g"),
        ({"metal": ""}, "required"),
        ({"work_ev": "1"}, "derived from metal"),
        ({"rte": "1"}, 'Did you mean "rate"'),
        ({"metal": "Au", "temperature_c": "1500"}, "Gold melts"),
    ],
)
def test_a_bad_value_is_neither_set_nor_added(lab, run, values, message):
    with pytest.raises(CatalodeError, match=message):
        lab.edit_record(run, values, "test")
    with pytest.raises(CatalodeError, match=message):
        lab.add_record("runs", {"metal": "Pt", "mass_g": 1} | values, "test")
    assert lab.log().height == 4


def test_a_value_in_another_kind_of_unit_goes_to_the_field_that_takes_it(lab, run, redefine):
    both = '[fields.volume_ml]\nunit = "mL"\n[fields.mass_g]\nalternatives = ["volume_ml"]'
    redefine("[fields.mass_g]", both)
    lab.edit_record(run, {"mass_g": "2 L"}, "it was a solution")
    assert lab.rows("SELECT mass_g, volume_ml FROM runs WHERE record_id = ?", run)[1] == [
        (None, 2000)
    ]


def test_only_a_value_that_changed_meanwhile_is_refused(lab, run, cli):
    ana = catalode.open(lab.path, catalode.User("ana", "curator"))
    ana.edit_record(run, {"rate": "3 to 5"}, "as in Table 2", seen=4)
    with pytest.raises(Conflict) as refusal:
        lab.edit_record(run, {"rate": 11, "temperature_c": 20}, "mine", seen=4)
    assert (
        'ana changed rate from "10" to "3 to 5" in revision 5 (as in Table 2). Yours is "11".'
        in str(refusal.value)
    )
    cli("record", "edit", run, "temperature_c=20", "--seen", 4, "--why", "another field")
    assert [lab.show(run).values[name] for name in ("rate", "temperature_c")] == ["3 to 5", "20"]

    ana.edit_record(run, {"rate": "3 to 6"}, "only the range", seen=5)
    assert (
        "3 to 6" in cli("record", "edit", run, "rate=", "--seen", 6, "--why", "x", ok=False).output
    )
    assert "3 to 6" in cli("record", "delete", run, "--seen", 6, "--why", "x", ok=False).output
    ana.delete_record(run, "contaminated", seen=7)
    with pytest.raises(CatalodeError, match=f"ana removed record {run} in revision 8"):
        lab.edit_record(run, {"rate": 1}, "too late", seen=7)


def test_an_added_record_is_like_any_other(lab, run, cli, column):
    words = (
        "record",
        "add",
        "runs",
        "metal=platinum",
        "temperature_c=300 K",
        "rate=1,5",
        "mass_g=<2",
    )
    assert "temperature_c = 26.85 degC" in cli(*words, "--why", "run 12").output
    added = column("record_id")[-1]
    (origin,) = lab.cell(added, "temperature_c").sources
    assert (origin.rows.cells[origin.rows.row][1], origin.conversion) == ("300 K", "K -> degC")
    assert f"repeat record {added}" in cli(*words, "--why", "again", ok=False).output
    with pytest.raises(CatalodeError, match="has this metal"):
        lab.add_record("metals", {"metal": "Pt", "note": "noble"}, "test")

    with lab.database.read() as reader:
        again = read_again(reader, origin.rows.source_id).lines
    assert again["metal", "temperature_c", "rate"].rows() == [("Pt", 26.85, 1.5)]
    lab.revert(5)
    assert added not in column("record_id")


def test_a_cell_leads_to_its_sheet_or_to_its_inputs(lab, run):
    cell = lab.cell(run, "temperature_c")
    (origin,) = cell.sources
    assert (cell.value, origin.letters, origin.rows.place) == ("299.85", ["B"], "runs.csv, row 2")
    assert origin.rows.cells == {2: ["Pt", "573", "2", "10"], 3: ["Au", "600", "1", "5"]}
    derived = lab.cell(run, "specific_rate")
    assert (derived.derivation, derived.inputs) == ("rate / mass_g", ["mass_g", "rate"])

    lab.edit_record(run, {"temperature_c": 25, "rate": 1}, "misread")
    cell = lab.cell(run, "temperature_c")
    assert (cell.origin, cell.sources) == ("curated", [origin])
    assert cell.history["change", "after"].rows() == [("added", None), ("changed", "25.0")]
    assert lab.cell(run, "temperature_c", as_of=4).origin == "source"

"""After a change of unit, name or spelling, the records are still those that the sources give."""

import pytest

from catalode import CatalodeError

DEFINITION = """name = "runs"
[fields]
metal = { type = "category", role = "recipe" }
solvent = { type = "category", role = "condition" }
eta_mv = { unit = "mV", role = "outcome", aliases = ["over"] }
tafel = { unit = "mV", role = "outcome", range = [0.05, 1e6] }
"""
ROWS = ["Pt,water,30,31", "Ni,water,200,", "Co,ethanol,250-260,90", "Fe,water,40,120 ± 5"]
CHANGES = {
    "unit": lambda store: store.set_field("runs", "eta_mv", store_in="V"),
    "name": lambda store: store.set_field("runs", "eta_mv", name="overpotential"),
    "synonym": lambda store: store.join_synonyms("runs", "solvent", {"water": "H2O"}),
}


def file(name, *rows):
    return name, "\n".join(["metal,solvent,over (mV),tafel (mV)", *rows]).encode()


def column(store, name):
    return store.sql(f"SELECT {name} FROM runs ORDER BY record_id")[:, 0].to_list()


@pytest.fixture
def runs(store, tmp_path):
    (tmp_path / "collection.toml").write_text(DEFINITION, encoding="utf-8")
    store.add_collection(tmp_path / "collection.toml")
    store.ingest("runs", file("a.csv", *ROWS))
    return store


@pytest.mark.parametrize("change", CHANGES)
def test_a_deleted_record_stays_out(runs, change):
    runs.curate("DELETE FROM runs WHERE metal = 'Pt'", "Doubtful")
    CHANGES[change](runs)
    assert runs.ingest("runs", file("b.csv", *ROWS[::-1])).duplicates == 4
    assert column(runs, "metal") == ["Ni", "Co", "Fe"]


@pytest.mark.parametrize(("change", "ends"), [("unit", (0.25, 0.26)), ("name", (250, 260))])
def test_an_earlier_export_keeps_its_ranges(runs, tmp_path, change, ends):
    runs.export("runs", tmp_path / "export.csv")
    CHANGES[change](runs)
    assert runs.ingest("runs", tmp_path / "export.csv").duplicates == 4
    runs.revert(2)
    assert runs.rows("SELECT low, high FROM qualifiers WHERE low IS NOT NULL")[1] == [ends]


def test_an_earlier_export_adds_nothing_though_a_field_has_another_unit(runs, tmp_path):
    runs.export("runs", tmp_path / "export.csv")
    runs.set_field("runs", "tafel", store_in="V")
    assert runs.ingest("runs", tmp_path / "export.csv", units={"tafel": "mV"}).duplicates == 4


def test_numbers_under_the_old_name_are_not_taken_for_the_new_unit(runs):
    runs.set_field("runs", "tafel", store_in="V")
    with pytest.raises(CatalodeError, match="unit"):
        runs.ingest("runs", ("old.csv", b"metal,solvent,tafel\nAu,water,400\n"))


def test_records_that_a_synonym_makes_equal_become_one(runs):
    runs.ingest("runs", file("b.csv", "Pt,H2O,30,31"))
    runs.curate("UPDATE runs SET solvent = 'H2O' WHERE metal = 'Co'", "Misread")
    change = runs.join_synonyms("runs", "solvent", {"H2O": "water"})
    assert column(runs, "solvent") == ["water"] * 4
    runs.revert(change.revision)
    assert column(runs, "solvent") == ["water", "water", "H2O", "water", "H2O"]
    assert runs.check() == []


def test_records_that_a_corrected_unit_makes_equal_become_one(runs):
    runs.ingest("runs", file("b.csv", "Pt,water,0.03,31"))
    change = runs.set_field("runs", "eta_mv", unit="V", source="b.csv")
    assert column(runs, "eta_mv") == [30, 200, None, 40]
    runs.revert(change.revision)
    assert column(runs, "eta_mv") == [30, 200, None, 40, 0.03]


def test_a_combined_value_follows_its_cell(runs):
    runs.ingest("runs", file("b.csv", "Ni,water,200,0.08"))
    runs.merge("runs", 2, 5, why="One experiment", combine=True)
    runs.set_field("runs", "tafel", unit="V", source="b.csv")
    assert column(runs, "tafel") == [31, 80, 90, 120]
    runs.set_field("runs", "tafel", store_in="V")
    assert column(runs, "tafel_v") == [0.031, 0.08, 0.09, 0.12]
    assert runs.check() == []


def test_what_a_revert_puts_back_is_read_as_the_rest_is(runs):
    deletion = runs.curate("DELETE FROM runs WHERE metal = 'Pt'", "Doubtful")
    correction = runs.curate("UPDATE runs SET eta_mv = 1 WHERE metal = 'Ni'", "Typo")
    runs.set_field("runs", "eta_mv", unit="V")
    runs.join_synonyms("runs", "solvent", {"water": "H2O"})
    runs.revert(deletion.revision)
    assert column(runs, "eta_mv") == [30_000, 1, None, 40_000]
    runs.revert(correction.revision)
    assert column(runs, "eta_mv") == [30_000, 200_000, None, 40_000]
    assert column(runs, "solvent") == ["H2O", "H2O", "ethanol", "H2O"]


def test_a_later_file_follows_a_reverted_synonym(runs):
    change = runs.join_synonyms("runs", "solvent", {"water": "H2O"})
    runs.ingest("runs", file("b.csv", "Cu,water,500,"))
    runs.revert(change.revision)
    assert set(column(runs, "solvent")) == {"water", "ethanol"}


def test_a_replaced_file_does_not_return_in_its_misread_unit(runs):
    summary = runs.ingest("runs", file("b.csv", *ROWS[1:]), replace="a.csv")
    runs.set_field("runs", "eta_mv", unit="V")
    with pytest.raises(CatalodeError, match="gives eta_mv in another unit now"):
        runs.revert(summary.revision)


def test_a_row_that_a_misread_unit_kept_out_comes_in(runs):
    runs.ingest("runs", file("b.csv", "Cu,water,500,0.002"))
    change = runs.set_field("runs", "tafel", unit="V", source="b.csv")
    assert (column(runs, "tafel")[4:], runs.quarantine().height) == ([2], 0)
    runs.revert(change.revision)
    assert (column(runs, "tafel")[4:], runs.quarantine().height) == ([], 1)

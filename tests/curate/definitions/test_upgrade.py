"""An older store takes newer built-in definitions, and keeps its user's changes."""

import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest

import catalode
from catalode import CatalodeError
from catalode.schema import BUILT_IN
from catalode.schema.editing.three_way import Merger

ALLOYS = pl.DataFrame({"Alloy": ["TiFe", "LaNi5"], "T (K)": [300, 900], "Oven (°C)": [800, 900]})


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Edits a copy of the built-in collections, as a later release would."""
    copy = shutil.copytree(BUILT_IN, tmp_path / "release")
    for module in (
        "schema.collection_folder",
        "db.definitions.built_in_versions",
        "curate.definitions.upgrade",
    ):
        monkeypatch.setattr(f"catalode.{module}.BUILT_IN", copy)
    return lambda file, old, new: replace_in(copy / file, old, new)


def replace_in(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_a_new_store_is_up_to_date(store):
    store.ingest("hydrides", ALLOYS)
    store.set_field("photo_her", "lamp", alias="Source of light")
    assert store.outdated_collections() == []
    assert store.upgrade_collections().revision is None


def test_both_sides_changes_are_kept(cli, store, release, tmp_path):
    store.ingest("hydrides", ALLOYS)
    store.export_collection("hydrides", tmp_path / "mine")
    mine = tmp_path / "mine/collection.toml"
    replace_in(mine, '"T", "temp"', '"T", "Temperatur", "temp"')
    replace_in(mine, "plausible = [5, 250]", "plausible = [10, 100]")
    replace_in(
        mine, "[[rules]]", '[[rules]]\nname = "mine"\ncheck = "true"\nmessage = "."\n[[rules]]'
    )
    replace_in(tmp_path / "mine/views.sql", "ln P below -20", "too stable")
    replace_in(tmp_path / "mine/mappings/hydpark.toml", '"Item_No"', '"Item_No", "Mine"')
    store.update_collection(tmp_path / "mine", "My changes")
    assert store.outdated_collections() == []

    theirs = "hydrides/collection.toml"
    release(theirs, '"T", "temp"', '"T", "temp", "θ"')
    release(theirs, "plausible = [5, 250]", "plausible = [5, 300]")
    release(theirs, "plausible = [-200, 1000]", "plausible = [-200, 500]")
    release(theirs, "[fields.notes]", '[fields.oven_c]\nunit = "°C"\n\n[fields.notes]')
    release("hydrides/views.sql", "count(*) AS reports,\n    median(ln", "2 AS reports, median(ln")
    release("hydrides/mappings/hydpark.toml", '"Item_No"', '"Theirs", "Item_No"')
    assert store.outdated_collections() == ["hydrides"]
    preview = cli("collection", "upgrade", "--dry-run").stdout
    assert "new fields oven_c" in preview
    assert "your own change stands" in preview and "enthalpy_kj_mol.plausible" in preview
    assert store.outdated_collections() == ["hydrides"]

    revision = store.upgrade_collections().revision
    merged = store.definition("hydrides")
    assert {"Temperatur", "θ"} <= set(merged.fields["temperature_c"].aliases)
    assert merged.fields["enthalpy_kj_mol"].plausible == (10, 100)
    assert merged.rules[0].name == "mine"
    assert "too stable" in store.view("hydrides_values")
    assert "2 AS reports" in store.view("hydrides_compositions")
    assert store.sql("SELECT oven_c FROM hydrides ORDER BY 1")[:, 0].to_list() == [800, 900]
    assert store.sql("SELECT field FROM findings").rows() == [("temperature_c",)]
    mapping = store.sql("SELECT body FROM definitions WHERE name = 'hydrides/hydpark'").item()
    assert {"Mine", "Theirs"} <= set(tomllib.loads(mapping)["ignore"])
    assert store.outdated_collections() == []

    store.revert(revision, why="Not yet")
    assert store.outdated_collections() == ["hydrides"]
    store.upgrade_collections("hydrides")
    release(theirs, "plausible = [-200, 500]", "plausible = [-200, 700]")
    store.upgrade_collections()
    assert store.definition("hydrides").fields["temperature_c"].plausible == (-200, 700)
    assert store.check() == []


def test_a_lookups_rows_are_merged(store, release):
    store.ingest("cocatalysts", pl.DataFrame({"cocatalyst": ["Mine"], "atomic_number": [1]}))
    store.curate("UPDATE cocatalysts SET electronegativity = 3 WHERE cocatalyst = 'Pt'", why="Mine")
    store.curate("DELETE FROM cocatalysts WHERE cocatalyst = 'Ag'", why="Never used")
    header = (BUILT_IN / "cocatalysts/seed.csv").read_text("utf-8").partition("\n")[0]
    release("cocatalysts/seed.csv", header, f"{header}\nTheirs{',' * header.count(',')}")
    release("cocatalysts/seed.csv", "195.08", "196.08")
    store.upgrade_collections()
    rows = store.sql("FROM cocatalysts").rows_by_key("cocatalyst", named=True, unique=True)
    assert {"Mine", "Theirs"} <= rows.keys() and "Ag" not in rows
    assert (rows["Pt"]["electronegativity"], round(rows["Pt"]["molar_mass_g_mol"])) == (3, 196)
    assert store.outdated_collections() == []


def test_a_mended_mapping_reaches_the_files_that_it_read(store, release):
    headers = ["Composition_Formula", "Material_Class", "Hydrogen_Weight_Percent", "Temperature_oC"]
    headers += ["Heat_of_Formation_kJperMolH2", "Pressure_Atmospheres_Absolute", "Author_Year"]
    headers += ["Comment1", "Comment2", "Comment3"]
    row = ("TiFe", "AB", 1.8, 30, 28, 5, "Lee 2000", "a", "b", "c")
    store.ingest("hydrides", pl.DataFrame([row], headers, orient="row"))
    release("hydrides/mappings/hydpark.toml", 'unit = "atm"', 'unit = "atm", scale = 2')
    store.upgrade_collections()
    assert store.sql("SELECT pressure_atm FROM hydrides").item() == 10


def test_a_store_of_the_first_release_is_upgraded_with_its_records_unchanged(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "formats/format1_used.zip", tmp_path)
    store = catalode.open(tmp_path / "store.duckdb")
    records = store.sql("FROM hydrides ORDER BY record_id")
    assert "publications" in store.outdated_collections()
    store.upgrade_collections()
    assert "reference" in store.definition("publications").fields
    assert store.sql("FROM hydrides ORDER BY record_id")[records.columns].equals(records)
    assert store.outdated_collections() == []


def test_a_users_own_collection_of_the_same_name_is_left_alone(store):
    store.new_collection("scr", pl.DataFrame({"T (K)": [300, 400], "Yield (%)": [1, 2]}))
    assert store.outdated_collections() == []
    with pytest.raises(CatalodeError, match="your own collection"):
        store.upgrade_collections("scr")


def test_a_removal_stands_against_a_change():
    merger = Merger()
    merged = merger.toml("a = 1\nb = 1\nc = 1", "b = 1\nc = 2", "a = 2\nc = 1\nd = 1", "x")
    assert (tomllib.loads(merged), merger.kept) == ({"c": 2, "d": 1}, ["x: a"])


@pytest.mark.parametrize("name", ["seed.csv", "views.sql", "mappings", "collection.toml"])
def test_a_definition_reads_nothing_through_a_link(store, tmp_path, name):
    (folder := tmp_path / "theirs").mkdir()
    (folder / "collection.toml").write_text('name = "s"\n[fields]\nsecret = { type = "text" }\n')
    (tmp_path / "mine").write_text("secret\nCANARY\n")
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(tmp_path / "mine")
    with pytest.raises(CatalodeError, match="is a link"):
        store.add_collection(folder)

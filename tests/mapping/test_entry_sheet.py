import openpyxl
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.mapping.entry_sheet import write_template
from catalode.mapping.headers.match_columns import choose_mapping
from catalode.readers import read
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import built_in, built_in_names
from catalode.schema.mapping import Mapping

LAB = Collection.from_toml("""
name = "lab"
[fields]
alloy = { type = "formula", required = true, description = "=1+1" }
gas = { type = "category", closed = true, vocabulary = { H2 = [], "=D2" = [] } }
temperature_c = { unit = "°C", range = [-273.15, inf] }
""")


@pytest.mark.parametrize("name", built_in_names())
def test_each_column_of_a_built_in_sheet_finds_its_field(name, tmp_path):
    bundle = built_in(name)
    collection, mappings = bundle.collection, map(Mapping.from_toml, bundle.mappings.values())
    write_template(collection, tmp_path / "sheet.xlsx")
    table = read(tmp_path / "sheet.xlsx", known=collection.given)
    mapping = choose_mapping(table, collection, list(mappings))
    found = {field: source.column for field, source in mapping.fields.items()}
    assert found == dict(zip(collection.given, table.frame.columns, strict=True))


def test_a_filled_sheet_ingests_as_it_is(store, tmp_path):
    store.add_collection(LAB)
    rows = pl.DataFrame({"priority": [1], "temperature_c": [25.5], "alloy": ["TiFe"]})
    store.template("lab", tmp_path / "lab.xlsx", rows)
    book = openpyxl.load_workbook(tmp_path / "lab.xlsx")
    book["records"].append([2, "LaNi5", "H2", "300 K"])
    book.save(tmp_path / "lab.xlsx")
    store.ingest("lab", tmp_path / "lab.xlsx")
    stored = store.sql("SELECT alloy, gas, temperature_c FROM lab ORDER BY source_row")
    assert stored.rows() == [("TiFe", None, 25.5), ("LaNi5", "H2", 26.85)]


def test_the_sheet_has_drop_downs_and_no_formulas(tmp_path):
    write_template(LAB, tmp_path / "lab.xlsx")
    book = openpyxl.load_workbook(tmp_path / "lab.xlsx")
    checks = {check.promptTitle: check for check in book["records"].data_validations.dataValidation}
    assert checks["gas"].formula1 == "terms!$B$1:$B$2"
    assert [cell.value for cell in book["terms"]["B"]] == ["H2", "=D2"]
    assert "Required" in checks["alloy"].prompt
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


def test_a_sheet_that_was_filled_in_is_not_overwritten(tmp_path):
    (tmp_path / "lab.xlsx").write_text("a week of typing")
    with pytest.raises(CatalodeError, match="exists"):
        write_template(LAB, tmp_path / "lab.xlsx")

"""Headers that are no field's name: read on evidence, suggested, or left alone."""

import polars as pl
import pytest

from catalode import CatalodeError
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import built_in
from catalode.schema.mapping import Mapping


def batch(collection, text, mapping=None):
    mappings = {}
    if isinstance(collection, str):
        bundle = built_in(collection)
        collection = bundle.collection
        mappings = {name: Mapping.from_toml(toml) for name, toml in bundle.mappings.items()}
    source = ("theirs.csv", text.replace("|", ",").encode())
    return ParsedFile.of(source, collection, mappings, ReadOptions(mapping=mapping)).batch


@pytest.mark.parametrize(
    ("header", "cell", "field", "value"),
    [
        ("Pressure (Atmospheres Absolute)", "2.5", "pressure_atm", 2.5),
        ("Pressure of the plateau / kPa", "202.65", "pressure_atm", 2),
        ("Equil. pressure (atm)", "3", "pressure_atm", 3),
        ("Temprature (K)", "313.15", "temperature_c", 40),
        ("Alloy_class", "AB2", "material_class", "AB2"),
        ("H2 storage capacity (mass%)", "1.4", "capacity_wt_pct", 1.4),
    ],
)
def test_words_unit_and_values_find_a_field(header, cell, field, value):
    assert batch("hydrides", f"Formula|{header}\nTiFe|{cell}\n").values[field][0] == value


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Annealing temperature (°C)", "900"),
        ("Charging pressure (bar)", "50"),
        ("Adsorption pressure (bar)", "5"),
        ("Pressure of the plateau (bar g)", "2"),
        ("Pressure of the plateau (K)", "2"),
        ("Pressure of the plateau", "2"),
        ("Pressure of the plateau (GPa)", "900"),
        ("Discharge capacity (mAh/g)", "300"),
    ],
)
def test_another_quantity_is_never_read_as_a_field(header, cell):
    read = batch("hydrides", f"Formula|{header}\nTiFe|{cell}\n")
    assert read.values.columns == ["line", "source_row", "formula"]
    assert header in read.notices[0]


def test_a_reading_on_evidence_is_announced_and_a_doubtful_one_only_suggested():
    read = batch("hydrides", "Formula|Alloy_class|Test temperature (K)\nTiFe|AB|300\n")
    assert read.notices[0].startswith('Column "Alloy_class" was read as material_class')
    assert "it may be temperature_c" in read.notices[1]
    assert "collection set hydrides temperature_c --alias 'Test temperature (K)'" in read.notices[1]


def test_ratios_and_symbols_are_not_confused_by_their_letters():
    fields = {
        "ratio": {"aliases": ["CH4 to O2 ratio"]},
        "cobalt": {"unit": "%", "aliases": ["Co content"]},
        "ethylene": {"unit": "%", "aliases": ["C2= selectivity"]},
    }
    lab = Collection.from_dict({"name": "lab", "fields": fields})
    wrong = "Ratio of O2 to CH4|Content of CO (%)|Selectivity of C2 (%)\n1|2|3\n"
    right = "Ratio of CH4:O2|Content of Co (%)|Selectivity of C2= (%)\n1|2|3\n"
    assert not batch(lab, "ratio|" + wrong.replace("\n", "\n7|", 1)).values.columns[3:]
    assert batch(lab, right).values.select(*fields).row(0) == (1, 2, 3)


def test_two_columns_that_are_equally_like_a_field_are_both_left():
    read = batch("hydrides", "Formula|Pressure of plateau (bar)|Plateau P (bar)\nTiFe|1|2\n")
    assert "pressure_atm" not in read.values.columns


PART_OF_HYDPARK = (
    "Composition_Formula|Heat_of_Formation_kJperMolH2|Material_Class|Hydrogen_Weight_Percent|"
    "Temperature_oC|Pressure_Atmospheres_Absolute|Reference\nTiVZrMo|55.0|SS|1.9|250|0.3|10.1000/a\n"
)


def test_a_mapping_that_fits_in_part_reads_what_is_there():
    values = batch("hydrides", PART_OF_HYDPARK).values
    assert values.select("enthalpy_kj_mol", "pressure_atm", "doi").row(0) == (55, 0.3, "10.1000/a")
    with pytest.raises(CatalodeError, match='no column "Comment1"') as refusal:
        batch("hydrides", PART_OF_HYDPARK, "hydpark")
    assert "Binder" not in str(refusal.value)


def test_a_file_in_the_shorthand_of_stored_mappings_borrows_their_readings():
    read = batch(
        "photo_her",
        "ID|BG|ML|MT|AC|AT|LP (W)|LT|Rate|AcP|ATI|MWF\n"
        "7|3.02|0.01|Au|0.1|methanol|150|Xe|16|1e15|1|5\n",
    )
    assert read.values.select("band_gap_ev", "lamp", "lamp_power_w").row(0) == (3.02, "Xe", 150)


@pytest.mark.parametrize("header", ["Citation", "Link"])
def test_links_fill_the_doi(store, header):
    links = [
        "https://doi.org/10.1000/Bbb1",
        "https://example.org/doi/10.1000%2Fbbb2/full",
        "Lee et al. (2020), doi:10.1000/bbb3.",
        "10.1000/bbb4; 10.1000/bbb5",
        "handbook",
    ]
    store.ingest("hydrides", pl.DataFrame({"Formula": ["TiFe"] * 5, header: links}))
    found = store.sql("SELECT doi, reference FROM hydrides ORDER BY source_row")
    assert found["doi"].to_list() == ["10.1000/bbb1", "10.1000/bbb2", "10.1000/bbb3", None, None]
    assert found["reference"].to_list() == links


def test_hystor_gives_its_values_and_its_dois(store, data):
    (file,) = (data.parent / "tables/hystor_hydrides").glob("*.xlsx")
    store.ingest("hydrides", file)
    counts = "count(capacity_wt_pct), count(temperature_c), count(material_class), count(doi)"
    assert store.sql(f"SELECT {counts} FROM hydrides").row(0) == (1282, 1282, 1282, 305)

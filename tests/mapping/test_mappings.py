import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.mapping.normalise import choose_mapping, normalise
from catalode.readers.table import Column, Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping
from catalode.science import parse_formula

RUNS = Collection.from_toml("""
name = "runs"
wide = { header = "temperature_c", value = "conversion_pct" }

[fields]
formula = { type = "formula", role = "recipe", aliases = ["composition"] }
promoters = { type = "amounts", unit = "wt%", role = "recipe" }
method = { type = "category", role = "recipe" }
price_usd_kg = { unit = "USD/kg", role = "recipe" }
temperature_c = { unit = "degC", role = "condition", aliases = ["T"], plausible = [0, 700] }
time_h = { unit = "h", role = "condition", aliases = ["t"], bare_aliases = ["TOS"] }
intensity_mw_cm2 = { unit = "mW/cm2", role = "condition", aliases = ["Light"] }
ghsv_per_h = { unit = "1/h", role = "condition", alternatives = ["ghsv_ml_g_h"] }
ghsv_ml_g_h = { unit = "mL/g/h", role = "condition" }
conversion_pct = { unit = "%", role = "outcome", aliases = ["X"], plausible = [0, 100] }
""")
LAB = Mapping.from_toml("""
name = "lab"
ignore = ["Checked by", "raw_*"]

[fields]
formula = "Catalyst"
temperature_c = { column = "Bed temp", unit = "K" }
ghsv_per_h = { column = "SV", unit = "1/h", scale = 1e5 }
conversion_pct = { column = "Result", unit = "fraction" }
""")


def table(text, units=None, groups=None):
    """Rows are parted by newlines, and cells by bars."""
    headers, *rows = [line.split("|") for line in text.split("\n")]
    cells = [[cell or None for cell in row] for row in rows]
    frame = pl.DataFrame(cells, dict.fromkeys(headers, pl.String), orient="row")
    columns = [
        Column(header, position, (units or {}).get(header), (groups or {}).get(header))
        for position, header in enumerate(headers)
    ]
    return Table("runs.csv", b"", frame, pl.Series(range(2, len(rows) + 2)), columns)


def ingest(text, mapping=None, stored=(), needed=None, unit=None, **layout):
    source = table(text, **layout)
    if mapping is None:
        chosen = choose_mapping(source, RUNS, stored, needed)
    else:
        chosen = Mapping.from_toml(f'name = "test"\n{mapping}')
    return normalise(source, RUNS, chosen.with_units(unit or {}), needed)


def values(batch):
    return batch.values.drop("line", "source_row").to_dict(as_series=False)


def refusal(*arguments, **options):
    with pytest.raises(CatalodeError) as caught:
        ingest(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("temperature_c", "500"),
        ("TEMPERATURE_C", "500"),
        ("temperature_k", "773.15"),
        ("Temperature (°C)", "500"),
        ("T / K", "773.15"),
        ("T", "773.15 K"),
    ],
)
def test_a_header_or_cell_gives_the_unit(header, cell):
    assert values(ingest(f"{header}\n{cell}")) == {"temperature_c": [500.0]}


def test_units_from_other_places():
    assert values(ingest("T\n773.15", units={"T": "K"})) == {"temperature_c": [500.0]}
    assert values(ingest("t\n90", groups={"t": "Times (min)"})) == {"time_h": [1.5]}
    assert values(ingest("TOS\n2")) == {"time_h": [2.0]}
    assert values(ingest("Price (USD/kg)\n2")) == {"price_usd_kg": [2.0]}


def test_case_tells_symbols_apart():
    assert values(ingest("t (min)|T (K)\n30|300")) == {"temperature_c": [26.85], "time_h": [0.5]}


def test_a_unit_is_never_guessed_and_faults_come_together():
    text = "Temperature|Light (mW)|X (%)|Conversion (%)\n300|100|1|2"
    clash, temperature, light = refusal(text).split("\n")
    assert '"X (%)" and "Conversion (%)"' in clash
    assert '--unit "Temperature=degC"' in temperature
    assert light.startswith('runs.csv, column "Light (mW)": "mW" is a power, but')
    assert values(ingest("Temperature\n300", unit={"temperature": "K"})) == {
        "temperature_c": [26.85]
    }


def test_a_cell_in_the_wrong_unit_is_explained():
    assert ingest("Light\n100 mW").findings["message"].to_list() == [
        '"100 mW" is a power, but intensity_mw_cm2 needs a power per area, such as "100 mW/cm2".'
    ]


def test_an_ambiguous_number_is_located():
    assert refusal("TOS\n1\n1,234").startswith('runs.csv, row 3, column "TOS": "1,234" may be')


def test_a_stated_unit_settles_a_doubt():
    text = "X (%)\n0.1\n0.2\n0.4\n0.8\n0.9"
    assert '--unit "X (%)=fraction"' in refusal(text)
    assert values(ingest(text, unit={"X (%)": "%"}))["conversion_pct"][0] == 0.1
    assert values(ingest(text, unit={"X (%)": "fraction"}))["conversion_pct"][0] == 10


def test_units_route_columns_and_cells_to_alternatives():
    both = {"ghsv_per_h": [1.0], "ghsv_ml_g_h": [2000.0]}
    assert values(ingest("GHSV (h-1)|GHSV (L/(g·h))\n1|2")) == both
    assert values(ingest("GHSV\n2", unit={"GHSV": "L/g/h"})) == {"ghsv_ml_g_h": [2000.0]}
    mixed = {"ghsv_per_h": [1.0, None], "ghsv_ml_g_h": [None, 2.0]}
    assert values(ingest("GHSV (h-1)\n1\n2 mL g-1 h-1")) == mixed
    batch = ingest("GHSV (h-1)|ghsv_ml_g_h\n2 mL/g/h|3")
    assert batch.findings.select("severity", "cause").rows() == [("error", "two values")]


def test_unknown_columns_are_reported_with_the_nearest_field():
    notices = ingest("formula|Temprature (K)|Operator\nTiFe|300|AB").notices
    assert "temperature_c" in notices[0]
    assert '"Operator"' in notices[1]


def test_a_repeated_header_is_refused():
    assert "T (K) #2" in refusal("T (K)|T (K) #2\n1|2")
    assert "two columns" in refusal("A|A #2\nTiFe|Mg", 'fields.formula = "A"')


@given(st.permutations(["CATALYST|TiFe", "bed_temp|773.15", "s v|1.9", "Result|0.07", "TOS|2"]))
def test_a_layout_is_recognised_whatever_its_case_spacing_and_order(columns):
    text = "\n".join("|".join(row) for row in zip(*(c.split("|") for c in columns), strict=True))
    assert values(ingest(text, stored=[LAB])) == {
        "formula": ["TiFe"],
        "temperature_c": [500.0],
        "time_h": [2.0],
        "ghsv_per_h": [190000.0],
        "conversion_pct": [7.0],
    }


def test_a_layout_may_lack_outcomes_but_not_conditions():
    assert choose_mapping(table("Catalyst|Bed temp|SV\nMg|1|1"), RUNS, [LAB]).name == "lab"
    assert choose_mapping(table("Catalyst|SV|Result\nMg|1|1"), RUNS, [LAB]).name == "automatic"
    assert values(ingest("Catalyst\nMg", stored=[LAB], needed=["formula"])) == {"formula": ["Mg"]}


def test_a_recognised_mapping_yields_to_a_units_row():
    batch = ingest("Catalyst|Bed temp|SV|raw_1\nMg|300|1|x", stored=[LAB], units={"Bed temp": "°C"})
    assert (values(batch)["temperature_c"], batch.notices) == ([300.0], [])


def test_two_mappings_for_one_layout_need_a_choice():
    other = LAB.with_units({"Bed temp": "°C"}).model_copy(update={"name": "other"})
    assert "--mapping" in refusal("Catalyst|Bed temp|SV\nMg|1|1", stored=[LAB, other])


def test_needed_limits_faults_to_those_fields():
    assert values(ingest("formula|T\nMg|300", needed=["formula"])) == {"formula": ["Mg"]}


def test_a_saved_mapping_gives_the_same_batch():
    source = table("Catalyst|Bed temp|SV|t (min)\nMg|300|1|30")
    chosen = choose_mapping(source, RUNS, [LAB])
    assert Mapping.from_toml(chosen.to_toml()) == chosen
    assert chosen.fields["time_h"].column == "t (min)"


def test_an_export_ingests_again():
    batch = ingest("record_id|source_row|formula|composition|method\n7|2|TiFe|Fe0.5Ti0.5|'=x")
    assert (values(batch), batch.notices) == ({"formula": ["TiFe"], "method": ["=x"]}, [])
    assert values(ingest("composition\nTiFe")) == {"formula": ["TiFe"]}


def test_constant_fill_down_lookup_and_skip():
    batch = ingest(
        "Paper|How|Hours\nA|IWI|1\n|0|Overnight\n|Total|9\nB|iwi |2",
        """
        skip = [{ when = "How = 'Total'", why = "a sum" }]
        [fields]
        temperature_c = { constant = "298.15 K" }
        reference = { column = "Paper", fill_down = true }
        method = { column = "How", missing = [0], values = { IWI = "impregnation" } }
        time_h = { column = "Hours", unit = "h", values = { overnight = 12.125 } }
        """,
    )
    assert values(batch) == {
        "method": ["impregnation", None, "impregnation"],
        "temperature_c": [25.0] * 3,
        "time_h": [1.0, 12.125, 2.0],
        "reference": ["A", "A", "B"],
    }
    assert batch.values["source_row"].to_list() == [2, 3, 5]
    assert batch.skipped.rows() == [(4, "a sum")]
    assert batch.origins.rows() == [(1, "reference", 2, 0)]


def test_an_assumption_leaves_a_note():
    batch = ingest(
        "Paper|How\nA|wet\n|wet\nB|wet\nC|",
        """
        fields.reference = { column = "Paper", fill_down = true }
        fields.method.column = "How"
        fields.method.assume = [
            { when = "Paper = 'A'", value = "impregnation", why = "its section 2" },
            { value = "unknown route", why = "none is given" },
        ]
        """,
    )
    assert values(batch)["method"] == ["impregnation", "impregnation", "wet", "unknown route"]
    assert batch.findings.select("line", "severity").rows() == [
        (0, "note"),
        (1, "note"),
        (3, "note"),
    ]


def test_sql_over_the_files_columns():
    mapping = """fields.conversion_pct.sql = '100 * (1 - "CO" / "Co")'"""
    batch = ingest("Co|CO\n2,0|0,5\nn/a|1\n0|1", mapping)
    assert values(batch) == {"conversion_pct": [75.0, None]}
    assert batch.skipped.rows() == [(3, "gives no value")]
    assert [use.position for use in batch.uses] == [1, 0]
    assert "TRY_CAST" in refusal("Co|CO\n2|1\nlost|1", mapping)
    tolerant = "fields.time_h.sql = 'TRY_CAST(a AS DOUBLE)'"
    assert values(ingest("a\n1,5\nlost", tolerant)) == {"time_h": [1.5]}


def test_sql_reads_no_files_and_changes_no_row_count(tmp_path):
    (tmp_path / "other.txt").write_text("other")
    reads = f"fields.method.sql = \"(SELECT content FROM read_text('{tmp_path}/other.txt'))\""
    assert "disabled" in refusal("a\n1", reads)
    assert "each row" in refusal("a\n1", "fields.time_h.sql = 'unnest([1, 2])'")


def test_pairs_and_components_into_amounts():
    batch = ingest(
        "Ad1|Ad1 wt%|Pt (ppm)\nRb|1|500\n||\nV||0\n0|2|0\nK|<1|0",
        """fields.promoters = { pairs = [["Ad1", "Ad1 wt%"]], components = { Pt = "Pt (ppm)" } }""",
    )
    assert values(batch) == {"promoters": ["Pt=0.05, Rb=1", "none", None, None, None]}
    assert batch.findings["line"].to_list() == [2, 3, 4]


def test_components_into_a_formula():
    def formula(unit):
        mapping = f'fields.formula = {{ components = ["Mg", "Ni", "CeO2"], unit = "{unit}" }}'
        return parse_formula(values(ingest("Mg|Ni|CeO2\n45.3|54.7|", mapping))["formula"][0])

    assert formula("at%") == pytest.approx({"Mg": 0.453, "Ni": 0.547})
    assert formula("wt%") == pytest.approx({"Mg": 2 / 3, "Ni": 1 / 3}, abs=1e-3)


@pytest.mark.parametrize(
    "headers",
    ["150 °C|200 °C", "X at 150 °C (%)|X at 200 °C (%)", "423.15 K|473.15K", "X_150C|T = 200 oC"],
)
def test_a_declared_wide_table_needs_no_mapping(headers):
    batch = ingest(f"formula|{headers}\nMg|5|60\nTi||\nNi|-|70")
    assert values(batch) == {
        "formula": ["Mg", "Mg", "Ni"],
        "temperature_c": [150.0, 200.0, 200.0],
        "conversion_pct": [5.0, 60.0, 70.0],
    }
    assert batch.origins.select("source_row", "position").rows() == [(2, 1), (2, 2), (4, 2)]
    assert batch.skipped["source_row"].to_list() == [3]


def test_wide_headers_need_a_unit_too():
    text = "formula|150|200\nMg|5|60"
    assert '--unit "temperature_c=degC"' in refusal(text)
    assert values(ingest(text, unit={"temperature_c": "°C"}))["temperature_c"] == [150, 200]
    above = dict.fromkeys(["150", "200"], "Temperature (°C)")
    assert values(ingest(text, groups=above))["temperature_c"] == [150, 200]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ('fields.formla = "A"', 'Did you mean "formula"'),
        ('fields.composition = "A"', "computed from other fields"),
        ('fields.formula = "Aloy"', 'Did you mean "Alloy"'),
        ('fields.formula = { column = "A", constant = 1 }', "give one of"),
        ('fields.time_h.components = ["A"]', "cannot be made of components"),
        ('skip = [{ when = "Alloy", why = "x" }]', "true or false"),
    ],
)
def test_faulty_mappings(mapping, message):
    assert message in refusal("A|Alloy|TOS\n1|Mg|2", mapping)


def test_a_wide_table_with_every_row_skipped():
    batch = ingest("formula|150 °C\nMg|1", 'skip = [{ when = "true", why = "a trial" }]')
    assert (batch.values.height, batch.skipped.height) == (0, 1)

"""A draft always reads the file that it was made from."""

import csv
import io

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from catalode.mapping.draft import draft_collection
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.readers import read_bytes
from catalode.schema.mapping import Mapping
from catalode.validation.checks import validate

NAMES = (
    *("T", "t", "Temp", "temp", "t_k", "Yield", "Formula", "formula", "composition", "Alloy"),
    *("Ref", "reference", "DOI", "doi", "Fig", "Title", "paper", "Sample", "Catalyst", "line"),
    *("M1", "M1 wt%", "M2", "M2 wt%", "Pt", "Au", "Cu", "Al_s", "S(C2=)", "S(C2)", "select"),
    *("Unnamed: 0", "source_id", "温度", "Ω", "%", "2θ", 'a"b', "Inert Atmosphere", "^x$", "*"),
)
UNITS = ("", "", " (K)", " (°C)", ", %", " / h", " (wt%)", "_k", " mV @10 mA cm-2", " (Â°C)")
CELLS = [
    st.sampled_from(["298", "323", "373", "473", "573", "673"]),
    st.sampled_from(["0.11", "0.25", "0.5", "0.93", "0.7", "0"]),
    st.floats(-50, 900).map("{:.2f}".format),
    st.sampled_from(["5 h", "2 h", "30 min", "4", "overnight"]),
    st.sampled_from(["3-5", "<1", "~7", "2 ± 1", "RT", "12", "45%"]),
    st.sampled_from(["Pt", "Au", "none", "0", "CO"]),
    st.sampled_from(["TiFe", "LaNi5", "Mg2Ni", "5 wt% Ni/CeO2", "unknown"]),
    st.sampled_from(["10.1000/a", "https://doi.org/10.1000/b", "This study", "Lee et al."]),
    st.sampled_from(["yes", "no"]),
    st.sampled_from(["2024-05-01", "3/4/2020", "soon"]),
]


@st.composite
def files(draw):
    rows = draw(st.integers(2, 12))
    header = st.builds(str.__add__, st.sampled_from(NAMES), st.sampled_from(UNITS))
    headers = draw(st.lists(header, min_size=2, max_size=7))
    kinds = [draw(st.sampled_from(CELLS)) for _ in headers]
    cells = [[draw(kind | kind | st.just("")) for kind in kinds] for _ in range(rows)]
    text = io.StringIO()
    numbered = ([*row, f"{7.5 + 3 * number}"] for number, row in enumerate(cells))
    csv.writer(text).writerows([[*headers, "Rate"], *numbered])
    return text.getvalue().encode()


@settings(max_examples=40)
@given(files())
def test_every_column_is_read_and_no_row_is_refused(content):
    table = read_bytes("t.csv", content, header_row=1)
    bundle = draft_collection("t", table).bundle
    collection = bundle.collection
    mappings = {name: Mapping.from_toml(text) for name, text in bundle.mappings.items()}
    batch = ParsedFile.of(("t.csv", content), collection, mappings, ReadOptions(header_row=1)).batch
    filled = {column.position for column in table.columns if table.frame[column.header].count()}
    assert filled <= {use.position for use in batch.uses}
    assert batch.values.height == table.frame.height
    _, findings = validate(collection, batch.values, {}, batch.qualifiers)
    assert findings.filter(pl.col("severity") == "error").is_empty()

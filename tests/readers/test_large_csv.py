import pytest

import catalode
from catalode.readers.tables import large_csv
from catalode.schema.collection_folder import Bundle

DEFINITION = """name = "runs"
[fields]
code = { type = "text" }
temperature_c = { unit = "°C", range = [0, 1000] }
"""
ROWS = [f"00{n},{300 + n}.50,x" for n in range(40)]
CLEAN = "\n".join(["code,Temperature (K),spare", *ROWS, "007,1e0,x"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffA title,,\n,,\n" + CLEAN.replace("003,", ",,\n003,").replace("\n", "\r\n"),
        "A title\n\n" + CLEAN.replace("003,", "\n003,").replace("305.50,x", "305.50"),
        CLEAN.replace("302.50,x", '302.50,"a,\nb"'),
        CLEAN.replace(",", ",,"),
    ],
    ids=["windows", "ragged", "quoted", "empty columns"],
)
def test_a_large_file_is_stored_as_a_small_one_is(text, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes(text.encode())
    stored, lines, taken = [], large_csv.lines, []
    monkeypatch.setattr(large_csv, "_SLICE_BYTES", 100)
    monkeypatch.setattr(large_csv, "SLICE_ROWS", 7)
    monkeypatch.setattr(large_csv, "lines", lambda *given: taken.append(1) or lines(*given))
    for threshold in (10**9, 0):
        monkeypatch.setattr(large_csv, "LARGE_BYTES", threshold)
        store = catalode.open(tmp_path / f"{threshold}.duckdb")
        store.add_collection(Bundle(DEFINITION))
        store.ingest("runs", tmp_path / "a.csv")
        views = ("runs", "source_cells", "quarantine")
        stored.append([store.rows(f"FROM {view} ORDER BY ALL") for view in views])
    assert taken == [1]
    assert stored[0] == stored[1]
    assert ("300.50",) in store.rows("SELECT as_typed FROM source_cells")[1]

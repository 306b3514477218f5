import json
import os
import subprocess
import sys

import openpyxl
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.schema.collection_folder import Bundle


@pytest.mark.parametrize("as_of", [None, 3])
@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM _store.records_metals",
        "SELECT 1; DROP VIEW metals",
        "COPY metals TO '{folder}/out.csv'",
        "ATTACH '{folder}/other.duckdb'",
        "SET enable_external_access = true",
        "EXPLAIN ANALYZE DELETE FROM _store.records_metals",
        "FROM read_text('{folder}/runs.csv')",
        "FROM '{folder}/runs.csv'",
        "FROM glob('{folder}/*')",
    ],
)
def test_sql_neither_writes_nor_reads_files(lab, csv, tmp_path, statement, as_of):
    csv("Pt,1,1,1")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(CatalodeError):
        lab.rows(statement.format(folder=tmp_path), as_of=as_of)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "text",
    [
        '[[derive]]\nfield = "y"\nsql = "SELECT size FROM read_text(\'{file}\')"',
        '[[derive]]\nfunction = "elements.element_table"\ninputs = ["x"]\noutputs = {{ y = "a" }}',
        '[[derive]]\nfield = "y"\nsql = "avg(x) OVER ()"',
        '[[rules]]\nname = "r"\nmessage = "m"\ncheck = "EXISTS (FROM \'{file}\')"',
        '[tasks.t]\ntarget = "y"\nfeatures = ["x"]\npopulation = "FROM \'{file}\'"',
    ],
)
def test_a_definition_can_neither_read_files_nor_run_code(store, csv, text):
    file = csv("1", header="record_id")
    with pytest.raises(CatalodeError):
        store.add_collection(
            Bundle('name = "c"\n[fields.x]\n[fields.y]\n' + text.format(file=file))
        )
    assert not store.path.exists()


def test_a_reading_command_creates_no_store(store, cli):
    assert "no store" in cli("sql", "SELECT 1", ok=False).output
    assert not store.path.exists()


def test_formats(lab, cli):
    query = "SELECT metal, work_ev, 1.50 AS d, 'nan'::DOUBLE AS n FROM metals ORDER BY 1 LIMIT 1"
    assert json.loads(cli("sql", query, "--format", "json").stdout) == [
        {"metal": "Au", "work_ev": 5.1, "d": 1.5, "n": None}
    ]
    assert cli("sql", query, "--format", "csv").stdout.splitlines()[1] == "Au,5.1,1.50,nan"
    assert "Did you mean" in cli("sql", "FROM metal", ok=False).output


def test_exported_text_never_becomes_a_formula(lab, cli, tmp_path):
    notes = ["=1+1", "{=A1}", "@SUM(A1)", "-2+3", "-5", "https://example.org"]
    query = f"SELECT unnest({notes}) AS note, -1.5 AS x"
    for suffix in ("csv", "xlsx"):
        cli("sql", query, "--out", tmp_path / f"out.{suffix}")
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(note, "s") for note in notes]
    written = (tmp_path / "out.csv").read_text()
    assert written == cli("sql", query, "--format", "csv").stdout
    assert pl.read_csv(written.encode())["note"].to_list() == [
        "'=1+1",
        "{=A1}",
        "'@SUM(A1)",
        "'-2+3",
        *notes[4:],
    ]


def test_out_replaces_only_what_catalode_wrote(lab, cli, tmp_path):
    out = tmp_path / "metals.csv"
    for _ in range(2):
        cli("export", "metals", "--out", out)
    out.write_text("edited by hand")
    cli("export", "metals", "--out", out, ok=False)
    cli("backup", "--out", lab.path, ok=False)
    assert out.read_text() == "edited by hand"


def test_views_are_ordered_versioned_and_guarded(lab, cli, column):
    cli("view", "add", "z_high", "-- High ones\nSELECT * FROM metals WHERE work_ev > 5.5")
    cli("view", "add", "a_twice", "SELECT record_id, 2 * work_ev AS twice FROM z_high;")
    names = lab.views()["view"].to_list()
    assert names.index("metals") < names.index("z_high") < names.index("a_twice")
    assert "a_twice would break" in cli("view", "drop", "z_high", ok=False).output
    assert "View a_twice" in cli("view", "add", "z_high", "SELECT 1", "--replace", ok=False).output
    assert "circle" in cli("view", "add", "z_high", "FROM a_twice", "--replace", ok=False).output
    assert "taken" in cli("view", "add", "runs", "SELECT 1", ok=False).output
    lab.add_view("z_high", "FROM metals", replace=True)
    assert (column("twice", "a_twice"), column("twice", "a_twice", as_of=5)) == (
        [11.3, 10.2],
        [11.3],
    )
    assert cli("lineage", "a_twice.twice").stdout.split() == [
        "a_twice.twice",
        "<-",
        "z_high.work_ev",
        "<-",
        "metals.work_ev",
    ]


def test_an_interval_comes_as_text(lab):
    assert lab.sql("SELECT 1 AS n, INTERVAL 2 DAY AS age").rows() == [(1, "2 days")]


def test_output_is_utf8_in_any_locale(lab):
    command = [sys.executable, "-m", "catalode", "--db", lab.path, "sql", "SELECT chr(181) AS u"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert output.decode().split()[-1] == "µ"


@pytest.mark.parametrize("style", ["table", "csv", "json"])
def test_a_long_diff_is_printed_as_a_short_one_is(lab, csv, cli, monkeypatch, style):
    lab.ingest("runs", csv("Pt,1,1,1", "Au,1,1,20"))
    lab.curate("UPDATE runs SET reference = '=Ω' || chr(27) || ',' || rate, rate = 3", "test")
    short = cli("diff", 3, 5, "--format", style).stdout, cli("diff", 4, 5, "--format", style).stdout
    monkeypatch.setattr("catalode.cli.printing._SHOWN_ROWS", 1)
    long = cli("diff", 3, 5, "--format", style).stdout, cli("diff", 4, 5, "--format", style).stdout
    read = json.loads if style == "json" else str
    assert list(map(read, long)) == list(map(read, short))

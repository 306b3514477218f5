import os
import subprocess
import sys

import duckdb
import pytest

from catalode import CatalodeError
from catalode.db import migrations, tables
from tests.support.kills import kill_at_random


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def tamper(store, sql):
    with duckdb.connect(store.path) as connection:
        connection.execute(sql)


def test_a_killed_process_leaves_the_old_revision_or_the_new(tmp_path):
    outcomes = kill_at_random(6, tmp_path, count=2000)
    assert outcomes["old"] + outcomes["new"] == 6


def test_a_full_disk_leaves_the_store_whole(lab, csv, column):
    file = csv(*(f"Pt,{n % 900},{n},1" for n in range(1, 60_000)))
    full = (
        "import resource, sys; from catalode.cli import main; size = int(sys.argv.pop());"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)); main()"
    )
    process = python(full, "--db", lab.path, "ingest", "runs", file, lab.path.stat().st_size)
    error = process.communicate()[1]
    assert process.returncode == 1
    assert "free space" in error and "Traceback" not in error
    assert (lab.log().height, column("rate"), lab.check()) == (3, [], [])


def test_four_ingests_at_once_beside_two_readers_land_each_row_once(store, csv):
    """The store does not exist yet, and every file shares half of its rows with another."""
    ingest = "import sys, catalode; catalode.open(sys.argv[1]).ingest('publications', sys.argv[2])"
    watch = """if True:
        import sys, time, catalode
        store, count = catalode.open(sys.argv[1]), 0
        for _ in range(2000):
            time.sleep(0.25)
            if store.database.exists and store.rows('FROM _store.revisions')[1]:
                count = store.rows('SELECT count(*) FROM publications')[1][0][0]
                assert count % 50 == 0
            if count == 250:
                sys.exit(0)
        sys.exit(1)"""
    files = [
        csv(*(f"10.1000/{n}" for n in range(i * 50, i * 50 + 100)), name=f"{i}.csv", header="doi")
        for i in range(4)
    ]
    processes = [python(ingest, store.path, file) for file in files]
    processes += [python(watch, store.path) for _ in range(2)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 6, errors
    assert store.rows("SELECT count(*), count(DISTINCT doi) FROM publications")[1] == [(250, 250)]
    assert store.log()["revision"].to_list() == [1, 2, 3, 4]


def test_a_locked_store_waits_and_then_names_the_holder(lab, cli, monkeypatch):
    hold = (
        "import sys, duckdb; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    )
    holder = python(hold, lab.path, stdin=subprocess.PIPE)
    holder.stdout.readline()
    monkeypatch.setenv("CATALODE_LOCK_WAIT", "0.7")
    output = cli("status", ok=False).output
    holder.communicate()
    assert "Waiting" in output and f"PID {holder.pid}" in output.splitlines()[-1]


def test_an_idle_prompt_holds_no_lock(lab, csv):
    main = "from catalode.cli import main; main()"
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    prompt = python(
        main, "--db", lab.path, "sql", "--format", "csv", stdin=subprocess.PIPE, env=unbuffered
    )
    print("SELECT count(*) AS n\nFROM runs;", file=prompt.stdin, flush=True)
    assert [prompt.stdout.readline() for _ in range(2)] == ["n\n", "0\n"]
    lab.ingest("runs", csv("Pt,1,1,1"))
    assert prompt.communicate("SELECT count(*) AS n FROM runs")[0] == "n\n1\n"


def test_a_newer_format_is_refused_untouched(lab, csv):
    tamper(lab, "UPDATE _store.meta SET value = '99' WHERE key = 'format'")
    before = lab.path.read_bytes()
    for verb in (lab.status, lambda: lab.ingest("runs", csv("Pt,1,1,1")), lambda: lab.revert(1)):
        with pytest.raises(CatalodeError, match="format 99"):
            verb()
    assert lab.path.read_bytes() == before


def test_migration_backs_up_first_and_a_failed_step_is_undone(lab, monkeypatch):
    def step(connection):
        connection.execute("UPDATE _store.records_metals SET note = concat(note, 'x')")

    def failing(connection):
        step(connection)
        raise KeyboardInterrupt

    monkeypatch.setattr(tables, "FORMAT", 4)
    monkeypatch.setattr(migrations, "STEPS", {2: step, 3: failing})
    with pytest.raises(KeyboardInterrupt):
        lab.status()
    migrations.STEPS[3] = step
    assert lab.rows("SELECT DISTINCT note FROM metals")[1] == [("xx",)]
    with duckdb.connect(lab.path.with_name("test.format2.duckdb")) as backup:
        assert backup.sql("SELECT DISTINCT note FROM metals").fetchall() == [(None,)]


def test_a_file_that_is_no_store_is_left_alone(store, csv, cli):
    store.path.write_text("my notes")
    assert (
        "Cannot open" in cli("ingest", "hydrides", csv("TiFe", header="formula"), ok=False).output
    )
    assert store.path.read_text() == "my notes"


def test_backup_is_a_whole_store_and_check_finds_damage(lab, csv, cli, tmp_path):
    lab.ingest("runs", csv("Pt,200,2,10", "Pt,1,1,1"))
    cli("backup", "--out", tmp_path / "copy.duckdb")
    assert "whole" in cli("check").stdout
    tamper(
        lab,
        """UPDATE _store.files SET bytes = 'x'; DELETE FROM _store.records_runs WHERE rate = 1;
           UPDATE _store.records_runs SET rate = 5000""",
    )
    found = cli("check", ok=False).output
    assert all(
        text in found for text in ("checksum", "not accounted", "derived values", "runs.rate")
    )
    assert type(lab)(tmp_path / "copy.duckdb").check() == []


def test_every_view_works_in_stock_duckdb(store, csv):
    """`make test` installs DuckDB 1.4 into CATALODE_OLD_DUCKDB. No process imports Catalode."""
    from catalode.ingest.install_collection import ensure
    from catalode.schema.collection_folder import built_in_names

    with store.database.write("define") as tx:
        for name in built_in_names():
            ensure(tx, name)
    header = "formula,enthalpy_kj_mol,temperature_c,pressure_atm"
    store.ingest(
        "hydrides", csv("LaNi5,30.8,25,1.8", "TiFe,28,25,3-5", "Mg,74,300,1.5", header=header)
    )
    store.curate("UPDATE hydrides SET pressure_atm = 2 WHERE formula = 'LaNi5'", "test")
    views = store.views()["view"].to_list()
    count = """if True:
        import sys, duckdb
        config = {'autoinstall_known_extensions': False}
        c = duckdb.connect(sys.argv[1], read_only=True, config=config)
        print([len(c.sql(f'FROM {view}').fetchall()) for view in sys.argv[2:]])"""
    with store.database.read() as reader:
        expected = [reader.value(f"SELECT count(*) FROM {view}") for view in views]
    for folder in {"", os.environ.get("CATALODE_OLD_DUCKDB", "")}:
        output, error = python(
            count, store.path, *views, env=os.environ | {"PYTHONPATH": folder}
        ).communicate()
        assert output.strip() == str(expected), error

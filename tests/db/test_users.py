"""A store opened for a named user: their name, their role, and the limits on their SQL."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import polars as pl
import pytest

import catalode
from catalode import CatalodeError, Forbidden, User
from catalode.db.turns import turns_at
from catalode.util import limits

ENDLESS = "SELECT sum(hash(n)) FROM range(1000000000000000) t(n)"


@pytest.fixture
def reader(lab):
    return catalode.open(lab.path, User("rea", "reader"))


def test_each_revision_names_the_user_whose_store_made_it(lab, csv, monkeypatch):
    monkeypatch.setenv("CATALODE_USER", "owner")
    catalode.open(lab.path, User("ada", "curator")).ingest("runs", csv("Pt,1,1,1"))
    lab.curate("UPDATE runs SET rate = 2", "test")
    assert lab.log()["who"].to_list()[-2:] == ["ada", "owner"]


def test_a_reader_changes_nothing_and_gets_no_kept_file(lab, reader, csv, tmp_path):
    before = lab.path.read_bytes()
    for verb in (
        lambda: reader.ingest("runs", csv("Pt,1,1,1")),
        lambda: reader.ingest("runs", csv("Pt,1,1,1"), dry_run=True),
        lambda: reader.curate("DELETE FROM metals", "test", dry_run=True),
        lambda: reader.add_view("mine", "SELECT 1"),
        lambda: reader.revert(3),
        lambda: reader.extract("metals.csv", tmp_path / "out"),
        lambda: reader.backup(tmp_path / "out"),
    ):
        with pytest.raises(Forbidden, match="only a curator"):
            verb()
    assert lab.path.read_bytes() == before and not (tmp_path / "out").exists()


def test_no_query_shows_a_reader_a_kept_file_or_the_server(lab, reader):
    lab.add_view("kept", "FROM _store.files")
    lab.add_view("setting", "SELECT current_setting('allowed_paths') AS paths")
    lab.add_view("attached", "SELECT path FROM duckdb_databases()")
    for query in (
        "FROM _store.files",
        "FROM kept",
        "SUMMARIZE kept",
        "SELECT (SELECT max(bytes) FROM _file._store.FILES)",
        "FROM query_table('_store.' || 'files')",
        "FROM query('FROM kept')",
        "FROM histogram(kept, bytes)",
        "FROM pragma_storage_info('_store.files')",
        f"FROM read_blob('{lab.path}')",
        "FROM setting",
        "FROM attached",
        "FROM duckdb_databases",
        "FROM pg_settings",
        "FROM range(length(('allowed_paths').current_setting()::TEXT))",
    ):
        with pytest.raises(Forbidden):
            reader.sql(query)
    with pytest.raises(Forbidden):
        reader.rows("FROM _file.setting", as_of=3)
    with pytest.raises(CatalodeError, match="disabled"):
        reader.sql(f"FROM '{lab.path}'")
    assert catalode.open(lab.path, User("ada", "curator")).sql("FROM kept").height


@pytest.mark.parametrize(
    "query",
    [
        "SELECT *, 'µ°;' FROM provenance ORDER BY ALL; -- a remark",
        "SHOW TABLES",
        "DESCRIBE runs",
        "SELECT column_name FROM (SUMMARIZE metals)",
        "FROM information_schema.columns WHERE table_name = 'runs'",
        "VALUES (1, DATE '2020-01-02', INTERVAL 1 DAY, 1.50, 'a'::BLOB, [1], MAP {'a': 1})",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n",
        "SELECT metal, (SELECT count(*) FROM metals b WHERE b.work_ev < a.work_ev) FROM metals a",
        "SELECT fraction('Mg0.5', 'Mg') FROM metals, unnest([work_ev]) WHERE false",
    ],
)
def test_a_reader_gets_the_same_rows_as_the_owner(lab, reader, query):
    assert reader.sql(query).equals(lab.sql(query))


def test_parameters_revisions_and_first_rows(lab, reader):
    assert reader.rows("SELECT ? + 1, year(?::DATE)", 1, date(2020, 1, 2))[1] == [(2, 2020)]
    assert [reader.sql("FROM metals", as_of=it).height for it in (2, 3)] == [0, 2]
    assert [it.sql("FROM range(100000000)", limit=3).height for it in (lab, reader)] == [3, 3]


def test_a_query_ends_at_each_limit_and_when_it_is_stopped(reader, monkeypatch):
    with pytest.raises(CatalodeError, match="more than 1,000,000 rows"):
        reader.sql("FROM range(100000000)")
    threading.Timer(0.1, (stop := threading.Event()).set).start()
    with pytest.raises(CatalodeError, match="was stopped"):
        reader.sql(ENDLESS, stop=stop)
    for name, limit, message in (("MEMORY", 1, "of memory"), ("SECONDS", 0.1, "within 0.1 s")):
        with monkeypatch.context() as patch, pytest.raises(CatalodeError, match=message):
            patch.setattr(limits, f"QUERY_{name}", limit)
            reader.sql(ENDLESS)


def test_a_slow_query_gives_way_to_a_change(lab, reader, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_TURN_SECONDS", 0.1)
    stop = threading.Event()

    def query():
        with pytest.raises(CatalodeError, match="was stopped"):
            reader.sql(ENDLESS, stop=stop)

    (thread := threading.Thread(target=query)).start()
    while not turns_at(lab.path)._queue:
        stop.wait(0.01)
    lab.add_view("one", "SELECT 1")
    still_running = thread.is_alive()
    stop.set()
    thread.join()
    assert still_running


def test_waiting_for_the_file_is_not_a_querys_time(lab, reader, monkeypatch):
    clock = time.monotonic
    with ThreadPoolExecutor() as pool, lab.database.write("test"):
        asked = pool.submit(reader.sql, "SELECT count(*) FROM metals, range(10000000)")
        while len(turns_at(lab.path)._queue) < 2:
            time.sleep(0.01)
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 100)
    assert asked.result().item() == 20_000_000


def test_saved_sql_is_as_limited_as_a_query(lab, reader, csv, monkeypatch, tmp_path):
    lab.ingest("runs", csv(*(f"Pt,{300 + n},{1 + n % 3},{n * n % 17}" for n in range(20))))
    for name, sql in (("kept", "SELECT count(*) FROM _store.files"), ("endless", ENDLESS)):
        population = f"SELECT record_id FROM runs WHERE ({sql}) > 0"
        lab.add_task(f"{name}_task", "runs", target="rate", population=population)
    lab.add_view("kept", "FROM _store.files")
    slow = f"({ENDLESS} WHERE n > mass_g)"
    lab.add_task("slow", "runs", target="rate", features=f"SELECT {slow}::DOUBLE AS x FROM runs")
    for verb in (
        lambda: reader.browse("kept"),
        lambda: reader.export("KEPT", tmp_path / "kept.csv"),
        lambda: reader.snapshot("kept_task"),
    ):
        with pytest.raises(Forbidden):
            verb()
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.1)
    with pytest.raises(CatalodeError, match="did not end within"):
        reader.snapshot("endless_task")
    with pytest.raises(CatalodeError, match="Task slow did not end within"):
        catalode.open(lab.path, reader.user).snapshot("slow")


def test_a_named_user_browses_and_exports_a_view_as_the_owner_does(lab, reader, tmp_path):
    lab.add_view(
        "kinds",
        """SELECT record_id, metal, '' AS blank, sum(1) OVER () AS n, 1.50 AS d, 0.1::FLOAT AS f,
                  [work_ev] AS l, INTERVAL 1 DAY AS i, TIMESTAMP '2024-05-31 12:00' AS t
           FROM metals ORDER BY record_id DESC""",
    )
    for store in (lab, reader):
        page = store.browse("kinds", ["n = 2", "blank = "], facets=["d"])
        assert page.rows.equals(lab.browse("kinds").rows) and page.total == 2
        store.export("kinds", out := tmp_path / f"{bool(store.user)}.parquet")
        assert pl.read_parquet(out)["record_id"].to_list() == [2, 1]

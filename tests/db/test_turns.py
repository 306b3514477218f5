"""Readers share the file, and no stream of them keeps a writer out."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from catalode import CatalodeError
from catalode.db import locking
from catalode.db.turns import turns_at

WRITE = "import sys, duckdb; duckdb.connect(sys.argv[1])"


@contextmanager
def stream_of_readers(store):
    """Their calls overlap, so that the file is never free by chance."""
    done = threading.Event()

    def read(pause):
        while not done.is_set():
            with store.database.read() as reader:
                time.sleep(pause)
                assert reader.latest >= 3

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read, pause) for pause in (0.05, 0.07, 0.11)]
        try:
            yield
        finally:
            done.set()
    for reader in readers:
        reader.result()


def test_readers_share_the_file_each_at_their_revision_and_the_last_keeps_it_locked(lab):
    with ThreadPoolExecutor() as pool, lab.database.read(as_of=2) as first:
        assert pool.submit(lambda: lab.sql("FROM metals", as_of=3).height).result(30) == 2
        assert first.value("SELECT count(*) FROM metals") == 0
        writer = subprocess.run([sys.executable, "-c", WRITE, lab.path], capture_output=True)
        assert b"Could not set lock" in writer.stderr


def test_a_thread_and_a_process_both_write_through_a_stream_of_readers(lab, monkeypatch):
    monkeypatch.setenv("CATALODE_LOCK_WAIT", "30")
    with stream_of_readers(lab):
        lab.add_view("one", "SELECT 1")
        command = ["-m", "catalode", "--db", lab.path, "view", "add", "two", "SELECT 2"]
        subprocess.run([sys.executable, *command], check=True)
    assert lab.log().height == 5
    assert list(lab.path.parent.iterdir()) == [lab.path]


def queued(store, count):
    while len(turns_at(store.path)._queue) < count:
        time.sleep(0.005)


def test_writers_pass_the_file_on_and_none_inherits_what_another_gave_up(lab, monkeypatch):
    monkeypatch.setattr("catalode.db.turns._WRITERS_SECONDS", 600)
    attach, attaches = locking._attach, []
    monkeypatch.setattr(locking, "_attach", lambda *it: (attaches.append(it[2]), attach(*it)))

    def edit(record, value, dry_run=False):
        return lab.edit_record(record, {"work_ev": value}, "test", dry_run=dry_run).revision

    calls = [(edit, 1, 4, True), (lab.log,), (edit, 2, 3), (edit, 1, "no number"), (edit, 2, 2)]
    with ThreadPoolExecutor(len(calls)) as pool:
        with lab.database.write("test"):
            waiting = []
            for place, call in enumerate(calls, start=2):
                waiting.append(pool.submit(*call))
                queued(lab, place)
        tried, log, stored, refused, last = waiting
        assert [it.result() for it in (tried, stored, last)] == [None, 4, 5]
        assert log.result().height == 5 and isinstance(refused.exception(), CatalodeError)
    assert attaches == [(), (), ("READ_ONLY",)]
    assert lab.sql("FROM metals ORDER BY record_id")["work_ev"].to_list() == [5.65, 2]
    assert list(lab.path.parent.iterdir()) == [lab.path] and lab.check() == []


def test_a_stream_of_writers_keeps_no_reader_out(lab, monkeypatch):
    monkeypatch.setattr("catalode.db.turns._WRITERS_SECONDS", 0.05)
    done = threading.Event()

    def write():
        while not done.is_set():
            with lab.database.write("test"):
                time.sleep(0.01)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write) for _ in range(3)]
        queued(lab, 3)
        try:
            assert lab.log().height == 3
        finally:
            done.set()
    assert [it.result() for it in writers] == [None] * 3

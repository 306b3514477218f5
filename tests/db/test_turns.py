"""Readers share the file, and no stream of them keeps a writer out."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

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

"""One page of 100 rows, filtered by a number, sorted by another, with three facets, of the
simulated 18-column table of `speed_store`. Both servers are asked over HTTP on loopback, in turns,
and each time for another threshold, so that no cache can answer. The time is the median of nine,
until the whole page has arrived; the browser's drawing is not in it. Each answer is checked for
its first row and for its facets' counts. Neither table has an index.

Datasette's time limits are raised, since by default it drops a facet after 0.2 s, and its
suggestions of further facets are switched off. Its figures are left out unless
CATALODE_DATASETTE_PYTHON names the Python of an environment that has it.

Memory is the server's peak resident size, on Linux. The edit is `edit_record`, with the check
for a change made meanwhile, in a process that has already made one."""

import os
import re
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import httpx
import polars as pl

import catalode
from benchmarks.harness import Figure, seconds
from benchmarks.speed_store import FIELDS, write_runs
from catalode.schema.collection import Collection
from tests.support.workbench import Server

FACETS = ["metal", "support", "reference"]
THRESHOLDS = range(495, 505)
"""The first one only warms each server up."""
Ask = Callable[[int], httpx.Response]


def filled(folder: Path, rows: int) -> catalode.Store:
    write_runs(folder / "runs.csv", rows)
    store = catalode.open(folder / f"{rows}.duckdb")
    store.add_collection(Collection.from_dict({"name": "runs", "fields": FIELDS}))
    store.ingest("runs", folder / "runs.csv")
    return store


@contextmanager
def workbench(store: catalode.Store) -> Iterator[tuple[Ask, Callable[[], float]]]:
    """A way to ask for the page, and one to read the server's peak memory in GB."""

    def ask(threshold: int) -> httpx.Response:
        view = {"where": f"x1 > {threshold}", "sort": "-x2", "facet": FACETS}
        return client.get("/records/runs", params=view)

    def peak() -> float:
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1e6

    with Server(store.path) as server, _client(server.origin) as client:
        client.get(server.address)
        yield ask, peak


@contextmanager
def datasette(python: str, rows: pl.DataFrame, path: Path) -> Iterator[Ask]:
    def ask(threshold: int) -> httpx.Response:
        view = {"x1__gt": str(threshold), "_sort_desc": "x2", "_facet": FACETS}
        return client.get(f"/{path.stem}/runs", params=view)

    columns = (f"{n} {'REAL' if kind.is_numeric() else 'TEXT'}" for n, kind in rows.schema.items())
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE runs ({', '.join(columns)})")
        insert = f"INSERT INTO runs VALUES ({', '.join('?' * rows.width)})"
        connection.executemany(insert, rows.iter_rows())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"sql_time_limit_ms": 60_000, "facet_time_limit_ms": 60_000, "suggest_facets": 0}
    command = [python, "-m", "datasette", str(path), "--port", str(port)]
    command += [str(word) for pair in settings.items() for word in ("--setting", *pair)]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        _client(f"http://127.0.0.1:{port}") as client,
    ):
        try:
            yield ask
        finally:
            process.terminate()


def _client(origin: str) -> httpx.Client:
    patient = httpx.HTTPTransport(retries=8)  # The server may still be starting.
    return httpx.Client(base_url=origin, transport=patient, timeout=120, follow_redirects=True)


def timed(ask: Ask, threshold: int, rows: pl.DataFrame) -> float:
    start = time.perf_counter()
    page = ask(threshold).raise_for_status().text
    took = time.perf_counter() - start
    kept = rows.filter(pl.col("x1") > threshold)
    counts = (max(kept[name].unique_counts()) for name in FACETS)
    expected = [kept["sample"][kept["x2"].arg_max() or 0], *(f"{it:,}" for it in counts)]
    if absent := [it for it in expected if not re.search(rf"\b{it}\b", page)]:
        raise SystemExit(f"The page lacks {absent}.")
    return took


def measure() -> list[Figure]:
    python = os.environ.get("CATALODE_DATASETTE_PYTHON")
    memory, times = {}, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (100_000, 4_000_000, 1_000_000):
            store, rows = filled(folder, size), pl.read_csv(folder / "runs.csv")
            with ExitStack() as stack:
                ours, peak = stack.enter_context(workbench(store))
                servers = [ours]
                if python and size == 1_000_000:
                    servers.append(stack.enter_context(datasette(python, rows, folder / "lab.db")))
                turns = [[timed(ask, it, rows) for ask in servers] for it in THRESHOLDS]
                times[size] = [median(each) for each in zip(*turns[1:], strict=True)]
                memory[size] = peak()
        values = iter(range(10))
        seen = store.show(500_000).revision

        def edit() -> None:
            value = next(values)
            store.edit_record(500_000 + value, {"x1": f"{value},5"}, "benchmark", seen)

        edited = seconds(edit, repeats=6)
    ours, *theirs = times[1_000_000]
    beside = (theirs[0], "Datasette", "a third") if theirs else ()
    small = (memory[100_000], "100,000 records", "no growth")
    return [
        Figure("A page of 1,000,000 records", ours, "s", *beside),
        Figure("A page of 100,000 records", times[100_000][0], "s"),
        Figure("A page of 4,000,000 records", times[4_000_000][0], "s"),
        Figure("The server's memory, 1,000,000 records", memory[1_000_000], "GB", *small),
        Figure("The server's memory, 4,000,000 records", memory[4_000_000], "GB", *small),
        Figure("Edit one cell of 1,000,000 records", edited, "s", goal="under 1"),
    ]

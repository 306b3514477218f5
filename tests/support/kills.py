"""Killing a process at a random moment of an ingest, a curation or a migration."""

import multiprocessing
import random
import shutil
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import catalode
from catalode.db import migrations, tables
from catalode.db.check import faults
from catalode.schema.collection_folder import Bundle

KINDS = ("ingest", "curate", "migrate")
DEFINITION = (
    'name = "runs"\n[fields.x]\n[fields.y]\n[fields.z]\n[[derive]]\nfield = "z"\nsql = "x + y"'
)
STATE = """SELECT (SELECT max(revision) FROM revisions), count(*), sum(x), sum(y), sum(z),
                  (SELECT count(*) FROM sources) FROM runs"""


def rows(start: int, count: int) -> tuple[str, bytes]:
    return f"{start}.csv", "".join(
        ["x,y\n", *(f"{n},1\n" for n in range(start, start + count))]
    ).encode()


def two_formats_ahead() -> ExitStack:
    def step(connection):
        connection.execute("UPDATE _store.records_runs SET y = y * 2")
        connection.execute("UPDATE _store.records_runs SET z = x + y")

    stack = ExitStack()
    stack.enter_context(
        patch.dict(migrations.STEPS, {tables.FORMAT: step, tables.FORMAT + 1: step})
    )
    stack.enter_context(patch.object(tables, "FORMAT", tables.FORMAT + 2))
    return stack


def work(kind: str, path: Path, count: int, started=None) -> None:
    store = catalode.open(path)
    if started:
        started.set()
    if kind == "ingest":
        store.ingest("runs", rows(count, count))
    elif kind == "curate":
        store.curate("UPDATE runs SET y = 2", "benchmark")
    else:
        with two_formats_ahead():
            store.rows("SELECT 1")


def state(kind: str, path: Path) -> tuple:
    """What a later process finds. It finishes a migration, as any command would."""
    with (
        two_formats_ahead() if kind == "migrate" else ExitStack(),
        catalode.open(path).database.read() as reader,
    ):
        return (*reader.rows(STATE)[0], *faults(reader))


def kill_at_random(kills: int, folder: Path, count: int = 20_000) -> Counter:
    """How often the store was found old, new or broken."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [__name__, "catalode.api.store", "catalode.ingest.pipeline", "catalode.curate.statement"]
    )
    original = catalode.open(folder / "original.duckdb")
    original.add_collection(Bundle(DEFINITION))
    original.ingest("runs", rows(0, count))

    def run(kind: str, patience: float | None) -> tuple[tuple, float]:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path, started = Path(shutil.copy(original.path, scratch)), context.Event()
            process = context.Process(target=work, args=(kind, path, count, started))
            process.start()
            started.wait(120)
            start = time.perf_counter()
            process.join(patience)
            took = time.perf_counter() - start
            process.kill()
            process.join()
            return state(kind, path), took

    old, draw, outcomes = state("ingest", original.path), random.Random(0), Counter()
    finished = {kind: run(kind, None) for kind in KINDS}
    assert all(new != old and len(new) == len(old) for new, _ in finished.values())
    for index in range(kills):
        kind = KINDS[index % len(KINDS)]
        new, took = finished[kind]
        found, _ = run(kind, draw.uniform(0, took))
        outcomes["old" if found == old else "new" if found == new else "broken"] += 1
    return outcomes

"""For a minute and with no pause, ten curators edit and ten readers browse a store of 5,000
records through a real `catalode serve`, by its pages and sockets, while the command line writes and
reads beside it. The clients run on the same machine. Each edit adds one to one of twenty cells, so
curators collide, and a lost edit leaves a cell short. Then a server is sent SIGKILL at a random
moment after the click that stores an edit, and the store must pass `check`."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import Figure
from tests.support.crowd import crowd, fill, kill_during_edits, lost
from tests.support.workbench import Server


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = fill(Path(folder, "lab.duckdb"), 5000)
        with Server(store.path) as server:
            found = crowd(server, curators=10, readers=10, seconds=60, shared_records=20)
        missing, faults = lost(store, found.edits), store.check()
        kills = kill_during_edits(store, 12)
    for error in found.errors + faults:
        print(error, file=sys.stderr)
    took = found.seconds
    return [
        Figure("Edits stored", len(found.edits)),
        Figure("Edits refused because the cell had changed meanwhile", len(found.refused)),
        Figure("Edits lost, or logged under another name", missing, goal="0"),
        Figure("Errors met, and faults that `check` found", len(found.errors + faults), goal="0"),
        Figure("Pages read", len(took["page"])),
        Figure("Commands run beside the server", len(took["command"])),
        Figure("From the click until an edit is stored, median", median(took["edit"]), "s"),
        Figure("A reader's page, median", median(took["page"]), "s"),
        Figure("The slowest command", max(took["command"]), "s"),
        Figure("Of 12 killed servers, stores left at the old revision", kills["old"]),
        Figure("Stores left at the new revision", kills["new"]),
        Figure("Stores left broken", kills["broken"], goal="0"),
    ]

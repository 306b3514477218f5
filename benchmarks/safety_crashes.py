"""A process that ingests 20,000 rows, curates them, or migrates the store through two made-up
steps is sent SIGKILL at a random moment within the time that the work takes. The store must then
open, pass the structural part of `check`, and hold exactly the old or the new records."""

import tempfile
from pathlib import Path

from benchmarks.harness import Figure
from tests.support.kills import kill_at_random


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        outcomes = kill_at_random(200, Path(folder))
    return [
        Figure("Of 200 kills, stores left at the old revision", outcomes["old"]),
        Figure("Stores left at the new revision, or migrated whole", outcomes["new"]),
        Figure("Stores left broken or in between", outcomes["broken"], goal="0"),
    ]

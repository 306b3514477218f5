"""A job's process: it calls one verb of the store, and reports in lines of JSON."""

from __future__ import annotations

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import catalode
from catalode.errors import CatalodeError
from catalode.util.progress import listening
from catalode.workbench.jobs import process
from catalode.workbench.jobs.job import Job

if TYPE_CHECKING:
    from catalode.api.store import Store

SPACE, GIVEN, CANDIDATES, PLOT = "space.toml", "given", "candidates.parquet", "candidates.png"
"""In the folder of a screen. `GIVEN` is a folder, which holds the runs under their file's name."""


def train(store: Store, job: Job) -> str:
    store.train(job.subject, store.models_folder / str(job.writes), **job.arguments)
    return ""


def explain(store: Store, job: Job) -> str:
    kept = store.model(job.subject)
    store.explain(kept.load(), out=kept.explanation)
    return ""


def screen(store: Store, job: Job) -> str:
    from catalode.report.plots.search import screen_figure
    from catalode.util.table_export import dump_table

    model, given = store.model(job.subject).load(), job.arguments.get("given")
    options: dict[str, Any] = job.arguments | {"given": given and job.folder / GIVEN / given}
    found = store.screen(model, job.folder / SPACE, **options)
    dump_table(found.candidates, job.folder / CANDIDATES, ".parquet")
    screen_figure(found).savefig(job.folder / PLOT)
    return str(found).partition("\n\n")[0]


def suggest(store: Store, job: Job) -> str:
    store.campaign_suggest(job.subject, job.folder / "sheet.xlsx", **job.arguments)
    return ""


KINDS: dict[str, Callable[[Store, Job], str]] = {
    it.__name__: it for it in (train, explain, screen, suggest)
}


def main(path: Path, folder: Path) -> None:
    threading.Thread(target=_end_with_the_server, args=[os.dup(0)], daemon=True).start()
    reports = os.fdopen(os.dup(1), "w")
    # Libraries and their workers get neither pipe.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def report(**content: object) -> None:
        print(json.dumps(content), file=reports, flush=True)

    job = Job.read(folder)
    store = catalode.open(path, catalode.User(job.who, "curator"))
    with listening(lambda step: report(step=step)) as notes:
        try:
            state, message = "done", KINDS[job.kind](store, job)
        except CatalodeError as error:
            state, message = "failed", str(error)
        except MemoryError:
            state, message = "failed", "The computer ran out of memory."
        except Exception as error:
            traceback.print_exc()
            fault = f"Catalode has met a fault of its own ({type(error).__name__})."
            state, message = "failed", f"{fault} The server's terminal has the details."
    report(state=state, message=message, notes=notes)


def _end_with_the_server(pipe: int) -> None:
    """The pipe closes however the server ends, even if it is killed."""
    os.read(pipe, 1)
    process.end(os.getpid())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

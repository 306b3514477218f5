"""The server's queue of jobs. A thread sees each through, and only the server writes its state."""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

from catalode.api.store import Store
from catalode.db.users import own_name
from catalode.errors import CatalodeError
from catalode.util.progress import Step
from catalode.workbench.access.callers import without_folders
from catalode.workbench.jobs import process
from catalode.workbench.jobs.job import Job, State

AT_ONCE, MOST_WAITING = 2, 20
KEPT = 200
"""Finished jobs, and so the results of screens. Models and campaigns' rounds stay."""
_SEARCHES, _WATCH_SECONDS = ("screen", "suggest"), 0.25
_STOPPED = "The server stopped before it was finished. Start it again."

_turns = threading.Condition()
_active: dict[Path, Job] = {}
"""In the order of their arrival."""
_processes: dict[Path, int] = {}


def start(
    store: Store,
    kind: str,
    subject: str,
    title: str,
    arguments: dict[str, Any],
    writes: str | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Job:
    """Queue a job for this store's user. `files` go into its folder.

    If the very same work is under way, as after a double click, that job is given instead.
    """
    store.database.require_curator("start a job")
    folder = _jobs(store) / secrets.token_hex(8)
    job = Job(folder, kind, subject, title, _who(store), time.time(), arguments, writes)
    with _turns:
        for other in _active.values():
            if other.active and _does_the_same(other, job, files or {}):
                return replace(other)
        if len(_active) >= AT_ONCE + MOST_WAITING:
            raise CatalodeError(f"{MOST_WAITING} jobs are waiting, which is the limit. Try later.")
        if writes and writes in _being_written(store):
            raise CatalodeError(f'The job "{title}" has been started already.')
        try:
            folder.mkdir(parents=True)
            for name, content in (files or {}).items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
            job.save()
        except OSError as error:
            raise CatalodeError(
                f"Cannot write in {store.models_folder.name}, beside the store: {error.strerror}."
            ) from None
        _active[folder] = job
    threading.Thread(target=_see_through, args=[store.path, job], daemon=True).start()
    for old in [it for it in listed(store) if not it.active][KEPT:]:
        shutil.rmtree(old.folder, ignore_errors=True)
    return replace(job)


def _does_the_same(other: Job, job: Job, files: Mapping[str, bytes]) -> bool:
    work = attrgetter("folder.parent", "kind", "subject", "arguments")
    return work(other) == work(job) and all(
        (other.folder / name).read_bytes() == content for name, content in files.items()
    )


def next_name(store: Store, task: str) -> str:
    """A name for a new model of this task, which nothing has or is about to have."""
    with _turns:
        taken = _being_written(store)
    names = (f"{task}-{number}" for number in count(1))
    return next(it for it in names if it not in taken and not (store.models_folder / it).exists())


def listed(store: Store, kind: str | None = None, subject: str | None = None) -> list[Job]:
    """The newest first."""
    found = filter(None, map(now, _jobs(store).glob("*")))
    wanted = (it for it in found if kind in (None, it.kind) and subject in (None, it.subject))
    return sorted(wanted, key=lambda it: it.time, reverse=True)


def now(folder: Path) -> Job | None:
    """The job of that folder as it stands, unless it has been removed."""
    with _turns:
        if folder in _active:
            return replace(_active[folder])
    try:
        job = Job.read(folder)
    except (OSError, ValueError, TypeError):
        return None
    return replace(job, state="failed", message=_STOPPED) if job.active else job


def cancel(store: Store, job: Job) -> None:
    store.database.require_curator("cancel a job")
    _stop(job.folder, "cancelled", f"{_who(store)} cancelled it.")
    with _turns:
        _turns.wait_for(lambda: job.folder not in _active)


def remove(store: Store, job: Job) -> None:
    """Forget a job, and any result in its own folder."""
    cancel(store, job)
    shutil.rmtree(job.folder, ignore_errors=True)


def remove_all(store: Store, subject: str) -> None:
    for job in listed(store, subject=subject):
        remove(store, job)


def _see_through(path: Path, job: Job) -> None:
    try:
        _run(path, job)
    except OSError as error:
        job.state, job.message = "failed", f"Its process could not be started: {error.strerror}."
    finally:
        shelf = job.folder.parent.parent
        for draft in shelf.glob(".*.draft"):
            if draft.name.rsplit(".", 2)[0] == f".{job.writes}":
                shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            job.save()
        with _turns:
            del _active[job.folder]
            _turns.notify_all()


def _run(path: Path, job: Job) -> None:
    with _turns:
        _turns.wait_for(lambda: not job.active or job.folder in list(_active)[:AT_ONCE])
        if not job.active:
            return
        child = process.launch(path, job.folder)
        job.state, _processes[job.folder] = "running", child.pid
    if job.kind in _SEARCHES:
        threading.Thread(target=_hold_to_limits, args=[job], daemon=True).start()
    outcome: dict[str, Any] = {}
    with child:
        assert child.stdout
        for line in child.stdout:
            if not line.endswith(b"\n") or "state" in (outcome := json.loads(line)):
                break
            job.step = Step(*outcome["step"])
        with _turns:
            del _processes[job.folder]
        if "state" not in outcome:
            child.wait()
        process.end(child.pid)

    with _turns:
        if "state" in outcome:
            job.message = without_folders(outcome["message"], path)
            job.notes = [without_folders(it, path) for it in outcome["notes"]]
            job.state = outcome["state"]
        elif job.active:
            job.state, job.message = "failed", process.cause_of_death(child.returncode)


def _hold_to_limits(job: Job) -> None:
    """A space is its author's own TOML and SQL, and can ask for any amount of work."""
    began = time.monotonic()
    while pid := _processes.get(job.folder):
        if excess := process.excess(pid, time.monotonic() - began):
            _stop(job.folder, "failed", excess)
        time.sleep(_WATCH_SECONDS)


def _stop(folder: Path, state: State, message: str) -> None:
    with _turns:
        if (live := _active.get(folder)) and live.active:
            live.state, live.message = state, message
            if folder in _processes:
                process.end(_processes[folder])
            _turns.notify_all()


def _who(store: Store) -> str:
    return store.user.name if store.user else own_name()


def _jobs(store: Store) -> Path:
    return store.models_folder / ".jobs"


def _being_written(store: Store) -> set[str | None]:
    return {it.writes for it in _active.values() if it.folder.parent == _jobs(store)}

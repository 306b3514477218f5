import subprocess
import sys
import time

import psutil
import pytest

import catalode
from catalode.util import limits
from catalode.workbench.jobs import process, runner

# In place of a long job: a process with a worker of its own, whose number it reports as a step.
BUSY = """
import subprocess, sys
from catalode.util.progress import track
from catalode.workbench.jobs import worker

def train(store, job):
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    for _ in track([0], "Waiting", helper.pid):
        helper.wait()

worker.KINDS.update(train=train, screen=train)
worker.catalode.open = lambda *_: None
worker.main(*map(worker.Path, sys.argv[1:]))
"""


@pytest.fixture
def store(tmp_path):
    """Not the served one."""
    return catalode.open(tmp_path / "test.duckdb")


@pytest.fixture
def busy(monkeypatch):
    monkeypatch.setattr(process, "WORKER", ["-c", BUSY])


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def family(job):
    """The job's process and its worker, once both run."""
    helper = psutil.Process(until(lambda: runner.now(job.folder).step).total)
    return helper.parent(), helper


def ended(processes):
    def alive(it):
        try:
            return it.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return until(lambda: not any(map(alive, processes)))


def outcome(job):
    until(lambda: not runner.now(job.folder).active)
    return runner.now(job.folder)


def test_jobs_take_turns_and_end_with_their_workers(store, busy, monkeypatch):
    monkeypatch.setattr(runner, "AT_ONCE", 1)
    monkeypatch.setattr(runner, "MOST_WAITING", 2)
    first, second, third = (
        runner.start(store, "train", "t", "", {"seed": n}, runner.next_name(store, "t"))
        for n in range(3)
    )
    assert runner.start(store, "train", "t", "", {"seed": 1}, "t-4").id == second.id
    assert third.writes == "t-3"
    with pytest.raises(catalode.CatalodeError, match="2 jobs are waiting"):
        runner.start(store, "train", "t", "", {})
    running = family(first)
    assert runner.now(second.folder).state == "waiting"
    runner.cancel(store, third)
    runner.cancel(store, first)
    assert ended(running)

    running = family(second)
    running[0].kill()
    assert "ran out of memory" in outcome(second).message
    assert ended(running)
    assert [it.state for it in runner.listed(store)] == ["cancelled", "failed", "cancelled"]


@pytest.mark.parametrize(("limit", "said"), [("SECONDS", "minutes"), ("MEMORY_SHARE", "memory")])
def test_a_search_is_ended_at_its_limits(store, busy, monkeypatch, limit, said):
    job = runner.start(store, "screen", "t", "", {})
    running = family(job)
    monkeypatch.setattr(limits, f"SEARCH_{limit}", 0)
    assert f"{said}, the limit" in outcome(job).message
    assert ended(running)


def test_a_killed_server_leaves_no_process_and_its_job_says_so(store):
    script = f"""
import sys, time, catalode
from catalode.workbench.jobs import process, runner
process.WORKER = ["-c", {BUSY!r}]
job = runner.start(catalode.open(sys.argv[1]), "train", "t", "", {{}})
while not (step := runner.now(job.folder).step):
    time.sleep(0.02)
print(step.total, flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", script, store.path], stdout=subprocess.PIPE) as it:
        helper = psutil.Process(int(it.stdout.readline()))
        running = helper.parent(), helper
        it.kill()
    assert ended(running)
    [job] = runner.listed(store)
    assert job.state == "failed" and "server stopped" in job.message


def test_a_refusal_is_told_without_the_servers_path_and_a_reader_starts_nothing(store):
    job = outcome(runner.start(store, "suggest", "none", "", {}))
    assert job.state == "failed" and "There is no store at test.duckdb" in job.message
    reader = catalode.open(store.path, catalode.User("ada", "reader"))
    for deed in (runner.cancel, runner.remove):
        with pytest.raises(catalode.Forbidden):
            deed(reader, job)
    with pytest.raises(catalode.Forbidden):
        runner.start(reader, "train", "t", "", {})
    assert len(runner.listed(reader)) == 1

"""A scheduler and two worker processes on loopback."""

import os
import signal

import pytest

from catalode.errors import CatalodeError
from catalode.ml.cluster import on_cluster
from catalode.ml.search import checkpoint, problem
from catalode.ml.search.screening import screen

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


class NoRestart(distributed.Nanny):
    async def _on_worker_exit(self, exitcode):
        await self.close()


@pytest.mark.filterwarnings("ignore")
def test_results_are_those_of_one_machine_though_a_worker_is_killed(toy, model, space, monkeypatch):
    space["vary"]["time_h"]["step"] = 0.05
    evolving = {"strategy": "genetic", "restarts": 13, "evaluations": 520}
    alone, evolved = screen(model, space), screen(model, space, **evolving)
    merge, killed = checkpoint.Progress.merged, []

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, worker_class=NoRestart, **LOOPBACK
    ) as cluster:

        def merge_and_kill(self, *arguments):
            if not killed:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)
            return merge(self, *arguments)

        with on_cluster(cluster.scheduler_address):
            assert toy.train("toy").scores == model.scores
            monkeypatch.setattr(checkpoint.Progress, "merged", merge_and_kill)
            monkeypatch.setattr(problem, "_ROWS_AT_ONCE", 512)
            assert screen(model, space).candidates.equals(alone.candidates)
            assert screen(model, space, **evolving).candidates.equals(evolved.candidates)
        assert cluster.scheduler.n_tasks > 10 and len(cluster.scheduler.workers) == 1


@pytest.mark.filterwarnings("ignore")
def test_a_scheduler_with_no_workers_and_a_faulty_address_are_explained(monkeypatch):
    monkeypatch.setattr("catalode.ml.cluster._PATIENCE_S", 2)
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        pytest.raises(CatalodeError, match="No worker has joined"),
        on_cluster(cluster.scheduler_address),
    ):
        pass
    with pytest.raises(CatalodeError, match="No Dask scheduler"), on_cluster("tcp://127.0.0.1:x"):
        pass

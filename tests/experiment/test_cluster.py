"""A real Dask scheduler with two worker processes, on this machine."""

import os
import signal

import pytest

import haulwise

distributed = pytest.importorskip("distributed")

SCRIPT = """
import haulwise

def farthest(picture, mine, request):
    return request.candidates[-1]

@haulwise.dispatcher(params={"shovel": 1})
def fixed(picture, mine, request, params, memory):
    return int(params.shovel)
"""


@pytest.fixture(scope="module")
def cluster():
    haulwise.run("mine-a", runs=1)  # so that the workers find it compiled
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        yield cluster


def test_users_own_policies_run_on_a_cluster(cluster, tmp_path):
    (script := tmp_path / "own.py").write_text(SCRIPT)
    policies = [f"{script}:farthest", f"{script}:fixed:shovel=2", "lp"]
    there = haulwise.run("mine-a", policies, runs=4, cluster=cluster.scheduler_address)
    assert there.to_dict() == haulwise.run("mine-a", policies, runs=4).to_dict()


def test_results_are_the_same_when_a_worker_is_killed_midway(cluster):
    victims = [next(iter(cluster.workers.values())).pid]

    def kill(share):
        if share > 0.2 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    sweep = {"policies": ["static", "corrected"], "settings": {"telemetry.lag": [0, 5, 15]}, "runs": 1500}
    there = haulwise.run("mine-a", **sweep, cluster=cluster.scheduler_address, progress=kill)
    assert not victims
    assert there.runs.equals(haulwise.run("mine-a", **sweep).runs)

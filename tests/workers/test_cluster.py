"""A real Dask scheduler with two worker processes, on this machine."""

import os
import signal
from importlib import import_module

import pytest
from mines import two_shovels

import haulwise

pytestmark = pytest.mark.slow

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


def test_levers_are_the_same_on_a_cluster(cluster):
    mine, options = two_shovels(4, cv=0.2), {"runs": 4, "policy": "static"}
    there = haulwise.levers(mine, cluster=cluster.scheduler_address, **options)
    assert there.to_dict() == haulwise.levers(mine, jobs=1, **options).to_dict()


def test_a_schedule_is_planned_alike_on_a_cluster(cluster, tmp_path):
    (schedule := tmp_path / "schedule.csv").write_text("source,destination,2027 (Mt),2028 (Mt)\nA,crusher,3,5")
    there = haulwise.plan(two_shovels(), schedule=schedule, runs=2, cluster=cluster.scheduler_address)
    assert there.to_dict() == haulwise.plan(two_shovels(), schedule=schedule, runs=2).to_dict()


def test_a_freight_schedule_s_risk_is_the_same_on_a_cluster(cluster):
    settings = {"shipments.per_day": 3}
    there = haulwise.plan("alaska", settings, runs=3, cluster=cluster.scheduler_address)
    assert there.tables["Risk"].equals(haulwise.plan("alaska", settings, runs=3).tables["Risk"])


HELPED = """
import haulwise
import helpers

def early(picture, mine, request):
    return helpers.choice()

def late(picture, mine, request):
    from other import SHOVEL
    return SHOVEL
"""
HELPERS = "import functools, threading\nLOCK = threading.Lock()\n@functools.cache\ndef choice():\n    return {}\n"


def test_workers_use_helper_modules_as_they_now_are(cluster, tmp_path, monkeypatch):
    (script := tmp_path / "rules.py").write_text(HELPED)
    monkeypatch.syspath_prepend(tmp_path)
    for shovel in (0, 1):
        (tmp_path / "helpers.py").write_text(HELPERS.format(shovel))
        (tmp_path / "other.py").write_text(f"SHOVEL = {shovel}")
        (tmp_path / f"imported{shovel}.py").write_text(f"def pick(picture, mine, request):\n    return {shovel}")
        policies = [f"{script}:early", f"{script}:late", import_module(f"imported{shovel}").pick]
        runs = haulwise.run(two_shovels(), policies, runs=1, cluster=cluster.scheduler_address).runs
        assert (runs["loads.B"] > 0).to_list() == [shovel == 1] * 3


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("haulwise.workers.cluster.SOURCE_STAMP", "after git pull")
    with pytest.raises(haulwise.InputError, match="not running the same Haulwise"):
        haulwise.run("mine-a", "static", runs=1, cluster=cluster.scheduler_address)


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_a_lost_cluster_is_reported_and_finished_runs_are_kept(lost, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("haulwise.workers.cluster.NEXT_WORKER_WAIT", 0.1)
    monkeypatch.setattr("haulwise.workers.cluster.COUNT_EVERY", 0.1)
    sweep = {"policies": "static", "settings": {"telemetry.lag": range(12)}, "runs": 2, "checkpoint": tmp_path}
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    impatient = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "0.5s"})
    with impatient, distributed.LocalCluster(**options, processes=False, protocol="tcp://") as small:

        def lose(share):
            small.sync((small.scheduler if lost == "scheduler" else small.workers[0]).close)

        with pytest.raises(haulwise.InputError, match=lost):
            haulwise.run("mine-a", **sweep, cluster=small.scheduler_address, progress=lose)
    haulwise.run("mine-a", **sweep)
    assert "Resuming" in capsys.readouterr().err


def test_results_are_the_same_when_a_worker_is_killed_midway(cluster):
    victims = [next(iter(cluster.workers.values())).pid]

    def kill(share):
        if share > 0.2 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    sweep = {"policies": ["static", "corrected"], "settings": {"telemetry.lag": [0, 5, 15]}, "runs": 1500}
    there = haulwise.run("mine-a", **sweep, cluster=cluster.scheduler_address, progress=kill)
    assert not victims
    assert there.runs.equals(haulwise.run("mine-a", **sweep).runs)

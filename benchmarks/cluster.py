"""What a task costs a worker, and what it costs the client and scheduler, which every task passes through.

The client is timed on shifts of one minute. They send as much back as whole ones, so it is never left waiting.
"""

import pickle
import time

from distributed import LocalCluster

import haulwise
from haulwise.experiment.parts import simulate_part

CASES = [("mine-a", "corrected"), ("mine-a", "predictive"), ("mine-b", "predictive")]
TASKS = 200


def one_task(scenario, policy):
    experiment = haulwise.run(scenario, [policy], runs=1).experiment
    (series,) = experiment.series
    size = experiment.world.batch_size(series.trial.scenario, series.policy)
    start = time.process_time()
    return simulate_part(series.simulate, ["tph"], 0, range(size)), time.process_time() - start


def client_seconds(address):
    """For each task. The scheduler is in this process too."""
    brief = {"shift.length": 13, "shift.warm_up": 0, "fleets.AHT.refuel": {"between": [0, 1], "lasts": 1}}
    haulwise.run("mine-a", ["corrected"], brief, runs=2000, cluster=address)
    start = time.process_time()
    haulwise.run("mine-a", ["corrected"], brief, runs=TASKS * 1000, cluster=address)
    return (time.process_time() - start) / TASKS


if __name__ == "__main__":
    tasks = [one_task(*case) for case in CASES]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        client = client_seconds(cluster.scheduler_address)
    print(f"The client and scheduler take {1000 * client:.1f} ms a task.")
    print("| Scenario | Policy | Runs a task | kB back | Worker ms | Cores kept busy |\n" + "|---" * 6 + "|")
    for case, (part, worker) in zip(CASES, tasks, strict=True):
        figures = len(part.runs), len(pickle.dumps(part)) / 1000, 1000 * worker, worker / client
        print("|", " | ".join([*case, *(f"{value:,.0f}" for value in figures)]), "|")

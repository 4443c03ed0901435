"""What one task costs a worker, and what it costs the client and scheduler, which every task passes through."""

import pickle
import time

from distributed import LocalCluster

import haulwise
from haulwise.experiment.parts import simulate_part

CASES = [("mine-a", "corrected"), ("mine-a", "predictive")]
TASKS = 20

if __name__ == "__main__":
    print("| Scenario | Policy | Runs a task | kB out | kB back | Worker ms | Client ms | Cores kept busy |")
    print("|---" * 8 + "|")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        for scenario, policy in CASES:
            haulwise.run(scenario, [policy], runs=2000, cluster=cluster.scheduler_address)
            experiment = haulwise.run(scenario, [policy], runs=1).experiment
            (series,) = experiment.series
            size = experiment.world.batch_size(series.trial.scenario, series.policy)
            start = time.process_time()
            part = simulate_part(series.simulate, "tph", 0, range(size))
            worker, start = time.process_time() - start, time.process_time()
            haulwise.run(scenario, [policy], runs=TASKS * size, cluster=cluster.scheduler_address)
            client = (time.process_time() - start) / TASKS  # the scheduler is in this process too
            out, back = (len(pickle.dumps(each)) / 1000 for each in (series.simulate, part))
            figures = [f"{value:,.0f}" for value in (size, out, back, 1000 * worker, 1000 * client, worker / client)]
            print("|", " | ".join([scenario, policy, *figures]), "|")

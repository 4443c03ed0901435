"""The stopwatch that the benchmarks share."""

import time


def seconds_each(job, runs):
    """CPU seconds for each of the runs that `job(runs)` makes."""
    started = time.process_time()
    job(runs)
    return (time.process_time() - started) / runs

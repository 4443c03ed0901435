"""Times advice for 200 trucks under a steady feed, with the page open, and watches the service's memory.

python benchmarks/service_load.py --minutes 10

Messages go out on a fixed timetable and are timed from it, so a stall counts against every request that it holds up.
"""

import argparse
import asyncio
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from service_harness import WHAT_IF, Connection, Feed, service


async def steadily(port, path, message, rate, seconds, connections):
    """Gives each reply's milliseconds."""
    began, turns, times = time.perf_counter(), iter(range(int(rate * seconds))), []

    async def send(connection):
        for turn in turns:
            due = began + turn / rate
            await asyncio.sleep(due - time.perf_counter())
            if time.perf_counter() > began + seconds + 5:
                return
            await connection.call(path, message())
            times.append(1000 * (time.perf_counter() - due))

    await asyncio.gather(*(send(Connection(port)) for _ in range(connections)))
    return np.array(times)


async def forecast_without_rest(port, seconds):
    """Gives each one's milliseconds. A what-if is never answered from memory, so one is always being simulated."""
    connection, began, times = Connection(port), time.perf_counter(), []
    while (asked := time.perf_counter()) < began + seconds:
        await connection.call("/what-if", WHAT_IF)
        times.append(1000 * (time.perf_counter() - asked))
    return np.array(times)


async def watch(port, seconds):
    """Eleven readings of the service's megabytes and CPU seconds, where its system gives them."""
    connection, readings = Connection(port), []
    for step in range(11):
        await asyncio.sleep(seconds / 10 * (step > 0))
        text = (await connection.call("/metrics")).decode()
        figures = dict(re.findall(r"^process_(\w+) (\S+)$", text, re.MULTILINE))
        readings.append([float(figures.get(key, "nan")) for key in ("resident_memory_bytes", "cpu_seconds_total")])
    return np.array(readings) / [1e6, 1]


def waited_for_a_core(process):
    """Seconds, where the system tells. If there are many, the times say more of the machine than of the service."""
    figures = Path(f"/proc/{process.pid}/schedstat")
    return int(figures.read_text().split()[1]) / 1e9 if figures.exists() else np.nan


async def measure(port, asked):
    feed, seconds = Feed(), 60 * asked.minutes
    await Connection(port).call("/health")
    began = time.perf_counter()
    advice, batches, _, readings, forecasts = await asyncio.gather(
        steadily(port, "/advice", feed.question, asked.requests, seconds, 4),
        steadily(port, "/reports", lambda: feed.batch(asked.batch), asked.reports / asked.batch, seconds, 8),
        steadily(port, "/status", lambda: None, 1, seconds, 1),
        watch(port, seconds),
        forecast_without_rest(port, seconds if asked.forecasts else 0),
    )
    took = time.perf_counter() - began
    print(f"{len(batches) * asked.batch / took:,.0f} reports a second, in batches of {asked.batch}, for {took:.0f} s")
    for name, times in (("advice", advice), ("batches", batches)):
        figures = ", ".join(f"p{p} {np.percentile(times, p):.1f}" for p in (50, 90, 99, 100))
        print(f"{len(times):,} {name}, in ms: {figures}")
    if asked.forecasts:
        print(f"{len(forecasts)} what-ifs, each with its forecast: {np.median(forecasts):,.0f} ms at the median")
    print("p99 of advice in each tenth:", *(f"{np.percentile(part, 99):.1f}" for part in np.array_split(advice, 10)))
    print("memory after each tenth, in MB:", *(f"{mb:.1f}" for mb in readings[:, 0]))
    print(f"the service used {np.ptp(readings[:, 1]) / took:.0%} of a core")
    if hasattr(os, "getloadavg"):
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--reports", type=float, default=2000, help="a second")
    parser.add_argument("--batch", type=int, default=50, help="reports in each")
    parser.add_argument("--requests", type=float, default=23, help="for advice, a second")
    parser.add_argument("--policy", default="predictive")
    parser.add_argument("--forecasts", action="store_true", help="keep one running all the time")
    asked = parser.parse_args()
    keep_days = asked.minutes / 2 / 1440  # so that the second half also prunes
    with (
        tempfile.TemporaryDirectory() as folder,
        service(Path(folder), "-p", asked.policy, "--keep-days", str(keep_days)) as (process, port),
    ):
        before = waited_for_a_core(process)
        asyncio.run(measure(port, asked))
        print(f"other work kept it waiting for a core for {waited_for_a_core(process) - before:.1f} s")


if __name__ == "__main__":
    main()

"""Where the work is done: this machine's threads, or a Dask cluster."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

from haulwise.errors import InputError, require_extra

MAX_JOBS = 1024
AHEAD = 4  # parcels of tasks for each thread
PARCEL = 10  # tasks; a cluster's client and scheduler have work to do for each parcel
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Callable[[], Any]], Any]  # gives a future
    count: Callable[[], int]  # a cluster may grow
    most_at_once: int = 1  # tasks that may travel together

    def map(self, tasks: Iterable[Callable[[], Outcome]]) -> Iterator[Outcome]:
        """Outcomes in order. Only a few tasks run ahead, so memory stays flat however many there are."""
        waiting, ahead = deque(tasks), deque[Any]()
        while waiting or ahead:
            while waiting and len(ahead) <= AHEAD * self.count():
                # Parcels shrink towards the end, so that all workers finish together.
                size = max(1, min(self.most_at_once, len(waiting) // (AHEAD * self.count())))
                ahead.append(self.submit(partial(_in_turn, [waiting.popleft() for _ in range(size)])))
            yield from ahead.popleft().result()


def _in_turn(tasks: list[Callable[[], Outcome]]) -> list[Outcome]:
    return [task() for task in tasks]


@contextmanager
def workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}.")
    with _on_cluster(cluster) if cluster else _on_threads(jobs or os.cpu_count() or 1) as pool:
        yield pool


@contextmanager
def _on_threads(count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(pool.submit, lambda: count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(address: str) -> Iterator[Workers]:
    require_extra("cluster", "distributed", "A cluster")
    from distributed import Client

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Start one with: dask scheduler") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start one with: dask worker {address}") from None

        @lru_cache(maxsize=1)
        def threads(period: float) -> int:
            return max(1, client.scheduler_info(n_workers=0)["total_threads"])

        yield Workers(lambda task: client.submit(task, pure=False), lambda: threads(time.monotonic() // 5), PARCEL)

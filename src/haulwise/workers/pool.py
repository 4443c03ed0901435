"""Where the work is done: this machine's threads, or a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from haulwise.errors import InputError, require_extra
from haulwise.workers.threads import Threads, wait_for

MAX_JOBS = 1024
AHEAD = 4  # parcels of tasks for each thread
PARCEL = 10  # tasks; a cluster's client and scheduler have work to do for each parcel
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Callable[[], Any]], Any]  # gives a future
    outcome: Callable[[Any], Any]  # waits for one
    count: Callable[[], int]  # a cluster may grow
    most_at_once: int = 1  # tasks that may travel together

    def map(self, tasks: Iterable[Callable[[], Outcome]]) -> Iterator[Outcome]:
        """Outcomes in order. Only a few tasks run ahead, so memory stays flat however many there are."""
        waiting = deque(tasks)
        ahead: deque[Any] = deque()  # the futures of parcels that have been sent
        while waiting or ahead:
            while waiting and len(ahead) <= AHEAD * self.count():
                # Parcels shrink towards the end, so that all workers finish together.
                size = max(1, min(self.most_at_once, len(waiting) // (AHEAD * self.count())))
                ahead.append(self.submit(partial(_in_turn, [waiting.popleft() for _ in range(size)])))
            yield from self.outcome(ahead.popleft())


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
    with Threads(count) as threads:
        yield Workers(threads.submit, wait_for, lambda: count)


@contextmanager
def _on_cluster(address: str) -> Iterator[Workers]:
    require_extra("cluster", "distributed", "A cluster")
    from haulwise.workers.cluster import connected

    with connected(address) as cluster:
        yield Workers(cluster.submit, cluster.outcome, lambda: max(1, cluster.threads()), PARCEL)

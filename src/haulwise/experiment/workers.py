"""Where the work is done: this machine's threads, or a Dask cluster."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from haulwise.errors import InputError, require_extra

MAX_JOBS = 1024
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Callable[[], Any]], Any]  # gives a future
    count: Callable[[], int]  # a cluster may grow

    def map(self, tasks: Iterable[Callable[[], Outcome]]) -> Iterator[Outcome]:
        """Outcomes in order. Only a few tasks run ahead, so memory stays flat however many there are."""
        ahead: deque[Any] = deque()
        for task in tasks:
            ahead.append(self.submit(task))
            if len(ahead) > 4 * self.count():
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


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

        yield Workers(lambda task: client.submit(task, pure=False), lambda: threads(time.monotonic() // 5))

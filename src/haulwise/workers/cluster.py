"""Hands tasks to a Dask cluster, and notices when it can no longer finish them."""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError

from haulwise.errors import InputError
from haulwise.policies.own_code.packing import packer
from haulwise.release import SOURCE_STAMP
from haulwise.workers.threads import POLL_SECONDS

FIRST_WORKER_WAIT = 60.0  # seconds
NEXT_WORKER_WAIT = 30.0  # once the last has gone; a worker that crashed is usually started again well within it
SCHEDULER_WAIT = 10.0  # to connect
SILENCE = 30.0  # after which a scheduler is taken to be gone, though its connection was never closed
COUNT_EVERY = 2.0


class Cluster:
    def __init__(self, client: Client, address: str, pack: Callable[[Any], bytes]) -> None:
        self._client, self._address, self._pack = client, address, pack
        self._threads, self._counted_at = 0, -COUNT_EVERY

        def unpack_and_run(stamp: str, packed: bytes) -> Any:
            """Gives the outcome in a tuple, or None on a worker that has another Haulwise.

            It is nested so that it travels whole, and needs nothing from such a worker.
            """
            try:
                from haulwise import release
            except ImportError:
                return None
            if stamp != release.SOURCE_STAMP:
                return None
            task = pickle.loads(packed)
            return (task(),)

        self._unpack_and_run = unpack_and_run

    def submit(self, task: Callable[[], Any]) -> Any:
        packed = self._pack(task)
        with self._needing_the_scheduler():
            return self._client.submit(self._unpack_and_run, SOURCE_STAMP, packed, pure=False)

    def outcome(self, future: Any) -> Any:
        while True:
            try:
                with self._needing_the_scheduler():
                    failure = future.exception(timeout=POLL_SECONDS)
                    outcome = None if failure else future.result()
                break
            except TimeoutError:
                self.await_workers(NEXT_WORKER_WAIT, "The cluster has lost its last worker")
        if isinstance(failure, KilledWorker):
            raise InputError(
                "The cluster gave up on a task, since each worker that it was given to died. "
                "The workers' logs say why; they may be short of memory."
            )
        if failure:
            raise failure
        if outcome is None:
            raise InputError(
                "A worker of the cluster is not running the same Haulwise as this machine. "
                "Install this very commit on every machine, and start the workers again."
            )
        return outcome[0]

    def threads(self) -> int:
        """Of all workers. The count may be a few seconds old."""
        if time.monotonic() - self._counted_at > COUNT_EVERY:
            self._threads, self._counted_at = self._count_threads(), time.monotonic()
        return self._threads

    def _count_threads(self) -> int:
        """The client's own way to ask has no time limit, and goes on trying a scheduler that has gone."""
        with self._needing_the_scheduler():
            question = self._client.scheduler.identity(n_workers=0)
            answer = asyncio.run_coroutine_threadsafe(question, self._client.loop.asyncio_loop)  # type: ignore[union-attr]
            deadline = time.monotonic() + SILENCE
            while not wait([answer], POLL_SECONDS).done:
                if self._client.status != "running" or time.monotonic() > deadline:
                    answer.cancel()
                    raise ConnectionError
            if answer.exception():
                raise ConnectionError
            return answer.result()["total_threads"]

    def await_workers(self, seconds: float, problem: str) -> None:
        if self.threads():
            return
        print(f"{problem}. Waiting up to {seconds:g} seconds for one to join.", file=sys.stderr, flush=True)
        deadline = time.monotonic() + seconds
        while not self.threads():
            if time.monotonic() > deadline:
                raise InputError(f"{problem}. Start one with: dask worker {self._address}")
            time.sleep(POLL_SECONDS)

    @contextmanager
    def _needing_the_scheduler(self) -> Iterator[None]:
        lost = InputError(f"The Dask scheduler at {self._address} has stopped answering. Start it again.")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except TimeoutError:
            raise
        except (CancelledError, ClosedClientError, OSError):
            raise lost from None
        except Exception:
            if self._client.status != "running":
                raise lost from None
            raise


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        client = Client(address, timeout=SCHEDULER_WAIT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Start one with: dask scheduler") from None
    # Dask logs a traceback for each thing that a lost connection breaks.
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with packer() as pack:
            cluster = Cluster(client, address, pack)
            cluster.await_workers(FIRST_WORKER_WAIT, "The cluster has no workers")
            yield cluster
    finally:
        with suppress(Exception):
            client.close(timeout=1)
        log.setLevel(level)

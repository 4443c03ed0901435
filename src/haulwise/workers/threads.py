"""Threads that nobody has to wait for, so that Ctrl-C is obeyed whatever they are running.

The standard library's pool waits for its threads when it is shut down, and again when Python exits.
"""

import atexit
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, Self, TypeVar

POLL_SECONDS = 0.2  # waits are made in steps this long, since on Windows Ctrl-C does not end one
LAST_WAIT = 0.5  # seconds, at exit, for the threads that Ctrl-C left running
Outcome = TypeVar("Outcome")


class Abandoned(BaseException):
    """Ends a task whose result nobody wants any more."""


class _ThisThread(threading.local):
    pool: "Threads | None" = None


_THIS_THREAD = _ThisThread()


def stop_if_abandoned() -> None:
    """For long loops in Python to call, so that they do not run on in the background."""
    if _THIS_THREAD.pool and _THIS_THREAD.pool.closed:
        raise Abandoned


class Threads:
    def __init__(self, count: int) -> None:
        self.closed = False
        self.interrupted = False  # by Ctrl-C
        self._count = count
        self._started = 0
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future] | None] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, *_: Any) -> None:
        self.interrupted = kind is KeyboardInterrupt
        self.closed = True
        for _thread in range(self._started):
            self._tasks.put(None)  # tells one thread to end

    def submit(self, task: Callable[[], Outcome]) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        self._tasks.put((task, future))
        if self._started < self._count:
            self._started += 1
            threading.Thread(target=self._work, daemon=True).start()
        return future

    def _work(self) -> None:
        _THIS_THREAD.pool = self
        _WORKING[threading.current_thread()] = self
        while (job := self._tasks.get()) and not self.closed:
            task, future = job
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
        del _WORKING[threading.current_thread()]


_WORKING: dict[threading.Thread, Threads] = {}


@atexit.register
def _let_threads_finish() -> None:
    """One that comes back from a solver while Python is shutting down can abort the process."""
    deadline = time.monotonic() + LAST_WAIT
    for thread, pool in _WORKING.copy().items():
        while pool.closed and thread.is_alive():
            if pool.interrupted and time.monotonic() > deadline:
                break
            thread.join(POLL_SECONDS / 4)


def wait_for(future: Future[Outcome]) -> Outcome:
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()


def interruptibly(task: Callable[[], Outcome]) -> Outcome:
    """Python attends to Ctrl-C only between its own steps, so a long compiled call must be made by another thread."""
    with Threads(1) as threads:
        return wait_for(threads.submit(partial(copy_context().run, task)))

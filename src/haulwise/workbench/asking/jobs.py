"""Hands the questions to the worker, one at a time."""

import json
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.workbench.asking.answers import INPUTS, read_answer, write_answer
from haulwise.workbench.asking.catalogue import FITTING
from haulwise.workbench.asking.worker import NEWS
from haulwise.workbench.project import Project

MOST_WAITING = 20


@dataclass
class Job:
    folder: Path
    began: float | None = None  # when the worker was given it
    share: float = 0  # that is done
    said: str = ""  # the last that the worker printed, such as that it is compiling
    cancelled: bool = False


class Jobs:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._queue: deque[Job] = deque()  # the first is being worked on
        self._change = threading.Condition()
        self._closed = False
        self._worker = _start_worker()
        threading.Thread(target=self._serve, daemon=True).start()

    def check_room(self) -> None:
        if len(self._queue) >= MOST_WAITING:
            raise InputError(f"{MOST_WAITING} questions are waiting already. Let some finish, or cancel them.")

    def add(self, folder: Path) -> None:
        with self._change:
            self._queue.append(Job(folder))
            self._change.notify()

    def progress(self) -> dict[str, dict[str, Any]]:
        """By the name of each answer that is still to come."""
        with self._change:
            return {
                job.folder.name: {
                    "ahead": ahead,
                    "share": job.share,
                    "said": job.said,
                    "seconds": time.monotonic() - job.began if job.began else 0,
                }
                for ahead, job in enumerate(self._queue)
            }

    def cancel(self, name: str) -> None:
        with self._change:
            for job in [job for job in self._queue if job.folder.name == name]:
                job.cancelled = True
                if job.began:
                    self._worker.kill()
                else:
                    self._record(job, {"status": "cancelled"})

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._worker.kill()
            self._change.notify()

    def _serve(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._queue or self._closed)
                if self._closed:
                    return
                job = self._queue[0]
                job.began = time.monotonic()
            outcome = self._follow(job)
            with self._change:
                if self._closed:
                    return
                if outcome is None or job.cancelled:
                    self._worker.kill()
                    self._worker.wait()
                    self._worker = _start_worker()
                stopped = {"status": "failed", "text": f"The work stopped unexpectedly. {job.said}"}
                self._record(job, outcome or ({"status": "cancelled"} if job.cancelled else stopped))

    def _follow(self, job: Job) -> dict[str, Any] | None:
        """None if the worker ends first."""
        assert self._worker.stdin and self._worker.stdout
        with suppress(OSError):
            print(json.dumps(str(job.folder)), file=self._worker.stdin, flush=True)
        for line in self._worker.stdout:
            if not line.startswith(NEWS):
                job.said = line.strip() or job.said
            elif "status" in (news := json.loads(line.removeprefix(NEWS))):
                return news
            else:
                job.share, job.said = news["share"], ""
        return None

    def _record(self, job: Job, outcome: dict[str, Any]) -> None:
        try:
            answer = read_answer(job.folder).model_copy(update=outcome)
            answer.seconds = job.began and round(time.monotonic() - job.began, 1)
            if answer.status == "done" and answer.question == FITTING.name:
                answer.scenario = self.project.adopt(job.folder / INPUTS / answer.scenario, answer.scenario).name
            write_answer(job.folder, answer)
        except (InputError, OSError) as error:  # the page then shows it as cut short
            print(error, file=sys.stderr)
        finally:
            self._queue.remove(job)


def _start_worker() -> "subprocess.Popen[str]":
    # With -P, Python does not look for modules in the working folder, which may be the project's.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "haulwise.workbench.asking.worker"]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    )

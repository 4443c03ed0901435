import re
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

pytest.importorskip("fastapi_offline")

import httpx
from fastapi.testclient import TestClient

import haulwise
from haulwise.live import app
from haulwise.live.checkpoint import state_of
from haulwise.live.clock import Clock
from haulwise.live.service import Limits, Service

START = datetime(2026, 3, 2, 6, tzinfo=UTC).timestamp()


class Room:
    """A service in this process, whose clock the test moves. Times are minutes after START."""

    start = START

    def __init__(self, journal, scenario="mine-a", policy="predictive", settings=None, token=None, at=0, **limits):
        self.advisor = haulwise.Advisor(scenario, policy, settings)
        self.service = Service(self.advisor, journal, Clock("replay", START + 60 * at), START, Limits(**limits))
        self.client = TestClient(app.application(self.service, token), base_url="http://localhost:8000")
        self.asked = 0

    def at(self, minute):
        self.service.clock.reach(START + 60 * minute)
        return self

    def post(self, path, **body):
        return self.client.post(path, json=body)

    def report(self, unit, state, minute, station=None, **more):
        return {"unit": unit, "state": state, "time": START + 60 * minute, "station": station, **more}

    def tell(self, *report, **more):
        return self.post("/reports", reports=[self.report(*report, **more)]).raise_for_status().json()

    def ask(self, truck, **more):
        self.asked += 1
        return self.post("/advice", **{"id": f"q{self.asked}", "truck": truck} | more).raise_for_status().json()

    def state(self):
        """The picture and the dispatcher's memory, field by field."""
        return {key: array.tolist() for key, array in state_of(self.advisor).items()}

    def crash(self):
        self.service.store.close()


@pytest.fixture
def room(tmp_path):
    rooms = []

    def open_room(*arguments, journal="journal.db", **keywords):
        rooms.append(Room(tmp_path / journal, *arguments, **keywords))
        return rooms[-1]

    yield open_room
    for each in rooms:
        each.crash()


@pytest.fixture
def launch(tmp_path):
    """Runs `haulwise serve` on a free port of 127.0.0.1, and gives its process and a client."""
    with ExitStack() as stack:

        def start(*arguments, port=0):
            command = [sys.executable, "-m", "haulwise", "serve", *arguments, "--port", str(port)]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            said = ""
            while not (found := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            return process, stack.enter_context(httpx.Client(base_url=found[0], timeout=30, trust_env=False))

        yield start

import re
import subprocess
import sys
import time

import httpx
import pytest
from fastapi.testclient import TestClient

from haulwise.workbench.app import application
from haulwise.workbench.project import Project


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def client(folder):
    """A workbench with no worker, for all but answers."""
    return TestClient(application(Project(folder), jobs=None), base_url="http://127.0.0.1")


class Running:
    """The command, in a process of its own."""

    def __init__(self, folder):
        command = [sys.executable, "-P", "-m", "haulwise", "open", "--port", "0", "--no-browser"]
        self.process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)
        self.address = re.search(r"http\S+", self.process.stderr.readline())[0]
        self.http = httpx.Client(base_url=f"{self.address}/api", timeout=120)

    def post(self, path, **body):
        response = self.http.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, scenario, question, **values):
        return self.post("/answers", scenario=scenario, question=question, values=values)["name"]

    def answer(self, name):
        return next(each for each in self.http.get("/answers").json() if each["name"] == name)

    def wait(self, name, until=lambda answer: not answer["progress"]):
        for _ in range(3000):
            if until(answer := self.answer(name)):
                return answer
            time.sleep(0.1)
        raise TimeoutError(name)

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start(folder):
    started = []
    yield lambda: started.append(Running(folder)) or started[-1]
    for each in started:
        each.kill()

"""Times the workbench by the clock: its start, its replies while it works, and a new user's two journeys.

    python benchmarks/workbench.py FOLDER

FOLDER holds a mine's export. Each journey is in a new project, and makes the requests that the page would make.
A user's own reading and typing come on top. The first run after installing also compiles, so run it twice.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from haulwise.workbench.project import SUFFIXES

POLL = 0.2  # seconds


class Workbench:
    def __init__(self, address):
        self.http = httpx.Client(base_url=address, timeout=600)
        self.replies = []  # seconds for each request that was made while a question was being worked out

    def call(self, method, path, **options):
        response = self.http.request(method, path, **options)
        if response.is_error:
            sys.exit(f"{path}: {response.text}")
        return response

    def post(self, path, **body):
        return self.call("POST", f"/api/{path}", json=body).json()

    def timed_get(self, path):
        began = time.perf_counter()
        reply = self.call("GET", f"/api/{path}").json()
        self.replies.append(time.perf_counter() - began)
        return reply

    def wait_for(self, name):
        while True:
            self.timed_get("project")
            answer = next(each for each in self.timed_get("answers") if each["name"] == name)
            if not answer["progress"]:
                break
            time.sleep(POLL)
        if answer["status"] != "done":
            sys.exit(answer["text"])
        self.call("GET", f"/api/answers/{name}/page.html")
        return answer

    def ask(self, scenario, question):
        self.call("GET", f"/api/scenarios/{scenario}")
        return self.wait_for(self.post("answers", scenario=scenario, question=question)["name"])


@contextmanager
def timed(what):
    began = time.perf_counter()
    yield
    print(f"{time.perf_counter() - began:7.1f} s  {what}")


@contextmanager
def new_workbench():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-m", "haulwise", "open", folder, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                with timed("  the workbench is up, with its first page"):
                    bench = Workbench(re.search(r"http\S+", process.stderr.readline())[0])
                    for path in ("/", "/api/project", "/api/examples"):
                        bench.call("GET", path)
                yield bench
            finally:
                process.terminate()


def from_nothing(bench):
    pit = bench.post("new-pit", tonnes="4000", km="1.8", lift="60")["name"]
    return bench.ask(pit, "trucks")


def from_an_export(bench, folder):
    with timed("  the files are added, and their columns shown"):
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES]
        files = [bench.call("PUT", f"/api/files/{path.name}", content=path.read_bytes()).json() for path in paths]
        tables = [file["name"] for file in files if file["kind"] == "table"]
        bench.post("exports/columns", files=tables)
    with timed("  the twin is fitted"):
        twin = bench.wait_for(bench.post("exports/twin", files=tables, name="Twin")["name"])["scenario"]
    with timed("  the dispatchers are compared"):
        return bench.ask(twin, "dispatcher")


def main(folder):
    journeys = {
        "from nothing to a quarry's truck count": from_nothing,
        "from the export to an answer": lambda bench: from_an_export(bench, folder),
    }
    for name, journey in journeys.items():
        with timed(name), new_workbench() as bench:
            answer = journey(bench)
        median, slowest = (1000 * summary(bench.replies) for summary in (statistics.median, max))
        print(f"Meanwhile {len(bench.replies)} requests took {median:.0f} ms as a median, and {slowest:.0f} at most.")
        print(answer["text"], end="\n\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

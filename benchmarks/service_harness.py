"""A 200-truck mine, a service of our own on 127.0.0.1, and a feed for it. The service benchmarks share these."""

import asyncio
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count

import tomli_w

TRUCKS = [f"T-{k:02}" for k in range(1, 201)]
SHOVELS = [f"S{k}" for k in range(1, 31)]
DUMPS = [f"D{k}" for k in range(1, 7)]
WHAT_IF = {"down": [{"unit": "S1"}]}
CYCLE = [
    *["travelling_empty"] * 4,
    "queuing_at_source",
    "loading",
    *["travelling_full"] * 4,
    "queuing_at_sink",
    "dumping",
]


def write_mine(folder):
    routes = {
        dump: {
            name: {"empty": 6 + (7 * s + 5 * d) % 9, "full": 8 + (7 * s + 5 * d) % 9} for s, name in enumerate(SHOVELS)
        }
        for d, dump in enumerate(DUMPS)
    }
    mine = {
        "kind": "haulage",
        "fleets": {"T": {"count": len(TRUCKS), "payload": 290}},
        "shovels": {name: {"spot": 1, "load": 2.5} for name in SHOVELS},
        "dumps": {name: {"bays": 3, "dump": 1.5} for name in DUMPS},
        "routes": routes,
    }
    (path := folder / "big.toml").write_text(tomli_w.dumps(mine), encoding="utf-8")
    return path


@contextmanager
def service(folder, *options):
    """Gives the process and its port."""
    command = [sys.executable, "-m", "haulwise", "serve", write_mine(folder), "--port", "0", *options]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"127\.0\.0\.1:(\d+)", said)):
                if not (line := process.stderr.readline()):
                    raise SystemExit(f"The service did not start:\n{said}")
                said += line
            yield process, int(found[1])
        finally:
            process.kill()


class Connection:
    """The least HTTP that will do, so that the load takes little of the machine that it measures."""

    def __init__(self, port):
        self.port, self.streams = port, None

    async def call(self, path, body=None):
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        data = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json"
        writer.write(f"{head}\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {reply.decode()}")
        return reply


class Feed:
    """Trucks spread round their cycles. Their reports are up to 20 s late, and so out of order."""

    def __init__(self):
        self.serials, self.ids = count(1), count(1)

    def batch(self, size):
        now, reports = time.time(), []
        for _ in range(size):
            serial = next(self.serials)
            truck = serial % len(TRUCKS)
            turn, step = divmod(int(now / 10) + truck, len(CYCLE))
            stations = SHOVELS if step < len(CYCLE) / 2 else DUMPS
            reports.append(
                {
                    "unit": TRUCKS[truck],
                    "state": CYCLE[step],
                    "time": now - 20 * (serial * 0.618034 % 1),
                    "station": stations[(truck + turn) % len(stations)],
                    "serial": serial,
                }
            )
        return {"reports": reports}

    def question(self):
        number = next(self.ids)
        loaded = number % 3 == 0
        stations = SHOVELS if loaded else DUMPS
        truck = TRUCKS[7 * number % len(TRUCKS)]
        return {"id": f"q{number}", "truck": truck, "loaded": loaded, "at": stations[number % len(stations)]}

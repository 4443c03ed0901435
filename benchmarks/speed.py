"""Times everything: each command on a usual input and on one ten times as large, the Python API, the engine
against its peers, the environments and the service. The commands' inputs are made here, and nothing was tuned on them.

    python benchmarks/speed.py [--notebook PATH] [--export FOLDER] [--north-pit PATH] [PART ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import engine
import numpy as np
import polars as pl
import psutil
import tomli_w

import haulwise
from haulwise.haulage.generate import random_mine

HERE = Path(__file__).parent
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

# {n} stands for the size, and is ten times larger in the second try.
COMMANDS = [
    ("--help", None),
    ("list", None),
    ("show mine-b", None),
    ("run mine-a --runs {n}", 10),
    ("run mine-a --lag 0,5,15 --runs {n} --report r.html", 100),
    ("run mine-a -p corrected --runs {n} --out r.parquet", 10_000),
    ("run mine-a --lag 0,5,15 --runs {n} --out r.xlsx", 100),
    ("run mine.toml -p predictive --runs 20 --set shift.count={n}", 6),
    ("run mine-b -p lp --runs {n} --events e.csv --replay r.html", 20),
    ("study mine-a --runs {n} --report r.html", 100),
    ("train mine.toml --method search --budget {n} --runs 50 -o p.json", 100),
    ("cycles mine.toml --runs {n} -o cycles-{n}.csv", 10),
    ("calibrate cycles-{n}.csv -o twin-{n}.toml", 10),
    ("show twin-{n}.toml -o twin-{n}.xlsx", 10),
    ("levers twin-10.xlsx --runs {n}", 50),
    ("run mine-c --runs {n}", 100),
    ("validate twin-{n}.toml cycles-{n}.csv", 10),
    ("latency reports-{n}.csv", 100_000),
    ("run phosphate -p greedy --runs 2 --set days={n}", 6),
    ("plan phosphate --set days={n}", 6),
    ("run outback -p assignment --runs {n}", 100),
    ("plan alaska --orders orders-{n}.csv -o week.xlsx", 20),
]


def write_inputs(folder):
    (folder / "mine.toml").write_text(tomli_w.dumps(random_mine(107)))
    rng = np.random.default_rng(0)
    for rows in (100_000, 1_000_000):
        sent = np.datetime64("2025-03-03") + np.sort(rng.integers(7 * 86_400, size=rows)).astype("timedelta64[s]")
        received = sent + rng.exponential(90, rows).astype("timedelta64[s]")
        times = {"event_time": sent.astype("datetime64[ms]"), "received_time": received.astype("datetime64[ms]")}
        pl.DataFrame({"unit": rng.integers(60, size=rows), **times}).write_csv(folder / f"reports-{rows}.csv")
    invented = haulwise.plan("alaska", {"shipments.per_day": 35}, seed=107, seconds=0.01).tables["Orders"]
    for count in (20, 200):
        orders = invented.select("order", "from", "to", "weight", "ready", "due").sample(count, seed=0)
        orders.write_csv(folder / f"orders-{count}.csv")


def measure(arguments, folder):
    """Seconds on the clock, and peak megabytes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "haulwise", *arguments.split()], cwd=folder, **QUIET)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"haulwise {arguments} failed")
    return time.perf_counter() - start, peak / 1e6


def commands():
    print("| Command | N | Seconds | MB | At 10 N: seconds | MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for command, size in COMMANDS:
            if (size or 0) < 100_000:
                measure(command.format(n=size), folder)  # compiles what it needs
            tries = [measure(command.format(n=n), folder) for n in ([size, 10 * size] if size else [size])]
            figures = [text for seconds, peak in tries for text in (f"{seconds:.1f}", f"{peak:.0f}")]
            cells = [f"`{command.format(n='N')}`", f"{size:,}" if size else "", *figures, "", ""][:6]
            print("|", " | ".join(cells), "|", flush=True)


def script(name, *arguments):
    subprocess.run([sys.executable, HERE / name, *arguments], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    engine.add_peers(parser)
    args = parser.parse_args()
    parts = {
        "commands": commands,
        "first-run": lambda: script("first_run.py"),
        "api": lambda: script("api.py"),
        "engine": lambda: engine.main(args),
        "physics": lambda: script("physics.py"),
        "freight": lambda: script("freight.py", "speed"),
        "cluster": lambda: script("cluster.py"),
        "environments": lambda: script("environments.py"),
        "service": lambda: script("service_load.py", "--minutes", "0.5"),
    }
    for name in args.parts or parts:
        print(f"\n{name.capitalize()}\n", flush=True)
        parts[name]()

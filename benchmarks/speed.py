"""Times everything: each command on a usual input and on one ten times as large, the Python API, the engine
against its peers, the environments and the service. speed_inputs.py invents the commands' files.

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
import psutil
from speed_inputs import write_inputs

HERE = Path(__file__).parent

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
    ("run mine.toml --start now.csv --start-minute 360 --runs {n}", 100),
    ("show wide-{n}.toml -o wide-{n}.xlsx", 10),
    ("run wide-{n}.xlsx --runs 20 --report r.html", 10),
    ("haul profile-{n}.csv -m 290t --report r.html", 1000),
    ("plan mine.toml --schedule schedule-{n}.csv -o fleet.xlsx", 3),
    ("study mine-a --runs {n} --report r.html", 100),
    ("train mine.toml --method search --budget {n} --runs 50 -o p.json", 100),
    ("cycles mine.toml --runs {n} -o cycles-{n}.csv", 10),
    ("calibrate cycles-{n}.csv -o twin-{n}.toml", 10),
    ("levers twin-10.toml --runs {n}", 50),
    ("run mine-c --runs {n}", 100),
    ("validate twin-{n}.toml cycles-{n}.csv", 10),
    ("latency reports-{n}.csv", 100_000),
    ("run phosphate -p greedy --runs 2 --set days={n}", 6),
    ("plan phosphate --set days={n}", 6),
    ("run iron-ore --runs 2", None),
    ("plan iron-ore", None),
    ("run port-{n}.toml --runs 2", 6),
    ("plan port-{n}.toml", 6),
    ("run outback -p assignment --runs {n}", 100),
    ("plan alaska --orders orders-{n}.csv -o week-{n}.xlsx", 20),
    ("plan alaska --orders orders-{n}.csv --posted week-{n}.xlsx --changes changes.csv --now 2027-06-09T10:00", 20),
    ("plan alaska --orders orders-{n}.csv --posted week-{n}.xlsx --runs 10", 20),
]


def measure(arguments, folder, again=False):
    """Seconds on the clock, and peak megabytes. A command that had to compile is timed again."""
    command, said = [sys.executable, "-m", "haulwise", *arguments.split()], Path(folder, "stderr.txt")
    start, peak = time.perf_counter(), 0
    with said.open("w") as stderr:
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=stderr)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"haulwise {arguments} failed: {said.read_text()}")
    if "compiling" in said.read_text().lower() and not again:
        return measure(arguments, folder, again=True)
    return seconds, peak / 1e6


def commands():
    print("| Command | N | Seconds | MB | At 10 N: seconds | MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for command, size in COMMANDS:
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

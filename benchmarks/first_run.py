"""The wait of a first run, which has to compile, against that of the same command once it is compiled.

With the `src` folder of another version, the two take turns, so that a slow spell of the machine falls on both alike.

    python benchmarks/first_run.py [--against path/to/src] [--rounds N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = "run mine-a --lag 0,5,15"


def timed(environment):
    """Seconds on the clock, and of CPU time where the system counts that for a child process."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "haulwise", *COMMAND.split()]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def first_and_second_run(source):
    with tempfile.TemporaryDirectory() as cache:
        environment = {"HAULWISE_CACHE": cache, "PYTHONPATH": str(source)}
        return *timed(environment), *timed(environment)


def main(against, rounds):
    sources = {"This one": Path(__file__).resolve().parents[1] / "src"}
    if against:
        sources["The other"] = against.resolve()
    turns = [{name: first_and_second_run(source) for name, source in sources.items()} for _ in range(rounds)]
    print(f"haulwise {COMMAND}, in seconds\n")
    print("| Version | First run | Its CPU time | Second run | Its CPU time |\n|---|---|---|---|---|")
    for name in sources:
        medians = map(statistics.median, zip(*(turn[name] for turn in turns), strict=True))
        print(f"| {name} |", " | ".join(f"{seconds:.1f}" for seconds in medians), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--against", type=Path, help="the src folder of another version")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    main(args.against, args.rounds)

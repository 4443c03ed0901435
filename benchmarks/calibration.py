"""Times calibration, and measures how well the twin predicts.

python benchmarks/calibration.py round-trip
python benchmarks/calibration.py accuracy cycles.csv
python benchmarks/calibration.py speed cycles.csv
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from datetime import timedelta
from pathlib import Path

import polars as pl

import haulwise

TIMES = ("travelling_empty", "spotting_at_source", "loading", "travelling_full", "dumping")


def round_trip(folder: Path) -> None:
    for mine, policy in (("mine-a", "static"), ("mine-a", "corrected"), ("mine-b", "corrected")):
        haulwise.cycles(mine, policy, runs=28).write_csv(folder / "cycles.csv")
        # Cycles cannot show how late telemetry is, so the twin is given the mine's own.
        twin = haulwise.calibrate(folder / "cycles.csv").scenario
        late = twin | {"telemetry": tomllib.loads(haulwise.show(mine))["telemetry"]}
        true, same, fitted = (
            haulwise.run(scenario, [dispatcher], runs=1000).summary.row(0, named=True)
            for scenario, dispatcher in ((mine, policy), (late, policy), (twin, "as-operated"))
        )
        worst = max((100 * (fitted[f"minutes.{time}"] / true[f"minutes.{time}"] - 1) for time in TIMES), key=abs)
        operated, alike = (f"{100 * (each['tph'] / true['tph'] - 1):+.1f} %" for each in (fitted, same))
        print(f"{mine}, {policy}: worst time {worst:+.1f} %, throughput {operated} as operated, {alike} under {policy}")


def accuracy(export: Path) -> None:
    twin = haulwise.calibrate(export).scenario
    for blind in (False, True):
        print("Blind" if blind else "With downtime")
        summary = haulwise.validate(twin, export, rolling=True, blind=blind).summary
        for name, figures in (summary.pop("baselines") | summary).items():
            print(f"  {name:16}", *(f"{key} {value:.2f} " for key, value in figures.items() if value is not None))


def speed(export: Path, folder: Path) -> None:
    """The export, and the export repeated over and over to a million rows. Needs os.wait4, so not Windows."""
    rows = pl.read_csv(export, try_parse_dates=True, infer_schema_length=None)
    stamps = pl.selectors.datetime()
    period = timedelta(days=rows.select(stamps).select(pl.nth(0).max() - pl.nth(0).min()).item().days + 1)
    copies = pl.concat(rows.with_columns(stamps + period * copy) for copy in range(10**6 // rows.height + 1))
    copies.write_csv(folder / "million.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    del copies
    for file in (export, export, folder / "million.csv"):  # the first may compile
        command = [sys.executable, "-m", "haulwise", "calibrate", str(file), "-o", str(folder / "mine.toml")]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
        print(
            f"{file.name}: {used.ru_utime + used.ru_stime:.1f} CPU s, {used.ru_maxrss / 1000:,.0f} MB, status {status}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["round-trip"]:
                round_trip(Path(scratch))
            case ["accuracy", file]:
                accuracy(Path(file))
            case ["speed", file]:
                speed(Path(file), Path(scratch))
            case _:
                sys.exit(__doc__)

"""Measures `haulwise plan --schedule` on a real export. Give its cycle file, and any location and road files.

python benchmarks/schedule.py accuracy cycles.csv locations.csv
python benchmarks/schedule.py speed cycles.csv locations.csv
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import polars as pl
import tomli_w

import haulwise
from haulwise.fms.fitting.calibration import fit_scenario
from haulwise.fms.reading.export import Export, read_export
from haulwise.fms.reading.mapping import read_mapping
from haulwise.fms.reading.spells import working_spells

FITTED_SHIFTS = 6


def as_schedule(export: Export, shifts_a_period: int, shovels: bool) -> pl.DataFrame:
    """What was moved. Hauls have a length and a lift if the export has heights, and else its own distances."""
    turn = pl.int_range(pl.len()) // shifts_a_period
    periods = export.shifts.select(
        "shift",
        start=export.origin + pl.duration(minutes=pl.col("clock").min().over(turn)),
        end=export.origin + pl.duration(minutes=(pl.col("clock") + pl.col("length")).max().over(turn)),
    )
    names = {"source": "face", "destination": "dump"} | ({"shovel": "shovel"} if shovels else {})
    rows = export.cycles.join(periods, "shift").group_by("start", "end", **names)
    heights = export.places.heights
    distance = pl.col("full_length" if heights else "full_distance")
    rows = rows.agg(tonnes=pl.col("payload").sum(), full_distance=distance.median())
    if heights:
        top, bottom = (pl.col(name).replace_strict(heights, default=None) for name in ("destination", "source"))
        steepest = 0.12 * pl.col("full_distance")
        rows = rows.with_columns(lift=(top - bottom).clip(-steepest, steepest))
    return rows.sort("start", *names)


def accuracy(export: Export, folder: Path) -> None:
    """Fits the first three days, and plans the rest from their tonnes."""
    fitted = pl.int_range(pl.len()) < FITTED_SHIFTS
    twin = fit_scenario(export.only(fitted), {}, "").document
    for name, part in (("Fitted days", export.only(fitted)), ("Later days", export.only(~fitted))):
        worked = part.cycles.group_by("shift").agg(pl.col("truck").n_unique()).sort("shift")["truck"].to_numpy()
        spells = working_spells(part.cycles, twin["calibration"]["truck_gap"]).filter(kind="truck")
        hours = spells.select((pl.col("end") - pl.col("start")).sum()).item() / 60 / worked.sum()
        print(f"{name}: {worked.tolist()} trucks, {worked.mean():.1f} on average, each hauling for {hours:.1f} hours")
        for shifts, shovels in product((1, 2, len(worked)), (True, False)):
            as_schedule(part, shifts, shovels).write_csv(folder / "schedule.csv")
            trucks = haulwise.plan(twin, schedule=folder / "schedule.csv").tables["Periods"]["trucks"]
            errors = trucks.to_numpy() - worked.reshape(-1, shifts).mean(axis=1)
            print(
                f"  periods of {shifts} shifts, {'with' if shovels else 'without'} shovels: {trucks.to_list()}, "
                f"{errors.mean():+.1f} on average, at worst {np.abs(errors).max():.1f}"
            )
        safer = haulwise.plan(twin, schedule=folder / "schedule.csv", chance=90).tables["Periods"]["trucks"]
        print(f"  the last of those with a chance of 90 %: {safer.to_list()}")


def speed(export: Export, folder: Path) -> None:
    """Each month moves the export's tonnes a day, give or take a tenth on each haul. Needs os.wait4, so not Windows."""
    (folder / "twin.toml").write_text(tomli_w.dumps(fit_scenario(export, {}, "").document), encoding="utf-8")
    usual = as_schedule(export, export.shifts.height, shovels=False).select("source", "destination", "tonnes")
    days, random = export.shifts["length"].sum() / 1440, np.random.default_rng(0)
    for months in (1, 12, 120):  # the first may compile
        starts = [datetime(2030 + month // 12, month % 12 + 1, 1) for month in range(months + 1)]
        columns = {
            f"{start:%b %Y}": usual["tonnes"] * (end - start).days / days * random.uniform(0.9, 1.1, usual.height)
            for start, end in pairwise(starts)
        }
        usual.drop("tonnes").with_columns(**columns).write_csv(folder / "schedule.csv")
        command = [sys.executable, "-m", "haulwise", "plan", "twin.toml", "--schedule", "schedule.csv", "-o", "p.xlsx"]
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
        print(
            f"{months} months of {usual.height} hauls: {time.perf_counter() - started:.1f} s on the clock, "
            f"{used.ru_utime + used.ru_stime:.1f} CPU s, {used.ru_maxrss / 1000:,.0f} MB, status {status}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["accuracy" | "speed" as job, *files] if files:
                read = read_export(list(map(Path, files)), read_mapping(None))
                {"accuracy": accuracy, "speed": speed}[job](read, Path(scratch))
            case _:
                sys.exit(__doc__)

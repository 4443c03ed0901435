"""Times calibration, and measures how well the twin predicts.

python benchmarks/calibration.py round-trip
python benchmarks/calibration.py accuracy cycles.csv locations.csv
python benchmarks/calibration.py held-out cycles.csv locations.csv
python benchmarks/calibration.py routes cycles.csv locations.csv
python benchmarks/calibration.py fuel cycles.csv locations.csv refuels.csv
python benchmarks/calibration.py speed cycles.csv locations.csv
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl

import haulwise
from haulwise.fms.fitting.adjusting.reruns import AS_OPERATED
from haulwise.fms.fitting.calibration import fit_scenario
from haulwise.fms.fitting.parts.survey import Survey, timed_trips
from haulwise.fms.fitting.parts.truck_physics import TruckPhysics
from haulwise.fms.forecasting.forecast import Twin
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import read_mapping
from haulwise.fms.validating.routes import ENOUGH_LOADS
from haulwise.fms.validating.scorecard import SCORED_ON, by_part
from haulwise.fms.validating.validation import check_shift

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


def accuracy(export: list[Path]) -> None:
    fit = haulwise.calibrate(export)
    twin = fit.scenario
    for pair in fit.figures["likeness"]:
        if pair["of"] == "mine":
            print(f"Usual shift, {pair['measure']}: {pair['twin']:.2f} against the export's {pair['export']:.2f}")
    for blind in (False, True):
        print("Blind" if blind else "With downtime")
        summary = haulwise.validate(twin, export, rolling=True, blind=blind).summary
        for name, figures in (summary.pop("baselines") | summary).items():
            print(f"  {name:16}", *(f"{key} {value:.2f} " for key, value in figures.items() if value is not None))


def held_out(paths: list[Path]) -> None:
    """Holds out each day in turn, and the first and the last two and three days, and fits to the rest."""
    export = read_export(paths, read_mapping(None))
    days = [
        shifts.to_list()
        for shifts in export.shifts.group_by(pl.col("clock") // 1440, maintain_order=True).agg("shift")["shift"]
    ]
    folds = [*([day] for day in days), days[:2], days[:3], days[-2:], days[-3:]]
    folds = [[shift for day in fold for shift in day] for fold in folds]
    twins = [Twin(fit_scenario(export.only(~pl.col("shift").is_in(fold)), {}, "").document) for fold in folds]
    for blind in (False, True):
        found = defaultdict(list)
        for twin, fold in zip(twins, folds, strict=True):
            checks = [check_shift(twin, export, shift, blind, AS_OPERATED, 0, 200) for shift in fold]
            for check in checks:
                observed, predicted, _, _ = check.figures["loads"]
                found["error of the twin"].append(abs(predicted / observed - 1))
                found["error of loads per truck-hour"].append(abs(check.baselines["truck_hours"] / observed - 1))
                observed, predicted, _, _ = check.figures["queue_at_source"]
                found["error in the queue"].append(abs(predicted / observed - 1))
                for name, figure in check.figures.items():
                    found[f"shifts inside, {name}"].append(not figure.missed)
            for kind, parts in by_part(checks).items():
                found[f"{kind} inside"] += [not figures[SCORED_ON[kind]].missed for figures in parts.values()]
        print("Blind" if blind else "With downtime")
        for name, values in found.items():
            print(f"  {name:32} {100 * fmean(values):5.1f} % of {len(values)}")


def routes(paths: list[Path]) -> None:
    """Loaded travel on routes that the fit has not seen, beside a straight line in the export's distance."""
    export = read_export(paths, read_mapping(None))
    cycles, heights = export.cycles, export.places.heights
    crushers = set(cycles.filter(dump_kind="crusher")["dump"])
    fleets = {
        name: {"count": loads["truck"].n_unique(), "payload": {"mean": loads["payload"].mean()}}
        for (name,), loads in cycles.partition_by("fleet", as_dict=True).items()
    }
    survey = Survey(cycles, heights)
    timed = cycles.filter(timed_trips("full")).group_by("face", "dump")
    means = timed.agg(pl.col("full").mean(), pl.col("full_distance").median(), loads=pl.len()).drop_nulls()
    found = defaultdict(list)
    for (face,), own in means.filter(pl.col("loads") >= ENOUGH_LOADS).partition_by("face", as_dict=True).items():
        physics = TruckPhysics(Survey(cycles.filter(pl.col("face") != face), heights), fleets, crushers)
        trips = [survey.trip("full", (dump, face), 0) for dump in own["dump"]]
        others = means.filter(pl.col("face") != face)
        line = np.polyfit(others["full_distance"], others["full"], 1, w=others["loads"].sqrt())
        found["physics"] += physics.minutes("full", own["dump"].to_list(), trips).tolist()
        found["line"] += np.polyval(line, own["full_distance"].to_numpy()).tolist()
        found["observed"] += own["full"].to_list()
        found["loads"] += own["loads"].to_list()
    for name in ("physics", "line"):
        miss = np.average(np.abs(np.divide(found[name], found["observed"]) - 1), weights=found["loads"])
        print(f"Each face left out, {name}: {100 * miss:.1f} % on {len(found['loads'])} routes")
    for clock in export.shifts["clock"].gather_every(1440 // export.rota.length)[2:]:
        for name, files in (("physics", paths), ("line", paths[:1])):
            new = haulwise.validate(files, split=export.date(clock), runs=1).summary["new_routes"]
            print(f"New routes from {export.date(clock)}, {name}: {new['mean_error']:.1f} % on {new['scored']} routes")


def fuel(paths: list[Path]) -> None:
    """The last file is of refuellings."""
    for name, files in (("The library's", paths[:-1]), ("Fitted", paths)):
        litres = haulwise.run(haulwise.calibrate(files).scenario, ["as-operated"], runs=200).summary["fuel_per_load"]
        print(f"{name}: {litres.item():.0f} L a load")


def speed(export: Path, others: list[str], folder: Path) -> None:
    """The export, and the export repeated over and over to a million rows. Needs os.wait4, so not Windows."""
    rows = pl.read_csv(export, try_parse_dates=True, infer_schema_length=None)
    stamps = pl.selectors.datetime()
    period = timedelta(days=rows.select(stamps).select(pl.nth(0).max() - pl.nth(0).min()).item().days + 1)
    copies = pl.concat(rows.with_columns(stamps + period * copy) for copy in range(10**6 // rows.height + 1))
    copies.write_csv(folder / "million.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    del copies
    for file in (export, export, folder / "million.csv"):  # the first may compile
        command = [sys.executable, "-m", "haulwise", "calibrate", str(file), *others, "-o", str(folder / "mine.toml")]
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
            case ["accuracy", *files]:
                accuracy([*map(Path, files)])
            case ["held-out", *files]:
                held_out([*map(Path, files)])
            case ["routes", *files]:
                routes([*map(Path, files)])
            case ["fuel", *files]:
                fuel([*map(Path, files)])
            case ["speed", file, *others]:
                speed(Path(file), others, Path(scratch))
            case _:
                sys.exit(__doc__)

"""Measures the forecast from the middle of a shift, beside projecting the rate so far.

python benchmarks/forecast.py simulated
python benchmarks/forecast.py export cycles.csv locations.csv
python benchmarks/forecast.py speed
"""

import argparse
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from service_harness import write_mine

import haulwise
from haulwise.fms.fitting.calibration import fit_scenario
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import read_mapping
from haulwise.haulage import slots
from haulwise.haulage.engine.simulator import logged_run
from haulwise.haulage.model.paper_mine import NOBODY

LATE = {"telemetry.lag": 10, "telemetry.jitter": 3, "telemetry.dropout": 0.02}
MINES = {
    "Mine A, 13 minutes late": ("mine-a", LATE),
    "Mine B, its own bursts": ("mine-b", {}),
    "Mine C, 13 minutes late": ("mine-c", LATE),
}


# What a truck would have reported at each of an export's timestamps, and the column that has its station.
STATES = {
    "assigned": ("travelling_empty", "shovel"),
    "arrived": ("queuing_at_source", "shovel"),
    "load_start": ("loading", "shovel"),
    "loaded": ("travelling_full", "dump"),
    "at_dump": ("queuing_at_sink", "dump"),
    "dump_start": ("dumping", "dump"),
    "dumped": ("hold", None),
}


def tell(advisor, log, until, offset=0.0):
    """Gives the advisor the reports that had arrived by then, and the orders that had been given."""
    mine, reports = advisor.mine, np.asarray(log.reports)
    reports = reports[np.argsort(reports["arrives"], kind="stable")]
    reports["place"][reports["place"] >= mine.travel.shape[1]] = NOBODY
    arrives, taken = reports["arrives"].copy(), 0
    reports["time"] += offset
    reports["arrives"] += offset
    for minute, truck, place, face, redirect, asked, station, _ in np.asarray(log.decisions).tolist():
        if minute > until:
            break
        heard = np.searchsorted(arrives, minute, side="right")
        advisor.take(reports[taken:heard].tolist())
        taken, load = heard, None if face == NOBODY else mine.face_names[face]
        name, at = mine.truck_names[truck], mine.place_names[place]
        advice = advisor.advise(name, offset + minute, at, load is not None, load, redirect, not asked, order=False)
        destination = mine.station_names[station]
        advisor.follow(destination, advice.charge_to if advice.destination == destination else None)
    advisor.take(reports[taken : np.searchsorted(arrives, until, side="right")].tolist())


def dumped_by(log, minute, trucks):
    entries = np.asarray(log.entries)
    tipped = entries[(entries["unit"] < trucks) & (entries["slot"] == slots.DUMPING)]
    # A halt splits a dumping into several entries.
    tipped = tipped[np.lexsort((tipped["start"], tipped["unit"]))]
    goes_on = (np.diff(tipped["unit"]) == 0) & (np.diff(tipped["tonnes"]) == 0) & (np.diff(tipped["start"]) < 15)
    tipped = tipped[~np.append(goes_on, False)]
    return tipped["tonnes"][tipped["end"] <= minute].sum()


def score(title, outcomes, forecasts, rivals):
    outcomes = np.array(outcomes)
    mean, low, high = (np.array([each[key] for each in forecasts]) for key in ("mean", "low", "high"))
    inside = (low <= outcomes) & (outcomes <= high)
    print(f"{title}: the range holds {inside.sum()} of {len(inside)}, {100 * inside.mean():.1f} %,", end=" ")
    print(f"and is ± {50 * np.mean((high - low) / outcomes):.1f} % wide")
    for name, guess in ({"forecast": mean} | rivals).items():
        errors = 100 * (np.array(guess) / outcomes - 1)
        print(f"  {name:32} error {np.abs(errors).mean():.2f} %, bias {errors.mean():+.2f} %")


def simulated(asked):
    for title, (name, settings) in MINES.items():
        advisor = haulwise.Advisor(name, "predictive", settings)
        length, trucks = advisor.scenario.shift.length, len(advisor.mine.truck_names)
        outcomes, halves, forecasts = [], [], []
        for run in range(asked.shifts):
            log = logged_run(advisor.scenario.layout, advisor.rule, asked.seed, run)
            offset = run * advisor.mine.horizon  # each shift's forecast then has its own draws
            advisor.reset()
            tell(advisor, log, length / 2, offset)
            forecasts.append(advisor.forecast(offset + length / 2)["tonnes"])
            outcomes.append(dumped_by(log, length, trucks))
            halves.append(dumped_by(log, length / 2, trucks))
        halves, rest = np.array(halves), np.subtract(outcomes, halves)
        rivals = {"the rate so far": 2 * halves, "so far, and the usual rest": halves + usual_of_others(rest)}
        score(title, outcomes, forecasts, rivals)
        counted = np.array([each["so_far"] for each in forecasts]) / halves - 1
        print(f"  the count so far is out by {100 * np.abs(counted).mean():.2f} %")


def usual_of_others(values, groups=None):
    groups = np.arange(len(values)) if groups is None else np.array(groups)
    return np.array([values[groups != group].mean() for group in groups])


def from_the_middle(twin, loads, middle, offset):
    """It is told the timestamps up to the middle, and so which trucks are at work. No weights, and no downtime."""
    reports = sorted(
        (load[stamp], serial, load["truck"], state, load.get(column))
        for load in loads.iter_rows(named=True)
        for serial, (stamp, (state, column)) in enumerate(STATES.items())
        if load[stamp] is not None and load[stamp] <= middle
    )
    names, (fleet,) = sorted({truck for _, _, truck, _, _ in reports}), twin["fleets"]
    trucks = {fleet: twin["fleets"][fleet] | {"names": names, "count": len(names)}}
    advisor = haulwise.Advisor(twin | {"fleets": trucks}, "as-operated")
    for minute, serial, truck, state, station in reports:
        known = station if station in advisor.mine.station_names else None
        advisor.report(truck, state, offset + minute, known, serial=serial)
    return advisor.forecast(offset + middle)["tonnes"]


def export(asked):
    """Each day is forecast by a twin that was fitted to the other days."""
    cycles = read_export(asked.files, read_mapping(None))
    length, outcomes, halves, forecasts, days, twins = cycles.rota.length, [], [], [], [], {}
    shifts = cycles.shifts.with_columns(day=pl.col("clock") // 1440)
    for shift, start, day in shifts.select("shift", "start", "day").rows():
        if day not in twins:
            own = shifts.filter(day=day)["shift"].to_list()
            twins[day] = fit_scenario(cycles.only(~pl.col("shift").is_in(own)), {}, "").document
        loads = cycles.cycles.filter(shift=shift).with_columns(pl.col(*STATES) - start)
        forecasts.append(from_the_middle(twins[day], loads, length / 2, start // length * length))
        outcomes.append(loads["payload"].sum())
        halves.append(loads.filter(pl.col("dumped") <= length / 2)["payload"].sum())
        days.append(day)
        print(f"{cycles.date(shifts.filter(shift=shift)['clock'].item())}: {outcomes[-1]:,.0f} t", forecasts[-1])
    halves, rest = np.array(halves), np.subtract(outcomes, halves)
    rivals = {"the rate so far": 2 * halves, "so far, and the usual rest": halves + usual_of_others(rest, days)}
    score("The export", outcomes, forecasts, rivals)


def speed(_):
    """CPU seconds for 150 trucks, 30 shovels and 6 dumps, and for Mine B with 150 trucks."""
    with tempfile.TemporaryDirectory() as folder:
        wide = haulwise.Advisor(write_mine(Path(folder)), settings={"fleets.T.count": 150})
    deep = haulwise.Advisor("mine-b", settings={"fleets.T290.count": 100, "fleets.T180.count": 50})
    for title, advisor in (("30 shovels", wide), ("Mine B", deep)):
        log = logged_run(advisor.scenario.layout, advisor.rule, seed=0)
        down = {advisor.mine.shovel_names[0]: math.inf}
        advisor.forecast(719)  # loads the compiled steps
        for minute in (10, 360):
            advisor.reset()
            tell(advisor, log, minute)
            for name, work, changes in [
                ("forecast", advisor.forecast, {}),
                ("forecast and what-if", advisor.forecast, {"down": down}),
                ("actions", advisor.actions, {"down": down}),
            ]:
                began = time.process_time()
                work(minute, **changes)
                print(f"{title}, minute {minute}, {name}: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["simulated", "export", "speed"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--shifts", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    {"simulated": simulated, "export": export, "speed": speed}[asked.what](asked)

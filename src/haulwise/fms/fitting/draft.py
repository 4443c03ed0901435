"""Puts the fitted parts together as a scenario's document."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from haulwise.fms.fitting.figures import mean_of, present, recurring, rounded, total
from haulwise.fms.fitting.parts import calendar, fleets, stations
from haulwise.fms.fitting.parts.choices import learn_habits
from haulwise.fms.fitting.parts.drift import fit_drift
from haulwise.fms.fitting.parts.geography import Geography
from haulwise.fms.fitting.parts.materials import fit_materials, stockpiles
from haulwise.fms.fitting.parts.pairing import empty_travel
from haulwise.fms.fitting.parts.survey import Survey
from haulwise.fms.fitting.parts.truck_physics import TruckPhysics
from haulwise.fms.fitting.period import Period, minutes_spanned
from haulwise.fms.reading import delays as delay_file


def draft_scenario(period: Period, name: str) -> dict[str, Any]:
    fleet_keys, traffic, breaks, short_breakdowns = _trucks(period)
    survey = Survey(period.cycles, period.export.places.heights)
    physics = _physics(period, survey, fleet_keys)
    geography = Geography(period.cycles, period.export, survey, physics)
    change = []
    if not period.fragment:
        trucks, missing = period.spans.filter(kind="truck"), period.export.lost_at_shift_change
        change = calendar.shift_change(
            trucks, period.cycles, period.length, list(fleet_keys), missing, period.added > 0
        )
    shovels = _shovels(period, geography)
    dumps, short_blockages = _dumps(period, geography)
    if period.locked:
        habits = {"locked": True}
        period.notes.append("Trucks keep to one shovel through a shift, so as-operated is the static plan.")
    else:
        habits = learn_habits(period.cycles, period.spells.filter(kind="shovel"), geography.empty_by_face())
    period.notes += geography.notes
    return present(
        kind="haulage",
        name=name,
        cv=geography.cv,
        shift=present(length=period.length, warm_up=None if change else 60),
        dispatch={"keep_dump_shares": True},
        fleets=fleet_keys,
        shovels=shovels,
        dumps=dumps,
        roads=physics and physics.roads,
        routes=geography.routes(),
        places=geography.places() or None,
        traffic=traffic or None,
        drift=fit_drift(period.cycles, period.downtime("truck")) or None,
        stops=[*change, *breaks],
        as_operated=habits,
        calibration=_calibration_record(period)
        | present(short_blockages=(short_blockages | short_breakdowns) or None)
        | geography.record(),
    )


def _grouped_by(cycles: pl.DataFrame, column: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """One group at a time, as all at once would double the memory."""
    return ((name, cycles.filter(pl.col(column) == name)) for name in cycles[column].unique().sort())


def _trucks(period: Period) -> tuple[dict[str, Any], dict[str, Any], list[dict[str, Any]], dict[str, Any]]:
    """The fleets, the traffic, the breaks, and each fleet's breakdowns that are too short to show between loads."""
    recorded = delay_file.within_cycles(period.delays, period.cycles)
    recorded = recorded.filter(pl.col("kind").is_in(["breakdown", "refuel", "break"]))
    recorded = recorded.join(period.export.shifts.select("shift", begins="start"), on="shift", maintain_order="left")
    recorded = recorded.with_columns(into=(pl.col("start") - pl.col("begins")).clip(0))
    period.cycles = delay_file.without_explained(period.cycles, recorded)
    period.cycles, breaks = calendar.fit_breaks(period.cycles, recorded.filter(kind="break"), period.length)
    traffic, breakdowns = fleets.fit_traffic(period.cycles), period.breakdowns()
    keys, short = {}, {}
    for fleet, loads in _grouped_by(period.cycles, "fleet"):
        own = pl.col("unit").is_in(loads["truck"].unique().implode())
        keys[fleet] = fleets.fit_fleet(loads, period.cycles, traffic, breakdowns.filter(own)["minutes"])
        minutes_hauling = total(loads.filter("usual")["interval"])
        if brief := recurring(recorded.filter(own, kind="breakdown")["lasts"], minutes_hauling):
            short[fleet] = brief
        keys[fleet]["count"] = max(1, round(period.spans.filter(own, kind="truck").height / period.shifts))
        if (refuels := recorded.filter(own, kind="refuel")).height:
            keys[fleet]["refuel"] = fleets.fit_refuelling(refuels, loads.n_unique(["truck", "shift"]))
    return keys, traffic, [stop | {"of": list(keys)} for stop in breaks], short


def _physics(period: Period, survey: Survey, fleet_keys: dict[str, Any]) -> TruckPhysics | None:
    """Gives each fleet its class and power, where the export shows its roads well enough."""
    if survey.lack:
        period.notes.append(
            f"{survey.lack}. So the twin has no physics: its fuel is rough, and another truck or rolling "
            "resistance does not change its travel times."
        )
        return None
    physics = TruckPhysics(survey, fleet_keys, _crushers(period))
    for name, fitted in physics.fleets.items():
        keys = fleet_keys[name] = fitted | fleet_keys[name]
        del keys["payload"]["mean"]  # it follows the model
        if "speed_factor" in keys:  # the physics explains part of how the fleets differ
            keys["speed_factor"] = rounded(keys["speed_factor"] * physics.slowness[name], 3)
    period.notes += [physics.note(), *survey.notes()]
    return physics


def _crushers(period: Period) -> list[str]:
    return sorted(period.cycles.filter(dump_kind="crusher")["dump"].unique())


def _shovels(period: Period, geography: Geography) -> dict[str, Any]:
    """Their breakdowns and standby are set later, when the usual shift is adjusted."""
    cycles, downtime = period.cycles, period.downtime("shovel")
    keys = {}
    for name, loads in _grouped_by(cycles, "shovel"):
        minutes = period.minutes_worked("shovel", name)
        at_work = max(minutes - total(downtime.filter(unit=name)["minutes"]), 0) + 60
        if period.locked:
            plan = {"planned_trucks": rounded(period.homes.filter(home=name).height / period.export.shifts.height, 3)}
        else:
            plan = {"planned_share": rounded(60 * loads.height / at_work, 3)}
        keys[name] = stations.fit_shovel(loads, cycles, period.export.measured) | plan
        dumps = geography.shares(name)
        keys[name] |= {"dumps": dumps} | fit_materials(loads, dumps)
    return keys


def _dumps(period: Period, geography: Geography) -> tuple[dict[str, Any], dict[str, Any]]:
    """Also gives the short blockages alone, of each crusher whose `blockage` includes long outages."""
    downtime = period.downtime("dump")
    keys, short = {}, {}
    for name, loads in _grouped_by(period.cycles, "dump"):
        if name not in geography.dumps:
            continue
        keys[name], inferred = stations.fit_dump(loads, period.cycles, period.export.measured)
        recorded = period.recorded(name, ("breakdown", "hold"))
        blocked = recorded if len(recorded) else inferred
        outages = downtime.filter(unit=name)["minutes"]
        minutes = minutes_spanned(loads, "loaded", "loaded")
        if len(outages):
            short[name] = recurring(blocked, minutes - total(outages)) or {}
        keys[name] |= present(blockage=recurring(pl.concat([blocked, outages]), minutes))
    return keys, short


def _shift_spread(loads: pl.DataFrame) -> float | None:
    tonnes = loads.group_by("shift").agg(pl.col("payload").sum()).sort("shift")["payload"].to_numpy()
    return round(float(tonnes.std(ddof=1) / tonnes.mean()), 3) if len(tonnes) > 2 and tonnes.any() else None


def _calibration_record(period: Period) -> dict[str, Any]:
    export, cycles = period.export, period.cycles
    usual, trucks = cycles.filter("usual"), period.spells.filter(kind="truck")
    cycle = mean_of(usual["interval"], 30)
    working = total(trucks["end"] - trucks["start"]) + cycle * trucks.height
    rostered = working + total(trucks["down"] - cycle)
    counted, shifts = period.counted()
    # Of the long stops between two loads, how much the export counts inside the cycle that follows.
    long = cycles.filter(pl.col("interval") > period.truck_gap)
    inside = total(long["dumped"] - long["assigned"] - mean_of(usual["dumped"] - usual["assigned"]))
    on_a_shift = period.spans.filter(kind="truck").height / period.shifts
    return present(
        first_shift=export.date(export.shifts["clock"][0]),
        last_shift=export.date(export.shifts["clock"][-1]),
        shifts=export.shifts.height,
        timezone=export.timezone,
        loads_per_shift=rounded(counted.height / shifts),
        shift_spread=_shift_spread(counted),
        loads_per_truck_hour=rounded(60 * cycles.height / working),
        loads_per_rostered_hour=rounded(60 * cycles.height / rostered),
        load_to_load=rounded(cycle),
        spare_trucks=round(cycles["truck"].n_unique() / on_a_shift - 1, 3),
        truck_gap=period.truck_gap,
        approach=rounded(cycle / 2),
        stops_in_cycle=round(min(max(inside / max(total(long["interval"] - cycle), 1), 0), 1), 2),
        crushers=_crushers(period),
        stockpiles=stockpiles(cycles) or None,
        empty_travel=empty_travel(export.cycles) if {"empty", "assigned"} & export.measured else None,
        lost_loads=round(period.lost, 3) or None,
        lost_loads_added=period.added > 0 or None,
        warnings=[*export.doubts, *_on_lost_loads(period)],
    )


def _on_lost_loads(period: Period) -> Iterator[str]:
    if not period.lost:
        return
    loads, shifts = period.counted()
    recorded, more = total(loads["payload"]) / shifts, f"{100 * period.lost:.1f} %"
    if period.added:
        yield f"The twin makes the lost loads too, so it moves {more} more than the {recorded:,.0f} t a shift recorded."
    else:
        true = recorded * (1 + period.lost)
        yield (
            f"The twin counts a shift's tonnes as the export does. In the fitted shifts the mine really moved {more} "
            f"more: about {rounded(true, 3):,.0f} t a shift, or {rounded(60 * true / period.length, 3):,.0f} t/h. For "
            "every answer in true tonnes, fit it again and add the lost loads (--add-lost-loads)."
        )

"""Reduces a shift of an export to what an engineer could have written down beforehand."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from haulwise.fms.reading.export import Export
from haulwise.fms.reading.loads.heights import levels_in_names, spelt_as
from haulwise.fms.reading.loads.shifts import DAY
from haulwise.fms.reading.spells import STATION_GAP, working_spells
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.trips import within_reach

Spells = dict[str, list[tuple[float, float]]]  # by unit
ALLOWANCE = 8.0  # minutes for which a shovel or crusher works before a spell's first load, and after its last


@dataclass(frozen=True)
class Roster:
    """All that a forecast is told about a shift. Times are minutes from its start."""

    clock: float  # when it starts, in minutes after midnight
    spells: pl.DataFrame  # kind, unit, start, end: from a unit's first load to its last, less any downtime
    flows: pl.DataFrame  # shovel, face, dump, share of the shovel's loads
    distances: pl.DataFrame  # face, dump, and the distance and length of each way
    heights: Mapping[str, float]  # of places
    fleets: dict[str, str]  # of each truck

    def truck_hours(self, load_to_load: float) -> float:
        """A spell's first load took time too."""
        return (
            self.spells.filter(kind="truck").select((pl.col("end") - pl.col("start") + load_to_load).sum()).item() / 60
        )


def reduce_to_roster(export: Export, shift: int, truck_gap: float, blind: bool) -> Roster:
    """A blind roster has no downtime."""
    loads = export.cycles.filter(shift=shift)
    start, clock = export.shifts.filter(shift=shift).select("start", pl.col("clock") % DAY).row(0)
    spells = working_spells(loads, truck_gap).select("kind", "unit", pl.col("start", "end") - start)
    if blind:
        spells = spells.group_by("kind", "unit", maintain_order=True).agg(pl.col("start").min(), pl.col("end").max())
    flows = loads.group_by("shovel", "face", "dump").len()
    flows = flows.select("shovel", "face", "dump", share=pl.col("len") / pl.col("len").sum().over("shovel"))
    fleets = dict(loads.select("truck", "fleet").unique().rows())
    return Roster(
        clock, spells, flows.sort("shovel", "face", "dump"), distances_of(loads), export.places.heights, fleets
    )


def distances_of(loads: pl.DataFrame) -> pl.DataFrame:
    full, empty = (
        loads.group_by("face", dump=dump).agg(pl.col(f"{way}_distance", f"{way}_length").median()).drop_nulls("dump")
        for way, dump in (("full", "dump"), ("empty", "previous_dump"))
    )
    return full.join(empty, on=["face", "dump"], how="full", coalesce=True).sort("face", "dump")


def as_duties(roster: Roster, scenario: PlannedScenario, approach: float, early: float) -> list[Duty]:
    """The roster for a run that begins `early` minutes before the shift."""
    spells: dict[str, Spells] = {"truck": {}, "shovel": {}, "dump": {}}
    for kind, unit, start, end in roster.spells.rows():
        spells[kind].setdefault(unit, []).append((start + early, end + early))
    dumps = {*scenario.dumps, *roster.flows["dump"]}
    return [
        *_truck_duties(spells["truck"], roster, scenario, approach),
        *_shovel_duties(spells["shovel"], roster, scenario),
        *_crusher_duties(spells["dump"], scenario),
        *(duty for duty in new_routes(roster.distances, roster.heights, scenario) if duty.dump in dumps),
    ]


def _duties(unit: str, spells: list[tuple[float, float]], before: float, after: float) -> tuple[Duty, list[Duty]]:
    gaps = [(end + after, start - before) for (_, end), (start, _) in pairwise(spells)]
    works = Duty(unit, "works", max(spells[0][0] - before, 0), spells[-1][1] + after)
    return works, [Duty(unit, "down", start, end) for start, end in gaps if start < end]


def _truck_duties(spells: Spells, roster: Roster, scenario: PlannedScenario, approach: float) -> Iterator[Duty]:
    """A truck that starts a cycle finishes it, so work that ends at its last load still includes that load's haul."""
    known = set(scenario.layout.mine.truck_names)
    fleet_of = roster.fleets | {truck: name for name, fleet in scenario.fleets.items() for truck in fleet.names}
    largest = max(scenario.fleets, key=lambda name: scenario.fleets[name].count)
    for truck, own in spells.items():
        works, down = _duties(truck, own, approach, 0)
        fleet = fleet_of[truck] if fleet_of[truck] in scenario.fleets else largest
        yield works._replace(like=None if truck in known else fleet)
        yield from down


def _station_duties(spells: Spells) -> Iterator[tuple[Duty, list[Duty]]]:
    """Less than an hour without a load is not downtime, at the ends of a shift as within it."""
    first_loads = [own[0][0] for own in spells.values()]
    last_loads = [own[-1][1] for own in spells.values()]
    for station, own in spells.items():
        works, down = _duties(station, own, ALLOWANCE, ALLOWANCE)
        first_load, last_load = own[0][0], own[-1][1]
        if first_load - min(first_loads) < STATION_GAP / 2:
            works = works._replace(start=0)
        if max(last_loads) - last_load < STATION_GAP / 2:
            works = works._replace(end=math.inf)
        yield works, down


def _shovel_duties(spells: Spells, roster: Roster, scenario: PlannedScenario) -> Iterator[Duty]:
    by_pace = sorted(scenario.shovels, key=lambda name: scenario.shovels[name].planned_share or 0)
    flows = roster.flows.rows_by_key("shovel")
    for works, down in _station_duties(spells):
        like = None if works.unit in scenario.shovels else by_pace[len(by_pace) // 2]
        yield from (
            works._replace(face=face, dump=dump, share=share, like=like) for face, dump, share in flows[works.unit]
        )
        yield from down


def _crusher_duties(spells: Spells, scenario: PlannedScenario) -> Iterator[Duty]:
    fitted = scenario.calibration.crushers if scenario.calibration else ()
    crushers = [name for name in fitted if name in scenario.dumps]
    for works, down in _station_duties(spells):
        is_new = works.unit not in scenario.dumps
        yield works._replace(like=crushers[0] if is_new and crushers else None)
        yield from down


def new_routes(distances: pl.DataFrame, heights: Mapping[str, float], scenario: PlannedScenario) -> Iterator[Duty]:
    """Distances and lifts, for the routes that the scenario has no time for."""
    fit = scenario.calibration
    if not fit:
        return
    kind = "length" if fit.heights else "distance"
    if fit.heights:
        places = {*distances["face"], *distances["dump"]}
        heights = spelt_as(places, fit.heights) | spelt_as(places, heights)
        heights |= levels_in_names(places, heights)
    for face, dump, full, empty in distances.select("face", "dump", f"full_{kind}", f"empty_{kind}").rows():
        known = fit.routes.get(dump, {}).get(face) or scenario.routes.get(dump, {}).get(face)
        full = None if (known and known.full) or not (fit.heights or fit.full_by_distance) else full
        empty = None if (known and known.empty) or not (fit.heights or fit.empty_by_distance) else empty
        lift = None
        if full and fit.heights and dump in heights and face in heights:
            lift = within_reach(heights[dump] - heights[face], full / 1000)
        if full or empty:
            yield Duty("", "route", 0, math.inf, face, dump, full_distance=full, empty_distance=empty, lift=lift)

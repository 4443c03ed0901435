"""Reduces a shift of an export to what an engineer could have written down beforehand."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from haulwise.fms.export import Export
from haulwise.fms.spells import STATION_GAP, working_spells
from haulwise.haulage.duty import Duty
from haulwise.haulage.scenario import HaulageScenario

ALLOWANCE = 8.0  # minutes for which a shovel or crusher works before a spell's first load, and after its last


@dataclass(frozen=True)
class Roster:
    """All that a forecast is told about a shift. Times are minutes from its start."""

    spells: pl.DataFrame  # kind, unit, start, end: from a unit's first load to its last, less any downtime
    flows: pl.DataFrame  # shovel, face, dump, share of the shovel's loads
    distances: pl.DataFrame  # face, dump, full_distance, empty_distance
    fleets: dict[str, str]  # of each truck

    def truck_hours(self, load_to_load: float) -> float:
        """A spell's first load took time too."""
        return (
            self.spells.filter(kind="truck").select((pl.col("end") - pl.col("start") + load_to_load).sum()).item() / 60
        )


def reduce_to_roster(export: Export, shift: int, truck_gap: float, blind: bool) -> Roster:
    """A blind roster has no downtime."""
    loads = export.cycles.filter(shift=shift)
    start = export.shifts.filter(shift=shift)["start"].item()
    spells = working_spells(loads, truck_gap).select("kind", "unit", pl.col("start", "end") - start)
    if blind:
        spells = spells.group_by("kind", "unit", maintain_order=True).agg(pl.col("start").min(), pl.col("end").max())
    flows = loads.group_by("shovel", "face", "dump").len()
    flows = flows.select("shovel", "face", "dump", share=pl.col("len") / pl.col("len").sum().over("shovel"))
    full, empty = (
        loads.group_by("face", dump=dump).agg(pl.col(f"{way}_distance").median()).drop_nulls()
        for way, dump in (("full", "dump"), ("empty", "previous_dump"))
    )
    distances = full.join(empty, on=["face", "dump"], how="full", coalesce=True).sort("face", "dump")
    fleets = dict(loads.select("truck", "fleet").unique().rows())
    return Roster(spells, flows.sort("shovel", "face", "dump"), distances, fleets)


def as_duties(roster: Roster, scenario: HaulageScenario, approach: float, early: float) -> list[Duty]:
    """The roster for a run that begins `early` minutes before the shift."""
    spells = roster.spells.with_columns(pl.col("start", "end") + early)
    return [
        *_truck_duties(spells.filter(kind="truck"), roster, scenario, approach),
        *_station_duties(spells, roster, scenario),
        *_new_routes(roster, scenario),
    ]


def _truck_duties(spells: pl.DataFrame, roster: Roster, scenario: HaulageScenario, approach: float) -> Iterator[Duty]:
    """A truck that starts a cycle finishes it, so work that ends at its last load still includes that load's haul."""
    known = set(scenario.layout.mine.truck_names)
    fleet_of = {truck: name for name, fleet in scenario.fleets.items() for truck in fleet.names}
    largest = max(scenario.fleets, key=lambda name: scenario.fleets[name].count)
    for (truck,), own in spells.partition_by("unit", as_dict=True).items():
        starts, ends = [max(start - approach, 0) for start in own["start"]], own["end"].to_list()
        fleet = fleet_of.get(truck) or (roster.fleets[truck] if roster.fleets[truck] in scenario.fleets else largest)
        yield Duty(truck, "works", starts[0], ends[-1], like=None if truck in known else fleet)
        yield from (
            Duty(truck, "down", end, start) for end, start in zip(ends, starts[1:], strict=False) if end < start
        )


def _station_duties(spells: pl.DataFrame, roster: Roster, scenario: HaulageScenario) -> Iterator[Duty]:
    by_pace = sorted(scenario.shovels, key=lambda name: scenario.shovels[name].planned_share or 0)
    crushers = scenario.calibration.crushers if scenario.calibration else []
    models = {"shovel": by_pace[len(by_pace) // 2], "dump": crushers[0] if crushers else None}
    for kind, known in (("shovel", scenario.shovels), ("dump", scenario.dumps)):
        of_kind = spells.filter(kind=kind)
        first, last = spells.filter(kind="truck")["start"].min(), of_kind["end"].max()
        for (unit,), own in of_kind.partition_by("unit", as_dict=True).items():
            starts, ends = (own["start"] - ALLOWANCE).clip(0).to_list(), (own["end"] + ALLOWANCE).to_list()
            # Less than an hour without a load is not downtime, at the ends of a shift as within it.
            start = 0 if starts[0] - first < STATION_GAP * (kind == "dump") + STATION_GAP / 2 else starts[0]
            end = math.inf if last - ends[-1] < STATION_GAP / 2 else ends[-1]
            works = Duty(unit, "works", start, end, like=None if unit in known else models[kind])
            if kind == "shovel":
                for _, face, dump, share in roster.flows.filter(shovel=unit).rows():
                    yield works._replace(face=face, dump=dump, share=share)
            elif unit in known or works.like:
                yield works
            else:
                continue
            yield from (Duty(unit, "down", *gap) for gap in zip(ends, starts[1:], strict=False))


def _new_routes(roster: Roster, scenario: HaulageScenario) -> Iterator[Duty]:
    """Distances, for the routes that the scenario has no time for."""
    if not (calibration := scenario.calibration):
        return
    dumps = {*scenario.dumps, *roster.flows["dump"]}
    for face, dump, full, empty in roster.distances.rows():
        known = calibration.routes.get(dump, {}).get(face) or scenario.routes.get(dump, {}).get(face)
        full = None if (known and known.full) or not calibration.full_by_distance else full
        empty = None if (known and known.empty) or not calibration.empty_by_distance else empty
        if dump in dumps and (full or empty):
            yield Duty("", "route", 0, math.inf, face, dump, full_distance=full, empty_distance=empty)

"""Haulage's KPIs, with those of `energy` and `costs`. A new one is one definition, and then shows everywhere."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from haulwise.contract.results import Cell, Estimate, Kpi
from haulwise.contract.world import Batch
from haulwise.haulage import slots
from haulwise.haulage.build.service import passes
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.model.mine_plan import TOLERANCE
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.costs import cost_definitions
from haulwise.haulage.results.energy import energy_definitions, has_batteries
from haulwise.haulage.results.ledger import Definition, Ledger, ratio
from haulwise.haulage.slots import CYCLE, SERVICE_AT_SOURCE, WAITS

COMMON: list[Definition] = [
    (Kpi("tph", "Throughput", "t/h", 0, main=True), lambda x: x.tonnes / x.hours),
    (Kpi("tonnes", "Tonnes", "t", 0), lambda x: x.tonnes),
    (Kpi("loads", "Loads"), lambda x: x.loads),
    (Kpi("ex_pit", "Tonnes out of the pit", "t", 0), lambda x: x.tonnes - x.tallies.rehandle),
    (Kpi("rehandle", "Tonnes rehandled from stockpiles", "t", 0), lambda x: x.tallies.rehandle),
    (Kpi("cycle_time", "Cycle time", "min", 2, main=True), lambda x: x.per_load(*CYCLE)),
    (Kpi("queue_at_source", "Queue at source", "min", 2, main=True), lambda x: x.per_load(slots.QUEUING_AT_SOURCE)),
    (Kpi("queue_at_sink", "Queue at sink", "min", 2), lambda x: x.per_load(slots.QUEUING_AT_SINK)),
    (
        Kpi("hang_time", "Shovel hang time", "min", 2, below=2),
        lambda x: ratio(x.shovels.minutes[:, :, slots.IDLE].sum(axis=1), x.shovels.loads.sum(axis=1)),
    ),
    (Kpi("availability", "Availability", "%", above=85), lambda x: 100 * ratio(x.available, x.rostered)),
    (Kpi("utilization", "Utilization", "%", above=60), lambda x: 100 * ratio(x.productive, x.available)),
    (
        Kpi("utilization_tum", "Utilization, code 1010 only", "%"),
        lambda x: 100 * ratio(x.productive - x.minutes(*WAITS), x.available),
    ),
    (
        Kpi("non_productive", "Non-productive time, codes 7000 to 7020", "%", below=10),
        lambda x: 100 * ratio(x.minutes(*WAITS, slots.QUEUING_AT_SOURCE, slots.QUEUING_AT_SINK), x.rostered),
    ),
    (Kpi("mtbf", "Truck MTBF", "h", 2, above=10), lambda x: ratio(x.available / 60, x.tallies.breakdowns)),
    (Kpi("mttr", "Truck MTTR", "h", 2, below=2), lambda x: ratio(x.tallies.repair / 60, x.tallies.breakdowns)),
    (Kpi("physical_availability", "GMG physical availability", "%"), lambda x: 100 * ratio(x.available, x.rostered)),
    (Kpi("use_of_availability", "GMG use of availability", "%"), lambda x: 100 * ratio(x.operating, x.available)),
    (
        Kpi("operating_efficiency", "GMG operating efficiency", "%"),
        lambda x: 100 * ratio(x.minutes(*CYCLE), x.operating),
    ),
    (
        Kpi("match_factor", "Match factor", "", 2),
        lambda x: ratio(x.minutes(*SERVICE_AT_SOURCE), x.productive) * x.trucks_a_shovel,
    ),
    (Kpi("tph_productive", "Tonnes per productive truck hour", "t/h"), lambda x: ratio(60 * x.tonnes, x.productive)),
    (Kpi("cycle_wall", "Dump to dump", "min", 2), lambda x: ratio(x.tallies.cycle_wall, x.loads)),
    (Kpi("annual_mt", "Annualised production", "Mt", 2), lambda x: x.tonnes / x.hours * 8760 / 1e6),
    (Kpi("interaction_stops", "Interaction stops"), lambda x: x.tallies.interaction_stops),
    (Kpi("emergency_stops", "Emergency stops, each needing a person", "", 2), lambda x: x.tallies.emergency_stops),
    (Kpi("hardware_stops", "Hardware stops"), lambda x: x.tallies.hardware_stops),
    (Kpi("breakdowns", "Truck breakdowns"), lambda x: x.tallies.breakdowns),
    (Kpi("picture_age", "Age of the picture", "min", 2), lambda x: ratio(x.tallies.picture_age, x.tallies.decisions)),
    (Kpi("picture_age_max", "Worst age of the picture", "min", 2), lambda x: x.tallies.picture_age_max),
    (
        Kpi("stale_trucks", "Trucks out of date in the picture", "%"),
        lambda x: 100 * ratio(x.tallies.stale_trucks / len(x.mine.trucks), x.tallies.decisions),
    ),
]


def definitions(scenario: PlannedScenario) -> list[Definition]:
    mine = scenario.layout.mine
    found = [*COMMON, *_plan(scenario), *cost_definitions(scenario), *_passes(scenario), *_blend(scenario)]
    found += energy_definitions(scenario)
    if scenario.roads.is_network:
        found.append((Kpi("queue_on_road", "Queue on the road", "min", 2), lambda x: x.per_load(slots.ROAD_WAIT)))
    for station, name in enumerate(mine.station_names):
        found += _station(mine, station, name)
    if len(mine.material_names) > 1:
        found += [_material(*each) for each in enumerate(mine.material_names)]
    for slot in slots_in_use(scenario):
        found += _slot(slot)
    return found


def slots_in_use(scenario: PlannedScenario) -> list[int]:
    """Planned stops, charging and waits on the road are listed only for a mine that can have them."""
    used = {slot for slot in range(slots.COUNT) if not slots.SLOTS[slot].planned}
    used |= {slots.BY_NAME[stop.kind] for stop in scenario.stops}
    if scenario.hours:
        used.add(slots.OFF)
    if not scenario.roads.is_network:
        used.remove(slots.ROAD_WAIT)
    if len(scenario.layout.mine.gauges):
        used.add(slots.ROAD_WAIT)  # for a trolley line
    else:
        used -= set(slots.WITH_A_GAUGE)
    return sorted(used)


def measure(scenario: PlannedScenario, runs: Runs) -> Batch:
    ledger = Ledger(scenario, runs)
    trace = runs.trace * (60 / np.diff(scenario.layout.trace_edges))
    profiles = {"trace": trace, "available": ledger.available}
    if has_batteries(scenario):
        profiles["charge"] = runs.charge_trace
    if plan := scenario.plan:
        lines = ledger.by_line[:, plan.lines]
        gaps = lines - np.outer(lines.sum(axis=1), plan.tonnes / plan.tonnes.sum())
        profiles |= {"plan_lines": lines, "plan_gaps": gaps, "untargeted": runs.tallies.untargeted}
    return Batch({kpi.name: compute(ledger) for kpi, compute in definitions(scenario)}, profiles, scenario.remarks)


def with_pooled_mtbf(cell: Cell) -> Cell:
    """The mean of each run's own ratio would read high wherever a run has few breakdowns."""
    count = cell.kpis["breakdowns"]
    if not count.mean:
        return cell
    hours = float(cell.profiles["available"].mean) / 60 / count.mean
    return replace(cell, kpis={**cell.kpis, "mtbf": Estimate(hours, hours * count.ci95 / count.mean)})


def _passes(scenario: PlannedScenario) -> Iterator[Definition]:
    """Known only for shovels whose loading time comes from bucket passes."""
    fleets = scenario.fleets.values()
    counts = np.zeros(len(scenario.shovels))
    for k, shovel in enumerate(scenario.shovels.values()):
        trucks = np.isfinite(scenario.layout.mine.service[:, k]) * [fleet.count for fleet in fleets]
        if shovel.bucket and trucks.any():
            counts[k] = np.average([passes(shovel, fleet.payload.mean) or 0 for fleet in fleets], weights=trucks)
    if counts.any():
        kpi = Kpi("passes", "Bucket passes a load", "", 2)
        if not any(shovel.model for shovel in scenario.shovels.values()):  # the library matches its own way
            kpi = replace(kpi, above=2.5, below=3)
        yield kpi, lambda x: ratio(x.shovels.loads @ counts, x.shovels.loads @ (counts > 0))


def _plan(scenario: PlannedScenario) -> Iterator[Definition]:
    targets = scenario.targets_for_run()

    def attained(name: str) -> Callable[[Ledger], np.ndarray]:
        return lambda x: 100 * x.delivered(name) / targets[name]

    def compliance(ledger: Ledger) -> Any:
        """Too much of one thing does not make up for too little of another."""
        return 100 * sum(np.minimum(ledger.delivered(name), targets[name]) for name in targets) / sum(targets.values())

    def off_plan(ledger: Ledger) -> np.ndarray:
        """Of each run alone. A cell's figure is of all its runs together, which is far less."""
        assert plan is not None
        lines = ledger.by_line[:, plan.lines]
        due = np.outer(plan.scale(lines, ledger.tallies.untargeted), plan.tonnes)
        return 100 * ratio(plan.misplaced(lines - due), ledger.tonnes)

    if plan := scenario.plan:
        has_a_mix = len(plan.lines) > 1 or bool(scenario.layout.mine.untargeted.any())
        yield Kpi("off_plan", "Off plan", "%", main=has_a_mix, below=TOLERANCE), off_plan
    if targets:
        yield Kpi("plan_compliance", "Plan compliance", "%", main=True), compliance
        yield Kpi("worst_target", "Least attained target", "%"), lambda x: np.min([attained(n)(x) for n in targets], 0)
    for name in targets:
        yield Kpi(f"target.{name}", f"Target attained, {name}", "%", detail=True), attained(name)


def _blend(scenario: PlannedScenario) -> Iterator[Definition]:
    mine = scenario.layout.mine
    crushers = np.flatnonzero(mine.stations.blend_window).tolist()

    def in_spec(*stations: int) -> Callable[[Ledger], np.ndarray]:
        """A crusher that is never fed is never in specification."""
        at = list(stations)
        return lambda x: 100 * np.nan_to_num(ratio(x.stations.in_spec[:, at], x.stations.fed[:, at])).mean(axis=1)

    if len(crushers):
        yield Kpi("in_spec", "Time in specification", "%", main=True), in_spec(*crushers)
    for crusher in crushers:
        name = mine.station_names[crusher]
        yield Kpi(f"in_spec.{name}", f"Time in specification, {name}", "%", detail=True), in_spec(crusher)


def _station(mine: PaperMine, station: int, name: str) -> Iterator[Definition]:
    def kpi(key: str, label: str, unit: str, decimals: int) -> Kpi:
        return Kpi(f"{key}.{name}", f"{label}, {name}", unit, decimals, detail=True)

    def of(ledger: Ledger) -> Any:
        return ledger.by_station[station]

    def busy(ledger: Ledger) -> np.ndarray:
        return 100 * of(ledger)["bay_minutes"] / (60 * ledger.hours * mine.stations[station].bays)

    if station in mine.depots:
        yield kpi("visits", "Visits", "", 1), lambda x: of(x)["loads"]
        yield kpi("queue", "Queue a visit", "min", 2), lambda x: ratio(of(x)["queue"], of(x)["loads"])
        yield kpi("busy", "Bays in use", "%", 1), busy
        return
    yield kpi("loads", "Loads", "", 1), lambda x: of(x)["loads"]
    yield kpi("tonnes", "Tonnes", "t", 0), lambda x: of(x)["tonnes"]
    yield kpi("queue", "Queue a load", "min", 2), lambda x: ratio(of(x)["queue"], of(x)["loads"])
    if station in mine.shovels:
        yield kpi("hang_time", "Hang time", "min", 2), lambda x: ratio(of(x)["minutes"][:, slots.IDLE], of(x)["loads"])
        yield kpi("idle", "Idle", "%", 1), lambda x: 100 * of(x)["minutes"][:, slots.IDLE] / (60 * x.hours)


def _material(material: int, name: str) -> Definition:
    return Kpi(f"material.{name}", f"Tonnes of {name}", "t", 0), lambda x: x.materials[:, material]


def _slot(slot: int) -> Iterator[Definition]:
    name, label = slots.SLOTS[slot].name, slots.SLOTS[slot].label
    yield Kpi(f"minutes.{name}", f"{label}, a load", "min", 2, detail=True), lambda x: x.per_load(slot)
    yield (
        Kpi(f"share.{name}", f"{label}, share of truck time", "%", 2, detail=True),
        lambda x: 100 * x.minutes(slot) / (60 * x.hours * len(x.mine.trucks)),
    )

"""The levers that get more from the same equipment."""

from collections.abc import Iterator, Mapping

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage.build.service import passes
from haulwise.haulage.physics.truck import truck_of
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Way
from haulwise.haulage.scenario.library import scaled_truck
from haulwise.haulage.scenario.machines import Machine
from haulwise.lever_study.changes import scaled, segments_by_path
from haulwise.lever_study.lever import LeftOut, Lever, Part, Settings, path
from haulwise.lever_study.probe import Probe

PAYLOAD_STEP = 5  # percent
SPEED_STEP = 5  # percent
RESISTANCE_STEP = 0.5  # points
AVAILABILITY_STEP = 2  # points
SHIFT_CHANGE_STEP = 10.0  # minutes


def payload(today: Probe) -> Iterator[Lever]:
    scenario, factor = today.mine.scenario, 1 + PAYLOAD_STEP / 100
    settings: Settings = {}
    for name, fleet in scenario.fleets.items():
        keys = {"payload": {"mean": fleet.payload.mean * factor, "cv": fleet.payload.cv}} | _same_truck(fleet)
        settings |= {path("fleets", name, key): value for key, value in keys.items()}
    # A dig rate or a bucket already makes a heavier load take longer.
    for name, shovel in scenario.shovels.items():
        if shovel.load:
            settings[path("shovels", name, "load")] = {key: scaled(time, factor) for key, time in shovel.load.items()}
    remark = "Loading takes longer."
    if not _travel_changes(today, settings):
        remark = "Loading takes longer, but trucks are taken to drive no slower."
    payloads = [fleet.payload.mean for fleet in scenario.fleets.values()]
    shovels = scenario.shovels.values()
    if overfull := sum(any(passes(each, factor * load) != passes(each, load) for load in payloads) for each in shovels):
        remark += f" It takes another bucket pass at {overfull} of the {len(shovels)} shovels."
    yield Lever(f"Payload {PAYLOAD_STEP} % heavier", settings, remark=remark)


def _same_truck(fleet: Fleet) -> Settings:
    """With no model, a truck's size follows from its payload. These keys stop a heavier load from making it larger."""
    if fleet.model or not fleet.has_physics:
        return {}
    truck = truck_of(fleet)
    keys: Settings = {"empty_mass": truck.empty_mass}
    if not fleet.rimpull:
        keys["wheel_power"] = truck.wheel_power
    if not fleet.retarder:
        keys["retarding_power"] = fleet.retarding_power or scaled_truck(fleet.payload.mean).retarding_power
    return keys


def _travel_changes(today: Probe, settings: Settings) -> bool:
    """Only physics can change a travel time when the load or the surface does."""
    mine = today.mine
    if not mine.scenario.has_physics:
        return False
    try:
        return not np.array_equal(mine.changed(settings).scenario.layout.mine.travel, mine.scenario.layout.mine.travel)
    except InputError:  # the lever will be left out, with the reason
        return True


def roads(today: Probe) -> Iterator[Lever]:
    scenario, factor = today.mine.scenario, 1 + SPEED_STEP / 100
    firmer = {at: max(percent - RESISTANCE_STEP, 0) for at, percent in _resistances(scenario)}
    if _travel_changes(today, firmer):
        yield Lever(f"Rolling resistance {RESISTANCE_STEP} points lower", firmer, rests_on=[Part.RESISTANCE])
        return
    fleets = scenario.fleets.items()
    faster = {path("fleets", name, "speed_factor"): fleet.speed_factor * factor for name, fleet in fleets}
    yield Lever(f"Road speed {SPEED_STEP} % higher", faster)


def _resistances(scenario: HaulageScenario) -> Iterator[tuple[str, float]]:
    """The path and value of each that the scenario gives."""
    yield "roads.rolling_resistance", scenario.roads.rolling_resistance
    ways: dict[str, Way] = dict(segments_by_path(scenario))
    for dump, routes in scenario.routes.items():
        ways |= {path(path("routes", dump), face): route for face, route in routes.items()}
    for at, way in ways.items():
        stretches = {f"{at}.profile[{number}]": each for number, each in enumerate(way.profile, start=1)}
        for where, surface in {at: way, **stretches}.items():
            if surface.rolling_resistance is not None:
                yield f"{where}.rolling_resistance", surface.rolling_resistance


def availability(today: Probe) -> Iterator[Lever | LeftOut]:
    scenario = today.mine.scenario
    yield _availability("truck", "fleets", scenario.fleets)
    yield _availability("shovel", "shovels", scenario.shovels)


def _availability(noun: str, table: str, units: Mapping[str, Machine]) -> Lever | LeftOut:
    """By shorter repairs, so that the breakdowns themselves stay paired."""
    title = f"{noun.capitalize()} availability {AVAILABILITY_STEP} points higher"
    if not any(unit.breakdown for unit in units.values()):
        return LeftOut(title, f"no {noun} breaks down")
    settings: Settings = {}
    improved = 0
    for name, unit in units.items():
        if unit.breakdown and (down := round(unit.breakdown.share - AVAILABILITY_STEP / 100, 9)) >= 0:
            every, lasts = unit.breakdown.every, unit.breakdown.lasts
            shorter = scaled(lasts, every * down / (1 - down) / lasts.mean)
            settings[path(table, name, "breakdown")] = {"every": every, "lasts": shorter}
            if unit.availability:
                settings[path(table, name, "availability")] = min(unit.availability + AVAILABILITY_STEP, 100)
            improved += 1
    if not improved:
        return LeftOut(title, f"no {noun} is down for {AVAILABILITY_STEP} % of the time")
    remark = f"Only {improved} of the {len(units)} {table} are down that much." if improved < len(units) else ""
    return Lever(title, settings, rests_on=[Part.BREAKDOWNS], remark=remark)


def shift_change(today: Probe) -> Iterator[Lever | LeftOut]:
    scenario, shift = today.mine.scenario, today.mine.scenario.shift
    changes = {
        number: stop
        for number, stop in enumerate(scenario.stops, start=1)
        if stop.kind == "shift_change" and stop.lasts and stop.start < shift.horizon
    }
    if not changes:
        yield LeftOut("A shorter shift change", "no shift change falls within a run")
        return
    step = min(SHIFT_CHANGE_STEP, max(stop.lasts for stop in changes.values()))
    settings = {}
    for number, stop in changes.items():
        lasts = max(stop.lasts - step, 0.0)
        settings[f"stops[{number}].lasts"] = lasts
        if stop.stagger > 2 * lasts:  # or the first units would have to come back before they had stopped
            settings[f"stops[{number}].stagger"] = 2 * lasts
    yield Lever(f"Shift change {step:g} minutes shorter", settings, rests_on=[Part.SHIFT_CHANGE])

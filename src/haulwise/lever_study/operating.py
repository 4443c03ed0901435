"""The levers that get more from the same equipment."""

from collections.abc import Iterator, Mapping

from haulwise.haulage.build.service import passes
from haulwise.haulage.scenario.equipment import Fleet, Shovel
from haulwise.lever_study.changes import scaled
from haulwise.lever_study.lever import LeftOut, Lever, Part, Settings, path
from haulwise.lever_study.probe import Probe

PAYLOAD_STEP = 5  # percent
SPEED_STEP = 5  # percent
AVAILABILITY_STEP = 2  # points
SHIFT_CHANGE_STEP = 10.0  # minutes


def payload(today: Probe) -> Iterator[Lever]:
    scenario, factor = today.mine.scenario, 1 + PAYLOAD_STEP / 100
    settings: Settings = {
        path("fleets", name, "payload"): {"mean": fleet.payload.mean * factor, "cv": fleet.payload.cv}
        for name, fleet in scenario.fleets.items()
    }
    # A dig rate or a bucket already makes a heavier load take longer.
    for name, shovel in scenario.shovels.items():
        if shovel.load:
            settings[path("shovels", name, "load")] = {key: scaled(time, factor) for key, time in shovel.load.items()}
    remark = "Loading takes longer, but trucks are taken to drive no slower."
    payloads = [fleet.payload.mean for fleet in scenario.fleets.values()]
    shovels = scenario.shovels.values()
    if overfull := sum(any(passes(each, factor * load) != passes(each, load) for load in payloads) for each in shovels):
        remark += f" It takes another bucket pass at {overfull} of the {len(shovels)} shovels."
    yield Lever(f"Payload {PAYLOAD_STEP} % heavier", settings, remark=remark)


def roads(today: Probe) -> Iterator[Lever | LeftOut]:
    fleets, factor = today.mine.scenario.fleets, 1 + SPEED_STEP / 100
    faster = {path("fleets", name, "speed_factor"): fleet.speed_factor * factor for name, fleet in fleets.items()}
    yield Lever(f"Road speed {SPEED_STEP} % higher", faster)


def availability(today: Probe) -> Iterator[Lever | LeftOut]:
    scenario = today.mine.scenario
    for noun, table, units in (("Truck", "fleets", scenario.fleets), ("Shovel", "shovels", scenario.shovels)):
        title = f"{noun} availability {AVAILABILITY_STEP} points higher"
        settings = _shorter_repairs(table, units)
        if not settings:
            down = f"no {noun.lower()} is down for {AVAILABILITY_STEP} % of the time"
            yield LeftOut(
                title, down if any(unit.breakdown for unit in units.values()) else f"no {noun.lower()} breaks down"
            )
            continue
        remark = (
            f"Only {len(settings)} of the {len(units)} {table} are down that much."
            if len(settings) < len(units)
            else ""
        )
        yield Lever(title, settings, rests_on=[Part.BREAKDOWNS], remark=remark)


def _shorter_repairs(table: str, units: Mapping[str, Fleet | Shovel]) -> Settings:
    settings = {}
    for name, unit in units.items():
        if unit.breakdown and (down := unit.breakdown.share - AVAILABILITY_STEP / 100) >= 0:
            every, lasts = unit.breakdown.every, unit.breakdown.lasts
            shorter = scaled(lasts, every * down / (1 - down) / lasts.mean)
            settings[path(table, name, "breakdown")] = {"every": every, "lasts": shorter}
    return settings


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

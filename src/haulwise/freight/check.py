"""Checks a schedule's legs against the rules. It shares no code with the planner, whose every schedule it checks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from math import asin, cos, dist, inf, radians, sin, sqrt
from typing import Any, NamedTuple

from haulwise.freight.scenario import Aircraft, Duty, FreightScenario, goods_kind

Row = Mapping[str, Any]
SLACK = timedelta(milliseconds=10)
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


class DutyDay(NamedTuple):
    start: datetime
    end: datetime
    legs: Sequence[Row]


def violations(
    scenario: FreightScenario,
    legs: Sequence[Row],
    orders: Sequence[Row],
    stoppages: Sequence[tuple[str, str, datetime, datetime]] = (),
    accepted: Collection[str] = (),
) -> list[str]:
    """`legs` and `orders` are rows of a plan's tables. A stoppage is "closure" or "breakdown", of what, and when.

    Legs that had flown before a replanning are history. An order may be late only if it is marked so, and either
    has a penalty or is among those `accepted` before.
    """
    types, fleet = list(scenario.aircraft.values()), scenario.fleet
    by_aircraft, by_name = defaultdict(list), {order["order"]: order for order in orders}
    legs = sorted(legs, key=lambda leg: leg["departs"])
    for leg in legs:
        by_aircraft[leg["aircraft"]].append(leg)
    may_be_late = {name for name, order in by_name.items() if order.get("penalty") or name in accepted}
    found = list(_unaccounted(legs, by_name))
    for name, own in by_aircraft.items():
        aircraft = types[fleet[name]]
        ends: list[datetime] = []
        problems = [*_ground_work(aircraft, own, by_name, may_be_late, ends), *_loads(scenario, aircraft, own, by_name)]
        problems += [
            problem for leg in own if not leg["flown"] for problem in _flight(scenario, aircraft, leg, stoppages)
        ]
        if scenario.duty:
            problems += _duty(scenario.duty, own, ends)
        found += [f"{name}: {problem}" for problem in problems]
    return found


def _names(cell: str | None) -> list[str]:
    return [name.strip() for name in (cell or "").split(";") if name.strip()]


def _unaccounted(legs: Sequence[Row], orders: Mapping[str, Row]) -> Iterator[str]:
    """Follows each order from airfield to airfield. While it is aboard it is at none."""
    places = {name: (order["from"], datetime.min) for name, order in orders.items()}
    for leg in legs:
        for name in _names(leg["load"]):
            place, since = places.pop(name, (None, datetime.min))
            if not leg["flown"] and (place != leg["from"] or since > leg["departs"] + SLACK):
                yield f"order {name} is loaded where it is not"
        places |= dict.fromkeys(_names(leg["unload"]), (leg["to"], leg["arrives"]))
    for name, order in orders.items():
        if (name not in places or places[name][0] != order["to"]) and not order["reason"]:
            yield f"order {name} is neither delivered nor given a reason"


def _km(scenario: FreightScenario, origin: str, destination: str) -> float:
    places = scenario.places
    one, other = (places.coordinates[places.names.index(name)] for name in (origin, destination))
    if not places.on_globe:
        return dist(one, other)
    north, east = (radians(angle) for angle in other - one)
    haversine = sin(north / 2) ** 2 + cos(radians(one[0])) * cos(radians(other[0])) * sin(east / 2) ** 2
    return 2 * 6371.0088 * asin(min(sqrt(haversine), 1))


def _flight(
    scenario: FreightScenario, aircraft: Aircraft, leg: Row, stoppages: Collection[tuple[str, str, datetime, datetime]]
) -> Iterator[str]:
    km, departs, arrives = _km(scenario, leg["from"], leg["to"]), leg["departs"], leg["arrives"]
    barred = [scenario.places.names[scenario.places.find(name) or 0] for name in aircraft.barred_airfields]
    if (scenario.airfields[leg["to"]].runway or inf) < aircraft.runway or leg["to"] in barred:
        yield f"the leg at {departs} lands on a runway that it cannot use"
    if arrives - departs + SLACK < km / aircraft.speed * HOUR:
        yield f"the leg at {departs} is faster than it can fly"
    for kind, name, start, end in stoppages:
        moments = [time for place, time in ((leg["from"], departs), (leg["to"], arrives)) if place == name]
        if kind == "closure" and any(start + SLACK <= time + SLACK < end for time in moments):
            yield f"the leg at {departs} uses {name} while it is closed"
        if kind == "breakdown" and name == leg["aircraft"] and start + SLACK < arrives and departs + SLACK < end:
            yield f"the leg at {departs} is flown while it is grounded"


def _loads(scenario: FreightScenario, aircraft: Aircraft, legs: list[Row], orders: Mapping[str, Row]) -> Iterator[str]:
    """At each take-off it must carry the fuel to reach the next airfield that sells any, and its reserve."""
    aboard: set[str] = set()
    barred = set(map(goods_kind, aircraft.barred_goods))
    for place, leg in enumerate(legs):
        loaded = _names(leg["load"])
        aboard.update(loaded)
        weight, volume = (sum(orders[name].get(key) or 0 for name in aboard) for key in ("weight", "volume"))
        aboard.difference_update(_names(leg["unload"]))
        if leg["flown"]:
            continue
        if weight > aircraft.payload + 1e-6 or volume > (aircraft.volume or inf) + 1e-6:
            yield f"the leg at {leg['departs']} is over its payload or volume"
        km = 0.0
        for later in legs[place:]:
            km += _km(scenario, later["from"], later["to"])
            if scenario.airfields[later["to"]].fuel:
                break
        if km > (aircraft.range or inf) + 1e-6:
            yield f"the leg at {leg['departs']} is beyond its range"
        fuel = (aircraft.burn or 0) * (km / aircraft.speed + aircraft.reserve / 60)
        if weight + fuel > (aircraft.useful_load or inf) + 1e-6:
            yield f"the leg at {leg['departs']} is too heavy with its fuel"
        for name in loaded:
            pin, goods = orders[name].get("pinned_to") or leg["aircraft"], _names(orders[name].get("goods"))
            if pin.casefold() != leg["aircraft"].casefold() or barred.intersection(map(goods_kind, goods)):
                yield f"order {name} may not go on this aircraft"


def _ground_work(
    aircraft: Aircraft, legs: list[Row], orders: Mapping[str, Row], may_be_late: Collection[str], ends: list[datetime]
) -> Iterator[str]:
    """Follows it at its earliest, and adds to `ends` when each leg's is over."""
    aboard: set[str] = set()
    time, place = datetime.min, legs[0]["from"]
    for leg in legs:
        problems, time = [], max(time, leg["on_duty"])
        for name in _names(leg["load"]):
            order = orders[name]
            aboard.add(name)
            if order["departs"] == leg["departs"]:  # and not once more, after being set down
                time = max(time, order["ready"] or time)
                if time - SLACK > (order["load_by"] or time):
                    problems.append(f"order {name} is loaded outside its window")
            time += (order["loading"] or 0) * MINUTE
        if leg["from"] != place or time + aircraft.turnaround * MINUTE > leg["departs"] + SLACK:
            problems.append(f"the leg at {leg['departs']} leaves before the aircraft is there, loaded and turned round")
        time, place = leg["arrives"], leg["to"]
        for name in _names(leg["unload"]):
            order = orders[name]
            if order["to"] == place:
                time = max(time, order["unload_from"] or time)
                if time - SLACK > (order["due"] or time) and not (name in may_be_late and order["status"] == "late"):
                    problems.append(f"order {name} is unloaded outside its window")
            if name not in aboard:
                problems.append(f"order {name} is unloaded without being aboard")
            aboard.discard(name)
            time += (order["unloading"] or 0) * MINUTE
        ends.append(time)
        if not leg["flown"]:
            yield from problems


def _duty(duty: Duty, legs: list[Row], ends: list[datetime]) -> Iterator[str]:
    days = []
    for start, pairs in groupby(zip(legs, ends, strict=True), lambda pair: pair[0]["on_duty"]):
        day_legs, day_ends = zip(*pairs, strict=True)
        days.append(DutyDay(start, day_ends[-1], day_legs))
    for start, end, its_legs in days:
        if its_legs[-1]["flown"]:
            continue
        dawn = datetime.combine(start.date(), duty.starts)
        if dawn > start + MINUTE:
            dawn -= DAY
        dusk = datetime.combine(dawn.date(), duty.ends or duty.starts)
        if dusk <= dawn:
            dusk += DAY
        if end - start > duty.max_duty * HOUR + SLACK or end > dusk + SLACK:
            yield f"the duty from {start} is too long, or outside the flying day"
        if sum((leg["arrives"] - leg["departs"] for leg in its_legs), timedelta()) > duty.max_flying * HOUR + SLACK:
            yield f"the duty from {start} has too much flying"
    for before, after in pairwise(days):
        if not after.legs[0]["flown"] and after.start - before.end + SLACK < duty.min_rest * HOUR:
            yield f"the rest before {after.start} is too short"

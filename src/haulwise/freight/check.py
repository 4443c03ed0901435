"""Checks a schedule's legs against the rules. It shares no code with the planner, whose every schedule it checks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from math import asin, cos, dist, radians, sin, sqrt
from typing import Any, NamedTuple

from haulwise.freight.scenario import Aircraft, Duty, FreightScenario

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
) -> list[str]:
    """`legs` and `orders` are rows of a plan's tables. A stoppage is "closure" or "breakdown", of what, and when.

    Legs that had flown before a replanning are history, and cargo that they loaded may be late.
    """
    types, fleet = list(scenario.aircraft.values()), scenario.fleet
    by_aircraft, by_name = defaultdict(list), {order["order"]: order for order in orders}
    for leg in sorted(legs, key=lambda leg: leg["departs"]):
        by_aircraft[leg["aircraft"]].append(leg)
    found = list(_unaccounted(legs, orders))
    for name, own in by_aircraft.items():
        aircraft = types[fleet[name]]
        ends: list[datetime] = []
        problems = list(_cargo(aircraft, own, by_name, ends))
        problems += [
            problem for leg in own if not leg["flown"] for problem in _flight(scenario, aircraft, leg, stoppages)
        ]
        if scenario.duty:
            problems += _duty(scenario.duty, own, ends)
        found += [f"{name}: {problem}" for problem in problems]
    return found


def _names(cell: str | None) -> list[str]:
    return [name.strip() for name in (cell or "").split(";") if name.strip()]


def _unaccounted(legs: Sequence[Row], orders: Sequence[Row]) -> Iterator[str]:
    loaded = [name for leg in legs for name in _names(leg["load"])]
    delivered = {name for leg in legs for name in _names(leg["unload"])}
    if len(set(loaded)) < len(loaded):
        yield "an order is loaded twice"
    for order in orders:
        if order["order"] not in delivered and not order["reason"]:
            yield f"order {order['order']} is neither delivered nor given a reason"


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
    if aircraft.range and km > aircraft.range + 1e-6:
        yield f"the leg at {departs} is beyond its range"
    if arrives - departs + SLACK < km / aircraft.speed * HOUR:
        yield f"the leg at {departs} is faster than it can fly"
    for kind, name, start, end in stoppages:
        moments = [time for place, time in ((leg["from"], departs), (leg["to"], arrives)) if place == name]
        if kind == "closure" and any(start + SLACK <= time + SLACK < end for time in moments):
            yield f"the leg at {departs} uses {name} while it is closed"
        if kind == "breakdown" and name == leg["aircraft"] and start + SLACK < arrives and departs + SLACK < end:
            yield f"the leg at {departs} is flown while it is grounded"


def _cargo(aircraft: Aircraft, legs: list[Row], orders: Mapping[str, Row], ends: list[datetime]) -> Iterator[str]:
    """Follows the ground work at its earliest, and adds to `ends` when each leg's is over."""
    aboard: dict[str, bool] = {}  # whether it was loaded in a leg that has flown
    time, place = datetime.min, legs[0]["from"]
    for leg in legs:
        problems, time = [], max(time, leg["on_duty"])
        for name in _names(leg["load"]):
            order, aboard[name] = orders[name], leg["flown"]
            time = max(time, order["ready"] or time)
            if order["from"] != leg["from"] or time - SLACK > (order["load_by"] or time):
                problems.append(f"order {name} is loaded outside its window or away from its origin")
            time += (order["loading"] or 0) * MINUTE
        if leg["from"] != place or time + aircraft.turnaround * MINUTE > leg["departs"] + SLACK:
            problems.append(f"the leg at {leg['departs']} leaves before the aircraft is there, loaded and turned round")
        if leg["load"] and sum(orders[name]["weight"] for name in aboard) > aircraft.payload + 1e-6:
            problems.append(f"the leg at {leg['departs']} is over its payload")
        time, place = leg["arrives"], leg["to"]
        for name in _names(leg["unload"]):
            order = orders[name]
            time = max(time, order["unload_from"] or time)
            late = time - SLACK > (order["due"] or time) and not aboard.get(name)
            if aboard.pop(name, None) is None or order["to"] != place or late:
                problems.append(f"order {name} is unloaded outside its window, elsewhere, or without being aboard")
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

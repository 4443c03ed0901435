"""The service's view of the pit and of its feed, as plain values for the page."""

import math
from typing import Any

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, travel_class_of
from haulwise.haulage.results.pit_map.placing import positions
from haulwise.live.monitor import WINDOW
from haulwise.live.pricing import Cost
from haulwise.live.service import Service, finite

_AT_A_STATION = {slots.IN_QUEUE: "queuing", slots.IN_BAY: "served"}


def pit(service: Service) -> dict[str, Any]:
    """What never changes."""
    scenario, mine = service.advisor.scenario, service.advisor.mine
    return {
        "name": scenario.name,
        "policy": service.advisor.rule.label,
        "clock": service.clock.kind,
        "places": positions(scenario.layout),
        "links": [list(map(int, link)) for link in scenario.layout.links],
        "trucks": mine.truck_names,
        "shovels": mine.shovel_names,
        "dumps": mine.dump_names,
        "depots": [mine.station_names[depot] for depot in mine.depots],
        "states": [slot.name for slot in slots.SLOTS],
    }


def silent_trucks(service: Service, now: float) -> list[dict[str, Any]]:
    """Longest first. A truck that has said that it is out of work is not expected to say more."""
    advisor = service.advisor
    trucks = np.asarray(advisor.picture.trucks)
    limit = service.limits.silent_after
    minutes = service.tracker.minutes(now) - advisor.state.run_start - trucks["since"]
    never_heard = np.isinf(minutes)
    overdue = (minutes > limit) & ~slots.AWAY[trucks["phase"]]
    listened_long_enough = (now - service.tracker.began) / 60 > limit
    silent = np.where(never_heard, listened_long_enough, overdue)
    longest = sorted(np.flatnonzero(silent).tolist(), key=lambda truck: -minutes[truck])
    return [{"unit": advisor.mine.truck_names[truck], "minutes": finite(float(minutes[truck]))} for truck in longest]


def _never_gave_their_charge(service: Service) -> int:
    """Of the battery trucks that have been heard from."""
    mine, picture = service.advisor.mine, service.advisor.picture
    if not len(mine.gauges):
        return 0
    heard = np.isfinite(picture.trucks.since) & mine.gauges.electric[mine.trucks.fleet]
    return int((heard & np.isnan(picture.gauges.charge)).sum())


def health(service: Service) -> dict[str, Any]:
    now = service.clock.now()
    p95 = service.monitor.percentiles(now)["p95"]
    limit = service.limits.alert
    age = service.advisor.picture_age(service.tracker.minutes(now))
    fallback_after = service.advisor.scenario.dispatch.fallback_after
    problems = {}
    if service.fault:
        problems["journal"] = service.fault
    if service.is_quiet(now):
        problems["feed"] = (
            f"The feed has been quiet for {service.quiet_for(now):,.0f} min. Advice follows the static plan."
        )
    elif max(limit, fallback_after) < age < math.inf:
        problems["picture"] = f"The newest report is {age:,.0f} min old."
    if p95 is not None and p95 > limit:
        problems["latency"] = f"Reports are late: {p95:,.1f} min at the 95th percentile, against {limit:g}."
    if ungauged := _never_gave_their_charge(service):
        problems["charge"] = f"{ungauged} trucks have not reported their charge, so they are never sent to charge."
    if service.fault:
        return {"status": "failing", "problems": problems}
    return {"status": "degraded" if problems else "ok", "problems": problems}


def status(service: Service, cost: Cost | None) -> dict[str, Any]:
    advisor, monitor = service.advisor, service.monitor
    now = service.clock.now()
    minutes = service.tracker.minutes(now)
    trucks, stations = _trucks_and_stations(service, now)
    return {
        **health(service),
        "now": now,
        "minute": minutes % advisor.mine.horizon,
        "horizon": advisor.mine.horizon,
        "picture_age": finite(advisor.picture_age(minutes)),
        "latency": monitor.percentiles(now)
        | {"alert": service.limits.alert, "window": WINDOW, "reports": len(monitor.delays(now))},
        "trend": list(monitor.trend),
        "cost": cost._asdict() if cost else None,
        "silent": silent_trucks(service, now),
        "silent_after": service.limits.silent_after,
        "trucks": trucks,
        "stations": stations,
        "recent": list(reversed(service.recent)),
        "counts": dict(service.counts),
        "last_refusal": service.last_refusal,
    }


def _trucks_and_stations(service: Service, now: float) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    advisor, minutes = service.advisor, service.tracker.minutes(now)
    mine, state, seen = advisor.mine, advisor.state, np.asarray(advisor.picture.trucks)
    places = [int(advisor.names.posting(k, minutes).place) for k in range(len(mine.stations))]
    stations: list[dict[str, Any]] = [
        {"name": name, "place": place, "down": down, "notice": notice, "on_the_way": 0, "queuing": 0, "served": 0}
        for name, place, down, notice in zip(
            mine.station_names, places, state.picture.stations.down.tolist(), state.noticed_down.tolist(), strict=True
        )
    ]
    # An order that no report has yet confirmed is taken to be under way.
    ordered = (seen["ordered_at"] > seen["since"]) & (seen["ordered"] != NOBODY)
    bound = np.where(ordered, seen["ordered"], seen["station"])
    loaded = np.isin(bound, mine.dumps)
    phases = np.where(ordered, np.where(loaded, slots.TRAVELLING_FULL, slots.TRAVELLING_EMPTY), seen["phase"])
    origins = np.where(ordered, seen["ordered_from"], seen["place"])
    ages = minutes - state.run_start - np.where(ordered, seen["ordered_at"], seen["since"])
    travel_classes = list(map(travel_class_of, mine.trucks.fleet, loaded))
    drives = mine.stretch * mine.travel[travel_classes, origins, np.take(places, bound)]
    shares = np.minimum(ages.clip(0, 1e9) / drives.clip(1e-9), 1)
    charges = state.picture.gauges.charge.round(1) if len(mine.gauges) else np.full(len(seen), np.nan)
    trucks = []
    columns = (column.tolist() for column in (phases, bound, origins, shares.round(3), charges))
    for name, phase, station, origin, share, charge in zip(mine.truck_names, *columns, strict=True):
        stage = slots.IN_BAY if phase == slots.REFUEL else slots.SLOTS[phase].stage
        there = stage in _AT_A_STATION
        if station != NOBODY:
            stations[station][_AT_A_STATION.get(stage, "on_the_way")] += 1
        trucks.append(
            {
                "name": name,
                "state": slots.SLOTS[phase].name,
                "station": None if station == NOBODY else mine.station_names[station],
                "from": None if origin == NOWHERE or there else origin,
                "share": share,  # of the drive, by the expected time
                "charge": finite(charge),  # as last reported
            }
        )
    return trucks, stations

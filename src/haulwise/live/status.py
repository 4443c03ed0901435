"""The service's view of the pit and of its feed, as plain values for the page."""

from collections import Counter
from typing import Any

from haulwise.haulage import slots
from haulwise.haulage.results.pit_map import pit_map
from haulwise.live.health import health
from haulwise.live.monitor import WINDOW, percentiles
from haulwise.live.pricing import Pricer
from haulwise.live.service import Service, finite
from haulwise.live.trucks import back_at, silent_trucks, stage_of, station_places, unfollowed_overrides, whereabouts

_AT_A_STATION = {slots.IN_QUEUE: "queuing", slots.IN_BAY: "served"}


def pit(service: Service) -> dict[str, Any]:
    """What never changes."""
    scenario, mine = service.advisor.scenario, service.advisor.mine
    drawing, links = pit_map(scenario), [list(map(int, link)) for link in scenario.layout.links]
    roads = {frozenset(link): [mine.place_names[end] for end in link] for link in links}
    return {
        "name": scenario.name,
        "policy": service.advisor.rule.label,
        "clock": service.clock.kind,
        "map": drawing,
        "places": drawing["points"][: len(mine.place_names)],
        "links": links,
        "roads": list(roads.values()) if scenario.roads.is_network else [],
        "fleets": mine.fleet_names,
        "trucks": mine.truck_names,
        "shovels": mine.shovel_names,
        "dumps": mine.dump_names,
        "depots": [mine.station_names[depot] for depot in mine.depots],
        "states": [slot.name for slot in slots.SLOTS],
    }


def status(service: Service, pricer: Pricer) -> dict[str, Any]:
    advisor, monitor = service.advisor, service.monitor
    now = service.clock.now()
    minutes = service.tracker.minutes(now)
    places = station_places(service, now)
    trucks, recent, spell = whereabouts(service, now, places), monitor.delays(now), monitor.present(now)
    cost = pricer.cost_at(spell)
    return {
        **health(service, spell.percentiles["p95"]),
        "now": now,
        "started": service.started,
        "minute": minutes % advisor.mine.horizon,
        "horizon": advisor.mine.horizon,
        "picture_age": finite(advisor.picture_age(minutes)),
        "latency": percentiles(recent) | {"alert": service.limits.alert, "window": WINDOW, "reports": len(recent)},
        "delay": spell.percentiles,
        "trend": list(monitor.trend),
        "cost": cost._asdict() if cost else None,
        "silent": silent_trucks(service, now),
        "silent_after": service.limits.silent_after,
        "unfollowed": unfollowed_overrides(service, now),
        "trucks": trucks,
        "stations": _stations(service, places, trucks),
        "recent": list(reversed(service.recent)),
        "counts": dict(service.counts),
        "last_refusal": service.last_refusal,
    }


def _stations(service: Service, places: list[int], trucks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    mine, state, first = service.advisor.mine, service.advisor.state, len(trucks)
    counts = Counter(
        (truck["station"], _AT_A_STATION.get(stage_of(slots.BY_NAME[truck["state"]]), "on_the_way")) for truck in trucks
    )
    reported_down, marked = (state.reported.phase[first:] == slots.DOWN).tolist(), state.marks.down[first:].tolist()
    return [
        {
            "name": name,
            "place": place,
            "down": reported_down[k] or marked[k],
            "reported_down": reported_down[k],
            "notice": marked[k],
            "until": back_at(service, first + k) if marked[k] else None,
            **{column: counts[name, column] for column in ("on_the_way", "queuing", "served")},
        }
        for k, (name, place) in enumerate(zip(mine.station_names, places, strict=True))
    ]

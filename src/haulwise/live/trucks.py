"""Where each truck is taken to be, and all that is known of one of them."""

from typing import Any

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.advice import production
from haulwise.haulage.advice.overrides import doubts
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, travel_class_of
from haulwise.live.messages import Answer
from haulwise.live.service import Service, finite

RECENT_ORDERS = 8
STRAYING_SHOWN = 60  # minutes after an override for which it is said not to have been followed


def station_places(service: Service, now: float) -> list[int]:
    advisor, minutes = service.advisor, service.tracker.minutes(now)
    return [int(advisor.names.posting(k, minutes).place) for k in range(len(advisor.mine.stations))]


def stage_of(phase: int) -> int:
    return slots.IN_BAY if phase == slots.REFUEL else slots.SLOTS[phase].stage


def whereabouts(service: Service, now: float, places: list[int]) -> list[dict[str, Any]]:
    """An order that no report has yet confirmed is taken to be under way."""
    mine, state, seen = service.advisor.mine, service.advisor.state, np.asarray(service.advisor.picture.trucks)
    minute = service.tracker.minutes(now) - state.run_start
    ordered = (seen["ordered_at"] > seen["since"]) & (seen["ordered"] != NOBODY)
    bound = np.where(ordered, seen["ordered"], seen["station"])
    loaded = np.isin(bound, mine.dumps)
    phases = np.where(ordered, np.where(loaded, slots.TRAVELLING_FULL, slots.TRAVELLING_EMPTY), seen["phase"])
    origins = np.where(ordered, seen["ordered_from"], seen["place"])
    under_way = minute - np.where(ordered, seen["ordered_at"], seen["since"])
    travel_classes = list(map(travel_class_of, mine.trucks.fleet, loaded))
    drives = mine.stretch * mine.travel[travel_classes, origins, np.take(places, bound)]
    shares = np.minimum(under_way.clip(0, 1e9) / drives.clip(1e-9), 1).round(3)
    ages = (minute - state.reported.since[: len(seen)]).clip(0).round(2)
    charges = state.picture.gauges.charge.round(1) if len(mine.gauges) else np.full(len(seen), np.nan)
    trucks, marked = [], state.marks.down[: len(seen)]
    columns = (column.tolist() for column in (phases, bound, origins, shares, ages, charges, ordered, marked))
    for name, phase, station, origin, share, age, charge, by_order, down in zip(
        mine.truck_names, *columns, strict=True
    ):
        there = station != NOBODY and stage_of(phase) in (slots.IN_QUEUE, slots.IN_BAY)
        trucks.append(
            {
                "name": name,
                "state": slots.SLOTS[phase].name,
                "station": None if station == NOBODY else mine.station_names[station],
                "from": None if origin == NOWHERE or there else origin,
                "share": share,  # of the drive, by the expected time
                "age": finite(age),  # of its newest report
                "unconfirmed": by_order,  # its state is from an order, and no report has followed
                "marked": down,
                "charge": finite(charge),  # as last reported
            }
        )
    return trucks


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


def unfollowed_overrides(service: Service, now: float) -> list[dict[str, Any]]:
    """Those that are still their truck's last order, though its reports since have named another station."""
    mine, strayed_to, found = service.advisor.mine, service.advisor.state.following.strayed_to, []
    for truck in np.flatnonzero(strayed_to != NOBODY):
        for order in service.store.orders_to(mine.truck_names[truck], 1):
            if order.basis == "override" and now - order.time < 60 * STRAYING_SHOWN:
                reported = mine.station_names[strayed_to[truck]]
                found.append({"truck": order.truck, "destination": order.destination, "reported": reported})
    return found


def about_truck(service: Service, name: str) -> dict[str, Any]:
    advisor, now = service.advisor, service.clock.now()
    mine, state, truck = advisor.mine, advisor.state, advisor.names.truck(name)
    last, cargo = state.reported[truck], state.production.cargoes[truck]
    reported = {
        "state": slots.SLOTS[last.phase].name,
        "station": None if last.station == NOBODY else mine.station_names[last.station],
        "time": service.tracker.moment(last.since),
    }
    carries = cargo.state in (production.LOADING, production.LOADED, production.DUMPING)
    face = cargo.face if carries else NOBODY
    return whereabouts(service, now, station_places(service, now))[truck] | {
        "fleet": mine.fleet_names[mine.trucks[truck].fleet],
        "reported": reported if np.isfinite(last.since) else None,
        "silent": any(each["unit"] == name for each in silent_trucks(service, now)),
        "until": back_at(service, truck),
        "loaded": None if cargo.state == production.UNKNOWN else bool(carries),
        "face": None if face == NOBODY else mine.face_names[face],
        "material": None if face == NOBODY else mine.material_names[mine.faces[face].material],
        "orders": [Answer.model_validate_json(row.answer) for row in service.store.orders_to(name, RECENT_ORDERS)],
        "unfollowed": next((each for each in unfollowed_overrides(service, now) if each["truck"] == name), None),
        "destinations": [
            {"name": mine.station_names[station], "doubts": doubts(state, truck, station)}
            for station in advisor.within_reach(name, service.tracker.minutes(now))
        ],
    }


def back_at(service: Service, unit: int) -> float | None:
    mark = service.advisor.state.marks[unit]
    return finite(service.tracker.moment(float(mark.until))) if mark.down else None

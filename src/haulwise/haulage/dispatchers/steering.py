"""What a load is worth to the blend and to the plan's targets, in minutes of a truck's time.

Both are bounded, so that they can steer trucks but never stop them. The blend's bound is the larger: when not
everything can be met, targets give way first.
"""

import math

import numpy as np

from haulwise.haulage.mine import Mine, is_dump
from haulwise.haulage.orders import FADE, faded
from haulwise.haulage.picture import Picture
from haulwise.kernel import Bundle, Floats, Floats2, kernel, rare

BLEND_MARGIN = 2.0  # loads: how far inside its limits a crusher's feed is kept
BLEND_MINUTES = 6.0
MOST_FOR_BLEND = 120.0
MINUTES_A_LOAD = 1.5  # for each load that a target is behind, at the least
URGENCY = 150.0  # minutes, for a target that needs twice its planned rate from now on
MOST_FOR_TARGET = 45.0
SURPLUS = 0.01  # a target may run this far ahead before trucks are steered away


class Steering(Bundle):
    active: bool
    started: bool  # the warm-up's orders have been set aside
    lead: float  # minutes from an order to a shovel until its load is dumped
    spread: Floats2  # [station, element]: between the grades that can feed it
    station_start: Floats  # tonnes that had been ordered when they began to count
    material_start: Floats
    station_worth: Floats
    material_worth: Floats


def has_aims(mine: Mine) -> bool:
    return bool(mine.stations.blend_window.any() or mine.stations.target.any() or mine.material_targets.any())


def blank_steering(mine: Mine, lead: float) -> Steering:
    feeders = [mine.grades[mine.may_dump[:, station]] for station in range(len(mine.stations))]
    stations, materials = len(mine.stations), len(mine.material_targets)
    return Steering(
        active=has_aims(mine),
        lead=lead,
        spread=[np.ptp(grades, axis=0) if len(grades) else np.zeros(grades.shape[1]) for grades in feeders],
        station_start=np.zeros(stations),
        material_start=np.zeros(materials),
        station_worth=np.zeros(stations),
        material_worth=np.zeros(materials),
    )


@rare
def price_targets(picture: Picture, mine: Mine, steering: Steering, payload: float) -> None:
    if not steering.started:
        steering.started = picture.now + steering.lead >= mine.warm_up
        for station in range(len(mine.stations)):
            steering.station_start[station] = picture.stations[station].tonnes * (picture.now > 0)
        for material in range(len(mine.material_targets)):
            steering.material_start[material] = picture.material_tonnes[material] * (picture.now > 0)
    for station in range(len(mine.stations)):
        ordered = picture.stations[station].tonnes - steering.station_start[station]
        lead = steering.lead * (0.5 if is_dump(mine, station) else 1.0)
        steering.station_worth[station] = _worth(
            picture.now + lead, mine, mine.stations[station].target, ordered, payload
        )
    for material in range(len(mine.material_targets)):
        ordered = picture.material_tonnes[material] - steering.material_start[material]
        target = mine.material_targets[material]
        steering.material_worth[material] = _worth(picture.now + steering.lead, mine, target, ordered, payload)


@kernel
def _worth(dumped_at: float, mine: Mine, target: float, ordered: float, payload: float) -> float:
    if target == 0:
        return 0.0
    rate = target / (mine.horizon - mine.warm_up)
    due = rate * max(0.0, dumped_at - mine.warm_up)
    behind = due - ordered if ordered < due else min(0.0, due * (1 + SURPLUS) - ordered)
    left = rate * max(mine.horizon - dumped_at, 60.0)
    return max(-MOST_FOR_TARGET, min(MOST_FOR_TARGET, behind * max(URGENCY / left, MINUTES_A_LOAD / payload)))


@kernel
def dump_cost(picture: Picture, mine: Mine, steering: Steering, face: int, dump: int, payload: float) -> float:
    blend = _blend_cost(picture, mine, steering, face, dump, payload) if mine.stations[dump].blend_window > 0 else 0.0
    return blend - steering.station_worth[dump]


@kernel
def shovel_cost(picture: Picture, mine: Mine, steering: Steering, shovel: int) -> float:
    material = mine.faces[picture.stations[shovel].face].material
    return -steering.station_worth[shovel] - steering.material_worth[material]


@rare
def _blend_cost(picture: Picture, mine: Mine, steering: Steering, face: int, dump: int, payload: float) -> float:
    """How much nearer to its limits, or further past them, the load would take the crusher's feed."""
    left = faded(picture, mine, dump)
    tonnes = left * picture.feed[dump, mine.grades.shape[1]]
    cost = 0.0
    for element in range(mine.grades.shape[1]):
        low, high, grade = mine.blend_low[dump, element], mine.blend_high[dump, element], mine.grades[face, element]
        # The most that one load moves the window's grade, from the middle.
        step = steering.spread[dump, element] / 2 * payload / (tonnes / FADE + payload)
        if step > 0 and high - low < math.inf:
            margin = min(BLEND_MARGIN * step / FADE, (high - low) / 2)
            metal = left * picture.feed[dump, element]
            after = _strain((metal + payload * grade) / (tonnes + payload), low + margin, high - margin)
            before = _strain(metal / tonnes, low + margin, high - margin) if tonnes > 0 else 0.0
            cost += (after - before) / (step * step)
    return max(-MOST_FOR_BLEND, min(MOST_FOR_BLEND, BLEND_MINUTES * cost))


@kernel
def _strain(grade: float, low: float, high: float) -> float:
    beyond = max(0.0, low - grade, grade - high)
    return beyond * beyond

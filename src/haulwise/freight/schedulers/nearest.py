"""Pairs the closest empty plane and pickup, then the next closest, afresh at every decision."""

import math

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import send
from haulwise.freight.engine.jobs import time_to_pickup, travel_time
from haulwise.freight.engine.state import STAY, Plane, Scheduler, Sky
from haulwise.freight.schedulers.patience import Patience, overdue, weighed
from haulwise.kernel import Bundle, Floats, Ints, entry, kernel, rare


class Choices(Bundle):
    patience: float
    slot: Ints  # [plane]: its nearest shipment that is still to be had
    time: Floats


def new_choices(setting: Setting, patience: float) -> Choices:
    return Choices(patience=patience, slot=np.zeros(len(setting.planes), int), time=np.zeros(len(setting.planes)))


@rare
def serve_overdue(sky: Sky, patience: float) -> None:
    """Each overdue shipment, the oldest first, gets the nearest plane that has no order."""
    for place in range(weighed(sky)):
        if not overdue(sky, place, patience):
            break
        best, soonest = -1, math.inf
        for plane in sky.planes:
            if plane.idle and plane.order == STAY:
                time = time_to_pickup(sky, plane, place)
                if time < soonest:
                    best, soonest = plane.number, time
        if best >= 0:
            send(sky, sky.planes[best], sky.waiting[place])


@kernel
def _choose(sky: Sky, plane: Plane, choices: Choices) -> None:
    best, soonest = STAY, math.inf
    for place in range(weighed(sky)):
        shipment = sky.shipments[sky.waiting[place]]
        time = travel_time(sky, plane, plane.at, shipment.pickup)
        if time < soonest and not shipment.wanted and time_to_pickup(sky, plane, place) < math.inf:
            best, soonest = sky.waiting[place], time
    choices.slot[plane.number], choices.time[plane.number] = best, soonest


@entry
def nearest(sky: Sky, choices: Choices) -> None:
    for plane in sky.planes:
        send(sky, plane, STAY)
        choices.slot[plane.number] = STAY
    serve_overdue(sky, choices.patience)
    taken = STAY  # a plane chooses again when its shipment has just been taken; in the first round, all do
    while True:
        best, soonest = -1, math.inf
        for plane in sky.planes:
            if plane.idle and plane.order == STAY:
                if choices.slot[plane.number] == taken:
                    _choose(sky, plane, choices)
                if choices.time[plane.number] < soonest:
                    best, soonest = plane.number, choices.time[plane.number]
        if best < 0:
            return
        taken = choices.slot[best]
        send(sky, sky.planes[best], taken)


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    patience = policy.read_params(Patience).in_setting(setting)
    return Scheduler(nearest, new_choices(setting, patience))

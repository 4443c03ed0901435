"""`lookahead` among airfields: the matching also prices deadlines, full loads and the flight after the drop-off."""

import math

from haulwise.freight.engine.jobs import time_to_pickup
from haulwise.freight.engine.state import Sky
from haulwise.freight.scenario import DAY
from haulwise.freight.schedulers.board import Board, give_orders, meet_bookings, pressure, reposition
from haulwise.freight.schedulers.matching import set_cost
from haulwise.freight.schedulers.patience import weighed
from haulwise.kernel import Bundle, Floats, Floats2, Record, Table, entry, kernel


class LoadWeights(Record):
    """Each adds to a pair's time to pickup. Times are in typical trips, and loads in shares of the payload."""

    busy: float
    time_to_free: float
    trip: float
    load: float
    load_waiting: float  # all that waits at the pickup
    lane_waiting: float  # all that waits there for the same airfield
    onward_waiting: float  # all that waits at the drop-off
    homeward: float  # from the drop-off to the plane's base
    deadline: float  # 1 when it is due now, and 0 when that is over a day away
    priority: float
    age: float
    repositions: float  # spare planes stay where they are if this is negative


class Loads(Bundle):
    board: Board
    weights: Table[LoadWeights]  # one row
    at_airfield: Floats  # kg waiting
    on_lane: Floats2  # [from, to]


@kernel
def _add_up_waiting(sky: Sky, memory: Loads) -> None:
    for slot in sky.waiting[: sky.queue]:
        terms = sky.shipments[slot].terms
        memory.at_airfield[terms.origin] += terms.weight
        memory.on_lane[terms.origin, terms.destination] += terms.weight


@kernel
def _clear_waiting(sky: Sky, memory: Loads) -> None:
    """Only what was added to, since there may be a million lanes."""
    for slot in sky.waiting[: sky.queue]:
        terms = sky.shipments[slot].terms
        memory.at_airfield[terms.origin] = 0.0
        memory.on_lane[terms.origin, terms.destination] = 0.0


@entry
def weigh_loads(sky: Sky, memory: Loads) -> None:
    matching, weights, routes = memory.board.matching, memory.weights[0], sky.routes
    matching.planes, matching.shipments = len(sky.planes), weighed(sky)
    _add_up_waiting(sky, memory)
    for place in range(matching.shipments):
        shipment = sky.shipments[sky.waiting[place]]
        terms = shipment.terms
        own = weights.deadline * max(1 - (min(terms.due, terms.load_by) - sky.now) / DAY, 0.0)
        own += weights.priority * terms.priority + weights.age * (sky.now - shipment.appeared) / DAY
        own -= pressure(sky, place, memory.board.patience) / sky.trip
        for plane in sky.planes:
            cost = time = time_to_pickup(sky, plane, place)
            if time < math.inf:
                minutes, payload = routes.minutes[plane.kind], routes.payload[plane.kind]
                time += weights.time_to_free * (plane.free_at - sky.now)
                time += weights.trip * minutes[terms.origin, terms.destination]
                time += weights.homeward * minutes[terms.destination, routes.base[plane.kind]]
                if_busy = 0.0 if plane.idle else weights.busy
                cost = own + time / sky.trip + if_busy + weights.load * terms.weight / payload
                cost += weights.load_waiting * min(memory.at_airfield[terms.origin] / payload, 1.0)
                cost += weights.lane_waiting * min(memory.on_lane[terms.origin, terms.destination] / payload, 1.0)
                cost += weights.onward_waiting * min(memory.at_airfield[terms.destination] / payload, 1.0)
            set_cost(matching, plane.number, place, cost)
    _clear_waiting(sky, memory)
    give_orders(sky, matching)
    meet_bookings(sky)
    if weights.repositions >= 0:
        reposition(sky)

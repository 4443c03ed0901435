"""`lookahead` on the square with a backlog or a large fleet: a matching whose costs look past the pickup.

With shipments to choose from, it matters what a drop-off leaves a plane near, and which shipments another
plane will soon pass anyway. Weights found by search price these.
"""

import math

from haulwise.freight.engine.common import distance
from haulwise.freight.engine.square import whole_steps
from haulwise.freight.engine.state import Plane, Sky, Spot
from haulwise.freight.schedulers.board import Board, give_orders, pressure, reposition
from haulwise.freight.schedulers.matching import set_cost
from haulwise.freight.schedulers.patience import weighed
from haulwise.kernel import Bundle, Floats, Record, Table, entry, kernel

MOST_NEIGHBOURS = 100  # how many of the oldest shipments are searched for one that links up


class BacklogWeights(Record):
    """Each adds to a pair's time to pickup. Times are in typical trips."""

    loaded: float
    time_to_free: float
    loaded_flight: float
    flight_squared: float
    plane_out: float  # the squared time from the centre
    pickup_out: float
    drop_out: float
    trip: float
    onward: float  # from the drop-off to the nearest other pickup
    inward: float  # to the pickup from the nearest drop-off of another waiting shipment
    age: float  # as a share of the patience
    age_squared: float


class Backlog(Bundle):
    board: Board
    weights: Table[BacklogWeights]  # one row
    worth: Floats  # [place in the queue]


@entry
def weigh_backlog(sky: Sky, backlog: Backlog) -> None:
    matching = backlog.board.matching
    matching.planes, matching.shipments = len(sky.planes), weighed(sky)
    for place in range(matching.shipments):
        backlog.worth[place] = _worth(sky, place, backlog)
    for plane in sky.planes:
        _price(sky, plane, backlog)
    give_orders(sky, matching)
    reposition(sky)


@kernel
def _distance_squared(spot: Spot, other: Spot) -> float:
    return (spot.x - other.x) ** 2 + (spot.y - other.y) ** 2


@kernel
def _worth(sky: Sky, place: int, backlog: Backlog) -> float:
    """What makes one shipment better to take now than another, whichever plane takes it."""
    weights, patience, centre = backlog.weights[0], backlog.board.patience, sky.posts[0]
    shipment = sky.shipments[sky.waiting[place]]
    unit = sky.planes[0].speed * sky.trip  # the length of a typical trip
    onward = inward = unit**2
    for other in range(min(sky.queue, MOST_NEIGHBOURS)):
        if other != place:
            onward = min(onward, _distance_squared(shipment.drop, sky.shipments[sky.waiting[other]].pickup))
            inward = min(inward, _distance_squared(sky.shipments[sky.waiting[other]].drop, shipment.pickup))
    length = weights.trip * distance(shipment.pickup, shipment.drop)
    length += weights.onward * math.sqrt(onward) + weights.inward * math.sqrt(inward)
    off_centre = weights.pickup_out * _distance_squared(shipment.pickup, centre) + weights.drop_out * _distance_squared(
        shipment.drop, centre
    )
    age = min((sky.now - shipment.appeared) / patience, 1.0)
    # Flights to pickups shorten as shipments crowd the map, and these preferences must shrink with them.
    spacing = 2 / math.sqrt(max(len(sky.shipments) - len(sky.planes), 4))
    cost = length / unit + spacing * (off_centre / unit**2 + weights.age * age + weights.age_squared * age * age)
    return pressure(sky, place, patience) / sky.trip - cost


@kernel
def _price(sky: Sky, plane: Plane, backlog: Backlog) -> None:
    """Set the plane's cost for each shipment in the matching."""
    weights, matching, per_trip = backlog.weights[0], backlog.board.matching, 1 / sky.trip
    own = weights.plane_out * _distance_squared(plane.free, sky.posts[0]) * (per_trip / plane.speed) ** 2
    if_loaded = 0.0 if plane.idle else weights.loaded
    own += (1 + weights.time_to_free) * (plane.free_at - sky.now) * per_trip + if_loaded
    slope = 1.0 if plane.idle else 1 + weights.loaded_flight
    for place in range(matching.shipments):
        flight = whole_steps(distance(plane.free, sky.shipments[sky.waiting[place]].pickup) / plane.speed) * per_trip
        cost = own + flight * (slope + weights.flight_squared * flight)
        set_cost(matching, plane.number, place, cost - backlog.worth[place])

"""The dispatcher inside a future, and what its orders cost."""

import math
from collections.abc import Callable

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request, lowest_scored
from haulwise.haulage.dispatchers.predictive.memory import Memory as BaseMemory
from haulwise.haulage.estimate.steering import Steering, dump_cost, shovel_cost
from haulwise.haulage.estimate.trips import haul_time
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats, entry, kernel

Score = Callable[[Picture, PaperMine, Request, Bundle, Bundle, Floats], None]


class Follower(Bundle):
    """The dispatcher inside a future: `predictive`, adding up what its orders cost."""

    cycle: float  # minutes that a load is worth
    cost: float
    base: Score
    memory: BaseMemory


@entry
def follow_base(
    picture: Picture, mine: PaperMine, request: Request, params: Bundle, follower: Follower, out: Floats
) -> None:
    follower.base(picture, mine, request, params, follower.memory, out)
    station = lowest_scored(request, out)
    if station != NOBODY:
        follower.cost += order_cost(picture, mine, request, follower.memory.steering, station, follower.cycle)


@kernel
def order_cost(
    picture: Picture, mine: PaperMine, request: Request, steering: Steering, station: int, cycle: float
) -> float:
    fleet = mine.fleets[request.fleet]
    # Expected times stand in for drawn ones, which leaves the queues as the only noise.
    minutes = request.travel[station] * mine.stretch + mine.service[request.fleet, station]
    face = request.face if request.needs_dump else picture.stations[station].face
    dump = station if request.needs_dump else mine.faces[face].only_dump
    if request.needs_shovel:
        minutes += fleet.between_loads + fleet.enroute_delay - cycle
        minutes += shovel_cost(picture, mine, steering, station) if steering.active else 0.0
        if dump != NOBODY:
            minutes += haul_time(picture, mine, request.fleet, face, dump)
    if steering.active and dump != NOBODY:
        minutes += dump_cost(picture, mine, steering, face, dump, fleet.payload)
    return minutes


@kernel
def copy_memory(follower: Follower, mine: PaperMine, own: BaseMemory) -> None:
    """The follower starts from what the real dispatcher remembers."""
    memory, steering = follower.memory, follower.memory.steering
    for station in range(len(mine.stations)):
        memory.queues[station] = own.queues[station]
        for fleet in range(len(mine.fleets)):
            memory.returns[fleet, station] = own.returns[fleet, station]
    # Prices move too slowly to change within a future.
    steering.tariff.outside, steering.tariff.review_due = own.steering.tariff.outside, math.inf
    for line in range(len(steering.worth)):
        steering.worth[line] = own.steering.worth[line]
    for shovel in mine.shovels:
        follower.cycle += own.queues[shovel].usual / mine.shovel_count

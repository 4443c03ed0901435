"""What a truck would meet at a station, given the projected lines."""

import math
from typing import NamedTuple

from haulwise.haulage.dispatch.picture import Picture, SeenStation
from haulwise.haulage.dispatch.request import Request, held_on_the_way
from haulwise.haulage.estimate.lines import fleet_of, last_entry_by
from haulwise.haulage.estimate.projection import Projection
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom


class Outlook(NamedTuple):
    """What a truck would meet, in minutes."""

    wait: float
    idle: float  # that the station would have stood empty before it came
    pushed: float  # on to trucks behind it, weighted by their payload over its own
    ahead: int  # trucks still there
    done: float  # from now, until the station is through all that are bound for it without this truck


@kernel
def later_of(first: float, second: float, blur: float) -> float:
    """The expected later of two uncertain times. It is `blur` past both when they are equal."""
    if blur == 0:
        return max(first, second)
    overlap = max(0.0, 4 * blur - abs(first - second))
    return max(first, second) + overlap * overlap * (1 / (16 * blur))


@kernel
def _when_open(seen: SeenStation, time: float) -> float:
    return seen.opens if seldom(seen.closes <= time) and time < seen.opens else time


@kernel
def outlook(
    picture: Picture, mine: PaperMine, projection: Projection, fleet: int, station: int, arrives: float, blur: float
) -> Outlook:
    """For a truck of this fleet that arrives at this time. `blur` is how unsure the arrivals are, in minutes."""
    seen, line, entries = picture.stations[station], projection.lines[station], projection.entries
    pace = mine.pace[fleet, station]
    spare = max(0.0, mine.service[fleet, station] - pace)  # with several bays, a truck need not wait for the last
    free, k = line.free, line.first
    ahead = int(free > arrives)
    while k < line.end and entries[k] <= last_entry_by(arrives):
        start = later_of(free, entries[k], blur / 2)
        free = _when_open(seen, start) + mine.pace[fleet_of(entries[k]), station]
        ahead += free > arrives
        k += 1
    start = later_of(free - spare, arrives, blur)
    start = _when_open(seen, start)
    idle, with_it, pushed = max(0.0, arrives - max(free, picture.now)), max(start, free) + pace, 0.0
    for behind in range(k, line.end):
        other = fleet_of(entries[behind])
        without = later_of(free - spare, entries[behind], blur)
        delayed = later_of(with_it - spare, entries[behind], blur)
        pushed += (delayed - without) * mine.fleets[other].payload
        free = max(free, without) + mine.pace[other, station]
        with_it = max(with_it, delayed) + mine.pace[other, station]
    return Outlook(start - arrives, idle, pushed / mine.fleets[fleet].payload, ahead, free - picture.now)


@rare
def peer_taken(
    picture: Picture, mine: PaperMine, projection: Projection, fleet: int, shovel: int, arrives: float
) -> int:
    """Which of a site's shovels a truck would end up at."""
    best, fewest, peer = shovel, len(mine.trucks) + 1, mine.stations[shovel].first_peer
    while peer != NOBODY:
        seen = picture.stations[peer]
        if mine.service[fleet, peer] < math.inf and not (seen.down or seen.closes <= arrives < seen.opens):
            ahead = outlook(picture, mine, projection, fleet, peer, arrives, 0.0).ahead
            if ahead < fewest:
                best, fewest = peer, ahead
        peer = mine.stations[peer].next_peer
    return best


@kernel
def arrival_time(picture: Picture, mine: PaperMine, request: Request, station: int) -> float:
    delay = 0.0 if request.needs_dump else mine.fleets[request.fleet].enroute_delay
    return picture.now + request.travel[station] * mine.stretch + delay + held_on_the_way(picture, request, station)


@kernel
def chance_too_late(picture: Picture, mine: PaperMine, dumped: float) -> float:
    """That the run ends before a load that is expected to be dumped at this time."""
    spare, unsure = mine.horizon - dumped, 0.12 * (dumped - picture.now) + 1e-9
    if spare > 6 * unsure or picture.now >= mine.horizon:
        return 0.0
    return 1 / (1 + math.exp(spare / unsure))

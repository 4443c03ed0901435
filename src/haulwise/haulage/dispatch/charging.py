"""Whether a truck goes to charge or refuel, which is settled before its dispatcher is asked for a station.

A charging rule gives a depot and sets `request.fill_to`, or gives NOBODY. Either way it has left out of the request's
candidates those that the truck has not the charge for. The threshold rule here is what every dispatcher has by default.
"""

import math

from haulwise.haulage.dispatch.gauges import SOON, last_errand, reckoned_charge
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import TO_CHARGE, Request, drive_time, ready_in
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, depot_number, travel_class_of
from haulwise.kernel import Bundle, entry, kernel, rare

DOWN = 120.0  # minutes added for a depot that is seen to be down
SPARE = 1.0  # points of charge that it should reach one with
OUT_OF_RANGE = 1e6  # minutes added for each point that it is short of that


@entry
def by_threshold(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Bundle) -> int:
    request.charge = reckoned_charge(picture, mine, request.truck, request.redirect)
    return threshold_depot(picture, mine, request, keep_in_range(picture, mine, request))


@entry
def by_last_report(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Bundle) -> int:
    """The threshold rule, trusting a late report as it is. It shows what that costs."""
    errand = last_errand(picture, request.truck)
    just_filled = errand.fills_to > 0 and not request.redirect
    request.charge = errand.fills_to if just_filled else picture.gauges[request.truck].charge
    return threshold_depot(picture, mine, request, keep_in_range(picture, mine, request))


@rare
def threshold_depot(picture: Picture, mine: PaperMine, request: Request, in_range: bool) -> int:
    """The depot at which it would soonest be served, going by the trucks that have been sent to each."""
    gauge, best, soonest = mine.gauges[request.fleet], NOBODY, math.inf
    if not may_charge(picture, request) or (in_range and not request.charge < gauge.charge_below):
        return NOBODY
    for station in mine.depots:
        if list_depot(picture, mine, request, station):
            ahead = max(0, _sent_to(picture, request, station) + 1 - mine.stations[station].bays)
            minutes = request.ready[station] + ahead * mine.pace[request.fleet, station]
            minutes += hindrance(picture, mine, request, station)
            if minutes < soonest:
                best, soonest = station, minutes
    if best == NOBODY:
        return NOBODY
    return order_charge(mine, request, best, max(gauge.charge_to, least_to_leave(picture, mine, request.fleet, best)))


@kernel
def least_to_leave(picture: Picture, mine: PaperMine, fleet: int, station: int) -> float:
    """The charge that puts some shovel in range of a depot, or else all that the truck can hold."""
    least = mine.gauges[fleet].top
    for shovel in mine.shovels:
        if mine.service[fleet, shovel] < math.inf:
            least = min(least, SPARE + charge_needed_for(picture, mine, fleet, picture.stations[station].place, shovel))
    return least


@kernel
def may_charge(picture: Picture, request: Request) -> bool:
    """Not with a load aboard, nor straight after it has been filled."""
    just_filled = last_errand(picture, request.truck).fills_to > 0 and not request.redirect
    return request.needs_shovel and not (just_filled or math.isnan(request.charge))


@kernel
def order_charge(mine: PaperMine, request: Request, station: int, fill_to: float) -> int:
    swaps = mine.depot_figures[depot_number(mine, station)].swaps
    request.purpose, request.fill_to = TO_CHARGE, mine.gauges[request.fleet].top if swaps else fill_to
    return station


@kernel
def list_depot(picture: Picture, mine: PaperMine, request: Request, station: int) -> bool:
    """Fills in its `travel` and `ready`. False if it cannot serve the truck, or no road leads there."""
    minutes = drive_time(picture, mine, request.fleet, False, request.place, picture.stations[station].place)
    request.travel[station], request.ready[station] = minutes, ready_in(picture, station, minutes)
    return minutes + mine.service[request.fleet, station] < math.inf


@kernel
def hindrance(picture: Picture, mine: PaperMine, request: Request, station: int) -> float:
    """Minutes to hold against a depot that is down or out of range."""
    seen = picture.stations[station]
    deserted = request.redirect and picture.trucks[request.truck].ordered == station
    needed = mine.charge_needed[travel_class_of(request.fleet, False), request.place, seen.place]
    short = max(0.0, mine.gauges[request.fleet].bottom + SPARE + needed - request.charge) if needed > 0 else 0.0
    return (DOWN if seen.down or deserted else 0.0) + OUT_OF_RANGE * short


@kernel
def is_bound_for(picture: Picture, truck: int, station: int) -> bool:
    """Whether its last order was to this depot, and it has not said since that it has left."""
    seen = picture.trucks[truck]
    return seen.ordered == station and (seen.station == station or seen.ordered_at >= seen.since)


@kernel
def _sent_to(picture: Picture, request: Request, station: int) -> int:
    count = 0
    for truck in range(len(picture.trucks)):
        if truck != request.truck and is_bound_for(picture, truck, station):
            count += 1
    return count


@kernel
def charge_needed_for(picture: Picture, mine: PaperMine, fleet: int, place: int, shovel: int) -> float:
    """To drive to it, haul its load, and reach a depot."""
    there = mine.charge_needed[travel_class_of(fleet, False), place, picture.stations[shovel].place]
    return there + _needed_at(picture, mine, fleet, shovel)


@kernel
def _needed_at(picture: Picture, mine: PaperMine, fleet: int, shovel: int) -> float:
    """If it is about to move, the truck may have to follow it."""
    seen = picture.stations[shovel]
    needed = mine.needed_from_face[fleet, seen.face]
    if mine.postings[seen.posting].end < picture.now + SOON:
        moved = mine.postings[seen.posting + 1]
        following = mine.charge_needed[travel_class_of(fleet, False), seen.place, moved.place]
        needed = max(needed, following + mine.needed_from_face[fleet, moved.face])
    return needed


@rare
def keep_in_range(picture: Picture, mine: PaperMine, request: Request) -> bool:
    """Drops the candidates that are out of range. If all are, it keeps the one that needs least, and gives False."""
    kept, nearest, least = 0, NOBODY, math.inf
    for k in range(request.count):
        station = request.shortlist[k]
        needed = _needed_for(picture, mine, request, station)
        if not needed > request.charge:
            request.shortlist[kept] = station
            kept += 1
        elif nearest == NOBODY or needed < least:
            nearest, least = station, needed
    if kept == 0 and nearest != NOBODY:
        request.shortlist[0], request.count = nearest, 1
        return False
    request.count = kept
    return True


@kernel
def _needed_for(picture: Picture, mine: PaperMine, request: Request, station: int) -> float:
    if request.needs_shovel:
        stays = request.redirect and picture.trucks[request.truck].ordered == station
        if stays:
            return _needed_at(picture, mine, request.fleet, station)
        return charge_needed_for(picture, mine, request.fleet, request.place, station)
    if not request.redirect:  # it was sent for this load with enough for any of its dumps
        return 0.0
    needed = mine.charge_needed[travel_class_of(request.fleet, True), request.place, picture.stations[station].place]
    return needed + mine.needed_from_dump[request.fleet, station]

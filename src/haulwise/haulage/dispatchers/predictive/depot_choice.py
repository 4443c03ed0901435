"""Decides whether, where and how much a truck charges, by weighing working on against each depot and each level."""

import math
from typing import NamedTuple

from haulwise.haulage import slots
from haulwise.haulage.dispatch.charging import (
    charge_needed_for,
    hindrance,
    keep_in_range,
    least_to_leave,
    list_depot,
    may_charge,
    order_charge,
    threshold_depot,
)
from haulwise.haulage.dispatch.gauges import filling_minutes, reckoned_charge, visit_minutes
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatchers.predictive.charging.bays import (
    Bays,
    first_free,
    list_claimants,
    lost_by_claimants,
    project_bays,
    spare_ready_at,
)
from haulwise.haulage.dispatchers.predictive.charging.worth import NEVER, Worth
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.outlook import arrival_time, outlook
from haulwise.haulage.estimate.projection import project
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, depot_number, travel_class_of
from haulwise.kernel import entry, kernel, rare

LEVEL_STEP = 2  # points between the levels that are tried


class Visit(NamedTuple):
    cost: float
    fill_to: float
    starts: float


@entry
def choose_depot(picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory) -> int:
    fleet, worth, bays = request.fleet, params.worth, memory.bays
    request.charge = reckoned_charge(picture, mine, request.truck, request.redirect)
    in_range = keep_in_range(picture, mine, request)
    if request.by_plan or not may_charge(picture, request):
        return threshold_depot(picture, mine, request, in_range)
    working = _cost_of_working(picture, mine, request, worth, memory) if in_range else math.inf
    best, cheapest = NOBODY, Visit(working, 0.0, 0.0)
    for station in mine.depots:
        if list_depot(picture, mine, request, station):
            visit = _best_visit(picture, mine, request, worth, memory, station, cheapest.cost)
            if visit.cost < cheapest.cost:
                best, cheapest = station, visit
    if best == NOBODY:
        return NOBODY
    bays.starts[request.truck] = cheapest.starts
    if mine.depot_figures[depot_number(mine, best)].swaps:
        recharging = filling_minutes(mine, fleet, best, request.charge, cheapest.fill_to)
        bays.recharged_at[best] = max(bays.recharged_at[best], cheapest.starts + mine.service[fleet, best]) + recharging
    return order_charge(mine, request, best, cheapest.fill_to)


@kernel
def _minutes_ahead(worth: Worth, fleet: int, percent: float) -> float:
    level = min(max(percent, 0.0), 99.999)
    below, above = worth.working[fleet, int(level)], worth.working[fleet, int(level) + 1]
    return below + (level % 1) * (above - below) if below < NEVER / 2 else above


@rare
def _usual_queue(picture: Picture, mine: PaperMine, memory: Memory, fleet: int, place: int, charge: float) -> float:
    """The shortest that there has lately been at any shovel that this charge puts in range."""
    shortest = NEVER
    for shovel in mine.shovels:
        if mine.service[fleet, shovel] < math.inf and charge_needed_for(picture, mine, fleet, place, shovel) <= charge:
            shortest = min(shortest, memory.queues[shovel].usual)
    return shortest


@kernel
def _cost_of_working(picture: Picture, mine: PaperMine, request: Request, worth: Worth, memory: Memory) -> float:
    """The time that it would spend in a longer queue than usual is better spent charging."""
    project(picture, mine, request, memory.projection)
    shortest = math.inf
    for shovel in request.candidates:
        arrives = arrival_time(picture, mine, request, shovel)
        shortest = min(shortest, outlook(picture, mine, memory.projection, request.fleet, shovel, arrives, 0.0).wait)
    usual = _usual_queue(picture, mine, memory, request.fleet, request.place, math.inf)
    # The queues say nothing of a truck that is about to take a break, or at the start, when all trucks ask at once.
    queue = 0.0 if request.break_left > 0 or picture.now == 0 else worth.queue * min(shortest - usual, NEVER)
    return _minutes_ahead(worth, request.fleet, request.charge) + worth.onward[request.fleet, request.place] + queue


@rare
def _best_visit(
    picture: Picture, mine: PaperMine, request: Request, worth: Worth, memory: Memory, station: int, to_beat: float
) -> Visit:
    """One that costs `to_beat`, if none costs less."""
    bays = memory.bays
    fleet, place, count = request.fleet, picture.stations[station].place, mine.stations[station].bays
    project_bays(picture, mine, bays, request.truck, station)
    bay, arrives = first_free(bays.free, count), picture.now + mine.stretch * request.travel[station]
    starts = max(
        arrives, picture.now + request.ready[station], bays.free[bay], spare_ready_at(mine, bays, fleet, station)
    )
    charge = request.charge - mine.charge_used[travel_class_of(fleet, False), request.place, place]
    lost_anyway = math.nan  # until it is needed
    fixed = worth.onward[fleet, place] + hindrance(picture, mine, request, station)
    level, best = mine.gauges[fleet].top, Visit(to_beat, 0.0, starts)
    swaps = mine.depot_figures[depot_number(mine, station)].swaps
    lowest = level if swaps else least_to_leave(picture, mine, fleet, station)
    least_queue = _usual_queue(picture, mine, memory, fleet, place, math.inf)
    while level >= lowest and level > charge:
        stays = visit_minutes(mine, fleet, station, charge, level)
        leaves = starts + stays
        time_off = _time_off(picture, mine, request, bays, arrives, leaves)
        cost = fixed + leaves - picture.now - time_off + worth.in_breaks * min(time_off, stays)
        cost += worth.price_now[fleet] * stays + _minutes_ahead(worth, fleet, level)
        if cost < best.cost:  # the rest takes long to work out, and can only add to it
            if math.isnan(lost_anyway):
                list_claimants(picture, mine, worth, bays, request.truck, station)
                lost_anyway = lost_by_claimants(bays, count, bay, -math.inf)
            cost += worth.push * max(0.0, lost_by_claimants(bays, count, bay, leaves) - lost_anyway)
            if level < mine.gauges[fleet].safe:  # trucks that can reach only the nearer shovels crowd them
                cost += worth.queue * (_usual_queue(picture, mine, memory, fleet, place, level) - least_queue)
        if cost < best.cost:
            best = Visit(cost, level, starts)
        level -= LEVEL_STEP
    return best


@kernel
def _time_off(picture: Picture, mine: PaperMine, request: Request, bays: Bays, arrives: float, leaves: float) -> float:
    """The minutes of a visit that the truck would have lost anyway, to a break or a halt."""
    if request.break_left > 0:
        return min(request.break_left, leaves - arrives)
    while mine.stops[bays.absences[request.truck]].start <= picture.now:
        bays.absences[request.truck] += 1
    absence, minutes = mine.stops[bays.absences[request.truck]], 0.0
    if absence.slot in (slots.MEAL, slots.OFF) and absence.start < leaves:
        minutes = min(leaves - max(arrives, absence.start), absence.end - absence.start)
    if request.halt_start < leaves:
        minutes = max(minutes, min(leaves, request.halt_end) - max(arrives, request.halt_start))
    return minutes

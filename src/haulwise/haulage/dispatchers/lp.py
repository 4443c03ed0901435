"""The industry's two stages: a linear programme plans flows, and each truck goes to the route in most need."""

from dataclasses import replace
from functools import partial

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import NoParams, Rule
from haulwise.haulage.dispatch.static_plan import NOT_WORKING, OFF_PLAN, is_closed
from haulwise.haulage.estimate.outlook import arrival_time, chance_too_late, outlook
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.projection import Projection, blank_projection, project
from haulwise.haulage.estimate.steering import Steering, blank_steering, keep_prices_current, plan_cost
from haulwise.haulage.estimate.trips import shortest_haul, typical_cycle
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_dump, is_shovel, travel_class_of
from haulwise.haulage.optimise.convoys import AT_RANDOM, static_convoys
from haulwise.haulage.optimise.rehearsal import remembered
from haulwise.haulage.optimise.replanning import Planner
from haulwise.haulage.optimise.road_limits import RoadLimits
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.plan.pricing import prices_on_paper, rehearse
from haulwise.kernel import Bundle, Floats, Floats2, Ints, entry, kernel, rare

MOST_PRICE = 1.0  # round trips
MOST_BEHIND = 4.0  # loads that a route may be owed, or be ahead
NEED = 0.6  # minutes of waiting that are worth a minute's lateness in the plan
UNPLANNED_WAY = 1.0  # times its minutes: the extra cost of an empty drive that the plan does not use


class Memory(Bundle):
    """Tonnes that the plan is owed: it accrues them, and orders pay them off."""

    projection: Projection
    owed: Floats2  # [shovel, station]: in its own column, the shovel's; in a dump's column, that route's
    cycle: float  # minutes of a typical round trip
    steering: Steering
    accrued_at: float
    last_truck: int
    last_shovel: int  # where the last truck to ask was loaded, or NOBODY
    last_order: int
    loaded_by: Ints  # [truck]: the shovel of its present load


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Memory, out: Floats) -> None:
    _book_last_order(picture, mine, memory)
    _accrue(picture, mine, request, memory)
    _note_request(picture, mine, request, memory)
    project(picture, mine, request, memory.projection)
    keep_prices_current(picture, mine, memory.steering)
    for station in request.candidates:
        shovel = memory.last_shovel if request.needs_dump else station
        rate = _planned(picture, mine, shovel, station)
        arrives = arrival_time(picture, mine, request, station)
        there = outlook(picture, mine, memory.projection, request.fleet, station, arrives, 0.0)
        cost = there.wait + there.pushed
        if picture.stations[station].down or is_closed(mine, request, station):
            cost += NOT_WORKING + request.ready[station]
        elif picture.now < mine.horizon < picture.now + memory.cycle and (rate > 0 or not memory.steering.active):
            # The last loads are all that is left to plan for.
            done = arrives + there.wait + mine.service[request.fleet, station]
            done += 0.0 if request.needs_dump else shortest_haul(picture, mine, request.fleet, station)
            cost = done - picture.now + there.pushed + memory.cycle * chance_too_late(picture, mine, done)
        elif rate == 0:
            cost += OFF_PLAN + request.ready[station]
        elif request.needs_dump:
            cost -= memory.owed[shovel, station] / rate
        else:
            cost += _detour(picture, mine, request, station) - NEED * memory.owed[shovel, shovel] / rate
        if len(memory.steering.tariff.lines):
            cost += plan_cost(picture, mine, memory.steering, request, station)
        out[station] = np.rint(1e9 * cost) / 1e9  # routes often tie, and rounding error must not choose between them


@kernel
def _planned(picture: Picture, mine: PaperMine, shovel: int, station: int) -> float:
    """Tonnes a minute from a shovel: to one dump, or to all if `station` is the shovel itself."""
    rate = 0.0
    for fleet in range(len(mine.fleets)):
        for dump in mine.dumps:
            if station in (dump, shovel):
                rate += picture.flows[travel_class_of(fleet, True), shovel, dump] * mine.fleets[fleet].payload
    return rate


@kernel
def _detour(picture: Picture, mine: PaperMine, request: Request, shovel: int) -> float:
    empty = travel_class_of(request.fleet, False)
    for dump in mine.dumps:
        if picture.stations[dump].place == request.place and picture.flows[empty, shovel, dump] > 0:
            return 0.0
    return UNPLANNED_WAY * request.travel[shovel]


@rare
def _book_last_order(picture: Picture, mine: PaperMine, memory: Memory) -> None:
    """The one that followed the last request, if any did."""
    if picture.orders_made <= memory.last_order or memory.last_truck == NOBODY:
        return
    station, shovel = picture.trucks[memory.last_truck].ordered, memory.last_shovel
    payload = mine.fleets[mine.trucks[memory.last_truck].fleet].payload
    if is_shovel(mine, station):
        memory.owed[station, station] -= payload
    elif is_dump(mine, station) and shovel != NOBODY:
        # Each load is owed to the shovel's dumps in the plan's proportions.
        total = max(_planned(picture, mine, shovel, shovel), 1e-9)
        memory.owed[shovel, station] -= payload
        for dump in mine.dumps:
            owed = memory.owed[shovel, dump] + payload * _planned(picture, mine, shovel, dump) / total
            memory.owed[shovel, dump] = max(-2 * payload, min(2 * payload, owed))


@rare
def _accrue(picture: Picture, mine: PaperMine, request: Request, memory: Memory) -> None:
    """Add the tonnes that have fallen due at each shovel since the last request."""
    all_owed, total_rate = 0.0, 1e-9
    for shovel in mine.shovels:
        rate = _planned(picture, mine, shovel, shovel)
        if rate > 0:
            memory.owed[shovel, shovel] += rate * (picture.now - memory.accrued_at)
        else:
            memory.owed[shovel, shovel] = 0.0
        all_owed += memory.owed[shovel, shovel]
        total_rate += rate
    most = MOST_BEHIND * mine.fleets[request.fleet].payload
    for shovel in mine.shovels:
        # Only differences between shovels matter, so subtract each one's share of what all are owed.
        net = memory.owed[shovel, shovel] - all_owed * _planned(picture, mine, shovel, shovel) / total_rate
        memory.owed[shovel, shovel] = max(-most, min(most, net))
    memory.accrued_at = picture.now


@kernel
def _note_request(picture: Picture, mine: PaperMine, request: Request, memory: Memory) -> None:
    memory.last_truck, memory.last_order = request.truck, picture.orders_made
    if request.needs_shovel:
        memory.last_shovel = NOBODY
    elif request.redirect:
        memory.last_shovel = memory.loaded_by[request.truck]
    else:
        memory.last_shovel = memory.loaded_by[request.truck] = _shovel_that_loaded(picture, mine, request)


@kernel
def _shovel_that_loaded(picture: Picture, mine: PaperMine, request: Request) -> int:
    """The one at the load's face. Where several share it, the one that the truck was sent to."""
    sent_to, face, found = picture.trucks[request.truck].ordered, mine.faces[request.face].whole, 0
    for shovel in mine.shovels:
        if picture.stations[shovel].face == face:
            if shovel == sent_to:
                return shovel
            found = shovel
    # A shovel that has moved on since is at no such face.
    moved_on = picture.stations[found].face != face and is_shovel(mine, sent_to)
    return sent_to if moved_on else found


def _memory(mine: PaperMine, prices: Prices | None) -> Memory:
    return Memory(
        cycle=typical_cycle(mine),
        steering=blank_steering(mine, prices),
        projection=blank_projection(mine, minds_dump_queues=True),
        owed=np.zeros((mine.shovel_count, len(mine.stations))),
        loaded_by=np.zeros(len(mine.trucks)),
        last_truck=NOBODY,
        last_shovel=NOBODY,
    )


@remembered
def _rehearsed(scenario: PlannedScenario) -> Rule:
    mine = scenario.layout.mine
    prices = prices_on_paper(scenario) if scenario.plan else None
    roads = (
        RoadLimits(scenario.layout, np.maximum(static_convoys(scenario), AT_RANDOM))
        if scenario.roads.is_network
        else None
    )
    planner = Planner(mine, roads, prices)

    def priced_rule(prices: Prices | None) -> Rule:
        return Rule(score, memory=partial(_memory, mine, prices), planner=planner)

    if prices is None:
        return priced_rule(None)
    # The programme already holds the mix, so prices start at 0 and have only its errors to mend.
    unpriced = replace(prices, minutes=np.zeros_like(prices.minutes))
    return priced_rule(rehearse(scenario, priced_rule, unpriced, MOST_PRICE))


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    policy.read_params(NoParams)
    return _rehearsed(scenario)

"""Scores a station by the minutes that it would cost: this truck's, other trucks', and the next leg's.

The queue that the truck would meet is projected. What it would cost trucks that have not yet asked cannot be, so
each station also carries a toll, which follows how long its queue has lately been. What suits the mine as a whole, such
as which fleet goes where, comes from the programme of its best flows, and the plan from its prices.
"""

import math
from functools import partial

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.haulage.dispatchers.clues import Clues, blank_clues, heed_clues, is_deserted
from haulwise.haulage.dispatchers.contract import Rule
from haulwise.haulage.dispatchers.outlook import arrival_time, chance_too_late, outlook, peer_taken
from haulwise.haulage.dispatchers.projection import Projection, blank_projection, project
from haulwise.haulage.dispatchers.scatter import arrival_scatter
from haulwise.haulage.dispatchers.steering import Steering, blank_steering, dump_cost, keep_prices_current, shovel_cost
from haulwise.haulage.mine import NOBODY, Mine, gear, parts_of
from haulwise.haulage.optimise.trip_costs import trip_costs
from haulwise.haulage.picture import Picture
from haulwise.haulage.plan.prices import Prices
from haulwise.haulage.plan.pricing import prices_on_paper, rehearse
from haulwise.haulage.rehearsal import remembered
from haulwise.haulage.request import Request, drive_time
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.trips import typical_cycle
from haulwise.kernel import Bundle, Floats, Floats2, Floats3, entry, kernel, rare

NO_WAY = 1e6
MOST_DETOUR = 0.3  # round trips, under a plan. Whole trucks must at times leave the best flows to hold its mix


class Params(Keys):
    """Each weight is against a minute of driving. benchmarks/tune_predictive.py finds them."""

    wait: float = Field(default=2.12, ge=0, le=100)  # in a shovel's queue
    push: float = Field(default=0.68, ge=0, le=100)  # that trucks behind would wait longer
    idle: float = Field(default=0.21, ge=0, le=100)  # that the shovel would stand empty just before
    toll: float = Field(default=4.65, ge=0, le=100)  # of a shovel's usual queue
    dump_wait: float = Field(default=1.27, ge=0, le=100)
    dump_toll: float = Field(default=3.79, ge=0, le=100)
    slow: float = Field(default=0.27, ge=0, le=100)  # under a slower shovel than the site's best
    back: float = Field(default=0.44, ge=0, le=1)  # of the round after this one
    ending: float = Field(default=0.45, ge=0, le=100)  # round trips lost by a load that the shift would end before
    blur: float = Field(default=0.27, ge=0, le=100)  # how unsure an arrival is, by the root of the minutes unseen
    memory: float = Field(default=2.62, gt=0, le=100)  # round trips over which a usual queue is averaged
    detour: float = Field(default=5.81, ge=0, le=100)  # by which a trip is dearer than those that the best flows use
    haste: float = Field(default=2.87, ge=0, le=100)  # that large trucks are spared, where a dump is the bottleneck
    convoy: float = Field(default=1.0, ge=0, le=100)  # of choked single lanes, shared with the load ahead


class Weights(Bundle, forward=True):
    wait: float
    push: float
    idle: float
    toll: float
    dump_wait: float
    dump_toll: float
    slow: float
    back: float
    ending: float
    blur: float
    memory: float
    heft: Floats  # [fleet]: what the plan's prices are multiplied by
    detours: Floats3  # [gear, from, to]: what the mine's best flows hold against the trip
    convoys: Floats2  # [fleet, from]: what a load saves by following another truck through its single lanes
    cycle: float  # minutes of a typical round trip
    burden: Floats2  # [fleet, station]: its time for each tonne, against the whole fleet's
    quickest: Floats2  # [fleet, shovel]: the shortest service on its site


class Memory(Bundle, forward=True):
    projection: Projection
    clues: Clues
    steering: Steering
    averaged_at: float
    hauls_until: float  # in the simplest mines, `onward` and `hauls` hold until the calendar turns
    usual: Floats  # [station]: minutes of queue, lately
    returns: Floats2  # [fleet, station]: how much dearer the next round is from this dump than from the best
    onward: Floats  # [shovel]: the cost of the best way on from it, for the truck that asks
    hauls: Floats  # [shovel]: and the minutes until that load is dumped


@entry
def score(picture: Picture, mine: Mine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    several_dumps = len(mine.stations) > mine.shovel_count + 1
    project(picture, mine, request, memory.projection, several_dumps)
    heed_clues(picture, mine, request, memory.clues, memory.projection, memory.hauls)
    keep_prices_current(picture, mine, memory.steering)
    if several_dumps or memory.steering.active or len(mine.fleets) > 1 or picture.calendar_due != memory.hauls_until:
        _cost_hauls(picture, mine, request.fleet, params, memory)
        memory.hauls_until = picture.calendar_due if len(mine.epochs) == 1 else 0.0
    if several_dumps:
        _cost_returns(picture, mine, request.fleet, params, memory)
    if request.needs_dump:
        _score_dumps(picture, mine, request, params, memory, out)
        return
    fresh = min(1.0, max(0.0, picture.now - memory.averaged_at) / (params.memory * params.cycle))
    memory.averaged_at = picture.now
    for k in range(request.count):
        out[request.shortlist[k]] = _score_shovel(picture, mine, request, params, memory, request.shortlist[k], fresh)
    for dump in range(mine.shovel_count, len(mine.stations) if several_dumps else 0):
        wait = outlook(picture, mine, memory.projection, request.fleet, dump, picture.now + 1, 0.0).wait
        _note_queue(picture, memory, dump, wait, fresh)


@kernel
def _score_shovel(
    picture: Picture, mine: Mine, request: Request, params: Weights, memory: Memory, shovel: int, fresh: float
) -> float:
    fleet, served_by, arrives = request.fleet, shovel, arrival_time(picture, mine, request, shovel)
    if mine.stations[shovel].first_peer != NOBODY:
        served_by = peer_taken(picture, mine, memory.projection, fleet, shovel, arrives)
    blur = params.blur * math.sqrt(request.travel[shovel] + picture.delay)
    there = outlook(picture, mine, memory.projection, fleet, served_by, arrives, blur)
    service = mine.service[fleet, served_by]
    usual = min(memory.usual[shovel], there.wait + service)  # a rush that has passed leaves no toll
    cost = arrives - picture.now + _visit(params, fleet, shovel, usual) + memory.onward[served_by]
    cost += params.wait * there.wait + params.push * there.pushed + params.idle * min(there.idle, service)
    cost += params.slow * (service - params.quickest[fleet, shovel]) + 1e-3 * (served_by != shovel)
    cost += _lateness(picture, mine, params, arrives + there.wait + service + memory.hauls[served_by])
    cost += params.detours[gear(fleet, False), request.place, picture.stations[shovel].place]
    _note_queue(picture, memory, shovel, there.wait, fresh)
    return cost


@rare
def _score_dumps(picture: Picture, mine: Mine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    fleet = request.fleet
    for dump in request.candidates:
        arrives = arrival_time(picture, mine, request, dump)
        there = outlook(picture, mine, memory.projection, fleet, dump, arrives, 0.0)
        out[dump] = arrives - picture.now + params.dump_wait * (there.wait + there.pushed)
        out[dump] += _dumping(picture, mine, params, memory, fleet, request.face, dump)
        trip = gear(fleet, True), request.place, picture.stations[dump].place
        out[dump] += params.detours[trip] - params.convoys[fleet, request.place] * min(picture.stations[dump].recent, 1)
        if picture.now < mine.horizon < picture.now + request.travel[dump] + params.cycle / 2:
            out[dump] -= params.back * memory.returns[fleet, dump]  # there is no time for another round
        out[dump] += _lateness(picture, mine, params, arrives + there.wait + mine.service[fleet, dump])


@kernel
def _note_queue(picture: Picture, memory: Memory, station: int, wait: float, fresh: float) -> None:
    """The wait at a station that is down or stopped says nothing of how scarce it is."""
    seen = picture.stations[station]
    if not seen.down and picture.now + 30 < seen.closes and not is_deserted(picture, memory.clues, station):
        memory.usual[station] += fresh * (wait - memory.usual[station])


@kernel
def _visit(params: Weights, fleet: int, shovel: int, usual: float) -> float:
    return params.quickest[fleet, shovel] + params.toll * params.burden[fleet, shovel] * usual


@kernel
def _dumping(picture: Picture, mine: Mine, params: Weights, memory: Memory, fleet: int, face: int, dump: int) -> float:
    cost = mine.service[fleet, dump] + params.dump_toll * params.burden[fleet, dump] * memory.usual[dump]
    if memory.steering.active:
        cost += dump_cost(picture, mine, memory.steering, face, dump, mine.fleets[fleet].payload)
    return cost + params.back * memory.returns[fleet, dump]


@rare
def _cost_hauls(picture: Picture, mine: Mine, fleet: int, params: Weights, memory: Memory) -> None:
    for shovel in range(mine.shovel_count):
        seen = picture.stations[shovel]
        memory.onward[shovel] = shovel_cost(picture, mine, memory.steering, shovel) if memory.steering.active else 0.0
        memory.onward[shovel] *= params.heft[fleet]
        memory.hauls[shovel] = 0.0
        for face in parts_of(mine, seen.face):
            best, quickest, share = NO_WAY, 0.0, mine.faces[face].share
            for dump in range(mine.shovel_count, len(mine.stations)):
                if mine.may_dump[face, dump]:
                    drive = drive_time(picture, mine, fleet, True, seen.place, picture.stations[dump].place)
                    haul = mine.stretch * drive + memory.usual[dump]
                    cost = haul + _dumping(picture, mine, params, memory, fleet, face, dump)
                    if mine.keep_dump_shares:
                        memory.onward[shovel] += share * mine.dump_shares[face, dump] * cost
                        memory.hauls[shovel] += (
                            share * mine.dump_shares[face, dump] * (haul + mine.service[fleet, dump])
                        )
                    elif cost < best:
                        best, quickest = cost, haul + mine.service[fleet, dump]
            if not mine.keep_dump_shares:
                memory.onward[shovel] += share * best
                memory.hauls[shovel] += share * quickest


@rare
def _cost_returns(picture: Picture, mine: Mine, fleet: int, params: Weights, memory: Memory) -> None:
    """One step of relative value iteration, so each request looks a leg further ahead than the last."""
    cheapest = NO_WAY
    for dump in range(mine.shovel_count, len(mine.stations)):
        best = NO_WAY
        for shovel in range(mine.shovel_count):
            seen = picture.stations[shovel]
            if not seen.down and picture.now < seen.closes:
                drive = mine.stretch * drive_time(picture, mine, fleet, False, picture.stations[dump].place, seen.place)
                queue = params.wait * memory.usual[shovel]
                best = min(
                    best, drive + queue + _visit(params, fleet, shovel, memory.usual[shovel]) + memory.onward[shovel]
                )
        memory.returns[fleet, dump], cheapest = best, min(cheapest, best)
    for dump in range(mine.shovel_count, len(mine.stations)):
        memory.returns[fleet, dump] = min(memory.returns[fleet, dump] - cheapest, 4 * params.cycle)


@kernel
def _lateness(picture: Picture, mine: Mine, params: Weights, dumped: float) -> float:
    return params.ending * params.cycle * chance_too_late(picture, mine, dumped)


def _memory(mine: Mine, prices: Prices | None) -> Memory:
    return Memory(
        projection=blank_projection(mine, minds_dump_queues=True),
        steering=blank_steering(mine, prices),
        clues=blank_clues(mine),
        usual=np.zeros(len(mine.stations)),
        returns=np.zeros(mine.service.shape),
        onward=np.zeros(mine.shovel_count),
        hauls=np.zeros(mine.shovel_count),
    )


def predictive_rule(scenario: HaulageScenario, params: Params, prices: Prices | None = None) -> Rule:
    mine = scenario.layout.mine
    cycle, usable = typical_cycle(mine), np.isfinite(mine.service)
    per_tonne, trucks = np.where(usable, mine.service, 0) / mine.fleets.payload[:, None], mine.fleets.count + 1e-9
    burden = per_tonne * (trucks @ usable) / np.maximum(trucks @ per_tonne, 1e-12)
    sites = np.where(mine.stations.first_peer == NOBODY, np.arange(len(mine.stations)), mine.stations.first_peer)
    quickest = np.stack([mine.service[:, sites == site].min(axis=1) for site in sites], axis=1)
    blur = params.blur * math.sqrt((1 + arrival_scatter(scenario.layout)) / 2)
    trips = trip_costs(scenario)
    weights = Weights(
        **params.model_dump(exclude={"blur", "detour", "haste", "convoy"}),
        blur=blur,
        detours=np.minimum(params.detour * trips.detour, MOST_DETOUR * cycle if prices else np.inf)
        + params.haste * trips.haste,
        convoys=params.convoy * trips.lanes,
        cycle=cycle,
        heft=(mine.fleets.payload / np.average(mine.fleets.payload, weights=mine.fleets.count)) ** trips.surplus,
        burden=burden,
        quickest=np.where(usable, quickest, np.inf),
    )
    return Rule(score, weights, partial(_memory, mine, prices), window=trips.lanes.max())


@remembered
def _rehearsed(scenario: HaulageScenario, params: Params) -> Prices:
    return rehearse(scenario, partial(predictive_rule, scenario, params), prices_on_paper(scenario))


def usual_prices(scenario: HaulageScenario, params: Params | None = None) -> Prices | None:
    """Those that keep it to the plan. Other dispatchers start from them."""
    return _rehearsed(scenario, params or Params()) if scenario.plan else None


def prepare(scenario: HaulageScenario, policy: Policy) -> Rule:
    params = policy.read_params(Params)
    return predictive_rule(scenario, params, usual_prices(scenario, None if policy.on_trial else params))

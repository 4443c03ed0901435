"""Scores the shovels or dumps that a truck may go to."""

import math

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatchers.predictive.clues import heed_clues, is_deserted
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.onward import cost_hauls, cost_returns, dumping_cost, visit_cost
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.outlook import arrival_time, chance_too_late, outlook, peer_taken
from haulwise.haulage.estimate.projection import project
from haulwise.haulage.estimate.steering import keep_prices_current
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, travel_class_of
from haulwise.kernel import Floats, entry, kernel, rare


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    several_dumps = len(mine.stations) > mine.shovel_count + 1
    project(picture, mine, request, memory.projection, several_dumps)
    heed_clues(picture, mine, request, memory.clues, memory.projection, memory.hauls)
    keep_prices_current(picture, mine, memory.steering)
    if several_dumps or memory.steering.active or len(mine.fleets) > 1 or picture.calendar_due != memory.hauls_until:
        cost_hauls(picture, mine, request.fleet, params, memory)
        memory.hauls_until = picture.calendar_due if len(mine.epochs) == 1 else 0.0
    if several_dumps:
        cost_returns(picture, mine, request.fleet, params, memory)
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
    picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, shovel: int, fresh: float
) -> float:
    fleet, served_by, arrives = request.fleet, shovel, arrival_time(picture, mine, request, shovel)
    if mine.stations[shovel].first_peer != NOBODY:
        served_by = peer_taken(picture, mine, memory.projection, fleet, shovel, arrives)
    blur = params.blur * math.sqrt(request.travel[shovel] + picture.delay)
    there = outlook(picture, mine, memory.projection, fleet, served_by, arrives, blur)
    service = mine.service[fleet, served_by]
    usual = min(memory.usual[shovel], there.wait + service)  # a rush that has passed leaves no toll
    cost = arrives - picture.now + visit_cost(params, fleet, shovel, usual) + memory.onward[served_by]
    cost += params.wait * there.wait + params.push * there.pushed + params.idle * min(there.idle, service)
    cost += params.slow * (service - params.quickest[fleet, shovel]) + 1e-3 * (served_by != shovel)
    cost += _lateness(picture, mine, params, arrives + there.wait + service + memory.hauls[served_by])
    cost += params.detours[travel_class_of(fleet, False), request.place, picture.stations[shovel].place]
    # Where a lane chokes the way, trucks do better in convoys than evenly spaced. Half each way favours no shovel.
    alone = 0.5 if picture.stations[shovel].recent == 0 else -0.5
    cost += params.follow * params.convoys[fleet, picture.stations[shovel].place] * alone
    _note_queue(picture, memory, shovel, there.wait, fresh)
    return cost


@rare
def _score_dumps(
    picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats
) -> None:
    fleet = request.fleet
    for dump in request.candidates:
        arrives = arrival_time(picture, mine, request, dump)
        there = outlook(picture, mine, memory.projection, fleet, dump, arrives, 0.0)
        out[dump] = arrives - picture.now + params.dump_wait * (there.wait + there.pushed)
        out[dump] += dumping_cost(picture, mine, params, memory, fleet, request.face, dump)
        trip = travel_class_of(fleet, True), request.place, picture.stations[dump].place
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
def _lateness(picture: Picture, mine: PaperMine, params: Weights, dumped: float) -> float:
    return params.ending * params.cycle * chance_too_late(picture, mine, dumped)

"""Scores the shovels or dumps that a truck may go to."""

import math

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatchers.predictive.clues import heed_clues, is_deserted
from haulwise.haulage.dispatchers.predictive.later_legs import cost_hauls, cost_returns, dump_surcharge, visit_cost
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.outlook import arrival_time, chance_too_late, outlook, peer_taken
from haulwise.haulage.estimate.projection import project
from haulwise.haulage.estimate.steering import dump_cost, keep_prices_current
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, travel_class_of
from haulwise.kernel import Floats, entry, kernel, rare


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    several_dumps = mine.dump_count > 1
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
    # How much the queues projected now count in each station's usual queue.
    new_weight = min(1.0, max(0.0, picture.now - memory.averaged_at) / (params.memory * params.cycle))
    memory.averaged_at = picture.now
    for k in range(request.count):
        out[request.shortlist[k]] = _score_shovel(
            picture, mine, request, params, memory, request.shortlist[k], new_weight
        )
    if several_dumps:
        for dump in mine.dumps:
            wait = outlook(picture, mine, memory.projection, request.fleet, dump, picture.now + 1, 0.0).wait
            _note_queue(picture, memory, dump, wait, new_weight)


@kernel
def _score_shovel(
    picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, shovel: int, new_weight: float
) -> float:
    fleet, served_by, arrives = request.fleet, shovel, arrival_time(picture, mine, request, shovel)
    if mine.stations[shovel].first_peer != NOBODY:
        served_by = peer_taken(picture, mine, memory.projection, fleet, shovel, arrives)
    blur = params.blur * math.sqrt(request.travel[shovel] + picture.delay)
    there = outlook(picture, mine, memory.projection, fleet, served_by, arrives, blur)
    service = mine.service[fleet, served_by]
    usual = min(memory.usual[shovel], there.wait + service)  # so that a queue that has cleared is not still charged
    cost = arrives - picture.now + visit_cost(params, fleet, shovel, usual) + memory.onward[served_by]
    cost += params.wait * there.wait + params.push * there.pushed + params.idle * min(there.idle, service)
    tie_break = 0.0 if served_by == shovel else 1e-3  # on a site, name the shovel that the truck will end up at
    cost += params.slow * (service - params.quickest[fleet, shovel]) + tie_break
    cost += _lateness(picture, mine, params, arrives + there.wait + service + memory.hauls[served_by])
    cost += params.detours[travel_class_of(fleet, False), request.place, picture.stations[shovel].place]
    # Where a lane chokes the way, trucks do better in convoys than evenly spaced. Going alone costs as much as
    # following another saves, so that shovels behind a lane are neither favoured nor shunned.
    alone = 0.5 if picture.stations[shovel].recent == 0 else -0.5
    cost += params.follow * params.convoys[fleet, picture.stations[shovel].place] * alone
    _note_queue(picture, memory, shovel, there.wait, new_weight)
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
        out[dump] += mine.service[fleet, dump] + dump_surcharge(params, memory, fleet, dump)
        if memory.steering.active:
            out[dump] += dump_cost(picture, mine, memory.steering, request.face, dump, mine.fleets[fleet].payload)
        trip = travel_class_of(fleet, True), request.place, picture.stations[dump].place
        out[dump] += params.detours[trip] - params.convoys[fleet, request.place] * min(picture.stations[dump].recent, 1)
        if picture.now < mine.horizon < picture.now + request.travel[dump] + params.cycle / 2:
            out[dump] -= params.back * memory.returns[fleet, dump]  # there is no time for another round
        out[dump] += _lateness(picture, mine, params, arrives + there.wait + mine.service[fleet, dump])


@kernel
def _note_queue(picture: Picture, memory: Memory, station: int, wait: float, new_weight: float) -> None:
    """The wait at a station that is down or stopped says nothing of how scarce it is."""
    seen = picture.stations[station]
    if not seen.down and picture.now + 30 < seen.closes and not is_deserted(picture, memory.clues, station):
        memory.usual[station] += new_weight * (wait - memory.usual[station])


@kernel
def _lateness(picture: Picture, mine: PaperMine, params: Weights, dumped: float) -> float:
    return params.ending * params.cycle * chance_too_late(picture, mine, dumped)

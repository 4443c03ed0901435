"""Scores the shovels or dumps that a truck may go to.

Projecting a queue is what takes time, so each candidate first gets a low guess at its score. Queues are then projected
from the lowest guess up, until no other candidate is likely to win.
"""

import math

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatchers.predictive.clues import note_desertion
from haulwise.haulage.dispatchers.predictive.later_legs import dump_surcharge, review_later_legs, visit_cost
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.queues import dump_outlook, line_up_with_clues, note_queue
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.outlook import arrival_time, chance_too_late, outlook, peer_taken
from haulwise.haulage.estimate.projection import begin_projection
from haulwise.haulage.estimate.steering import dump_cost, keep_prices_current
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, travel_class_of
from haulwise.kernel import Floats, entry, kernel, rare
from haulwise.kernel.intrinsics import either, seldom

TIE_BREAK = 1e-3  # minutes
BACKLOG_COUNTED = 0.7  # in a guess, since the trucks in it may prove to be behind this one
FARTHEST = 1e9  # minutes, beyond which guesses rank alike
PLACES = 2**20  # more than any request has candidates
TAKEN = 2**62  # a rank behind all others


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    begin_projection(picture, request, memory.projection)
    if seldom(request.redirect):
        note_desertion(picture, mine, request, memory.clues)
    keep_prices_current(picture, mine, memory.steering)
    review = memory.reviews[request.fleet]
    if seldom(picture.now >= review.due or picture.calendar_due != review.calendar_due):
        review_later_legs(picture, mine, request.fleet, params, memory)
    if request.needs_dump:
        _score_dumps(picture, mine, request, params, memory, out)
    else:
        _score_shovels(picture, mine, request, params, memory, out)


@kernel
def _score_shovels(
    picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats
) -> None:
    for k in range(request.count):
        _guess(picture, mine, request, params, memory, k)
    best, chosen = math.inf, request.shortlist[0]
    for projected in range(request.count):
        k = _take_lowest_guess(request, memory)
        shovel, option = request.shortlist[k], memory.options[k]
        may_win = option.overdue or option.score + params.promise * projected <= best
        if request.best_only and not may_win:
            break
        cost = option.way + _cost_of_the_visit(picture, mine, request, params, memory, shovel, option.arrives, may_win)
        option.score = cost
        if may_win and cost < best:
            best, chosen = cost, shovel
    for k in range(request.count):  # so that the choice is the same, however many were worked out in full
        out[request.shortlist[k]] = max(memory.options[k].score, best + TIE_BREAK)
    out[chosen] = best
    memory.queues[chosen].wait += mine.pace[request.fleet, chosen]


@kernel
def _guess(picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, k: int) -> None:
    """Fills in the candidate's option. Its last queue is taken to be clearing, with no new arrivals."""
    fleet, shovel, option = request.fleet, request.shortlist[k], memory.options[k]
    seen, queue, service = picture.stations[shovel], memory.queues[shovel], params.quickest[fleet, shovel]
    arrives = arrival_time(picture, mine, request, shovel)
    way = arrives - picture.now + params.detours[travel_class_of(fleet, False), request.place, seen.place]
    if seldom(params.follow > 0):
        # Where a lane chokes the way, trucks do better in convoys than evenly spaced. Going alone costs as much as
        # following another saves, so that shovels behind a lane are neither favoured nor shunned.
        way += params.follow * params.convoys[fleet, seen.place] * (0.5 if seen.recent == 0 else -0.5)
    backlog = BACKLOG_COUNTED * max(0.0, min(queue.wait - abs(arrives - queue.arrives), service))
    guess = way + visit_cost(params, fleet, shovel, min(queue.usual, service + backlog)) + memory.onward[fleet, shovel]
    guess += params.wait * backlog
    # A queue that has not been projected for a while is looked at anyway, to keep its average true.
    overdue = (picture.now > queue.noted_at + params.glance) | (mine.stations[shovel].first_peer != NOBODY)
    option.arrives, option.way, option.score, option.overdue = arrives, way, guess, overdue
    memory.ranks[k] = _rank(either(overdue, -FARTHEST, guess), k)


@kernel
def _rank(guess: float, k: int) -> int:
    """One whole number for a candidate's guess and then its place in the list, so that the lowest is quick to find."""
    return int(min(guess, FARTHEST) * (1 / TIE_BREAK)) * PLACES + k


@kernel
def _take_lowest_guess(request: Request, memory: Memory) -> int:
    lowest = memory.ranks[0]
    for k in range(1, request.count):
        lowest = min(lowest, memory.ranks[k])
    memory.ranks[lowest % PLACES] = TAKEN
    return lowest % PLACES


@kernel
def _cost_of_the_visit(
    picture: Picture,
    mine: PaperMine,
    request: Request,
    params: Weights,
    memory: Memory,
    shovel: int,
    arrives: float,
    noting: bool,
) -> float:
    fleet, served_by = request.fleet, shovel
    blur = params.blur * math.sqrt(request.travel[shovel] + picture.delay)
    line_up_with_clues(picture, mine, memory, fleet, shovel)
    if seldom(mine.stations[shovel].first_peer != NOBODY):
        served_by = peer_taken(picture, mine, memory.projection, fleet, shovel, arrives)
    there = outlook(picture, mine, memory.projection, fleet, served_by, arrives, blur)
    service = mine.service[fleet, served_by]
    usual = min(memory.queues[shovel].usual, there.wait + service)  # a queue that has cleared is not still charged
    cost = visit_cost(params, fleet, shovel, usual) + memory.onward[fleet, served_by]
    cost += params.wait * there.wait + params.push * there.pushed + params.idle * min(there.idle, service)
    tie_break = 0.0 if served_by == shovel else TIE_BREAK  # on a site, name the shovel that the truck will end up at
    cost += params.slow * (service - params.quickest[fleet, shovel]) + tie_break
    if noting:
        note_queue(picture, params, memory, shovel, arrives, there.wait)
    return cost + _lateness(picture, mine, params, arrives + there.wait + service + memory.hauls[fleet, served_by])


@rare
def _score_dumps(
    picture: Picture, mine: PaperMine, request: Request, params: Weights, memory: Memory, out: Floats
) -> None:
    """A dump's guess is all of its score but its queue, and so is never too high."""
    fleet, best = request.fleet, math.inf
    for k in range(request.count):
        dump, option = request.shortlist[k], memory.options[k]
        option.arrives = arrival_time(picture, mine, request, dump)
        cost = option.arrives - picture.now + mine.service[fleet, dump] + dump_surcharge(params, memory, fleet, dump)
        if memory.steering.active:
            cost += dump_cost(picture, mine, memory.steering, request.face, dump, mine.fleets[fleet].payload)
        trip = travel_class_of(fleet, True), request.place, picture.stations[dump].place
        cost += params.detours[trip] - params.convoys[fleet, request.place] * min(picture.stations[dump].recent, 1)
        if picture.now < mine.horizon < picture.now + request.travel[dump] + params.cycle / 2:
            cost -= params.back * memory.returns[fleet, dump]  # there is no time for another round
        out[dump], memory.ranks[k] = cost, _rank(cost, k)
    for _ in range(request.count):
        k = _take_lowest_guess(request, memory)
        dump, arrives = request.shortlist[k], memory.options[k].arrives
        if request.best_only and out[dump] > best + TIE_BREAK:
            break
        there = dump_outlook(picture, mine, memory, fleet, dump, arrives)
        out[dump] += params.dump_wait * (there.wait + there.pushed)
        out[dump] += _lateness(picture, mine, params, arrives + there.wait + mine.service[fleet, dump])
        best = min(best, out[dump])


@kernel
def _lateness(picture: Picture, mine: PaperMine, params: Weights, dumped: float) -> float:
    return params.ending * params.cycle * chance_too_late(picture, mine, dumped)

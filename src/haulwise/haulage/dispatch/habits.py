"""The mine's own dispatching, from the habits that `haulwise calibrate` found in its records."""

import math
from functools import partial

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatch.static_plan import STATIC_RULE, score_by_plan
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.scenario.calibration import Habits
from haulwise.kernel import Bundle, Floats, Ints, entry, kernel
from haulwise.kernel.streams import uniform

SHUT = 1e6  # added for a shovel that is down, or whose loads have nowhere to go
IDLING = 1.0  # added for each minute that the truck would wait for a planned stop to end


class HabitWeights(Bundle, forward=True):
    travel: float
    backlog: float
    loyalty: float
    liking: Floats  # [shovel]


class HabitMemory(Bundle, forward=True):
    last_shovels: Ints  # [truck]: where it was last sent, or NOBODY


def _blank_memory(trucks: int) -> HabitMemory:
    return HabitMemory(last_shovels=np.full(trucks, NOBODY))


@entry
def score(
    picture: Picture, mine: PaperMine, request: Request, params: HabitWeights, memory: HabitMemory, out: Floats
) -> None:
    if request.needs_dump:
        score_by_plan(picture, mine, request, out)
        return
    last_shovel, best = memory.last_shovels[request.truck], math.inf
    for shovel in request.candidates:
        seen = picture.stations[shovel]
        cost = params.travel * request.travel[shovel] + IDLING * (request.ready[shovel] - request.travel[shovel])
        cost += params.backlog * (seen.committed + seen.recent) * mine.service[request.fleet, shovel]
        if seen.down or not _has_an_outlet(picture, mine, request, shovel):
            cost += SHUT
        cost -= params.liking[shovel] + (params.loyalty if shovel == last_shovel else 0.0)
        # The lowest of scores with Gumbel noise is a draw from the fitted odds. Its logarithms are slow, so a shovel
        # that loses even with a low bound on the noise keeps that bound.
        luck = uniform(request.stream, 0)
        out[shovel] = cost - luck / (1 - luck)
        if out[shovel] < best or not request.best_only:
            out[shovel] = cost + math.log(-math.log(luck))
        if out[shovel] < best:
            best, memory.last_shovels[request.truck] = out[shovel], shovel


@kernel
def _has_an_outlet(picture: Picture, mine: PaperMine, request: Request, shovel: int) -> bool:
    face = picture.stations[shovel].face
    tips = picture.now + 2 * request.travel[shovel]  # roughly when the truck would dump
    for k in range(mine.faces[face].dump_count):
        dump = mine.dumps_of[face, k]
        seen = picture.stations[dump]
        if mine.dump_shares[face, dump] > 0 and (tips < seen.closes or seen.opens - tips < mine.wait_out):
            return True
    return False


def habits_rule(mine: PaperMine, habits: Habits) -> Rule:
    if habits.locked:
        return STATIC_RULE
    liking = [habits.liking.get(name, 0.0) for name in mine.shovel_names]
    weights = HabitWeights(travel=habits.travel, backlog=habits.backlog, loyalty=habits.loyalty, liking=liking)
    # Records cannot show how it would cope with more lag. Letting it remember its orders keeps it a fair baseline.
    return Rule(score, weights, partial(_blank_memory, len(mine.trucks)), window=mine.mean_delay)

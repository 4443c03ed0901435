"""The mine's own dispatching, from the habits that `haulwise calibrate` found in its records."""

import math

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule, Scratch, scratch
from haulwise.haulage.dispatch.static_plan import STATIC_RULE, score_by_plan
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.scenario.calibration import Habits
from haulwise.kernel import Bundle, Floats, entry, kernel
from haulwise.kernel.streams import exponential

SHUT = 1e6  # added for a shovel that is down, or whose loads have nowhere to go
IDLING = 1.0  # added for each minute that the truck would wait for a planned stop to end


class HabitWeights(Bundle):
    travel: float
    backlog: float
    loyalty: float
    liking: Floats  # [shovel]


@entry
def score(
    picture: Picture, mine: PaperMine, request: Request, params: HabitWeights, memory: Scratch, out: Floats
) -> None:
    if request.needs_dump:
        score_by_plan(picture, mine, request, out)
        return
    last, best = memory.values[request.truck] - 1, math.inf  # its last shovel, which is kept counted from 1
    for shovel in request.candidates:
        seen = picture.stations[shovel]
        cost = params.travel * request.travel[shovel] + IDLING * (request.ready[shovel] - request.travel[shovel])
        cost += params.backlog * (seen.committed + seen.recent) * mine.service[request.fleet, shovel]
        cost += SHUT * (seen.down or not _has_an_outlet(picture, mine, request, shovel))
        cost -= params.liking[shovel] + params.loyalty * (last == shovel)
        # The lowest of scores with Gumbel noise is a draw from the fitted odds.
        out[shovel] = cost + math.log(exponential(request.stream, 0))
        if out[shovel] < best:
            best, memory.values[request.truck] = out[shovel], shovel + 1


@kernel
def _has_an_outlet(picture: Picture, mine: PaperMine, request: Request, shovel: int) -> bool:
    face = picture.stations[shovel].face
    for dump in range(mine.shovel_count, len(mine.stations)):
        seen, tips = picture.stations[dump], picture.now + 2 * request.travel[shovel]
        if mine.dump_shares[face, dump] > 0 and (tips < seen.closes or seen.opens - tips < mine.wait_out):
            return True
    return False


def habits_rule(mine: PaperMine, habits: Habits) -> Rule:
    if habits.locked:
        return STATIC_RULE
    liking = [habits.liking.get(name, 0.0) for name in mine.station_names[: mine.shovel_count]]
    weights = HabitWeights(travel=habits.travel, backlog=habits.backlog, loyalty=habits.loyalty, liking=liking)
    # Records cannot show how it would cope with more lag. Letting it remember its orders keeps it a fair baseline.
    return Rule(score, weights, scratch(len(mine.trucks)), window=mine.mean_delay)

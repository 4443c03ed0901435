"""`lookahead` for a small fleet with no backlog: puts each empty plane where it is best to be at the next delivery.

It tries each plane as the one kept for the new shipment, and bends the empty planes' flights toward the places
that would fall to them. A flight seldom fills its last step, so some bend is free.
"""

import math

import numpy as np

from haulwise.freight.engine.common import distance, put, send
from haulwise.freight.engine.square import whole_steps
from haulwise.freight.engine.state import MOVE, Sky
from haulwise.freight.schedulers.assignment import Board, assign
from haulwise.freight.schedulers.patience import overdue
from haulwise.freight.schedulers.prospects import (
    SPARE,
    Prospects,
    Stance,
    catchment,
    cover,
    expected_wait,
    gap,
    mean_flight,
    price,
)
from haulwise.kernel import Bundle, Floats, Ints2, Table, entry, kernel, rare

WORTH_TRYING = 0.6  # in typical trips: how far behind the best a first guess may be
MOST_DELAY = 6  # steps that a bend may add


class Foresight(Bundle):
    board: Board
    prospects: Prospects
    tasks: Ints2  # [plane kept for the new shipment, plane]
    guesses: Floats  # [plane kept]: the total wait, roughly
    chosen: Table[Stance]


def new_foresight(board: Board, prospects: Prospects) -> Foresight:
    count = len(prospects.stances)
    tasks = np.zeros((count, count), int)
    return Foresight(board=board, prospects=prospects, tasks=tasks, guesses=np.zeros(count), chosen=Stance.table(count))


@entry
def foresee(sky: Sky, mind: Foresight) -> None:
    prospects, speed = mind.prospects, sky.planes[0].speed
    if sky.queue == len(sky.shipments) or (sky.queue > 0 and overdue(sky, 0, mind.board.patience) > 0):
        assign(sky, mind.board)  # no delivery is on its way, or a shipment can wait no longer
        return
    _take_stock(sky, prospects)
    limit, least = _guess(mind) + WORTH_TRYING * sky.trip, math.inf
    for kept in range(len(sky.planes)):
        if mind.guesses[kept] < limit and not _tried(mind, kept, limit):
            for number in range(len(sky.planes)):
                prospects.stances[number].task = mind.tasks[kept, number]
            wait = _settle(sky, prospects)
            if wait < least:
                least = wait
                for number in range(len(sky.planes)):
                    mind.chosen[number] = prospects.stances[number]
    for plane in sky.planes:
        if plane.idle:
            stance = mind.chosen[plane.number]
            send(sky, plane, MOVE if stance.task == SPARE else sky.waiting[stance.task])
            plane.detour = stance.task != SPARE and not stance.loads
            plane.goal.x, plane.goal.y = stance.x * speed, stance.y * speed
            if distance(plane.at, plane.goal) < 1e-6 * speed:
                put(plane.goal, plane.at)


@kernel
def _take_stock(sky: Sky, prospects: Prospects) -> None:
    births, loaded, speed = prospects.births, 0, sky.planes[0].speed
    for plane in sky.planes:
        stance = prospects.stances[plane.number]
        stance.x, stance.y, stance.time = plane.free.x / speed, plane.free.y / speed, plane.free_at - sky.now
        stance.loaded, stance.loads = not plane.idle, False
        if stance.loaded:
            place = loaded
            while place and births[place - 1] > stance.time:
                births[place] = births[place - 1]
                place -= 1
            births[place] = stance.time
            loaded += 1
    births[loaded] = 2 * sky.trip
    for place in range(sky.queue):
        pickup = sky.shipments[sky.waiting[place]].pickup
        prospects.pickups[place, 0], prospects.pickups[place, 1] = pickup.x / speed, pickup.y / speed
    prospects.queue, prospects.columns = sky.queue, sky.queue + loaded - 1
    for number in range(len(sky.planes)):
        price(prospects, number)


@kernel
def _guess(mind: Foresight) -> float:
    """Fill `tasks` and `guesses` from straight flights, and give the best guess."""
    prospects, least = mind.prospects, math.inf
    cover(prospects)
    for kept in range(len(prospects.stances)):
        stance, news, planes = prospects.stances[kept], prospects.births[0], prospects.others[kept]
        flight = mean_flight(prospects, stance, news - stance.time)
        mind.guesses[kept] = prospects.without[kept] + max(stance.time, news) + flight
        least = min(least, mind.guesses[kept])
        for number in range(len(prospects.stances)):
            mind.tasks[kept, number] = SPARE
        for column in range(prospects.columns - 1, -1, -1):
            number = prospects.last[planes]
            if column < prospects.queue and not prospects.stances[number].loaded:
                mind.tasks[kept, number] = column
            planes ^= 1 << number
    return least


@kernel
def _tried(mind: Foresight, kept: int, limit: float) -> bool:
    for earlier in range(kept):
        same = mind.guesses[earlier] < limit
        for number in range(len(mind.guesses)):
            same = same and mind.tasks[earlier, number] == mind.tasks[kept, number]
        if same:
            return True
    return False


@kernel
def _settle(sky: Sky, prospects: Prospects) -> float:
    """Improve the empty planes' stances in turn, given their tasks, and give the expected wait."""
    for plane in sky.planes:
        if plane.idle:
            _lean(sky, prospects, plane.number, prospects.side / 2, prospects.side / 2, 0.0)
    wait = expected_wait(prospects)
    for plane in sky.planes:
        stance = prospects.stances[plane.number]
        if plane.idle and not stance.loads:
            x, y = catchment(prospects, plane.number)
            wait = math.inf
            for delay in range(1 if stance.task == SPARE else MOST_DELAY):
                _lean(sky, prospects, plane.number, x, y, float(delay))
                later = expected_wait(prospects)
                if later > wait - 1e-6:
                    _lean(sky, prospects, plane.number, x, y, delay - 1.0)
                    expected_wait(prospects)
                    break
                wait = later
    return wait


@rare
def _lean(sky: Sky, prospects: Prospects, number: int, aim_x: float, aim_y: float, delay: float) -> None:
    """Set an empty plane's stance as near its aim as can be, while it reaches its task at most `delay` steps late."""
    stance, news, plane = prospects.stances[number], prospects.births[0], sky.planes[number]
    x, y = plane.at.x / plane.speed, plane.at.y / plane.speed
    stance.time, stance.loads = news, False
    stance.x, stance.y = _toward(x, y, aim_x, aim_y, news)
    if stance.task != SPARE:
        to_x, to_y = prospects.pickups[stance.task, 0], prospects.pickups[stance.task, 1]
        length = gap(x, y, to_x, to_y)
        after = whole_steps(length) + delay - news
        if after <= 0:
            stance.time, stance.loads = whole_steps(length), True
        elif gap(stance.x, stance.y, to_x, to_y) > after:
            # The stance lies in two discs: within reach by then, and within reach of the pickup after.
            stance.x, stance.y = _toward(to_x, to_y, aim_x, aim_y, after)
            if gap(x, y, stance.x, stance.y) > news:
                east, north = (to_x - x) / length, (to_y - y) / length
                along = min((news**2 - after**2 + length**2) / (2 * length), news)
                aside = math.copysign(math.sqrt(max(news**2 - along**2, 0.0)), east * (aim_y - y) - north * (aim_x - x))
                stance.x, stance.y = x + along * east - aside * north, y + along * north + aside * east
    price(prospects, number)


@kernel
def _toward(x: float, y: float, to_x: float, to_y: float, reach: float) -> tuple[float, float]:
    share = min(reach / gap(x, y, to_x, to_y), 1.0)
    return x + share * (to_x - x), y + share * (to_y - y)

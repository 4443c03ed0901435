"""`lookahead` for a small fleet with no backlog: puts each empty plane where it is best to be at the next delivery.

It tries each plane as the one kept for the new shipment, and bends the empty planes' flights toward the places
that would fall to them. A flight seldom fills its last step, so some bend is free.
"""

import math

import numpy as np

from haulwise.freight.engine.common import distance, put, send
from haulwise.freight.engine.square import whole_steps
from haulwise.freight.engine.state import MOVE, Sky
from haulwise.freight.schedulers.assignment import assign
from haulwise.freight.schedulers.board import Board
from haulwise.freight.schedulers.patience import overdue
from haulwise.freight.schedulers.prospects import (
    SPARE,
    Prospects,
    Stance,
    all_but,
    catchment_centre,
    cover,
    expected_wait,
    gap,
    mean_flight,
    price,
)
from haulwise.kernel import Bundle, Floats, Ints2, Table, entry, kernel, rare

WORTH_TRYING = 0.6  # in typical trips: how far behind the best a first guess may be
MOST_DELAY = 6  # steps that a bend may add


class FewPlanes(Bundle):
    board: Board
    prospects: Prospects
    tasks: Ints2  # [plane kept for the new shipment, plane]
    guesses: Floats  # [plane kept]: the total wait, roughly
    chosen: Table[Stance]


def new_few_planes(board: Board, prospects: Prospects) -> FewPlanes:
    count = len(prospects.stances)
    tasks = np.zeros((count, count), int)
    return FewPlanes(board=board, prospects=prospects, tasks=tasks, guesses=np.zeros(count), chosen=Stance.table(count))


@entry
def position_few_planes(sky: Sky, memory: FewPlanes) -> None:
    prospects, speed = memory.prospects, sky.planes[0].speed
    if sky.queue == len(sky.shipments) or (sky.queue > 0 and overdue(sky, 0, memory.board.patience) > 0):
        assign(sky, memory.board)  # no delivery is on its way, or a shipment can wait no longer
        return
    _note_positions(sky, prospects)
    limit = _guess(memory) + WORTH_TRYING * sky.trip
    least = math.inf
    for kept in range(len(sky.planes)):
        if memory.guesses[kept] < limit and not _same_as_earlier(memory, kept, limit):
            for number in range(len(sky.planes)):
                prospects.stances[number].task = memory.tasks[kept, number]
            wait = _improve_stances(sky, prospects)
            if wait < least:
                least = wait
                for number in range(len(sky.planes)):
                    memory.chosen[number] = prospects.stances[number]
    for plane in sky.planes:
        if plane.idle:
            stance = memory.chosen[plane.number]
            send(sky, plane, MOVE if stance.task == SPARE else sky.waiting[stance.task])
            plane.detour = stance.task != SPARE and not stance.loads
            plane.goal.x, plane.goal.y = stance.x * speed, stance.y * speed
            if distance(plane.at, plane.goal) < 1e-6 * speed:
                put(plane.goal, plane.at)


@kernel
def _note_positions(sky: Sky, prospects: Prospects) -> None:
    deliveries_at, speed = prospects.deliveries_at, sky.planes[0].speed
    loaded = 0
    for plane in sky.planes:
        stance = prospects.stances[plane.number]
        stance.x, stance.y = plane.free.x / speed, plane.free.y / speed
        stance.time = plane.free_at - sky.now
        stance.loaded = not plane.idle
        stance.loads = False
        if stance.loaded:  # put its delivery among the others, in order of time
            place = loaded
            while place and deliveries_at[place - 1] > stance.time:
                deliveries_at[place] = deliveries_at[place - 1]
                place -= 1
            deliveries_at[place] = stance.time
            loaded += 1
    deliveries_at[loaded] = 2 * sky.trip  # a guess at the one after those
    for place in range(sky.queue):
        pickup = sky.shipments[sky.waiting[place]].pickup
        prospects.pickups[place, 0], prospects.pickups[place, 1] = pickup.x / speed, pickup.y / speed
    prospects.queue, prospects.columns = sky.queue, sky.queue + loaded - 1
    for number in range(len(sky.planes)):
        price(prospects, number)


@kernel
def _guess(memory: FewPlanes) -> float:
    """Fill `tasks` and `guesses` from straight flights, and give the best guess."""
    prospects, least = memory.prospects, math.inf
    cover(prospects)
    for kept in range(len(prospects.stances)):
        stance, next_delivery = prospects.stances[kept], prospects.deliveries_at[0]
        flight = mean_flight(prospects, stance, next_delivery - stance.time)
        memory.guesses[kept] = prospects.without[kept] + max(stance.time, next_delivery) + flight
        least = min(least, memory.guesses[kept])
        for number in range(len(prospects.stances)):
            memory.tasks[kept, number] = SPARE
        planes = prospects.others[kept]
        for column in range(prospects.columns - 1, -1, -1):
            number = prospects.last[planes]
            if column < prospects.queue and not prospects.stances[number].loaded:
                memory.tasks[kept, number] = column
            planes = all_but(planes, number)
    return least


@kernel
def _same_as_earlier(memory: FewPlanes, kept: int, limit: float) -> bool:
    """Whether keeping some earlier plane gave every plane the same task, and was worth trying."""
    for earlier in range(kept):
        same = memory.guesses[earlier] < limit
        for number in range(len(memory.guesses)):
            same = same and memory.tasks[earlier, number] == memory.tasks[kept, number]
        if same:
            return True
    return False


@kernel
def _improve_stances(sky: Sky, prospects: Prospects) -> float:
    """Improve the empty planes' stances in turn, given their tasks, and give the expected wait."""
    for plane in sky.planes:
        if plane.idle:
            _aim(sky, prospects, plane.number, prospects.side / 2, prospects.side / 2, 0.0)
    wait = expected_wait(prospects)
    for plane in sky.planes:
        stance = prospects.stances[plane.number]
        if plane.idle and not stance.loads:
            x, y = catchment_centre(prospects, plane.number)
            wait = math.inf
            delays = 1 if stance.task == SPARE else MOST_DELAY  # a spare plane has no pickup to be late for
            for delay in range(delays):
                _aim(sky, prospects, plane.number, x, y, float(delay))
                later = expected_wait(prospects)
                if later > wait - 1e-6:  # no better, so go back to the last
                    _aim(sky, prospects, plane.number, x, y, delay - 1.0)
                    expected_wait(prospects)
                    break
                wait = later
    return wait


@rare
def _aim(sky: Sky, prospects: Prospects, number: int, aim_x: float, aim_y: float, delay: float) -> None:
    """Set an empty plane's stance as near its aim as can be, while it reaches its task at most `delay` steps late."""
    stance, next_delivery, plane = prospects.stances[number], prospects.deliveries_at[0], sky.planes[number]
    x, y = plane.at.x / plane.speed, plane.at.y / plane.speed
    stance.time, stance.loads = next_delivery, False
    stance.x, stance.y = _toward(x, y, aim_x, aim_y, next_delivery)
    if stance.task != SPARE:
        to_x, to_y = prospects.pickups[stance.task, 0], prospects.pickups[stance.task, 1]
        length = gap(x, y, to_x, to_y)
        after = whole_steps(length) + delay - next_delivery
        if after <= 0:
            stance.time, stance.loads = whole_steps(length), True
        elif gap(stance.x, stance.y, to_x, to_y) > after:
            # The stance lies in two discs: within reach by then, and within reach of the pickup after.
            stance.x, stance.y = _toward(to_x, to_y, aim_x, aim_y, after)
            if gap(x, y, stance.x, stance.y) > next_delivery:
                east, north = (to_x - x) / length, (to_y - y) / length
                along = min((next_delivery**2 - after**2 + length**2) / (2 * length), next_delivery)
                side_of_aim = east * (aim_y - y) - north * (aim_x - x)
                aside = math.copysign(math.sqrt(max(next_delivery**2 - along**2, 0.0)), side_of_aim)
                stance.x, stance.y = x + along * east - aside * north, y + along * north + aside * east
    price(prospects, number)


@kernel
def _toward(x: float, y: float, to_x: float, to_y: float, reach: float) -> tuple[float, float]:
    share = min(reach / gap(x, y, to_x, to_y), 1.0)
    return x + share * (to_x - x), y + share * (to_y - y)

"""What the legs after this one would cost: the haul to a dump, and the way back from it."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.queues import dump_outlook, note_queue
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.onward import onward_haul
from haulwise.haulage.estimate.steering import shovel_cost
from haulwise.haulage.model.paper_mine import PaperMine, parts_of
from haulwise.kernel import kernel, rare

NO_WAY = 1e6
QUIET = 0.2  # minutes of usual queue, below which a dump is looked at less often
LESS_OFTEN = 5


@kernel
def visit_cost(params: Weights, fleet: int, shovel: int, usual: float) -> float:
    return params.quickest[fleet, shovel] + params.toll * params.burden[fleet, shovel] * usual


@kernel
def dump_surcharge(params: Weights, memory: Memory, fleet: int, dump: int) -> float:
    """A dump's toll, and its share of how much dearer the next round is from there."""
    return (
        params.dump_toll * params.burden[fleet, dump] * memory.queues[dump].usual
        + params.back * memory.returns[fleet, dump]
    )


@rare
def review_later_legs(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    """Costs them afresh if that is due. It is called when it may be."""
    review, changes = memory.reviews[fleet], picture.epoch
    for station in range(len(mine.stations)):
        changes += picture.stations[station].posting
    review.calendar_due = picture.calendar_due
    if picture.now < review.due and changes == review.changes:
        return
    review.due, review.changes = picture.now + params.review, changes
    if mine.dump_count > 1:
        _glance_at_dumps(picture, mine, fleet, params, memory)
    _cost_hauls(picture, mine, fleet, params, memory)
    if mine.dump_count > 1:
        _cost_returns(picture, mine, fleet, params, memory)


@kernel
def _glance_at_dumps(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    for dump in mine.dumps:
        queue = memory.queues[dump]
        if picture.now >= queue.noted_at + params.dump_glance * (1 if queue.usual > QUIET else LESS_OFTEN):
            there = dump_outlook(picture, mine, memory, fleet, dump, picture.now + 1)
            note_queue(picture, params, memory, dump, picture.now + 1, there.wait)


@kernel
def _cost_hauls(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    steering = memory.steering
    for dump in mine.dumps:
        memory.prospects[dump].usual_wait = memory.queues[dump].usual
        memory.prospects[dump].extra = memory.queues[dump].usual + dump_surcharge(params, memory, fleet, dump)
    for shovel in mine.shovels:
        cost = params.price_scale[fleet] * shovel_cost(picture, mine, steering, shovel) if steering.active else 0.0
        minutes = 0.0
        for face in parts_of(mine, picture.stations[shovel].face):
            haul = onward_haul(picture, mine, steering, memory.prospects, fleet, face, NO_WAY)
            cost += mine.faces[face].share * (haul.minutes + haul.extra + haul.steering)
            minutes += mine.faces[face].share * (haul.minutes + haul.wait)
        memory.onward[fleet, shovel], memory.hauls[fleet, shovel] = cost, minutes


@kernel
def _cost_returns(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    """One step of relative value iteration, so each review looks a leg further ahead than the last."""
    for dump in mine.dumps:
        memory.returns[fleet, dump] = NO_WAY
    for shovel in mine.shovels:
        seen, usual = picture.stations[shovel], memory.queues[shovel].usual
        if not seen.down and picture.now < seen.closes:
            from_there = params.wait * usual + visit_cost(params, fleet, shovel, usual) + memory.onward[fleet, shovel]
            for dump in mine.dumps:
                drive = mine.stretch * drive_time(picture, mine, fleet, False, picture.stations[dump].place, seen.place)
                memory.returns[fleet, dump] = min(memory.returns[fleet, dump], drive + from_there)
    cheapest = NO_WAY
    for dump in mine.dumps:
        cheapest = min(cheapest, memory.returns[fleet, dump])
    for dump in mine.dumps:
        memory.returns[fleet, dump] = min(memory.returns[fleet, dump] - cheapest, 4 * params.cycle)

"""What the legs after this one would cost: the haul to a dump, and the way back from it."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.onward import onward_haul
from haulwise.haulage.estimate.steering import shovel_cost
from haulwise.haulage.model.paper_mine import PaperMine, parts_of
from haulwise.kernel import kernel, rare

NO_WAY = 1e6


@kernel
def visit_cost(params: Weights, fleet: int, shovel: int, usual: float) -> float:
    return params.quickest[fleet, shovel] + params.toll * params.burden[fleet, shovel] * usual


@kernel
def dump_surcharge(params: Weights, memory: Memory, fleet: int, dump: int) -> float:
    """A dump's toll, and its share of how much dearer the next round is from there."""
    return (
        params.dump_toll * params.burden[fleet, dump] * memory.usual[dump] + params.back * memory.returns[fleet, dump]
    )


@rare
def cost_hauls(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    steering = memory.steering
    for dump in mine.dumps:
        memory.prospects[dump].usual_wait = memory.usual[dump]
        memory.prospects[dump].extra = memory.usual[dump] + dump_surcharge(params, memory, fleet, dump)
    for shovel in mine.shovels:
        cost = params.price_scale[fleet] * shovel_cost(picture, mine, steering, shovel) if steering.active else 0.0
        minutes = 0.0
        for face in parts_of(mine, picture.stations[shovel].face):
            haul = onward_haul(picture, mine, steering, memory.prospects, fleet, face, NO_WAY)
            cost += mine.faces[face].share * (haul.minutes + haul.extra + haul.steering)
            minutes += mine.faces[face].share * (haul.minutes + haul.wait)
        memory.onward[shovel], memory.hauls[shovel] = cost, minutes


@rare
def cost_returns(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    """One step of relative value iteration, so each request looks a leg further ahead than the last."""
    cheapest = NO_WAY
    for dump in mine.dumps:
        best = NO_WAY
        for shovel in mine.shovels:
            seen = picture.stations[shovel]
            if not seen.down and picture.now < seen.closes:
                drive = mine.stretch * drive_time(picture, mine, fleet, False, picture.stations[dump].place, seen.place)
                queue = params.wait * memory.usual[shovel]
                visit = visit_cost(params, fleet, shovel, memory.usual[shovel])
                best = min(best, drive + queue + visit + memory.onward[shovel])
        memory.returns[fleet, dump], cheapest = best, min(cheapest, best)
    for dump in mine.dumps:
        memory.returns[fleet, dump] = min(memory.returns[fleet, dump] - cheapest, 4 * params.cycle)

"""What the legs after this one would cost: the haul to a dump, and the way back from it."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.steering import dump_cost, shovel_cost
from haulwise.haulage.model.paper_mine import PaperMine, parts_of
from haulwise.kernel import kernel, rare

NO_WAY = 1e6


@kernel
def visit_cost(params: Weights, fleet: int, shovel: int, usual: float) -> float:
    return params.quickest[fleet, shovel] + params.toll * params.burden[fleet, shovel] * usual


@kernel
def dumping_cost(
    picture: Picture, mine: PaperMine, params: Weights, memory: Memory, fleet: int, face: int, dump: int
) -> float:
    cost = mine.service[fleet, dump] + params.dump_toll * params.burden[fleet, dump] * memory.usual[dump]
    if memory.steering.active:
        cost += dump_cost(picture, mine, memory.steering, face, dump, mine.fleets[fleet].payload)
    return cost + params.back * memory.returns[fleet, dump]


@rare
def cost_hauls(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
    for shovel in range(mine.shovel_count):
        memory.onward[shovel] = shovel_cost(picture, mine, memory.steering, shovel) if memory.steering.active else 0.0
        memory.onward[shovel] *= params.heft[fleet]
        memory.hauls[shovel] = 0.0
        for face in parts_of(mine, picture.stations[shovel].face):
            cost, minutes = _haul_from(picture, mine, fleet, params, memory, face)
            memory.onward[shovel] += mine.faces[face].share * cost
            memory.hauls[shovel] += mine.faces[face].share * minutes


@kernel
def _haul_from(
    picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory, face: int
) -> tuple[float, float]:
    """Its cost and its minutes: by the best dump, or by the face's shares where the dispatcher has no say in it."""
    cost, minutes = 0.0 if mine.keep_dump_shares else NO_WAY, 0.0
    for dump in range(mine.shovel_count, len(mine.stations)):
        if mine.may_dump[face, dump]:
            drive = drive_time(picture, mine, fleet, True, mine.faces[face].place, picture.stations[dump].place)
            haul = mine.stretch * drive + memory.usual[dump]
            this_way = haul + dumping_cost(picture, mine, params, memory, fleet, face, dump)
            if mine.keep_dump_shares:
                cost += mine.dump_shares[face, dump] * this_way
                minutes += mine.dump_shares[face, dump] * (haul + mine.service[fleet, dump])
            elif this_way < cost:
                cost, minutes = this_way, haul + mine.service[fleet, dump]
    return cost, minutes


@rare
def cost_returns(picture: Picture, mine: PaperMine, fleet: int, params: Weights, memory: Memory) -> None:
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
                    best,
                    drive + queue + visit_cost(params, fleet, shovel, memory.usual[shovel]) + memory.onward[shovel],
                )
        memory.returns[fleet, dump], cheapest = best, min(cheapest, best)
    for dump in range(mine.shovel_count, len(mine.stations)):
        memory.returns[fleet, dump] = min(memory.returns[fleet, dump] - cheapest, 4 * params.cycle)

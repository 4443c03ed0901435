"""The haul that would follow from loading at a face, which `predictive` and the learners' features both weigh."""

from typing import NamedTuple

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.estimate.steering import Steering, dump_cost
from haulwise.haulage.estimate.trips import haul_time
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Record, Table, kernel


class DumpProspect(Record):
    """What the caller expects of a dump, in minutes, for the fleet that asks."""

    extra: float  # the cost of using it, beyond the haul and what steering adds
    usual_wait: float  # whenever the truck gets there
    backlog: float  # from now, until it has served the trucks that are already bound for it


class OnwardHaul(NamedTuple):
    minutes: float  # until the load is dumped, with no queue
    wait: float
    extra: float
    steering: float


@kernel
def onward_haul(
    picture: Picture,
    mine: PaperMine,
    steering: Steering,
    prospects: Table[DumpProspect],
    fleet: int,
    face: int,
    no_way: float,
) -> OnwardHaul:
    """By the cheapest dump, or by the face's shares where the dispatcher has no say. `no_way` is the most it costs."""
    minutes = 0.0 if mine.keep_dump_shares else no_way
    wait = extra = steered = 0.0
    for k in range(mine.faces[face].dump_count):
        dump = mine.dumps_of[face, k]
        prospect, haul = prospects[dump], haul_time(picture, mine, fleet, face, dump)
        queue = prospect.usual_wait + max(0.0, prospect.backlog - haul)
        cost = dump_cost(picture, mine, steering, face, dump, mine.fleets[fleet].payload) if steering.active else 0.0
        if mine.keep_dump_shares:
            share = mine.dump_shares[face, dump]
            minutes += share * haul
            wait += share * queue
            extra += share * prospect.extra
            steered += share * cost
        elif haul + prospect.extra + cost < minutes + extra + steered:
            minutes, wait, extra, steered = haul, queue, prospect.extra, cost
    return OnwardHaul(minutes, wait, extra, steered)

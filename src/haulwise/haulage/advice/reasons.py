"""Why a truck was sent where it was: what each destination would cost it, in minutes."""

import copy
from typing import NamedTuple

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Dispatcher
from haulwise.haulage.estimate.blending import blank_blending
from haulwise.haulage.estimate.onward import DumpProspect, onward_haul
from haulwise.haulage.estimate.outlook import arrival_time, outlook
from haulwise.haulage.estimate.projection import Projection, blank_projection, project
from haulwise.haulage.estimate.steering import Steering, blank_steering, dump_cost, shovel_cost
from haulwise.haulage.model.paper_mine import PaperMine, parts_of
from haulwise.kernel import Bundle, Floats2, Table, entry
from haulwise.wording import listed

DRIVE, QUEUE, ONWARD, PLAN = range(4)
NO_WAY = 1e6  # minutes
WORTH_SAYING = 0.3  # minutes


class Minutes(NamedTuple):
    """Of one destination. The last two are known only for a dispatcher whose scores are minutes."""

    drive: float
    queue: float  # that the truck is expected to meet
    onward: float  # from entering the bay until the load is dumped
    plan: float | None = None  # what the plan and the blend hold against it; less than 0 if they want the load
    knock_on: float | None = None  # the rest of its score: other trucks' waits, idle shovels and the round after


class Scales(Bundle):
    """Weighs the candidates of a request. It changes nothing that a dispatcher reads."""

    projection: Projection
    steering: Steering
    prospects: Table[DumpProspect]
    minutes: Floats2  # [station, part]


def scales_for(mine: PaperMine, dispatcher: Dispatcher) -> Scales:
    own = (part for part in dispatcher.memory.with_parts() if isinstance(part, Steering))
    steering = copy.copy(next(own, None) or blank_steering(mine, None))  # it shares the dispatcher's prices
    steering.blending = blank_blending(mine)
    return Scales(
        projection=blank_projection(mine, minds_dump_queues=True),
        steering=steering,
        prospects=DumpProspect.table(len(mine.stations)),
        minutes=np.zeros((len(mine.stations), 4)),
    )


@entry
def _weigh(picture: Picture, mine: PaperMine, request: Request, scales: Scales) -> None:
    fleet, steering = request.fleet, scales.steering
    project(picture, mine, request, scales.projection, False)
    for station in request.candidates:
        arrives = arrival_time(picture, mine, request, station)
        onward = mine.service[fleet, station]
        if request.needs_dump:
            plan = dump_cost(picture, mine, steering, request.face, station, mine.fleets[fleet].payload)
        else:
            plan = shovel_cost(picture, mine, steering, station)
            for face in parts_of(mine, picture.stations[station].face):
                haul = onward_haul(picture, mine, steering, scales.prospects, fleet, face, NO_WAY)
                onward += mine.faces[face].share * haul.minutes
                plan += mine.faces[face].share * haul.steering
        scales.minutes[station, DRIVE] = arrives - picture.now
        scales.minutes[station, QUEUE] = outlook(picture, mine, scales.projection, fleet, station, arrives, 0.0).wait
        scales.minutes[station, ONWARD], scales.minutes[station, PLAN] = onward, plan


def minutes_of(
    picture: Picture, mine: PaperMine, request: Request, scales: Scales, scores: np.ndarray | None
) -> dict[str, Minutes]:
    """For each candidate of the open request. Give the `scores` only if they are minutes."""
    _weigh(picture, mine, request, scales)
    candidates = request.candidates
    parts = scales.minutes[candidates]
    parts = parts[:, :PLAN] if scores is None else np.column_stack([parts, scores[candidates] - parts.sum(axis=1)])
    rows = (parts.round(1) + 0.0).tolist()  # adding 0 turns -0.0 into 0.0
    return {mine.station_names[k]: Minutes(*row) for k, row in zip(candidates.tolist(), rows, strict=True)}


def in_words(scores: dict[str, float], minutes: dict[str, Minutes]) -> str:
    """What the truck will meet, and how that differs from the next best."""
    chosen, *others = sorted(scores, key=lambda name: scores[name])
    own, rival = minutes[chosen], others[0] if others else None
    queue = f"about {own.queue:.1f} min of queue" if own.queue >= WORTH_SAYING else "no queue expected"
    sentence = f"{chosen} is {own.drive:.1f} min away, with {queue}."
    if rival is None:
        return f"{sentence} The truck can go nowhere else."
    topics = "driving", "queuing", "the rest of the trip", "the plan", "its effect on other trucks"
    pairs = zip(own, minutes[rival], topics, strict=True)
    savings = [(theirs - ours, topic) for ours, theirs, topic in pairs if ours is not None and theirs is not None]
    savings.sort(key=lambda pair: -abs(pair[0]))
    gains = [f"{saved:.1f} min on {topic}" for saved, topic in savings if saved >= WORTH_SAYING]
    losses = [f"{-saved:.1f} min on {topic}" for saved, topic in savings if saved <= -WORTH_SAYING]
    parts = [f"{verb} {listed(items)}" for verb, items in (("gains", gains), ("loses", losses)) if items]
    return f"{sentence} Against {rival}, the next best, it {'; it '.join(parts) or 'is much the same'}."

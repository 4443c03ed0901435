"""One truck's question, and where it may go."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, travel_class_of
from haulwise.kernel import Bundle, Floats, Ints, kernel
from haulwise.kernel.intrinsics import either

# What a truck wants a station for.
TO_LOAD, TO_DUMP, TO_CHARGE = range(3)


class Request(Bundle, forward=True, writable=("stream",)):
    """`travel` and `ready` are by station, and hold only for the candidates."""

    truck: int
    fleet: int
    place: int
    purpose: int
    face: int  # of the load aboard, or NOBODY
    redirect: bool  # it gave up waiting at a station that is not working
    by_plan: bool  # the static plan answers it, and the dispatcher is not asked
    best_only: bool  # only the lowest score matters, so the others need not be worked out in full
    scored: bool  # the dispatcher has been asked
    travel: Floats  # expected minutes of driving
    ready: Floats  # minutes until it could be served with no queue: longer if it would arrive in a planned stop
    halt_start: float  # its present or next blast or shift change
    halt_end: float
    stream: Ints  # for `uniform(request.stream, 0)` and the like
    # For a truck with a gauge, in percent.
    charge: float  # as the dispatcher reckons it
    fill_to: float  # if it is sent to a depot
    break_left: float  # minutes of a break that is due, which it could take at a depot
    count: int
    shortlist: Ints

    @property
    def candidates(self) -> Ints:
        return self.shortlist[: self.count]

    @property
    def needs_shovel(self) -> bool:
        return self.purpose == TO_LOAD

    @property
    def needs_dump(self) -> bool:
        return self.purpose == TO_DUMP


def blank_request(mine: PaperMine, best_only: bool = False) -> Request:
    stations = len(mine.stations)
    return Request(
        travel=np.zeros(stations),
        ready=np.zeros(stations),
        shortlist=np.zeros(stations),
        stream=[0],
        best_only=best_only,
    )


@kernel
def drive_time(picture: Picture, mine: PaperMine, fleet: int, loaded: bool, start: int, end: int) -> float:
    """Expected minutes of driving between two places today, with any wait for a road that cuts them apart."""
    epoch = mine.epochs[picture.epoch]
    minutes = mine.travel[epoch.layer + travel_class_of(fleet, loaded), start, end] * epoch.slowdown
    if minutes >= 0:
        return minutes
    # It is cut off. The truck drives about half way, and waits there for the road to open.
    driving = -minutes
    return max(driving, epoch.reopens - picture.now + driving / 2)


@kernel
def ready_in(picture: Picture, station: int, minutes: float) -> float:
    """`minutes`, or longer if the station is then in a planned stop."""
    seen = picture.stations[station]
    return either(picture.now + minutes < seen.closes, minutes, max(minutes, seen.opens - picture.now))


@kernel
def list_candidates(picture: Picture, mine: PaperMine, request: Request) -> None:
    """The stations that suit the request's purpose, can serve its truck, and can be reached."""
    count = 0
    if request.needs_dump:
        for k in range(mine.faces[request.face].dump_count):
            count = _consider(picture, mine, request, True, mine.dumps_of[request.face, k], count)
    else:
        for shovel in mine.shovels:
            count = _consider(picture, mine, request, False, shovel, count)
    request.count = count


@kernel
def _consider(picture: Picture, mine: PaperMine, request: Request, loaded: bool, station: int, count: int) -> int:
    """Adds it to the `count` candidates so far if it will do, and gives how many there then are."""
    minutes = drive_time(picture, mine, request.fleet, loaded, request.place, picture.stations[station].place)
    request.travel[station], request.ready[station] = minutes, ready_in(picture, station, minutes)
    request.shortlist[count] = station
    return count + (minutes + mine.service[request.fleet, station] < math.inf)


@kernel
def held_on_the_way(picture: Picture, request: Request, station: int) -> float:
    """Minutes that the truck would stand still for a planned halt."""
    halted = request.halt_start <= picture.now + request.travel[station]
    return request.halt_end - request.halt_start if halted else 0.0


@kernel
def lowest_scored(request: Request, scores: Floats) -> int:
    """The first of the best candidates. NOBODY if a score is NaN or none is below infinity."""
    best, lowest = NOBODY, math.inf
    for k in range(request.count):
        station = request.shortlist[k]
        score = scores[station]
        if math.isnan(score):
            return NOBODY
        best, lowest = either(score < lowest, station, best), min(score, lowest)
    return best

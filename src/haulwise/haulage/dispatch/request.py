"""One truck's question, and where it may go."""

import math

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, travel_class_of
from haulwise.kernel import Bundle, Floats, Ints, kernel
from haulwise.kernel.intrinsics import pick


class Request(Bundle, forward=True, writable=("stream",)):
    """`travel` and `ready` are by station, and hold only for the candidates."""

    truck: int
    fleet: int
    place: int
    needs_dump: bool
    face: int  # of the load aboard, or NOBODY
    redirect: bool  # it gave up waiting at a station that is not working
    travel: Floats  # expected minutes of driving
    ready: Floats  # minutes until it could be served with no queue: longer if it would arrive in a planned stop
    halt_start: float  # its present or next blast or shift change
    halt_end: float
    stream: Ints  # for `uniform(request.stream, 0)` and the like
    count: int
    shortlist: Ints

    @property
    def candidates(self) -> Ints:
        return self.shortlist[: self.count]


def blank_request(mine: PaperMine) -> Request:
    stations = len(mine.stations)
    return Request(travel=np.zeros(stations), ready=np.zeros(stations), shortlist=np.zeros(stations), stream=[0])


@kernel
def drive_time(picture: Picture, mine: PaperMine, fleet: int, loaded: bool, start: int, end: int) -> float:
    """Expected minutes of driving between two places today, with any wait for a road that cuts them apart."""
    epoch = mine.epochs[picture.epoch]
    minutes = mine.travel[epoch.layer + travel_class_of(fleet, loaded), start, end] * epoch.slowdown
    return minutes if minutes >= 0 else max(-minutes, epoch.reopens - picture.now - minutes / 2)


@kernel
def ready_in(picture: Picture, station: int, minutes: float) -> float:
    """`minutes`, or longer if the station is then in a planned stop."""
    seen = picture.stations[station]
    return minutes if picture.now + minutes < seen.closes else max(minutes, seen.opens - picture.now)


@kernel
def open_request(
    picture: Picture, mine: PaperMine, request: Request, truck: int, place: int, face: int, redirect: bool
) -> None:
    """List where a truck may go: to a dump if it carries a load from `face`, or else to a shovel."""
    fleet, loaded = mine.trucks[truck].fleet, face != NOBODY
    request.truck, request.fleet, request.place = truck, fleet, place
    request.face, request.needs_dump, request.redirect = face, loaded, redirect
    seen = picture.trucks[truck]
    while mine.stops[seen.halt].end <= picture.now:
        seen.halt += 1
    request.halt_start, request.halt_end = max(mine.stops[seen.halt].start, picture.now), mine.stops[seen.halt].end
    count = 0
    for station in range(mine.shovel_count if loaded else 0, len(mine.stations) if loaded else mine.shovel_count):
        minutes = drive_time(picture, mine, fleet, loaded, place, picture.stations[station].place)
        if minutes + mine.service[fleet, station] < math.inf and (not loaded or mine.may_dump[face, station]):
            request.travel[station] = minutes
            request.ready[station] = ready_in(picture, station, minutes)
            request.shortlist[count] = station
            count += 1
    request.count = count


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
        if score != score:
            return NOBODY
        best, lowest = pick(score < lowest, station, best), min(lowest, score)
    return best

"""Runs a dispatcher outside the simulator: reports go in, and advice comes out."""

import math
from dataclasses import dataclass

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage import slots
from haulwise.haulage.dispatchers.contract import Rule
from haulwise.haulage.engine.state import Dispatcher
from haulwise.haulage.mine import NOBODY, NOWHERE, Mine
from haulwise.haulage.orders import record_order
from haulwise.haulage.picture import Picture, Report, blank_picture, make_room, receive, set_clock
from haulwise.haulage.request import Request, blank_request, lowest_scored, open_request
from haulwise.haulage.static_plan import score_by_plan
from haulwise.kernel import Bundle, Floats, Table, entry
from haulwise.kernel.streams import substream

STATION_STATES = {"up": slots.IDLE, "down": slots.DOWN}


@dataclass(frozen=True)
class Advice:
    destination: str
    scores: dict[str, float]  # of every place that the truck may go; the lowest wins
    picture_age: float  # minutes since the newest report was sent


class Desk(Bundle):
    mine: Mine
    picture: Picture
    request: Request
    dispatcher: Dispatcher
    scores: Floats
    inbox: Table[Report]


@entry
def _receive(desk: Desk, count: int) -> None:
    for k in range(count):
        receive(desk.picture, desk.inbox[k])


@entry
def _open(desk: Desk, now: float, truck: int, place: int, face: int, redirect: bool) -> None:
    set_clock(desk.picture, desk.mine, now)
    open_request(desk.picture, desk.mine, desk.request, truck, place, face, redirect)
    desk.request.stream[0] = substream(desk.picture.orders_made, truck)
    for station in range(len(desk.scores)):
        desk.scores[station] = math.inf


@entry
def _choose(desk: Desk, by_plan: bool) -> int:
    own = desk.dispatcher
    if by_plan:
        score_by_plan(desk.picture, desk.mine, desk.request, desk.scores)
    elif not own.in_python:
        own.score(desk.picture, desk.mine, desk.request, own.params, own.memory, desk.scores)
    return lowest_scored(desk.request, desk.scores)


@entry
def _order(desk: Desk, station: int) -> None:
    record_order(desk.picture, desk.mine, desk.request, station)


class MineAdvisor:
    """Times are minutes on the scenario's clock. It is not safe to share between threads."""

    def __init__(self, mine: Mine, rule: Rule, starts: np.ndarray) -> None:
        self.mine, self.rule, self._starts = mine, rule, starts
        self.picture = blank_picture(mine, rule.window)
        self.desk = Desk(
            mine=mine,
            picture=self.picture,
            request=blank_request(mine),
            dispatcher=rule.started(),
            scores=np.zeros(len(mine.stations)),
            inbox=Report.table(1),
        )
        self._units = {name: k for k, name in enumerate([*mine.truck_names, *mine.station_names])}
        self._stations = {name: k for k, name in enumerate(mine.station_names)}
        self._places = {name: k for k, name in enumerate(mine.place_names[: mine.travel.shape[1]])}
        self._faces = {name: k for k, name in enumerate(mine.face_names)}

    def report(
        self,
        unit: str,
        state: str,
        time: float,
        station: str | None = None,
        at: str | None = None,
        received: float | None = None,
        serial: int = 0,
    ) -> None:
        """A unit entered `state` at `time`. Reports may come late, twice or out of order.

        state: "up" or "down" for a shovel or dump; a time-usage slot such as "travelling_empty" for a truck.
        station: the shovel or dump that a truck is heading for or is at.
        at: the place, shovel or dump that it was sent from.
        received: when it reached the dispatcher, from which the delay is learned; at once, unless given.
        """
        self.take([self.encode(unit, state, time, station, at, received, serial)])

    def encode(
        self,
        unit: str,
        state: str,
        time: float,
        station: str | None,
        at: str | None,
        received: float | None,
        serial: int,
    ) -> tuple[int, int, int, int, float, int, float]:
        """Check a report, and give it as a row for `take`."""
        index = _find(unit, self._units, "truck, shovel or dump")
        is_truck = index < len(self.mine.trucks)
        phase = _find(state, slots.BY_NAME if is_truck else STATION_STATES, f"state of {unit}")
        target = NOBODY if station is None or not is_truck else _find(station, self._stations, "shovel or dump")
        if target != NOBODY:
            if phase <= slots.DUMPING and (phase >= slots.TRAVELLING_FULL) != (target >= self.mine.shovel_count):
                raise InputError(f"{unit} cannot be {state} with {station} as its station.")
            if self.mine.service[self.mine.trucks[index].fleet, target] == math.inf:
                raise InputError(f"{station} cannot load {unit}.")
        arrives = _checked(time) if received is None else max(_checked(received), _checked(time))
        return index, phase, target, NOWHERE if at is None else self._place(at, time), time, serial, arrives

    def take(self, rows: list[tuple[int, int, int, int, float, int, float]]) -> None:
        """Add encoded reports to the picture, in the order that they arrived."""
        if len(rows) > len(self.desk.inbox):
            self.desk.inbox = Report.table(2 * len(rows))
        np.asarray(self.desk.inbox)[: len(rows)] = rows
        _receive(self.desk, len(rows))

    def advise(
        self,
        truck: str,
        time: float,
        at: str | None = None,
        loaded: bool = False,
        face: str | None = None,
        redirect: bool = False,
        by_plan: bool = False,
        order: bool = True,
    ) -> Advice:
        """Where a truck should go: to a dump if it is `loaded`, and otherwise to a shovel.

        at: the place, shovel or dump where it is; where it was last sent, unless given.
        face: of its load; that of the shovel that it is at or was last sent to, unless given.
        redirect: it is giving up on its last order.
        by_plan: follow the static plan rather than the dispatcher.
        order: take it that the truck goes there.
        """
        desk = self._request(truck, time, at, loaded, face, redirect)
        by_plan = by_plan or (loaded and self.mine.keep_dump_shares)
        if self.rule.planner and self.picture.plan_due:
            self.rule.planner(self.picture)
            self.picture.plan_due = False
        if self.rule.in_python and not by_plan:
            own = desk.dispatcher
            self.rule.score(self.picture, self.mine, desk.request, own.params, own.memory, desk.scores)
        if (station := _choose(desk, by_plan)) == NOBODY:
            raise InputError(f"{self.rule.label} found nowhere for {truck} to go.")
        names, scores = self.mine.station_names, desk.scores.tolist()
        advice = Advice(names[station], {names[k]: scores[k] for k in desk.request.candidates}, self.picture_age)
        if order:
            self._record(station)
        return advice

    def order(
        self,
        truck: str,
        station: str,
        time: float,
        at: str | None = None,
        face: str | None = None,
        redirect: bool = False,
    ) -> None:
        """Someone else sent a truck somewhere. With `redirect`, that takes the place of its last order."""
        target = _find(station, self._stations, "shovel or dump")
        desk = self._request(truck, time, at, target >= self.mine.shovel_count, face, redirect)
        if target not in desk.request.candidates:
            allowed = ", ".join(self.mine.station_names[k] for k in desk.request.candidates)
            raise InputError(f"{truck} cannot go to {station}. It can go to: {allowed}.")
        self._record(target)

    @property
    def picture_age(self) -> float:
        return max(0.0, self.picture.now - self.picture.heard)

    def _request(self, name: str, time: float, at: str | None, loaded: bool, face: str | None, redirect: bool) -> Desk:
        mine, truck = self.mine, _find(name, self._units, "truck")
        if truck >= len(mine.trucks):
            raise InputError(f"{name} is not a truck.")
        now, seen = max(_checked(time), self.picture.now), self.picture.trucks[truck]
        last = int(seen.ordered if seen.ordered_at > seen.since or seen.station == NOBODY else seen.station)
        here = last if at is None else self._stations.get(at, NOBODY)
        if not loaded:
            load = NOBODY
        elif face is not None:
            load = _find(face, self._faces, "face")
        else:
            load = int(self._posting(here, now).face if 0 <= here < mine.shovel_count else seen.face)
            if load == NOBODY:
                raise InputError(f"Nothing says where {name} was loaded. Give the shovel that it is at, or the face.")
        if at is None and not (loaded or redirect) and 0 <= here < mine.shovel_count:
            here = int(mine.dump_shares[self._posting(here, now).face].argmax())  # it has dumped since, unheard
        if at is not None:
            place = self._place(at, now)
        else:
            place = self._starts[truck] if here == NOBODY else self._posting(here, now).place
        _open(self.desk, float(now), truck, int(place), load, bool(redirect))
        return self.desk

    def _record(self, station: int) -> None:
        _order(self.desk, station)
        make_room(self.picture)

    def _posting(self, station: int, time: float) -> np.record:
        row = self.mine.stations[station].first_posting
        while self.mine.postings[row].end <= time:
            row += 1
        return self.mine.postings[row]  # type: ignore[return-value]

    def _place(self, name: str, time: float) -> int:
        if name in self._stations and name not in self._places:
            return int(self._posting(self._stations[name], time).place)
        return _find(name, self._places, "place, shovel or dump")


def _find(name: str, known: dict[str, int], noun: str) -> int:
    if name not in known:
        raise InputError(f"There is no {noun} called {name}. {suggest(str(name), known)}")
    return known[name]


def _checked(time: float) -> float:
    if not math.isfinite(time):
        raise InputError(f"A time must be a number of minutes, not {time}.")
    return time

"""Runs a dispatcher outside the simulator: reports go in, and advice comes out."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from haulwise.errors import InputError
from haulwise.haulage import slots
from haulwise.haulage.advice.directory import Directory, Row, checked
from haulwise.haulage.advice.intake import set_mark, take_inbox
from haulwise.haulage.advice.reasons import Minutes, minutes_of, scales_for
from haulwise.haulage.advice.state import (
    AVOID_DOWN,
    AVOID_NONE,
    AVOID_NOTICED,
    INSTANT,
    begin_run,
    blank_state,
    choose,
    choose_depot,
    open_at,
    preview_request,
    reaches_depot,
    reckon,
    send_to,
)
from haulwise.haulage.advice.taking_stock import take_stock
from haulwise.haulage.dispatch.charging import order_charge
from haulwise.haulage.dispatch.decision import NEEDS_FLOWS, NEEDS_SCORES, NO_FINITE_SCORE, python_step
from haulwise.haulage.dispatch.picture import Report, has_newer_order, make_room
from haulwise.haulage.dispatch.request import TO_CHARGE, TO_LOAD
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.model.paper_mine import NOBODY, has_gauge
from haulwise.haulage.plan.planned import PlannedScenario


@dataclass(frozen=True)
class Advice:
    destination: str
    scores: dict[str, float]  # of every place that the truck may go; the lowest wins
    picture_age: float  # minutes since the newest report was sent; infinite if there has been none
    charge: float | None = None  # percent of its battery or tank, as reckoned from its last report and its orders since
    charge_to: float | None = None  # percent, if it is sent to a charger or fuel station


class MineAdvisor:
    """Times are minutes on the scenario's clock, whose run repeats. It is not safe to share between threads."""

    def __init__(self, scenario: PlannedScenario, rule: Rule) -> None:
        self.scenario, self.mine, self.rule = scenario, scenario.layout.mine, rule
        self.names = Directory(self.mine)
        self.reset()

    def reset(self) -> None:
        """Forget every report and order."""
        self.state = blank_state(self.mine, self.rule, self.scenario.shift.length)
        self.picture, self._here = self.state.picture, NOBODY
        self._allowed: list[int] = []
        self._scales = scales_for(self.mine, self.state.dispatcher)

    def report(
        self,
        unit: str,
        state: str,
        time: float,
        station: str | None = None,
        at: str | None = None,
        received: float | None = None,
        serial: int = 0,
        charge: float | None = None,
    ) -> None:
        """A unit entered `state` at `time`. Reports may come late, twice or out of order.

        state: "up" or "down" for a shovel or dump; a time-usage slot such as "travelling_empty" for a truck.
        station: the shovel or dump that a truck is heading for or is at; that of its last order, unless given.
        at: the place, shovel or dump that it was sent from.
        received: when it reached the dispatcher, from which the delay is learned; at once, unless given.
        serial: orders one unit's reports that have the same time.
        charge: the percent left in a truck's battery or tank.
        """
        arrived = time if received is None else received
        self.take([self.names.report(unit, state, time, station, at, serial, arrived, charge)])

    def take(self, rows: Sequence[Row]) -> None:
        """Add rows from `names.report` to the picture, in the order that they arrived."""
        if len(rows) > len(self.state.inbox):
            self.state.inbox = Report.table(2 * len(rows))
        if rows:
            np.asarray(self.state.inbox)[: len(rows)] = list(rows)
        take_inbox(self.state, len(rows))

    def notice(self, unit: str, down: bool, time: float, until: float | None = None) -> None:
        """A controller's mark. It holds a station down until it is lifted, and a truck until it is next at work.

        Lifting it leaves a unit as its own reports have it.
        until: when the unit is expected back, for the forecast. The mark does not lift itself.
        """
        if until is not None and not (down and checked(until) > time):
            raise InputError(
                f"until is when a unit that is marked down is expected back. For {unit}, it must be later."
            )
        start = self.state.run_start
        set_mark(self.state, self.names.unit(unit), down, checked(time) - start, (until or math.inf) - start)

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
        avoid_down: bool = False,
        break_minutes: float = 0,
    ) -> Advice:
        """Where a truck should go: to a dump if it is `loaded`, and otherwise to a shovel, or to charge or refuel.

        at: the place, shovel or dump where it is; where it was last sent, unless given.
        face: of its load; that of the shovel that it is at, or last reported from or was sent to, unless given.
        redirect: it is giving up on its last order.
        by_plan: follow the static plan rather than the dispatcher.
        order: take it that the truck goes there. Otherwise `follow` can say where it went.
        avoid_down: leave out stations that are reported down, as those under a notice always are, if any other is left.
        break_minutes: of a break that its driver is about to take, and could take at a charger.
        """
        state, request = self.state, self.state.request
        self._open(truck, time, at, loaded, face, redirect, by_plan, AVOID_DOWN if avoid_down else AVOID_NOTICED)
        request.break_left, gauged = max(checked(break_minutes), 0), has_gauge(self.mine, request.fleet)
        depot = choose_depot(state) if gauged else NOBODY
        names = self.mine.station_names
        station = self._lowest_scored(truck) if depot == NOBODY else depot
        scores = state.scores.tolist()
        advice = Advice(
            names[station],
            {names[k]: scores[k] for k in request.candidates.tolist()} if depot == NOBODY else {names[depot]: 0.0},
            self.picture_age(state.run_start + self.picture.now),
            charge=request.charge if gauged and not math.isnan(request.charge) else None,
            charge_to=None if depot == NOBODY else request.fill_to,
        )
        if order:
            self.follow(advice.destination, advice.charge_to)
        return advice

    def minutes(self) -> dict[str, Minutes]:
        """What each shovel or dump would cost the truck that was last advised. Ask before the order is followed."""
        request = self.state.request
        scores = self.state.scores if self.rule.scores_minutes and not request.by_plan else None
        return minutes_of(self.picture, self.mine, request, self._scales, scores)

    def _lowest_scored(self, truck: str) -> int:
        state, rule = self.state, self.rule
        while (station := choose(state)) in (NEEDS_FLOWS, NEEDS_SCORES):
            python_step(station, rule, self.picture, self.mine, state.request, state.dispatcher, state.scores)()
        if station == NO_FINITE_SCORE:
            raise InputError(f"{rule.label} gave no station a finite score for {truck}, or scored one as NaN.")
        return station

    def follow(self, station: str, charge_to: float | None = None) -> None:
        """The truck that was last advised goes to `station`. At a depot it is filled, unless `charge_to` is given."""
        target, request = self._check_candidate(station), self.state.request
        if target in self.mine.depots:
            reaches_depot(self.state, target)  # fills in its drive
            order_charge(self.mine, request, target, min(charge_to or 100, self.mine.gauges[request.fleet].top))
        elif request.purpose == TO_CHARGE:
            request.purpose = TO_LOAD
        if not (request.redirect and self._waits_on(target)):
            send_to(self.state, target)
            make_room(self.picture)

    def order(
        self,
        truck: str,
        station: str,
        time: float,
        at: str | None = None,
        face: str | None = None,
        redirect: bool | None = None,
        charge_to: float | None = None,
    ) -> None:
        """Someone else sent a truck somewhere.

        redirect: this takes the place of its last order; unless given, so it does if that order is still under way.
        charge_to: the percent that it will charge to, if it is sent to a charger; the top of its window, unless given.
        """
        if charge_to is not None and not (self.names.station(station) in self.mine.depots and 0 < charge_to <= 100):
            raise InputError(
                f"charge_to is a percent, for an order to a charger. It cannot be {charge_to} at {station}."
            )
        seen = self.picture.trucks[self.names.truck(truck)]
        loaded = self.names.station(station) in self.mine.dumps
        not_heard_since = seen.ordered_at >= seen.since
        if redirect is None:
            same_purpose = int(seen.ordered) in (self.mine.dumps if loaded else (*self.mine.shovels, *self.mine.depots))
            strayed_to = self.state.following[self.names.truck(truck)].strayed_to
            on_that_trip = seen.station != NOBODY and seen.station in (seen.ordered, strayed_to)
            redirect = same_purpose and (not_heard_since or on_that_trip)
        on_its_way = not_heard_since or slots.SLOTS[seen.phase].stage == slots.ON_THE_ROAD
        if redirect and at is None and seen.ordered != NOBODY and on_its_way:
            at = self.mine.place_names[seen.ordered_from]
        self._open(truck, time, at, loaded, face, redirect, False, AVOID_NONE, station)
        if has_gauge(self.mine, self.state.request.fleet):
            reckon(self.state)
        self.follow(station, charge_to)
        if seen.ordered_at == seen.since == self.picture.now:  # the report came first, so the order is the newer
            seen.since -= INSTANT

    def within_reach(self, truck: str, time: float) -> list[int]:
        """Every station that an order could send it to, whether it is loaded or not."""
        index, stations = self.names.truck(truck), []
        for loaded in (False, True):
            with suppress(InputError):  # nothing says where it was loaded
                _, place, load = self._locate(index, time, None, loaded, None, redirect=False)
                preview_request(self.state, time % self.mine.horizon, index, place, load)
                stations += self._stations_allowed()
        return stations

    def join(self, time: float) -> None:
        """Start part-way through a run, taking every target to have been on pace until now."""
        mine = self.mine
        share_done = (time % mine.horizon - mine.warm_up) / mine.counted_minutes
        if share_done > 0 and (mine.stations.target.any() or mine.material_targets.any()):
            # A dispatcher takes whatever was ordered before its first request for the warm-up's.
            self.advise(mine.truck_names[0], time, order=False)
            self.picture.stations.tonnes[:] += share_done * mine.stations.target
            self.picture.material_tonnes[:] += share_done * mine.material_targets

    def present(self, time: float) -> Present:
        """What a forecast starts from."""
        return take_stock(self.state, checked(time))

    def picture_age(self, time: float) -> float:
        """Minutes since the newest report was sent."""
        return max(0.0, time - self.state.run_start - self.state.heard)

    def _open(
        self,
        name: str,
        time: float,
        at: str | None,
        loaded: bool,
        face: str | None,
        redirect: bool,
        by_plan: bool,
        avoid: int,
        station: str | None = None,
    ) -> None:
        """A request that is refused changes nothing."""
        mine, state, truck = self.mine, self.state, self.names.truck(name)
        time = max(checked(time), state.run_start + self.picture.now)
        here, place, load = self._locate(truck, time, at, loaded, face, redirect)
        run_start = max(state.run_start, time // mine.horizon * mine.horizon)
        minute = float(time - run_start)
        preview_request(state, minute, truck, place, load)
        if state.request.count == 0:
            wanted = "dump" if loaded else "shovel"
            raise InputError(f"{name} has no route to a {wanted} from {mine.place_names[place]}.")
        self._allowed = self._stations_allowed()
        if station is not None:
            self._check_candidate(station)
        if run_start > state.run_start:
            begin_run(state, self.rule, run_start)
            self._scales = scales_for(mine, state.dispatcher)
        open_at(state, minute, truck, place, load, bool(redirect), bool(by_plan), avoid)
        self._here = here
        if avoid != AVOID_NONE:
            self._allowed = self._stations_allowed()

    def _stations_allowed(self) -> list[int]:
        """The request's candidates, before any is found to be out of range, and the depots that it may go to."""
        request = self.state.request
        depots = self.mine.depots if request.needs_shovel else ()
        return [*request.candidates.tolist(), *(depot for depot in depots if reaches_depot(self.state, depot))]

    def _locate(
        self, truck: int, time: float, at: str | None, loaded: bool, face: str | None, redirect: bool
    ) -> tuple[int, int, int]:
        """The truck's station, its place and the face of its load. The picture gives what the caller does not."""
        mine, names, seen = self.mine, self.names, self.picture.trucks[truck]
        last = int(seen.ordered if has_newer_order(seen) or seen.station == NOBODY else seen.station)
        here = names.stations.get(at, last) if at else last
        at_shovel = here in mine.shovels
        load = NOBODY
        if loaded and face:
            load = names.face(face)
        elif loaded:
            cargo = self.state.production.cargoes[truck]
            load = int(names.posting(here, time).face if at_shovel and at in names.stations else cargo.face)
            if load == NOBODY:
                name = mine.truck_names[truck]
                raise InputError(f"Nothing says where {name} was loaded. Give the shovel that it is at, or the face.")
        if at is not None:
            return here, names.place(at, time), load
        if at_shovel and not (loaded or redirect):
            here = int(mine.faces[names.posting(here, time).face].main_dump)  # it has dumped since, unheard
        place = self.scenario.layout.starts[truck] if here == NOBODY else names.posting(here, time).place
        return here, int(place), load

    def _check_candidate(self, station: str) -> int:
        target, request, names = self.names.station(station), self.state.request, self.mine.station_names
        if target not in self._allowed:
            truck, allowed = self.mine.truck_names[request.truck], ", ".join(names[k] for k in self._allowed)
            raise InputError(f"{truck} cannot go to {station}. It can go to: {allowed}.")
        return target

    def _waits_on(self, station: int) -> bool:
        """Whether a truck that gave up is told to stay where it is, which is no new order."""
        request, stations, here = self.state.request, self.picture.stations, self._here
        at_a_neighbour = here not in (NOBODY, station) and stations[here].place == request.place
        # A route table sends a truck round again to a broken shovel, as in the twin.
        stays = request.travel[station] == 0 or stations[station].closes <= self.picture.now
        stays = stays or has_gauge(self.mine, request.fleet)
        return bool(stations[station].place == request.place and stays and not at_a_neighbour)

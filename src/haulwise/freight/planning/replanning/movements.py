"""Brings the posted legs up to date with delays, diversions and actual times, each of which passes on down the day."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from haulwise.freight.orders import OrderBook, minutes_from
from haulwise.freight.planning.flights import Flight, Terms, by_aircraft
from haulwise.freight.planning.replanning.reports import Report
from haulwise.freight.routes import GRACE, Routes
from haulwise.freight.scenario import HOUR, FreightScenario

EARLY = 3  # legs are late more often than early, so in finding the leg meant a minute early counts as this many late
_HELD = re.compile(r", held (\S+ \d\d:\d\d) to (\S+ \d\d:\d\d)$")


class Movements(NamedTuple):
    flights: list[Flight]
    holds: list[tuple[int, float, float]]  # as stoppages: aircraft that are delayed on the ground
    notes: list[str]


def movements(
    posted: Sequence[Flight],
    reports: Sequence[Report],
    scenario: FreightScenario,
    routes: Routes,
    book: OrderBook,
    now: float,
) -> Movements:
    found, terms = Movements([], [], []), Terms.of(book.orders)
    for aircraft, own in enumerate(by_aircraft(posted, len(scenario.fleet))):
        log = _Logbook(aircraft, [flight.copy() for flight in own], scenario, routes, book, terms, now, found.notes)
        log.pass_on(0, moved=False)
        applied = Counter(_HELD.sub("", words) for flight in own for words in flight.reported)
        for report in reports:
            if report.aircraft != aircraft:
                continue
            if applied[report.words]:
                applied[report.words] -= 1
                found.notes.append(
                    f"{report.where}: the posted schedule already has this for {log.name}: {report.words}."
                )
            else:
                log.apply(report)
        found.flights.extend(log.legs)
        found.holds.extend((len(scenario.airfields) + aircraft, *span) for span in _holds(log.legs, book))
    return found


def _holds(legs: Sequence[Flight], book: OrderBook) -> Iterator[tuple[float, float]]:
    """A delay on the ground is on record with its times, since the leg that waited for it may since have changed."""
    for leg in legs:
        for held in filter(None, map(_HELD.search, leg.reported)):
            with suppress(ValueError):  # someone has typed over it
                start, end = (minutes_from(book.midnight, datetime.fromisoformat(time)) for time in held.groups())
                yield start, end


@dataclass
class _Logbook:
    """One aircraft's legs."""

    aircraft: int
    legs: list[Flight]
    scenario: FreightScenario
    routes: Routes
    book: OrderBook
    terms: Terms
    now: float
    notes: list[str]

    @property
    def name(self) -> str:
        return list(self.scenario.fleet)[self.aircraft]

    def pass_on(self, place: int, moved: bool) -> None:
        """Delay the legs after `place` as far as they must be. A quick turnaround in the past stands."""
        turnaround = self.scenario.types[self.aircraft].turnaround
        for last, leg in zip(self.legs[place:], self.legs[place + 1 :], strict=False):
            ready = self.terms.unloaded(last) + sum(self.terms.loading[order] for order in leg.load) + turnaround
            may_move = not leg.flown and (moved or leg.departs < last.arrives or leg.departs >= self.now)
            moved = may_move and ready > leg.departs + 1 / HOUR  # a workbook keeps times only to the second
            if moved:
                leg.departs, leg.arrives = ready, leg.arrives + ready - leg.departs

    def apply(self, report: Report) -> None:
        place = self._leg_meant(report)
        if place is None:
            self.notes.append(f"{report.where}: {self.name} has no leg still to fly, so its delay changes nothing.")
            if self.legs:  # so that it does not fall on a leg that the aircraft is given later
                self.legs[-1].reported.append(report.words)
            return
        leg, names, clock = self.legs[place], self.scenario.places.names, self.book.clock
        was, words = leg.copy(), report.words
        if report.kind == "delay":
            words = self._delay(place, report)
        elif report.kind == "divert":
            self._divert(place, report)
        else:
            self._set_actual(place, report)
        if leg.arrives < leg.departs:
            raise report.error(f"{self.name} would land before it took off. Correct the time, or say when it departed.")
        if abs(leg.arrives - was.arrives) > 1 / HOUR or leg.destination != was.destination:
            self.notes.append(
                f"{self.name}'s leg from {names[was.origin]} to {names[was.destination]}, due in at "
                f"{clock(was.arrives):%a %H:%M}, now lands at {names[leg.destination]} "
                f"at {clock(leg.arrives):%a %H:%M}."
            )
            self.pass_on(place, moved=True)
        if place + 1 < len(self.legs) and self.legs[place + 1].departs < leg.arrives - 1 / HOUR:
            raise report.error(f"{self.name} would land after its next leg left. Correct this row or the earlier one.")
        if words:
            leg.reported.append(words)

    def _leg_meant(self, report: Report) -> int | None:
        when = self.now if report.when is None else report.when
        destination = None if report.kind == "divert" else report.destination
        named = {
            place: leg
            for place, leg in enumerate(self.legs)
            if report.origin in (None, leg.origin) and destination in (None, leg.destination)
        }
        if report.kind == "divert":
            named = {place: leg for place, leg in named.items() if leg.departs < when and leg.flown is not False}
            if not named:
                raise report.error(f"{self.name} had not taken off by then. Correct the aircraft or the time.")
            return max(named)
        if report.kind == "delay" and report.origin is None and destination is None:
            return next((place for place, leg in named.items() if leg.arrives > when), None)
        if not named:
            raise report.error(
                f"{self.name} has no such leg. Correct the airfield or, if it went elsewhere, use divert."
            )
        if report.kind != "delay" and report.time is not None:
            when = report.time

        def apart(place: int) -> float:
            leg = named[place]
            late = when - (leg.departs if report.kind == "departed" or destination is None else leg.arrives)
            return late if late > 0 else -EARLY * late

        return min(named, key=apart)

    def _delay(self, place: int, report: Report) -> str:
        """Gives the words to keep. An aircraft whose next leg is delayed cannot fly another in the meantime."""
        leg = self.legs[place]
        when = self.now if report.when is None else report.when
        on_ground = leg.departs >= when or report.origin is not None
        minutes = max(report.minutes or (report.time or 0) - (leg.departs if on_ground else leg.arrives), 0)
        if not on_ground:
            leg.arrives += minutes
            return report.words
        is_next = not place or self.legs[place - 1].arrives <= self.now
        start = math.floor(min(leg.departs, self.now) if is_next else leg.departs)
        end = math.ceil(leg.departs + minutes - GRACE)
        leg.departs, leg.arrives = end, leg.arrives + end - leg.departs
        return f"{report.words}, held {self.book.clock(start):%Y-%m-%d %H:%M} to {self.book.clock(end):%Y-%m-%d %H:%M}"

    def _divert(self, place: int, report: Report) -> None:
        """With no time of landing, it turns where it has got to. The rest of its leg is then still to be flown."""
        leg, aircraft, points = self.legs[place], self.scenario.types[self.aircraft], self.scenario.places.drawn
        there = report.destination or 0
        turns = min(self.now if report.when is None else report.when, leg.arrives)
        share = (turns - leg.departs) / max(leg.arrives - leg.departs, GRACE)
        at = points[leg.origin] + share * (points[leg.destination] - points[leg.origin])
        lands = report.time
        if lands is None:
            lands = float(np.ceil(turns + HOUR * np.linalg.norm(points[there] - at) / aircraft.speed - GRACE))
        if there != leg.destination:
            leaves = max(lands + aircraft.turnaround, self.now)
            arrives = leaves + float(np.ceil(HOUR * self.routes.km[there, leg.destination] / aircraft.speed))
            rest = Flight(self.aircraft, there, leg.destination, leaves, arrives, leg.on_duty, [], leg.unload, False)
            self.legs.insert(place + 1, rest)
            leg.destination, leg.unload = there, []
        leg.arrives = lands
        self._has_left(place)

    def _set_actual(self, place: int, report: Report) -> None:
        leg, time = self.legs[place], report.time or 0
        if time > self.now:
            raise report.error(f"an actual time cannot be after now. Correct it, or list a delay for {self.name}.")
        if report.kind == "arrived":
            leg.arrives = time
        else:
            last = self.legs[place - 1] if place else None
            if last and last.departs > time:
                raise report.error(f"{self.name} would leave before its last leg did. Say when that one departed.")
            if last:
                last.arrives = min(last.arrives, time)
            leg.departs, leg.arrives, leg.on_duty = time, leg.arrives + time - leg.departs, min(leg.on_duty, time)
        self._has_left(place)

    def _has_left(self, place: int) -> None:
        for leg in self.legs[: place + 1]:
            leg.flown = True

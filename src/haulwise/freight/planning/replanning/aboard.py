"""What becomes of cargo that is aboard: it is delivered as soon as it can be, or else set down to wait."""

import math

from haulwise.freight.fuel import trip
from haulwise.freight.planning.flights import Terms
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.replanning.history import History
from haulwise.freight.planning.week import airfield_of, order_of, other_stop, unloading_of
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import HOUR

LONG_CLOSURE = 2 * HOUR  # cargo does not ride about for longer than this, while its destination is closed


class Hold:
    """One aircraft's cargo, from each of its tours to the next."""

    def __init__(self, problem: Problem, history: History, aircraft: int, terms: Terms) -> None:
        self._problem, self._week, self._terms = problem, problem.week, terms
        self._flown, self._aboard = history.flown[aircraft], [*history.aboard[aircraft]]
        self._kind = int(self._week.tours[aircraft].kind)
        self._base = int(self._week.routes.base[self._kind])
        reloaded = {order for own in history.ahead for flight in own for order in flight.load}
        self._posted_to_wait = reloaded.intersection(self._aboard)
        self._week.jobs.aboard[self._aboard] = True
        while self._aboard and not self._can_take_off():
            self._set_down_now(max(self._aboard, key=lambda order: self._week.orders[order].weight))

    def fill_tour(self, number: int, posted: list[int]) -> None:
        """Give a tour the cargo's stops, and as many of its other posted stops as fit."""
        week, problem = self._week, self._problem
        offered, aboard = week.jobs.offered, self._aboard
        # An order that the posted schedule carries overnight is placed afresh.
        others = [stop for stop in posted if offered[order_of(stop)] and other_stop(stop) in posted]
        if not aboard or week.tours[number].opens == math.inf:
            problem.keep_what_fits(number, others)
            return
        self._weigh(number)
        waiting = [order for order in aboard if self._should_wait(number, order, bool(others))]
        drops = self._deliveries(number, [order for order in aboard if order not in waiting], posted)
        stops = [stop for stop in posted if stop in drops or stop in others]
        stops = list(dict.fromkeys(stops))
        if [stop for stop in stops if stop in drops] != drops:
            stops = drops + others
        to_base = self._set_down_at_base(number, [order for order in aboard if unloading_of(order) not in drops], stops)
        fixed = [order_of(stop) for stop in drops] + list(to_base.values())
        problem.keep_what_fits(number, stops, fixed)
        problem.record(number, problem.stops(number))
        for order, job in to_base.items():
            self._wait_at_base(number, order, job)
        self._aboard = [order for order in self._aboard if order not in fixed and order not in to_base]
        if self._aboard:  # it cannot get to base in time to unload there, so it waits with its cargo
            made = problem.stops(number)
            week.tours[number].posted_night = airfield_of(week, made[-1]) if made else week.tours[number].start

    def _weigh(self, number: int) -> None:
        tour, orders = self._week.tours[number], self._week.orders
        tour.load, tour.volume = orders.weight[self._aboard].sum(), orders.volume[self._aboard].sum()

    def _can_take_off(self) -> bool:
        """Cargo may have been reweighed since it was loaded."""
        routes, orders, kind = self._week.routes, self._problem.book.orders[self._aboard], self._kind
        weight, here = orders.weight.sum(), self._flown[-1].destination
        if weight > routes.payload[kind] + GRACE or orders.volume.sum() > routes.volume[kind] + GRACE:
            return False
        ways = (
            trip(routes, kind, here, there, weight, math.inf) for there in {*orders.destination, self._base} - {here}
        )
        return here == self._base or any(way.minutes < math.inf for way in ways)

    def _set_down_now(self, order: int) -> None:
        last = self._flown[-1]
        last.unload.append(order)
        self._aboard.remove(order)
        self._problem.fetch_from(order, last.destination, self._terms.unloaded(last))

    def _reopens(self, number: int, order: int) -> tuple[float, float]:
        """When an order could be at its destination if that were open, and when it next is."""
        tour, there = self._week.tours[number], self._terms.destination[order]
        soonest = opens = max(tour.opens, self._week.now) + self._week.routes.minutes[self._kind, tour.start, there]
        for unit, start, end in self._week.stoppages.tolist():
            if unit == there and start <= opens < end:
                opens = end
        return soonest, opens

    def _should_wait(self, number: int, order: int, other_work: bool) -> bool:
        """At base, while the aircraft does its other work; unless only waiting aboard would be in time."""
        there, minutes = self._terms.destination[order], self._week.routes.minutes[self._kind]
        soonest, opens = self._reopens(number, order)
        if there == self._base or soonest == math.inf:
            return False
        if order in self._posted_to_wait:
            return True
        start = self._week.tours[number].start
        by_base = soonest - minutes[start, there] + minutes[start, self._base] + minutes[self._base, there]
        return other_work and opens - soonest > LONG_CLOSURE and not opens <= self._week.jobs[order].promised < by_base

    def _deliveries(self, number: int, orders: list[int], posted: list[int]) -> list[int]:
        """The stops that deliver as many of the orders as can be today: as posted or, failing that, soonest."""
        problem, week = self._problem, self._week
        drops = [
            stop for stop in dict.fromkeys(posted) if order_of(stop) in orders and stop == unloading_of(order_of(stop))
        ]
        if len(drops) == len(orders) and problem.cost(number, drops, problem.scenario.nights_away) < math.inf:
            return drops
        week.orders.due[orders] = math.inf  # it goes even if that is late
        problem.unbind_from_posted_times(orders)
        may_stay = problem.scenario.nights_away or problem.cost(number, [], False) == math.inf
        drops = []
        for order in orders:
            trials = [[*drops[:place], unloading_of(order), *drops[place:]] for place in range(len(drops), -1, -1)]
            best = min(trials, key=lambda trial: problem.cost(number, trial, may_stay))
            if problem.cost(number, best, may_stay) < math.inf:
                drops = best
        problem.record(number, drops)
        for stop in drops:
            week.orders[order_of(stop)].due = max(week.jobs[order_of(stop)].promised, week.served[stop])
        return drops

    def _set_down_at_base(self, number: int, orders: list[int], stops: list[int]) -> dict[int, int]:
        """Add the stops for that to `stops`, at the first call there. Gives the job of each order that gets one."""
        problem, week, jobs = self._problem, self._week, {}
        if week.tours[number].start == self._flown[-1].destination == self._base:
            for order in orders:
                self._set_down_now(order)
            self._weigh(number)
            return {}
        for order in orders:
            if self._terms.destination[order] == self._base:
                continue
            job = problem.setting_down(order, self._base)
            place = next((k for k, stop in enumerate(stops) if airfield_of(week, stop) == self._base), len(stops))
            trial = [*stops[:place], unloading_of(job), *stops[place:]]
            if problem.cost(number, [stop for stop in trial if week.jobs[order_of(stop)].aboard]) < math.inf:
                stops[:], jobs[order] = trial, job
        return jobs

    def _wait_at_base(self, number: int, order: int, job: int) -> None:
        """Fix when it is set down, so that another tour can count on finding it there."""
        week, tour = self._week, self._week.tours[number]
        down = week.served[unloading_of(job)]
        if self._reopens(number, order)[1] > tour.closes:
            down = max(down, tour.closes)  # nobody can take it on today
        week.orders[job].due = down
        self._problem.fetch_from(order, self._base, down + self._terms.unloading[order])

"""Sets a week up for replanning: what has flown stands, cargo stays on its plane, and change has a price."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from haulwise.freight.planning.changes import Changes
from haulwise.freight.planning.flights import Flight
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.week import order_of, other_stop, unloading_of
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import DAY, HOUR, URGENT

# In units of the dearest day's flying, so that no saving in flying is a reason to disturb an order.
RETIMING, MOVING, SHIFTING_A_DAY = 0.5, 2.0, 0.5
POSTED_PRIZE = 1.5  # a posted order's prize, against a new one's of the same priority
MADE_URGENT = 0.1  # how much it counts to change an order that has been made urgent
LEFTOVER_PRIZE = 1.9  # the prize of an order that was not posted and is not news: too little to move another


def resume(problem: Problem, posted: Sequence[Flight], changes: Changes, now: float) -> list[Flight]:
    """Fill the tours with as much of the posted schedule as still works, and give the legs that have left."""
    week, jobs = problem.week, problem.week.jobs
    week.now = now
    week.retiming, week.moving = RETIMING * problem.unit, MOVING * problem.unit
    week.shifting = SHIFTING_A_DAY * problem.unit / DAY
    by_aircraft = defaultdict(list)
    for flight in posted:
        by_aircraft[flight.aircraft].append(flight)
        jobs.posted_departure[flight.load] = flight.departs
        jobs.posted_arrival[flight.unload], jobs.posted[flight.unload] = flight.arrives, 1
        jobs.posted_tour[flight.unload] = problem.tour_of(flight.aircraft, flight.departs)
    was_posted, urgent = jobs.posted > 0, week.orders.priority == URGENT
    pressing = np.isin(np.arange(len(jobs)), list(changes.pressing))
    jobs.prize[was_posted] *= POSTED_PRIZE
    jobs.prize[~(was_posted | urgent | pressing)] = LEFTOVER_PRIZE * problem.unit
    jobs.haste[was_posted & ~pressing] = 0  # it had its turn at going early
    jobs.posted[was_posted & pressing & urgent] = MADE_URGENT
    flown = []
    for aircraft in range(len(problem.scenario.fleet)):
        flights = by_aircraft[aircraft]
        count = next((k for k, flight in enumerate(flights) if not _has_left(problem, flight, now)), len(flights))
        have_left = [replace(each, flown=True, unload=list(each.unload)) for each in flights[:count]]
        _resume_aircraft(problem, aircraft, have_left, flights[count:])
        flown += have_left
    return flown


def _has_left(problem: Problem, flight: Flight, now: float) -> bool:
    """A leg whose time has come did not leave if by then its aircraft was grounded or either airfield was shut."""
    stoppages = problem.week.stoppages
    units = [flight.origin, flight.destination, len(problem.scenario.airfields) + flight.aircraft]
    # A destination that was to reopen before the landing held nobody back.
    needed = np.where(stoppages.unit == flight.destination, flight.arrives, flight.departs)
    held = np.isin(stoppages.unit, units) & (stoppages.start <= flight.departs) & (needed < stoppages.end - GRACE)
    return flight.departs < now and not held.any()


def _resume_aircraft(problem: Problem, aircraft: int, flown: list[Flight], ahead: list[Flight]) -> None:
    week, jobs = problem.week, problem.week.jobs
    loaded = [order for flight in flown for order in flight.load]
    jobs.offered[loaded] = False
    delivered = {order for flight in flown for order in flight.unload}
    aboard = [order for order in loaded if order not in delivered]
    numbers = range(aircraft, len(week.tours), len(problem.scenario.fleet))
    here = int(week.tours.start[aircraft])
    if flown:
        here = flown[-1].destination
    elif ahead:
        here = ahead[0].origin
    for order in [order for order in aboard if week.orders.destination[order] == here]:
        flown[-1].unload.append(order)
        aboard.remove(order)
    for number in numbers:
        flights = [flight for flight in ahead if problem.tour_of(aircraft, flight.departs) == number]
        _open_tour(problem, number, flown, flights)
        tour = week.tours[number]
        tour.start = here
        stops = [stop for flight in flights for stop in flight.stops]
        stops = [stop for stop in stops if jobs.offered[order_of(stop)] or order_of(stop) in aboard]
        # An order that the posted schedule carries overnight is placed afresh.
        stops = [stop for stop in stops if other_stop(stop) in stops or order_of(stop) in aboard]
        if problem.cost(number, []) == math.inf:
            # It cannot get home today, so it stays where it is.
            tour.start = week.routes.base[tour.kind]
            tour.opens, tour.closes = math.inf, -math.inf
            continue
        aboard = _fill_tour(problem, number, stops, aboard)
        here = int(week.routes.base[tour.kind])


def _open_tour(problem: Problem, number: int, flown: list[Flight], ahead: list[Flight]) -> None:
    """Leave a tour only the time and the flying that its pilot still has."""
    week, duty = problem.week, problem.scenario.duty
    tour = week.tours[number]
    today = [flight for flight in flown if problem.tour_of(flight.aircraft, flight.departs) == number]
    # Ground work for the next posted leg may already be under way, so the tour may open before now.
    if not ahead:
        opens = max(tour.opens, week.now)
    elif today:
        opens = tour.opens
    else:
        opens = max(tour.opens, min(week.now, ahead[0].on_duty))
    if flown:
        free = flown[-1].arrives
        for order in problem.book.orders[flown[-1].unload]:
            free = max(free, order.unload_from) + order.unloading
        if duty and not today:
            free += HOUR * duty.min_rest
        opens = max(opens, free)
    if today:
        tour.closes = min(tour.closes, today[0].on_duty + tour.max_duty)
        tour.flying_left -= sum(flight.arrives - flight.departs for flight in today)
        tour.per_tour = 0
    tour.opens = opens


def _fill_tour(problem: Problem, number: int, stops: list[int], aboard: list[int]) -> list[int]:
    """Gives what is still aboard at the end of the tour."""
    week, orders = problem.week, problem.week.orders
    tour = week.tours[number]
    tour.load = orders.weight[aboard].sum()
    drops = [stop for stop in stops if order_of(stop) in aboard]
    if len(drops) == len(aboard) and problem.cost(number, drops) < math.inf:
        problem.keep_what_fits(number, stops, aboard)
        return []
    # The cargo cannot go as posted. It goes as soon as it can, even if that is late.
    drops, left = [], []
    for order in aboard:
        orders.due[order] = math.inf
    for order in aboard:
        trials = [[*drops[:place], unloading_of(order), *drops[place:]] for place in range(len(drops), -1, -1)]
        best = min(trials, key=lambda trial: problem.cost(number, trial))
        if problem.cost(number, best) < math.inf:
            drops = best
        else:
            left.append(order)
    problem.record(number, drops)
    orders.due[aboard] = problem.book.orders.due[aboard]
    for stop in drops:
        orders.due[order_of(stop)] = max(orders.due[order_of(stop)], week.served[stop])
    others = [stop for stop in stops if order_of(stop) not in aboard]
    problem.keep_what_fits(number, drops + others, [order_of(stop) for stop in drops])
    return left

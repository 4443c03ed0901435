"""Sets a week up for replanning: what has flown stands, pilots keep the hours used, and change has a price."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np

from haulwise.freight.planning.flights import Flight, Terms, carriages, km_before_fuel
from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.replanning.aboard import Hold
from haulwise.freight.planning.replanning.history import History
from haulwise.freight.planning.replanning.reports import DIVERTED
from haulwise.freight.planning.tours import start_at
from haulwise.freight.planning.week import UNSCHEDULED
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import DAY, HOUR, URGENT

# In units of the dearest day's flying, so that no saving in flying is a reason to disturb an order.
RETIMING, MOVING, SHIFTING_A_DAY = 0.5, 2.0, 0.5
LATE = 30.0  # of an accepted order: worse than moving several others, and better than dropping one
POSTED_PRIZE = 1.5  # a posted order's prize, against a new one's of the same priority
AMENDED_PRIZE = 0.5  # against another posted one's, so that the order that changed is the one that gives way
LOCKED_PRIZE = 1e4  # so that it outweighs any order that is not locked
MADE_URGENT = 0.1  # how much it counts to change an order that has been made urgent
LEFTOVER_PRIZE = 1.9  # the prize of an order that was not posted and is not news: too little to move another


def resume(
    problem: Problem, history: History, accepted: Collection[int], pressing: Collection[int], now: float
) -> None:
    """Fill the tours with as much of the posted schedule as still works."""
    week = problem.week
    week.now, week.nights_away = now, True  # whatever the scenario prefers, an aircraft may be unable to get home
    week.retiming, week.moving = RETIMING * problem.unit, MOVING * problem.unit
    week.shifting = SHIFTING_A_DAY * problem.unit / DAY
    week.tours.per_night[:] = problem.night_costs
    posted = [flight for own in (*history.flown, *history.ahead) for flight in own]
    _note_promises(problem, posted)
    _set_prizes(problem, accepted, pressing)
    week.jobs.offered[list(history.loaded)] = False
    for order, (airfield, time) in history.set_down.items():
        problem.fetch_from(order, airfield, time)
    terms = Terms.of(problem.book.orders)
    for aircraft in range(week.fleet):
        _resume_aircraft(problem, aircraft, history, terms)


def _note_promises(problem: Problem, posted: Sequence[Flight]) -> None:
    jobs, due = np.asarray(problem.week.jobs), np.asarray(problem.week.orders)["due"]
    departure, arrival, tour = jobs["posted_departure"], jobs["posted_arrival"], jobs["posted_tour"]
    for flight in sorted(posted, key=lambda flight: flight.departs):
        number = problem.tour_of(flight.aircraft, flight.departs)
        for order in flight.load:
            departure[order] = flight.departs
        for order in flight.unload:
            arrival[order], tour[order] = flight.arrives, number
    jobs["posted"][tour != UNSCHEDULED] = 1
    # An order may be as late as its own aircraft is running, since that is better than to drop it.
    for order, carriage in carriages(posted, problem.book.orders).items():
        if carriage.delivered is not None:
            due[order] = max(due[order], carriage.delivered)
        elif carriage.left_at is not None:  # it has been redirected, so its posted arrival means nothing
            arrival[order] = min(arrival[order], departure[order])


def _set_prizes(problem: Problem, accepted: Collection[int], pressing: Collection[int]) -> None:
    jobs, orders = problem.week.jobs, problem.week.orders
    is_accepted, is_news, urgent = problem.among(accepted), problem.among(pressing), orders.priority == URGENT
    leftover = ~(is_accepted | urgent | is_news) & is_accepted.any()
    jobs.prize[leftover] = np.minimum(jobs.prize[leftover], LEFTOVER_PRIZE * problem.unit)
    jobs.prize[is_accepted] = POSTED_PRIZE * problem.prizes_by_priority[is_accepted]
    jobs.prize[is_accepted & is_news] *= AMENDED_PRIZE
    jobs.for_profit[is_accepted] = False
    jobs.if_late[is_accepted & (orders.penalty == 0)] = LATE * problem.unit
    jobs.locked[:] = orders.locked & (jobs.posted > 0)
    jobs.prize[jobs.locked] *= LOCKED_PRIZE
    jobs.worth_a_night[is_accepted | urgent] = problem.scenario.nights_away
    jobs.haste[is_accepted & ~is_news] = 0  # it had its turn at going early
    brought_forward = is_accepted & is_news & (jobs.posted_arrival > jobs.promised + GRACE)
    problem.unbind_from_posted_times(brought_forward)
    jobs.posted[(jobs.posted > 0) & is_news & urgent] = MADE_URGENT


def _resume_aircraft(problem: Problem, aircraft: int, history: History, terms: Terms) -> None:
    week, flown, ahead = problem.week, history.flown[aircraft], history.ahead[aircraft]
    base = here = int(week.tours[aircraft].start)
    fuel = 0.0
    if flown:
        here = flown[-1].destination
        # Where none is sold, it has the fuel that the posted legs needed, unless it has been diverted.
        if ahead and not any(words.startswith(DIVERTED) for words in flown[-1].reported):
            fuel = km_before_fuel(ahead, week.routes)[0]
    elif ahead:
        here = ahead[0].origin
    hold = Hold(problem, history, aircraft, terms)
    flown_in, ahead_in = _by_tour(problem, flown), _by_tour(problem, ahead)
    for number in range(aircraft, len(week.tours), week.fleet):
        flights, tour = ahead_in[number], week.tours[number]
        start_at(week, number, here)
        tour.fuel = max(tour.fuel, fuel)
        if flights and flights[-1] is not ahead[-1] and flights[-1].destination != base:
            tour.posted_night = flights[-1].destination
            later = [flight for flight in ahead if flight.departs > flights[-1].departs]
            away = takewhile(lambda flight: flight.origin != base, later)
            tour.needed_there = any(week.jobs[order].offered for flight in away for order in flight.load)
        _open_tour(problem, number, flown, flown_in[number], flights, terms)
        hold.fill_tour(number, [stop for flight in flights for stop in flight.stops])
        problem.cost(number, problem.stops(number))
        here = week.ended
        if week.tours[number].count or here != tour.start:
            fuel = 0.0


def _by_tour(problem: Problem, flights: Sequence[Flight]) -> defaultdict[int, list[Flight]]:
    grouped = defaultdict(list)
    for flight in flights:
        grouped[problem.tour_of(flight.aircraft, flight.departs)].append(flight)
    return grouped


def _open_tour(
    problem: Problem, number: int, flown: list[Flight], today: list[Flight], ahead: list[Flight], terms: Terms
) -> None:
    """Leave a tour only the time and the flying that its pilot still has. `today` are its own legs among `flown`."""
    week, duty = problem.week, problem.scenario.duty
    tour = week.tours[number]
    # Ground work for the next posted leg may already be under way, so the tour may open before now.
    if not ahead:
        opens = max(tour.opens, week.now)
    elif today:
        opens = tour.opens
    else:
        opens = max(tour.opens, min(week.now, ahead[0].on_duty))
    if flown:
        rest = HOUR * duty.min_rest if duty and not today else 0
        opens = max(opens, terms.unloaded(flown[-1]) + rest)
    if today:
        tour.closes = min(tour.closes, today[0].on_duty + tour.max_duty)
        tour.flying_left -= sum(flight.arrives - flight.departs for flight in today)
        tour.per_tour = 0
    tour.opens = opens
    if tour.closes < week.now:
        tour.opens, tour.per_night = math.inf, 0

"""Keeps cargo off legs that it need not be on. The search is indifferent to that, since it costs nothing."""

from collections.abc import Iterator

import numpy as np

from haulwise.freight.planning.problem import Problem
from haulwise.freight.planning.week import order_of, other_stop, unloads
from haulwise.freight.routes import GRACE


def shorten_rides(problem: Problem) -> None:
    """Where a tour calls twice, an order is loaded at the later call and unloaded at the earlier, if that is free."""
    orders = np.asarray(problem.week.orders)
    airfields = np.column_stack([orders["origin"], orders["destination"]]).ravel().tolist()  # [stop]
    for tour in range(len(problem.week.tours)):
        stops = problem.stops(tour)
        for stop in [*stops]:
            if trials := list(_shorter_rides(stops, stop, airfields)):
                stops = _first_free(problem, tour, stops, order_of(stop), trials)
        problem.week.stops[tour, : len(stops)] = stops


def _first_free(problem: Problem, tour: int, stops: list[int], order: int, trials: list[list[int]]) -> list[int]:
    """On a day that has changed anyway, an order is not carried about only to keep its posted arrival."""
    week, job = problem.week, problem.week.jobs[order]
    posted = job.posted, job.posted_arrival
    if week.tours[tour].penalty > 0:
        job.posted, job.posted_arrival = 0.0, 0.0
    cost, ended = problem.cost(tour, stops), week.ended
    for trial in trials:
        if problem.cost(tour, trial) <= cost + GRACE and week.ended == ended:
            return trial
    job.posted, job.posted_arrival = posted
    return stops


def _shorter_rides(stops: list[int], stop: int, airfields: list[int]) -> Iterator[list[int]]:
    """With the stop moved to each other call at its airfield while its order is aboard, the shortest ride first."""
    place = stops.index(stop)
    other = stops.index(other_stop(stop)) if other_stop(stop) in stops else -1  # it may be aboard from the start
    step = 1 if unloads(stop) else -1
    ride = range(other + step, place, step)
    away = [at for at in ride if airfields[stops[at]] != airfields[stop]]
    rest = stops[:place] + stops[place + 1 :]
    for at in range(other + step, away[-1], step) if away else ():
        if airfields[stops[at]] == airfields[stop]:
            yield [*rest[:at], stop, *rest[at:]]  # an unloading goes before that stop, and a loading after it

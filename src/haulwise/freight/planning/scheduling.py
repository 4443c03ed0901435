"""Makes a schedule from a situation. When replanning, it settles the accepted orders before it looks at new ones."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from haulwise.contract.plan import Progress
from haulwise.freight.planning.feasibility import possible_alone
from haulwise.freight.planning.flights import Flight, by_aircraft
from haulwise.freight.planning.problem import Problem, problem_of
from haulwise.freight.planning.replanning.history import History, history_of
from haulwise.freight.planning.replanning.resume import resume
from haulwise.freight.planning.search.phases import Budget, improve
from haulwise.freight.planning.situation import Situation
from haulwise.freight.planning.tidying import shorten_rides
from haulwise.freight.planning.week import order_of, unloads
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import URGENT
from haulwise.kernel import Bools, Floats

MORE_TRIES = 4  # searches, before an accepted order is given up
MOST_EFFORT_A_TRY = 2e7
LAST_STAGE = 0.1  # of the budget, spent again if a night away brings more orders in reach


@dataclass
class Schedule:
    situation: Situation
    problem: Problem
    flights: list[Flight] = field(default_factory=list)
    impossible: list[int] = field(default_factory=list)  # the orders that no aircraft could fly even alone
    displaced: dict[int, list[int]] = field(default_factory=dict)  # accepted orders, each with the new ones let in
    costs_to_add: Floats = field(default_factory=lambda: np.zeros(0))  # [order] that is left out


def make_schedule(situation: Situation, seed: int, budget: Budget, progress: Progress) -> Schedule:
    scenario, book, now = situation.scenario, situation.book, situation.now
    moment = -math.inf if now is None else now
    history = history_of(situation.flights, scenario, book.orders, situation.stoppages, moment)
    aboard = [order for own in history.aboard for order in own]
    problem = problem_of(scenario, situation.routes, book, situation.span, situation.stoppages, aboard)
    schedule, offered = Schedule(situation, problem), problem.week.jobs.offered
    # A cancelled order that has been loaded still goes on to its destination.
    offered[list(situation.cancelled)] = False
    if now is not None:
        resume(problem, history, situation.accepted, situation.pressing, now)
    _withdraw_impossible(schedule)
    stages = _stages(schedule)
    for done, stage in enumerate(stages):

        def tell(share: float, done: int = done) -> None:
            progress((done + share) / len(stages))

        _run_stage(schedule, stage, history, seed, budget * (1 / len(stages)), tell)
    if not situation.only_accepted and (in_reach := _reinstate(schedule)).any():
        last = _Stage(stages[-1].offered | in_reach, False)
        _run_stage(schedule, last, history, seed, budget * LAST_STAGE, lambda share: None)
    shorten_rides(problem)
    schedule.flights = _all_flights(problem, history)
    return schedule


def _placed(problem: Problem) -> Bools:
    tours = range(len(problem.week.tours))
    return problem.among(order_of(stop) for tour in tours for stop in problem.stops(tour))


def _withdraw_impossible(schedule: Schedule) -> None:
    week = schedule.problem.week
    doubtful = week.jobs.offered & ~_placed(schedule.problem)
    doubtful &= ~possible_alone(week, doubtful, may_stay=False)
    if schedule.problem.scenario.nights_away:
        by_a_night = possible_alone(week, doubtful, may_stay=True)
        week.jobs.worth_a_night[by_a_night] = True
        doubtful &= ~by_a_night
    schedule.impossible = np.flatnonzero(doubtful).tolist()
    week.jobs.offered[doubtful] = False


def _reinstate(schedule: Schedule) -> Bools:
    """A night away may have left an aircraft where it can fly an order that none could from its base."""
    withdrawn = schedule.problem.among(schedule.impossible)
    in_reach = possible_alone(schedule.problem.week, withdrawn, may_stay=False)
    schedule.impossible = np.flatnonzero(withdrawn & ~in_reach).tolist()
    return in_reach


@dataclass(frozen=True)
class _Stage:
    offered: Bools  # [job], with those of the stages before
    displaces: bool  # its new orders may take the place of accepted ones


def _stages(schedule: Schedule) -> list[_Stage]:
    """The accepted orders, then new urgent ones, then the rest."""
    situation, week = schedule.situation, schedule.problem.week
    offered = week.jobs.offered.copy()
    accepted = offered & schedule.problem.among(situation.accepted)
    with_urgent = accepted | (offered & (week.orders.priority == URGENT))
    if not situation.accepted:
        return [_Stage(offered, False)]
    if situation.only_accepted:
        return [_Stage(accepted, False)]
    stages = [_Stage(accepted, False)]
    for stage in _Stage(with_urgent, True), _Stage(offered, situation.displace):
        if (stage.offered != stages[-1].offered).any():
            stages.append(stage)
    return stages


def _run_stage(schedule: Schedule, stage: _Stage, history: History, seed: int, budget: Budget, tell: Progress) -> None:
    problem, jobs = schedule.problem, schedule.problem.week.jobs
    before, prizes = _placed(problem), jobs.prize.copy()
    new = stage.offered & ~problem.among(schedule.situation.accepted)
    if new.any():
        never_displaced = jobs.locked | (problem.week.orders.priority == URGENT) | problem.among(history.loaded)
        kept = before & never_displaced if stage.displaces else before
        jobs.prize[kept] = math.inf
        _fix_deadlines(problem, kept)
    jobs.offered[:] = stage.offered
    schedule.costs_to_add = improve(problem.week, seed, budget, tell)
    if not new.any() and not budget.seconds and not schedule.situation.only_accepted:
        more = replace(budget, effort=min(budget.effort, MOST_EFFORT_A_TRY))
        for attempt in range(1, MORE_TRIES + 1):
            if (stage.offered & ~_placed(problem)).any():
                schedule.costs_to_add = improve(problem.week, seed + attempt, more, lambda share: tell(1))
    jobs.prize[:] = prizes
    after = _placed(problem)
    if let_in := np.flatnonzero(new & after & ~before).tolist():
        schedule.displaced |= dict.fromkeys(np.flatnonzero(before & ~after).tolist(), let_in)


def _fix_deadlines(problem: Problem, kept: Bools) -> None:
    """No new order may make one of these late, or later than it is; nor delay a locked one at all."""
    week = problem.week
    jobs, due = np.asarray(week.jobs), np.asarray(week.orders)["due"]
    for tour in range(len(week.tours)):
        stops = problem.stops(tour)
        problem.record(tour, stops)
        for stop in filter(unloads, stops):
            order, served = order_of(stop), week.served[stop] + GRACE
            if kept[order]:
                due[order] = min(due[order], served if jobs["locked"][order] else max(jobs["promised"][order], served))


def _all_flights(problem: Problem, history: History) -> list[Flight]:
    """By aircraft, then time. A day that is under way keeps the time at which its pilot reported."""
    planned = [flight for tour in range(len(problem.week.tours)) for flight in problem.flights(tour)]
    flights = []
    for flown, ahead, new in zip(history.flown, history.ahead, by_aircraft(planned, problem.week.fleet), strict=True):
        began = {problem.tour_of(flight.aircraft, flight.departs): flight.on_duty for flight in reversed(flown)}
        own = flown + [
            replace(flight, on_duty=began.get(problem.tour_of(flight.aircraft, flight.departs), flight.on_duty))
            for flight in new
        ]
        # A delay stays on record with whichever leg now waits for it.
        for old in ahead:
            if old.reported and own:
                next((each for each in own if each.departs >= old.departs - GRACE), own[-1]).reported += old.reported
        flights += own
    return flights

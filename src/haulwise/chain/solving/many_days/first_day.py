"""Makes the choices for today that a linear programme would blur or make rashly."""

import numpy as np

from haulwise.chain.model import are_ships
from haulwise.chain.solving.many_days.draft import Draft
from haulwise.chain.solving.many_days.margins import stakes

_MOST_TRIALS = 3
_TRACE = 0.01  # of a process's day
_GOOD_ENOUGH = 0.004  # of an average day's value
_CHANCE_OF_REJECTION = 0.25


def choose_recipes(plan: Draft) -> None:
    """Give each process one recipe: of those among which the plan would share its day, the best by trial."""
    programme, vessels = plan.programme, plan.vessels
    for node in np.unique(vessels.node[plan.groundwork.takes_turns]):
        turns = plan.turns[0, vessels.at_node[node]]
        fed = np.bincount(vessels.tail, plan.found.values[plan.flows[0]], vessels.count)[vessels.at_node[node]]
        likeliest = turns[np.argsort(-fed, kind="stable")][: np.count_nonzero(fed > _TRACE * fed.sum())]
        if len(likeliest) == 1:
            programme.most[turns] = turns == likeliest[0]
        elif len(likeliest) > 1:
            _try_each(plan, turns, likeliest[:_MOST_TRIALS])


def _try_each(plan: Draft, turns: np.ndarray, candidates: np.ndarray) -> None:
    programme, trials = plan.programme, []
    good_enough = plan.found.objective - _GOOD_ENOUGH * abs(plan.value) / plan.periods.lengths.sum()
    for turn in candidates:
        programme.most[turns] = turns == turn
        if (found := programme.solve_again()) is not None:
            trials.append((found, turn, programme.basis))
            if found.objective >= good_enough:
                break
    programme.most[turns] = 1
    if trials:
        plan.found, turn, programme.basis = max(trials, key=lambda trial: trial[0].objective)
        programme.most[turns] = turns == turn


def secure_cargoes(plan: Draft) -> None:
    """Keep cargoes from getting further off specification today, unless that is well worth the risk of rejection
    and the plan mends them later with their margins to spare.
    """
    chain, programme, tonnes, buyer = plan.chain, plan.programme, plan.found.values, plan.chain.parcel_buyer
    limits = are_ships(chain)[buyer, None] & plan.edges.is_hard  # [parcel, edge]
    today, as_they_are = plan.windows.excess[0], np.maximum(plan.windows.carried[buyer], 0)
    at_risk = buyer[(limits & (tonnes[today] > as_they_are + 1e-6)).any(axis=1)]
    if not len(at_risk):
        return
    programme.most[today[limits]] = np.minimum(programme.most[today], as_they_are)[limits]
    safe = programme.solve_again()
    aboard = plan.state.delivered + plan.sold()[0]
    risk = _CHANCE_OF_REJECTION * plan.groundwork.unsure * aboard[at_risk] @ stakes(chain)[at_risk]
    is_mended = plan.groundwork.farsighted and tonnes[plan.windows.into_margin[at_risk]].max() <= 1e-6
    if safe is not None and not (is_mended and plan.found.objective - safe.objective > risk):
        plan.found = safe

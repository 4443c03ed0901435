"""The steps of one decision, which the simulator and the advisor both take.

`open_request` asks, and `depot_for` may send the truck to charge. Otherwise `decide` answers.
`assignments.record_order` notes where the truck was then sent.
"""

import math
from collections.abc import Callable
from functools import partial

from haulwise.haulage.dispatch.picture import Picture, set_clock
from haulwise.haulage.dispatch.request import TO_DUMP, TO_LOAD, Request, list_candidates, lowest_scored
from haulwise.haulage.dispatch.rule import Dispatcher, Rule
from haulwise.haulage.dispatch.static_plan import score_by_plan
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Floats, kernel

# What `decide` gives in place of a station. After the last two, take the `python_step` and `decide` again.
NO_FINITE_SCORE = NOBODY
NEEDS_FLOWS = -2
NEEDS_SCORES = -3


@kernel
def open_request(
    picture: Picture,
    mine: PaperMine,
    request: Request,
    now: float,
    truck: int,
    place: int,
    face: int,
    redirect: bool,
    by_plan: bool,
) -> None:
    """A truck asks for a dump if it carries a load from `face`, and otherwise for a shovel."""
    set_clock(picture, mine, now)
    request.truck, request.fleet = truck, mine.trucks[truck].fleet
    request.place, request.face, request.redirect = place, face, redirect
    request.purpose = TO_LOAD if face == NOBODY else TO_DUMP
    request.by_plan = by_plan or (request.needs_dump and mine.keep_dump_shares)
    request.scored, request.break_left = False, 0.0
    seen = picture.trucks[truck]
    while mine.stops[seen.halt].end <= now:
        seen.halt += 1
    request.halt_start = max(mine.stops[seen.halt].start, now)
    request.halt_end = mine.stops[seen.halt].end
    list_candidates(picture, mine, request)


@kernel
def depot_for(picture: Picture, mine: PaperMine, request: Request, dispatcher: Dispatcher) -> int:
    """For a truck with a gauge, or NOBODY."""
    return dispatcher.charge(picture, mine, request, dispatcher.params, dispatcher.memory)


@kernel
def decide(picture: Picture, mine: PaperMine, request: Request, dispatcher: Dispatcher, scores: Floats) -> int:
    """The station for the open request, or else why there is none yet."""
    if request.by_plan:
        score_by_plan(picture, mine, request, scores)
    elif not request.scored:
        if dispatcher.plans_flows and picture.flows_due:
            return NEEDS_FLOWS
        request.scored = True
        if dispatcher.leaves_gaps:
            for k in range(request.count):
                scores[request.shortlist[k]] = math.inf
        if dispatcher.in_python:
            return NEEDS_SCORES
        dispatcher.score(picture, mine, request, dispatcher.params, dispatcher.memory, scores)
    return lowest_scored(request, scores)


def python_step(
    need: int, rule: Rule, picture: Picture, mine: PaperMine, request: Request, dispatcher: Dispatcher, scores: Floats
) -> Callable[[], None]:
    """The part of a decision that only Python can do. It serves every request for as long as its arguments do."""
    if need == NEEDS_SCORES:
        return partial(rule.score, picture, mine, request, dispatcher.params, dispatcher.memory, scores)
    return partial(_plan_flows, rule, picture)


def _plan_flows(rule: Rule, picture: Picture) -> None:
    assert rule.planner is not None
    rule.planner(picture)
    picture.flows_due = False

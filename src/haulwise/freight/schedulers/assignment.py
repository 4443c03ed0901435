"""Matches all planes to shipments for the least total time to pickup, counting those about to be free."""

import math

from haulwise.contract.policy import Policy
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import move, send
from haulwise.freight.engine.jobs import time_to_pickup, travel_time
from haulwise.freight.engine.state import STAY, Scheduler, Sky
from haulwise.freight.schedulers.matching import Matching, new_matching, set_cost, solve
from haulwise.freight.schedulers.patience import MOST_WEIGHED, Patience, overdue, weighed
from haulwise.kernel import Bundle, entry, kernel, rare


class Board(Bundle):
    """The memory of `assignment`, which `lookahead` builds on."""

    patience: float
    matching: Matching


def new_board(setting: Setting, patience: float) -> Board:
    shipments = min(setting.most_waiting, MOST_WEIGHED)
    return Board(patience=patience, matching=new_matching(len(setting.planes), shipments))


@kernel
def pressure(sky: Sky, place: int, patience: float) -> float:
    """The time that it is worth flying further to serve an overdue shipment, which soon outweighs all else."""
    late = overdue(sky, place, patience)
    return min(late, 1e6) + sky.trip if late else 0.0


@rare
def give_orders(sky: Sky, matching: Matching) -> None:
    solve(matching)
    for plane in sky.planes:
        if plane.idle:
            place = matching.chosen[plane.number]
            send(sky, plane, sky.waiting[place] if place >= 0 else STAY)


@rare
def reposition(sky: Sky) -> None:
    """Each post, the best first, gets the nearest spare plane."""
    for post in sky.posts:
        best, soonest = -1, math.inf
        for plane in sky.planes:
            if plane.idle and plane.order == STAY:
                time = travel_time(sky, plane, plane.at, post)
                if time < soonest:
                    best, soonest = plane.number, time
        if best < 0:
            return
        move(sky, sky.planes[best], post)


@entry
def assignment(sky: Sky, board: Board) -> None:
    assign(sky, board)


@rare
def assign(sky: Sky, board: Board) -> None:
    matching = board.matching
    matching.planes, matching.shipments = len(sky.planes), weighed(sky)
    for place in range(matching.shipments):
        worth = pressure(sky, place, board.patience) + sky.trip * sky.shipments[sky.waiting[place]].terms.priority
        for plane in sky.planes:
            set_cost(matching, plane.number, place, time_to_pickup(sky, plane, place) - worth)
    give_orders(sky, matching)
    reposition(sky)


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    patience = policy.read_params(Patience).in_setting(setting)
    return Scheduler(assignment, new_board(setting, patience))

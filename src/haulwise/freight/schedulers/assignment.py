"""Matches all planes to shipments for the least total time to pickup, counting those about to be free."""

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.jobs import time_to_pickup
from haulwise.freight.engine.state import Scheduler, Sky
from haulwise.freight.schedulers.board import Board, give_orders, meet_bookings, new_board, pressure, reposition
from haulwise.freight.schedulers.matching import set_cost
from haulwise.freight.schedulers.patience import Patience, weighed
from haulwise.freight.schedulers.profit import ProfitWeights, new_profit_seeker
from haulwise.kernel import entry, rare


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
    meet_bookings(sky)
    reposition(sky)


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    patience = policy.read_params(Patience).in_setting(setting)
    if setting.has_revenue:
        return new_profit_seeker(setting, new_board(setting, patience), np.zeros(len(ProfitWeights.columns())))
    return Scheduler(assignment, new_board(setting, patience))

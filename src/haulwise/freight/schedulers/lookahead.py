"""`lookahead`, the best scheduler. What is worth looking ahead to depends on the scenario, so it has regimes."""

from collections.abc import Mapping

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.state import Scheduler
from haulwise.freight.schedulers.backlog import Backlog, BacklogWeights, weigh_backlog
from haulwise.freight.schedulers.board import new_board
from haulwise.freight.schedulers.few_planes import new_few_planes, position_few_planes
from haulwise.freight.schedulers.loads import Loads, LoadWeights, weigh_loads
from haulwise.freight.schedulers.patience import MOST_WEIGHED, Patience
from haulwise.freight.schedulers.profit import ProfitWeights, new_profit_seeker
from haulwise.freight.schedulers.prospects import MOST_PLANES, Corrections, new_prospects
from haulwise.freight.schedulers.weights import weights_of

# Each regime's weights, in order.
REGIMES = {
    regime: list(record.columns())
    for regime, record in {
        "small fleet": Corrections,
        "large fleet": BacklogWeights,
        "backlog": BacklogWeights,
        "airfields": LoadWeights,
        "profit": ProfitWeights,
    }.items()
}


def regime_of(setting: Setting) -> str:
    scenario = setting.scenario
    if not scenario.on_square:
        return "profit" if setting.has_revenue else "airfields"
    if scenario.live > scenario.planes.count:
        return "backlog"
    return "small fleet" if scenario.planes.count <= MOST_PLANES else "large fleet"


def new_lookahead(setting: Setting, patience: float, weights: Mapping[str, np.ndarray], label: str) -> Scheduler:
    """A regime that has no weights runs untuned, with zeros."""
    board, regime = new_board(setting, patience), regime_of(setting)
    values = np.array(weights.get(regime, np.zeros(len(REGIMES[regime]))), float)
    if values.shape != (len(REGIMES[regime]),) or not (abs(values) < 1e3).all():
        raise InputError(f"{label} has weights for the regime {regime!r} that cannot be used. Train it again.")
    if regime == "small fleet":
        return Scheduler(position_few_planes, new_few_planes(board, new_prospects(setting, values)))
    if regime == "profit":
        return new_profit_seeker(setting, board, values)
    if regime == "airfields":
        count, row = len(setting.airfields), values.view(LoadWeights.dtype)
        loads = Loads(board=board, weights=row, at_airfield=np.zeros(count), on_lane=np.zeros((count, count)))
        return Scheduler(weigh_loads, loads)
    backlog = Backlog(board=board, weights=values.view(BacklogWeights.dtype), worth=np.zeros(MOST_WEIGHED))
    return Scheduler(weigh_backlog, backlog)


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    patience = policy.read_params(Patience).in_setting(setting)
    return new_lookahead(setting, patience, weights_of(policy), policy.label)

"""Costs and gains that are in no books, and stand for what a rolling plan's programme leaves out."""

import numpy as np

from haulwise.chain.solving.many_days.clogging import clogging_costs, sharing_costs
from haulwise.chain.solving.many_days.groundwork import Groundwork
from haulwise.chain.solving.many_days.margins import backlog_costs
from haulwise.chain.solving.many_days.tonnages import Tonnages
from haulwise.chain.solving.outlets import by_outlet
from haulwise.kernel import Floats, Floats2

_IMPATIENCE = 1e-5  # of the mean price, for a tonne and day in stock: with no discount, sooner still wins a tie
_URGENCY = 0.004  # of the mean price, for a tonne of cover and each day by which it is dug sooner
_STEADINESS = 0.002  # of the mean price
_EARLINESS = 0.0005  # of the mean price, for a tonne and each day by which it is sent later
_LONGEST_DELAY = 30  # days
_WANTED = 0.05  # a layer is worth uncovering if the last plan dug this much of it


def add_leanings(plan: Tonnages, groundwork: Groundwork, earlier_dug: Floats) -> float:
    """Gives what they add to the objective of a plan that has all its wanted covers off from the start."""
    chain, vessels, periods, worth = plan.chain, plan.vessels, plan.periods, plan.programme.worth
    worth[plan.flows] -= sharing_costs(vessels)
    worth[plan.flows[:, vessels.stays]] -= _IMPATIENCE * chain.price.mean() * periods.lengths[:, None]
    if not groundwork.farsighted:
        return 0.0
    worth[plan.behind[:-1]] -= backlog_costs(chain, periods, plan.late_days)[1:]
    # Ore for ships is sent to the port early, which leaves days in hand for trains that must run full.
    to_port = np.isin(chain.route_target, chain.route_source[chain.route_target >= chain.first_ship])
    delay = np.minimum(periods.middles, _LONGEST_DELAY)[:, None] * by_outlet(chain, to_port, 0)[vessels.outlet]
    worth[plan.flows] -= _EARLINESS * chain.price.mean() * delay
    digging = plan.digging
    if digging.gone is None:
        return 0.0
    clogging = periods.weights[:, None] * clogging_costs(groundwork, plan.state, digging.next_layers(digging.gone))
    worth[plan.flows[:-1, vessels.stays]] -= clogging[:-1, vessels.tail[vessels.stays]]

    # A layer is open for all of the period in which its cover runs out, so without this, stripping would be put off.
    is_wanted, bottom = earlier_dug > _WANTED * chain.layer_tonnes, chain.first_layer[chain.layer_mine + 1]
    covers = [layer - 1 for layer in digging.covered if is_wanted[layer : bottom[layer]].any()]
    urgency = _URGENCY * chain.price.mean() * periods.weights[1:, None]
    worth[digging.so_far[:-1, covers]] += urgency
    return float(np.sum(urgency * plan.state.left[covers]))


def steady(plan: Tonnages, earlier_flows: Floats2, firmness: float) -> float:
    """Pooled grades are right only for flows near the earlier ones, so each tonne that departs from those costs.

    Gives what that adds to the objective of a plan that keeps to them.
    """
    vessels, programme, cost = plan.vessels, plan.programme, firmness * _STEADINESS * plan.chain.price.mean()
    arcs = np.flatnonzero(vessels.pooled[vessels.tail] & (vessels.outlet < len(plan.chain.route_source)))
    counts = plan.live[:, arcs] & (cost > 0)
    beyond = programme.columns(counts.shape, -2 * cost, np.where(counts, np.inf, 0))
    rows = programme.rows(counts.shape, high=np.where(counts, earlier_flows[:, arcs], np.inf))
    programme.terms(rows, plan.flows[:, arcs])
    programme.terms(rows, beyond, -1)
    programme.worth[plan.flows[:, arcs]] += cost
    return float(cost * earlier_flows[:, arcs].sum())

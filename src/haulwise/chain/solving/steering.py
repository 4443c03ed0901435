"""Turns a rolling plan into what each tonne is worth today, so that the day's exact solver follows it."""

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, State, are_ships, has_layer_below, open_layers, summed_by
from haulwise.chain.solving.many_days.draft import Draft
from haulwise.chain.solving.one_day.strands import Strands
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.kernel import Bools, Floats, Floats2, Ints, entry

# How much more a tonne up to each kind of target is worth, and one beyond it less, as a share of the mean price.
_DIGGING = 0.015
_FINISHING = 0.1  # more, for the last of a layer, since a sliver would hold up the next for a day
_SELLING = 0.012
_POOLED_ROUTE = 0.01
_ROUTE = 0.001
_SOON = 3  # days


class Steering:
    """Works out once what a plan's prices say of each arc, since the same plan may be followed for many days."""

    def __init__(self, plan: Draft, strands: Strands) -> None:
        self.plan, self.strands = plan, strands
        vessels, programme, duals = plan.vessels, plan.programme, plan.found.duals
        later = np.where(programme.in_first_period(), 0, duals)
        for rows in (plan.digging.tallies[0], plan.backlogs[0]):  # these pass the first period's totals on
            later[rows] = duals[rows]
        worth = programme.worth_at(later)
        digging = np.zeros(vessels.count)
        digging[vessels.of_layer] = worth[plan.digging.dug[0]]
        self.arc_worth = worth[plan.flows[0]] + digging[vessels.tail]
        self.metal_prices = plan.pooling.metal_prices(later)  # [arc, element]
        self.arc_grade = plan.pooling.grade[0, vessels.tail]  # [arc, element]
        # Each outlet's arcs that are open in the first period, or all of its arcs if none is.
        has_open_arc = np.isin(vessels.outlet, vessels.outlet[plan.live[0]])
        arcs = np.flatnonzero(plan.live[0] | ~has_open_arc)
        self.arcs = arcs[np.argsort(vessels.outlet[arcs], kind="stable")]
        self.first_arc = np.searchsorted(vessels.outlet[self.arcs], np.arange(strands.leg_outlet.max() + 2))

    def values(self, state: State) -> TonneValues:
        """Today's cash, plus what the plan says that each tonne does to the days after.

        At those prices many flows tie with the plan's own, so tonnes up to its targets are worth a little more.
        """
        plan, strands = self.plan, self.strands
        targets, firmness = _targets(plan, strands, state)
        outlets = len(plan.chain.route_source) + plan.chain.first_buyer
        pull = np.bincount(strands.grouped, firmness[strands.group], outlets)[strands.leg_outlet]
        edge_costs = np.where(are_ships(plan.chain)[:, None], 0, plan.edges.cost)  # a cargo's are in its legs' worth
        return TonneValues(
            self._leg_worth(state) + pull,
            targets,
            2 * firmness,
            edge_costs,
            _allowance(plan, state),
            _parcels(plan),
        )

    def _leg_worth(self, state: State) -> Floats:
        """A leg is worth what the plan's arc of the nearest grade is, and then what it has more of each metal."""
        strands, spread = self.strands, self.plan.edges.spread
        grade = strands.grades(state)[strands.leg_strand]
        arc = np.zeros(len(grade), np.int64)
        _find_nearest(strands.leg_outlet, grade / spread, self.first_arc, self.arc_grade[self.arcs] / spread, arc)
        arc = self.arcs[arc]
        metal = (self.metal_prices[arc] * (grade - self.arc_grade[arc])).sum(axis=1)
        return (self.arc_worth[arc] + metal) / self.plan.periods.discount[0]


@entry
def _find_nearest(leg_outlet: Ints, leg_grade: Floats2, first_arc: Ints, arc_grade: Floats2, nearest: Ints) -> None:
    for leg in range(len(leg_outlet)):
        least = np.inf
        for arc in range(first_arc[leg_outlet[leg]], first_arc[leg_outlet[leg] + 1]):
            distance = 0.0
            for element in range(leg_grade.shape[1]):
                distance += abs(leg_grade[leg, element] - arc_grade[arc, element])
            if distance < least:
                least, nearest[leg] = distance, arc


def _targets(plan: Draft, strands: Strands, state: State) -> tuple[Floats, Floats]:
    """[group]: the plan's daily tonnes in its first period, and how firmly each is held."""
    chain, vessels, mines = plan.chain, plan.vessels, slice(plan.chain.first_pile)
    moved = np.bincount(vessels.outlet, plan.found.values[plan.flows[0]], len(chain.route_source))
    targets = summed_by(strands.group, moved[strands.grouped], strands.groups).clip(0) / plan.periods.lengths[0]
    # Mines and buyers make up for what they have missed since the plan was made.
    dug = np.add.reduceat(plan.state.left - state.left, chain.first_layer[:-1])
    done = np.concatenate([dug, state.delivered - plan.state.delivered])
    targets[: len(done)] = (targets[: len(done)] * (state.day - plan.state.day + 1) - done).clip(0)

    pooled = vessels.node[vessels.pooled]
    is_pooled = np.isin(chain.route_source, pooled) | np.isin(chain.route_target, pooled)
    by_route = np.where(is_pooled, _POOLED_ROUTE, _ROUTE)
    firmness = np.concatenate([np.full(chain.first_pile, _DIGGING), np.full(len(chain.price), _SELLING), by_route])
    layer = open_layers(chain, state)
    soon_gone = plan.finishes()[layer] < state.day + _SOON
    finishing = has_layer_below(chain, state) & (state.left[layer] <= chain.mine_cap) & soon_gone
    targets[mines] = np.where(finishing, state.left[layer], targets[mines])
    firmness[mines] += _FINISHING * finishing
    return targets, chain.price.mean() * firmness


def _allowance(plan: Draft, state: State) -> Floats2:
    """[buyer, edge]: as far off specification as the plan leaves each ship, if it means to load more later."""
    chain, allowance = plan.chain, np.zeros(plan.edges.at.shape)
    allowance[chain.parcel_buyer] = plan.found.values[plan.windows.excess[0]] * plan.edges.is_hard
    waits = are_ships(chain) & (plan.sold()[1:].sum(axis=0) > 1) & (state.day < chain.last_day)
    return np.where(waits[:, None] & (allowance > TONNE_TOLERANCE), allowance, 0)


def _parcels(plan: Draft) -> Bools | None:
    """[parcel]: whether the plan sends it today, if its first period is just today."""
    vessels, parcels = plan.vessels, len(plan.chain.parcel_buyer)
    if plan.periods.lengths[0] > 1 or not plan.groundwork.takes_turns.any():
        return None
    return np.bincount(vessels.parcel[vessels.sales], plan.found.values[plan.flows[0, vessels.sales]], parcels) > 1

"""One linear programme of a rolling plan, which starts from the one before it."""

import weakref

import numpy as np

from haulwise.chain.model import are_ships, route_sizes, summed_by
from haulwise.chain.solving.many_days.groundwork import Groundwork
from haulwise.chain.solving.many_days.leanings import add_leanings, steady
from haulwise.chain.solving.many_days.pooling import Pooling
from haulwise.chain.solving.many_days.tonnages import Outset, Tonnages
from haulwise.chain.solving.many_days.vessels import NONE
from haulwise.chain.solving.many_days.windows import STRICT, Windows
from haulwise.chain.solving.outlets import by_outlet
from haulwise.kernel import Floats, Floats2
from haulwise.programme import Solution


class Draft(Tonnages):
    found: Solution  # once it is solved

    def __init__(
        self,
        groundwork: Groundwork,
        outset: Outset,
        finishes: Floats | None,
        earlier: "Draft | None",
        strictness: float = STRICT,
    ) -> None:
        super().__init__(groundwork.vessels, outset, finishes)
        self.groundwork, self.edges = groundwork, groundwork.edges
        self.number: int = 0 if earlier is None else earlier.number + 1
        if earlier is None:
            sizes = by_outlet(self.chain, route_sizes(self.chain), 0)[self.vessels.outlet]
            earlier_flows, earlier_dug = self.periods.lengths[:, None] * sizes, np.zeros(len(self.state.left))
        else:
            earlier_flows = earlier.periods.shares_in(self.periods).T @ earlier.found.values[earlier.flows].clip(0)
            earlier_dug = earlier.found.values[earlier.digging.so_far[-1]]
            self._settle_sailings(earlier_flows)
        self._close_recipes(earlier_flows if finishes is not None else None)
        self.join()
        # Its parts refer back to it weakly, so that a draft and its solver are freed as soon as the next replaces it.
        whole = weakref.proxy(self)
        self.pooling = Pooling(whole, earlier_flows, self.edges.spread)
        self.windows = Windows(whole, groundwork, self.pooling, strictness)
        self._add_turns()
        self._unearned = add_leanings(self, groundwork, earlier_dug)
        self._unearned += steady(self, earlier_flows, 0 if earlier is None else strictness / STRICT)

    def solve(self, earlier: "Draft | None") -> bool:
        """Says whether it has a solution."""
        if earlier is None:
            found = self.programme.solve_warm()
        else:
            periods = np.append(0, self.periods.shares_in(earlier.periods).argmax(axis=1)[1:])
            found = self.programme.solve_like(earlier.programme, earlier.found.duals, periods)
        if found is not None:
            self.found = found
        return found is not None

    @property
    def value(self) -> float:
        """For comparing drafts of the same day."""
        return self.found.objective - self._unearned

    def finishes(self) -> Floats:
        return self.digging.finishes(self.found.values)

    def sold(self, flows: Floats2 | None = None) -> Floats2:
        """[period, buyer], by its own flows unless others are given."""
        flows, sales = self.found.values[self.flows] if flows is None else flows, self.vessels.sales
        return summed_by(self.vessels.buyer[sales], flows[:, sales], len(self.owed))

    def _settle_sailings(self, earlier_flows: Floats2) -> None:
        """A ship that is due sails as soon as it has enough. So one that the last plan served in time gets nothing
        after that day, and one that it did not gets no more than enough.
        """
        chain, sales = self.chain, self.vessels.sales
        late = self.periods.starts[:, None] > chain.due_day  # [period, buyer]
        loaded = (self.sold(earlier_flows) * ~late).sum(axis=0)
        may_sail_light = are_ships(chain) & (chain.due_day < chain.last_day) & (chain.owed < chain.contract)
        in_time = may_sail_light & (loaded >= self.owed - 1) & ~late[0]
        self.live[:, sales] &= ~(late & in_time)[:, self.vessels.buyer[sales]]
        self.wanted = np.where(may_sail_light & ~in_time, self.owed, self.wanted)

    def _close_recipes(self, earlier_flows: Floats2 | None) -> None:
        """Those whose clients want nothing. Given an earlier plan, also the recipes and ores that it did not use at
        about that time, which halves the work. Today keeps them all, and so does one other period, in turn.
        """
        vessels, is_recipe = self.vessels, self.groundwork.is_recipe
        selling = summed_by(vessels.tail[vessels.sales], self.live[:, vessels.sales], vessels.count) > 0
        is_open = selling | ~is_recipe  # [period, vessel]
        if earlier_flows is not None:
            used = summed_by(vessels.tail, earlier_flows * ~vessels.stays, vessels.count) > 1e-3
            near = used | (vessels.pooled & ~is_recipe)
            near |= (self.digging.most > 0)[:, vessels.layer] & (vessels.layer != NONE)
            near[1:] |= used[:-1]
            near[:-1] |= used[1:]
            near[[0, self.number % self.periods.count]] = True
            is_open &= near
        self.live &= ~is_recipe[vessels.tail] | is_open[:, vessels.tail]
        self.live &= ~self.groundwork.feeds_recipe | (is_open[:, vessels.tail] & is_open[:, vessels.head])

    def _add_turns(self) -> None:
        """A process makes one grade a day, so its vessels take turns, and a client takes only so much in each."""
        chain, vessels, programme = self.chain, self.vessels, self.programme
        taking, paced, count = self.groundwork.takes_turns, self.groundwork.paced, self.periods.count
        self.turns = programme.columns((count, vessels.count), most=np.where(taking, 1, 0))  # shares of the period
        shared = programme.rows((count, chain.first_buyer), high=1)
        programme.terms(shared[:, vessels.node[taking]], self.turns[:, taking])
        feeding = programme.rows(self.turns.shape, high=0)
        period, arc = np.nonzero(self.live & taking[vessels.head] & (vessels.head != NONE))
        programme.terms(feeding[period, vessels.head[arc]], self.flows[period, arc])
        programme.terms(feeding[:, taking], self.turns[:, taking], -self.caps[:, vessels.node[taking]])
        selling = programme.rows((count, len(paced)), high=0)
        programme.terms(selling, self.flows[:, paced])
        client_caps = self.caps[:, chain.first_buyer + vessels.buyer[paced]]
        programme.terms(selling, self.turns[:, vessels.tail[paced]], -client_caps)

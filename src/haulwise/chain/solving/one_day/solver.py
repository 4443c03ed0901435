"""The best flows for one day: a pooling problem, solved by branch and bound.

Branches settle which parcels are served and how many trains run, then narrow each node's make-up.
"""

import heapq
import itertools
import time
from typing import NamedTuple

import numpy as np

from haulwise.chain.engine.trimming import scratch_for, trim
from haulwise.chain.model import Chain, State
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.one_day.blending import Blender
from haulwise.chain.solving.one_day.programme import Branch, Solved
from haulwise.chain.solving.one_day.relaxation import Relaxation
from haulwise.chain.solving.one_day.strands import Strands
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.kernel import Floats
from haulwise.programme.warm import Basis

_FOR_A_FIRST_PLAN = 200  # branches, whatever the effort
_WHEN_FOLLOWING = 4  # branches, to mix the parcels that a plan has chosen
_FAR_SHORT = 0.8  # of the bound
_LONG_POLISH = 12, 0.7, 1e-8  # steps, how each one's reach shrinks, and the least gain
_FOLLOWED = 0.98  # a plan's parcels are given up if mixing leaves less than this share of their worth


class Effort(NamedTuple):
    """When to stop, once there is some plan."""

    gap: float  # of the best possible value
    branches: int
    deadline: float = np.inf  # on time.monotonic()
    thorough: bool = False  # whether to try a second start, and to polish the best flows for longer


class DayPlan(NamedTuple):
    flows: Floats
    value: float
    bound: float  # no flows are worth more
    timed_out: bool = False

    @property
    def gap(self) -> float:
        return 1 - self.value / self.bound if self.bound > 1e-6 else 0.0


class _Waiting(NamedTuple):
    """A branch to come back to. A heap of them gives the highest bound first, and of equals the oldest."""

    minus_bound: float
    age: int
    branch: Branch
    basis: Basis | None  # of its parent's solution


class DaySolver:
    def __init__(self, chain: Chain) -> None:
        self.chain, self.strands, self.edges = chain, Strands(chain), Edges(chain)
        self.relaxation = Relaxation(chain, self.strands, self.edges)
        self.blender = Blender(chain, self.strands, self.edges)
        self.best: Solved | None = None
        self._root_basis: Basis | None = None
        self._scratch = scratch_for(chain, patient=True)

    def solve(self, state: State, values: TonneValues, effort: Effort) -> DayPlan:
        for part in (self.relaxation, self.blender):
            part.load(state, values)
            part.programme.allow_until(np.inf)  # the first plan is worth waiting for
        self.best = None
        root, bound, timed_out = self.relaxation.root(), np.inf, False
        if values.parcels is not None:
            following = effort._replace(branches=min(effort.branches, _WHEN_FOLLOWING))
            bound, timed_out = self._search(self.relaxation.keeping_to(root, values.parcels), following)
        if self._value < _FOLLOWED * bound:
            bound, timed_out = self._search(root, effort)
        if effort.thorough and self.best is not None and self._value < (1 - 1e-6) * bound and not timed_out:
            self._offer(self.blender.polish(self.best, *_LONG_POLISH))
        if self._a_solve_timed_out:  # so a branch was dropped without being ruled out
            bound, timed_out = np.inf, True
        return DayPlan(self._flows(state), self._value, bound, timed_out)

    def _search(self, root: Branch, effort: Effort) -> tuple[float, bool]:
        """Sets `best`. Gives the most that any flows could be worth, and whether the deadline ended the search."""
        programme, ages = self.relaxation.programme, itertools.count()
        self._root = root
        waiting = [_Waiting(-np.inf, next(ages), self._root, self._root_basis)]
        best_closed = 0.0  # the highest bound of a branch that was not split
        explored, timed_out = 0, False
        while waiting and -waiting[0].minus_bound > self._enough(effort) and not self._a_solve_timed_out:
            if self.best is not None or explored >= _FOR_A_FIRST_PLAN:
                timed_out = time.monotonic() > effort.deadline
                if timed_out or explored >= effort.branches:
                    break
                programme.allow_until(effort.deadline)
            taken = heapq.heappop(waiting)
            programme.basis = taken.basis
            branch: Branch | None = taken.branch
            while branch is not None:  # down to a branch in which only mixing is left to settle
                relaxed = self.relaxation.solve(branch)
                explored += 1
                if branch is self._root:
                    self._root_basis = programme.basis
                if relaxed is None:
                    break
                branch, later = self._split(branch, relaxed, effort)
                if not later:
                    best_closed = max(best_closed, relaxed.value)
                for other in later:
                    heapq.heappush(waiting, _Waiting(-relaxed.value, next(ages), other, programme.basis))
        best_waiting = -waiting[0].minus_bound if waiting else 0.0
        return max(best_closed, self._value, best_waiting), timed_out

    def repeat(self, state: State, values: TonneValues, least: float) -> Floats | None:
        """The last solution, blended afresh for the same clients. None if that is worth less than `least`."""
        if self.best is None:
            return None
        self.blender.load(state, values)
        self.blender.keep_to_sales_of(self.best)
        self.best = self.blender.polish(self.best, steps=1)
        return None if self.best is None or self.best.value < least else self._flows(state)

    @property
    def _a_solve_timed_out(self) -> bool:
        return self.relaxation.programme.timed_out or self.blender.programme.timed_out

    @property
    def _value(self) -> float:
        return 0.0 if self.best is None else self.best.value

    def _enough(self, effort: Effort) -> float:
        """A branch whose bound is no higher than this is not worth searching."""
        return self._value / (1 - effort.gap) + 1e-6

    def _flows(self, state: State) -> Floats:
        routes = len(self.chain.route_source)
        flows = np.zeros(routes) if self.best is None else self.best.moved[:routes].copy()
        trim(self.chain, state, flows, self._scratch)  # takes off the solver's rounding errors
        return flows

    def _split(self, branch: Branch, relaxed: Solved, effort: Effort) -> tuple[Branch | None, list[Branch]]:
        """The branch to follow now, and those to come back to."""
        if relaxed.value <= self._enough(effort):
            return None, []
        if split := self.relaxation.on_a_parcel(branch, relaxed) or self.relaxation.on_a_train(branch, relaxed):
            return split[0], [split[1]]
        split = self.relaxation.on_a_share(branch, relaxed)
        narrowed = branch.low is not self._root.low or branch.high is not self._root.high
        is_first = self.best is None
        self._offer(relaxed if split is None else self.blender.polish(relaxed, steps=1 if narrowed else 3))
        if is_first and effort.thorough and self._value < _FAR_SHORT * relaxed.value:
            self._dedicate(branch, relaxed)
        if split is None or relaxed.value <= self._enough(effort):
            return None, []
        return None, list(split)

    def _offer(self, feasible: Solved | None) -> None:
        if feasible is not None and feasible.value > self._value:
            self.best = feasible

    def _dedicate(self, branch: Branch, relaxed: Solved) -> None:
        """Where mixing costs much, a better start is often to give each pile and process one outlet."""
        basis = self.relaxation.programme.basis
        while (narrower := self.relaxation.dedicating(branch, relaxed)) and (found := self.relaxation.solve(narrower)):
            branch, relaxed = narrower, found
        self.relaxation.programme.basis = basis
        if self.relaxation.on_a_train(branch, relaxed) is None:
            self._offer(self.blender.polish(relaxed, *_LONG_POLISH))

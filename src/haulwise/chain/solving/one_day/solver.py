"""The best flows for one day: a pooling problem, solved by branch and bound.

Branches settle which clients each process serves, then narrow each pile's make-up.
"""

import heapq
import itertools
import time
from typing import Any, NamedTuple

import numpy as np

from haulwise.chain.model import Chain, Flows, State
from haulwise.chain.solving.numbering import Numbering
from haulwise.chain.solving.one_day.blending import Blend, Blender
from haulwise.chain.solving.one_day.relaxation import Branch, Relaxation, Relaxed
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.chain.trimming import scratch_for, trim


class Effort(NamedTuple):
    """When to stop. A search always goes on until it has some plan."""

    gap: float  # of the best possible value
    branches: int
    deadline: float = np.inf  # on time.monotonic()


class DayPlan(NamedTuple):
    flows: Flows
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
    basis: Any  # of its parent's solution


class DaySolver:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.numbering = Numbering(chain)
        self.relaxation = Relaxation(chain, self.numbering)
        self.blender = Blender(chain, self.numbering)
        self.best: Blend | None = None
        self._root_basis: Any = None

    def solve(self, state: State, values: TonneValues, effort: Effort) -> DayPlan:
        self.relaxation.load(state, values)
        self.blender.load(state, values)
        self.relaxation.programme.allow_until(np.inf)  # the first plan is worth waiting for
        self.blender.programme.allow_until(np.inf)
        self.best = None
        bound, timed_out = self._search(effort)
        if self._a_solve_timed_out:  # so a branch was dropped without being ruled out
            bound, timed_out = np.inf, True
        return DayPlan(self._flows(state), self._value, bound, timed_out)

    def _search(self, effort: Effort) -> tuple[float, bool]:
        """Sets `best`. Gives the most that any flows could be worth, and whether the deadline ended the search."""
        programme, ages = self.relaxation.programme, itertools.count()
        self._root = self.relaxation.root()
        waiting = [_Waiting(-np.inf, next(ages), self._root, self._root_basis)]
        best_closed = 0.0  # the highest bound of a branch that was not split
        explored, timed_out = 0, False
        while waiting and -waiting[0].minus_bound > self._enough(effort):
            if explored:
                timed_out = time.monotonic() > effort.deadline
                if timed_out or explored >= effort.branches or self._a_solve_timed_out:
                    break
                programme.allow_until(effort.deadline)
            taken = heapq.heappop(waiting)
            programme.basis = taken.basis
            branch: Branch | None = taken.branch
            while branch is not None:  # down to a branch in which each process makes one grade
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

    def repeat(self, state: State, values: TonneValues, least: float) -> Flows | None:
        """The last solution, blended afresh for the same clients. None if that is worth less than `least`."""
        last = self.best
        if last is None:
            return None
        self.blender.load(state, values)
        self.best = self.blender.polish(last.served, last.stacked, last.drawn, steps=2)
        if self.best is None or self.best.value < least:
            return None
        return self._flows(state)

    @property
    def _a_solve_timed_out(self) -> bool:
        return self.relaxation.programme.timed_out or self.blender.programme.timed_out

    @property
    def _value(self) -> float:
        return 0.0 if self.best is None else self.best.value

    def _enough(self, effort: Effort) -> float:
        """A branch whose bound is no higher than this is not worth searching."""
        return self._value / (1 - effort.gap) + 1e-6

    def _flows(self, state: State) -> Flows:
        flows = self.blender.flows(self.best)
        trim(self.chain, state, flows, scratch_for(state))  # takes off the solver's rounding errors
        return flows

    def _split(self, branch: Branch, relaxed: Relaxed, effort: Effort) -> tuple[Branch | None, list[Branch]]:
        """The branch to follow now, and those to come back to."""
        if relaxed.value <= self._enough(effort):
            return None, []
        route = self.relaxation.doubtful_route(branch, relaxed)
        if route is not None:
            closed = branch._replace(allowed=_with(branch.allowed, route, False))
            return branch._replace(served=_with(branch.served, route, True)), [closed]
        uneven = self.relaxation.least_mixed(branch, relaxed)
        drawn = self.numbering.in_pile @ relaxed.paths
        narrowed = branch.low is not self._root.low or branch.high is not self._root.high
        if uneven is None:  # the piles are mixed already
            steps = 0
        elif narrowed:
            steps = 1
        else:
            steps = 3
        blend = self.blender.polish(relaxed.shipped > 1e-7, relaxed.stacked, drawn, steps)
        if blend is not None and blend.value > self._value:
            self.best = blend
        if uneven is None or relaxed.value <= self._enough(effort):
            return None, []
        strand, share = uneven
        below = branch._replace(high=_with(branch.high, strand, share))
        above = branch._replace(low=_with(branch.low, strand, share))
        return None, [below, above]


def _with(values: np.ndarray, at: int, value: float) -> np.ndarray:
    changed = values.copy()
    changed[at] = value
    return changed

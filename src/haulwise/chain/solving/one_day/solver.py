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


class DaySolver:
    def __init__(self, chain: Chain) -> None:
        self.chain, self.numbering = chain, Numbering(chain)
        self.relaxation, self.blender = Relaxation(chain, self.numbering), Blender(chain, self.numbering)
        self.best: Blend | None = None
        self._root_basis: Any = None

    def solve(self, state: State, values: TonneValues, effort: Effort) -> DayPlan:
        relaxation, order = self.relaxation, itertools.count()
        relaxation.load(state, values)
        self.blender.load(state, values)
        programmes = relaxation.programme, self.blender.programme
        for programme in programmes:
            programme.allow_until(np.inf)  # the first plan is worth waiting for
        self.best = None
        self._root = root = relaxation.root()
        waiting = [(-np.inf, next(order), root, self._root_basis)]  # best bound first
        pruned, explored, timed_out = 0.0, 0, False
        while waiting and -waiting[0][0] > self._enough(effort):
            timed_out = time.monotonic() > effort.deadline
            if explored and (timed_out or explored >= effort.branches or any(each.timed_out for each in programmes)):
                break
            if explored:
                relaxation.programme.allow_until(effort.deadline)
            branch: Branch | None
            _, _, branch, relaxation.programme.basis = heapq.heappop(waiting)
            while branch is not None:  # down to a branch in which each process makes one grade
                relaxed, explored = relaxation.solve(branch), explored + 1
                if branch is root:
                    self._root_basis = relaxation.programme.basis
                if relaxed is None:
                    break
                branch, later = self._split(branch, relaxed, effort)
                if not later:
                    pruned = max(pruned, relaxed.value)
                for other in later:
                    heapq.heappush(waiting, (-relaxed.value, next(order), other, relaxation.programme.basis))
        else:
            timed_out = False
        bound = max(pruned, self._value, -waiting[0][0] if waiting else 0.0)
        if any(programme.timed_out for programme in programmes):  # so a branch was dropped without being ruled out
            bound, timed_out = np.inf, True
        return DayPlan(self._flows(state), self._value, bound, timed_out)

    def repeat(self, state: State, values: TonneValues, least: float) -> Flows | None:
        """The last solution, blended afresh for the same clients. None if that is worth less than `least`."""
        if (last := self.best) is None:
            return None
        self.blender.load(state, values)
        self.best = self.blender.polish(last.served, last.stacked, last.drawn, steps=2)
        return None if self.best is None or self.best.value < least else self._flows(state)

    @property
    def _value(self) -> float:
        return 0.0 if self.best is None else self.best.value

    def _enough(self, effort: Effort) -> float:
        return self._value / (1 - effort.gap) + 1e-6

    def _flows(self, state: State) -> Flows:
        flows = self.blender.flows(self.best)
        trim(self.chain, state, flows, scratch_for(state))  # takes off the solver's rounding errors
        return flows

    def _split(self, branch: Branch, relaxed: Relaxed, effort: Effort) -> tuple[Branch | None, list[Branch]]:
        """The branch to follow now, and those to come back to."""
        if relaxed.value <= self._enough(effort):
            return None, []
        if (route := self.relaxation.doubtful_route(branch, relaxed)) is not None:
            closed = branch._replace(allowed=_with(branch.allowed, route, False))
            return branch._replace(served=_with(branch.served, route, True)), [closed]
        uneven = self.relaxation.least_mixed(branch, relaxed)
        drawn = self.numbering.in_pile @ relaxed.paths
        narrowed = branch.low is not self._root.low or branch.high is not self._root.high
        steps = 0 if uneven is None else 1 if narrowed else 3
        blend = self.blender.polish(relaxed.shipped > 1e-7, relaxed.stacked, drawn, steps)
        if blend is not None and blend.value > self._value:
            self.best = blend
        if uneven is None or relaxed.value <= self._enough(effort):
            return None, []
        strand, share = uneven
        below = branch._replace(high=_with(branch.high, strand, share))
        return None, [below, branch._replace(low=_with(branch.low, strand, share))]


def _with(values: np.ndarray, at: int, value: float) -> np.ndarray:
    changed = values.copy()
    changed[at] = value
    return changed

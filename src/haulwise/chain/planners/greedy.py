"""The most profit today. Where ore takes days to reach a buyer, it sees just that far, or it would never send any."""

import numpy as np
from pydantic import Field

from haulwise.chain.model import Chain, State
from haulwise.chain.planners.base import Planner, TimedParams
from haulwise.chain.planners.rolling import FOLLOWING, shortest_sight
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.kernel import Floats


def usual_branches(solver: DaySolver) -> int:
    """2,000, or fewer on a network so large that each takes long."""
    return int(np.clip(2e8 / max(len(solver.strands.leg_strand), 1) ** 2, 10, 2000))


class GreedyParams(TimedParams):
    gap: float = Field(default=0.004, ge=1e-6, lt=1)
    branches: int | None = Field(default=None, ge=1)  # with none given, as many as the network's size allows


class Greedy(Planner):
    PARAMS = GreedyParams

    def __init__(self, chain: Chain, params: GreedyParams, stream: int) -> None:
        super().__init__(chain, params, stream)
        self.params, self.solver = params, DaySolver(chain)
        self.plan = shortest_sight(self.solver)

    def decide(self, state: State) -> Floats:
        effort = Effort(self.params.gap, self.params.branches or usual_branches(self.solver), self.params.deadline())
        values = self.plan.values(state, effort.deadline)
        if self.plan.sight:
            return self.accept(self.solver.solve(state, values, effort._replace(branches=FOLLOWING)))
        day = self.solver.solve(state, values, effort._replace(thorough=True))
        if day.gap > effort.gap + 1e-6 and not day.timed_out:
            self.note(
                f"On some days the search stopped at {effort.branches:,} branches, before it had proved its flows"
                f" within {effort.gap:.1%} of the optimum. They are feasible. Raise `branches` to search further."
            )
        return self.accept(day)

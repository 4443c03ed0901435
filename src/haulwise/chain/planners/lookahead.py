"""Plans to the last day, then solves today exactly at that plan's prices."""

from pydantic import Field

from haulwise.chain.engine.drift import Conditions
from haulwise.chain.model import Chain, State
from haulwise.chain.planners.base import OUT_OF_TIME, Planner, TimedParams
from haulwise.chain.planners.rolling import FOLLOWING, RollingPlan
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.kernel import Floats

_GAP = 0.002
_STILL_GOOD = 0.9  # of the value that the same clients gave when they were chosen
_DRAWS = 61  # of luck, which are reused in turn


class LookaheadParams(TimedParams):
    periods: int = Field(default=7, ge=2, le=60)
    noise: float = Field(default=0, ge=0, le=3)  # of the sampled future; 0 plans on expected values
    every: int = Field(default=1, ge=1)  # days between plans, at most
    branches: int = Field(default=FOLLOWING, ge=1)


class Lookahead(Planner):
    PARAMS = LookaheadParams

    def __init__(self, chain: Chain, params: LookaheadParams, stream: int) -> None:
        super().__init__(chain, params, stream)
        self.params, self.solver = params, DaySolver(chain)
        means = chain.grade_mean, chain.yield_mean, chain.factor_mean
        luck = Conditions(*(params.noise * self.rng.standard_normal((_DRAWS, *mean.shape)) for mean in means))
        self.plan = RollingPlan(self.solver, chain.days, params.periods, params.every, luck)
        self.last_value = 0.0  # of the last day that was solved in full

    def carry_on_from(self, other: "Lookahead") -> None:
        self.plan.horizon.plan, self.plan.next_fresh_day = other.plan.horizon.plan, other.plan.next_fresh_day

    def decide(self, state: State) -> Floats:
        deadline = self.params.deadline()
        between_plans = state.day < min(self.plan.next_plan_day, self.chain.days - 1)
        values = self.plan.values(state, deadline)
        if between_plans and (flows := self.solver.repeat(state, values, _STILL_GOOD * self.last_value)) is not None:
            return flows
        if self.plan.horizon.timed_out:
            self.note(OUT_OF_TIME)
        day = self.solver.solve(state, values, Effort(_GAP, self.params.branches, deadline))
        self.last_value = day.value
        return self.accept(day)

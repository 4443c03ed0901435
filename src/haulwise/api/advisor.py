"""Any dispatcher, ready to run on real reports or inside another simulator."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

from haulwise.contract.policy import Policy
from haulwise.experiment.policies import read_policy
from haulwise.haulage.advice.advisor import MineAdvisor
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.forecast.actions import suggest
from haulwise.haulage.forecast.forecaster import Forecaster
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.forecast.what_if import WhatIf
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.world import WORLD
from haulwise.scenarios.documents import Source, open_document

STAND_IN = "predictive"
SLOW_BELOW = 20  # runs by default, which only a slow dispatcher gets so few of


class Advisor(MineAdvisor):
    """Give it reports with `report`, and ask it with `advise`. Times are minutes on the scenario's clock."""

    def __init__(self, scenario: Source, policy: Any = "predictive", settings: Mapping[str, Any] | None = None) -> None:
        self.document = open_document(scenario).require("haulage", "Dispatch advice")
        self.settings = dict(settings or {})
        planned = self.document.read(PlannedScenario, settings)
        self.policy = read_policy(policy, "haulage")
        super().__init__(planned, rule_for(planned, self.policy))

    @cached_property
    def quick_policy(self) -> Policy:
        """What is simulated in the dispatcher's place, which is itself unless it is slow or in plain Python.

        Python would hold up the advice, and may keep state of its own that simulated trucks must not touch.
        """
        slow = WORLD.default_runs(self.scenario, [self.policy]) < SLOW_BELOW
        return read_policy(STAND_IN, "haulage") if slow or self.rule.in_python else self.policy

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.scenario, self.quick_policy)

    def forecast(self, time: float, **changes: Any) -> dict[str, Any]:
        """How the shift will end. With any of these changes, it also has the `difference` that they make.

        down: the minute until which each unit is out, such as {"SH-3": 600}.
        trucks: how many are added to each fleet, or parked if negative.
        closed: the minute until which each road is closed, such as {("north-bench", "south-bench"): 500}.
        through_meals: relief crews keep everything working.
        """
        present, what_if = self._present_and(time, changes)
        base = self.forecaster.play(present)
        if not what_if:
            return self.forecaster.describe(base)
        return self.forecaster.describe(self.forecaster.play(present, what_if), base)

    def actions(self, time: float, **changes: Any) -> list[dict[str, Any]]:
        """What would recover most, if the plan is at risk. It takes the same changes as `forecast`."""
        present, what_if = self._present_and(time, changes)
        play = partial(self.forecaster.play, present)
        return suggest(play, what_if, play(what_if))

    def _present_and(self, time: float, changes: Mapping[str, Any]) -> tuple[Present, WhatIf]:
        present = self.present(time)
        return present, WhatIf(**changes).later(-present.run_start)

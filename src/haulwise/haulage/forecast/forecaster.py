"""Forecasts the end of a shift under one dispatcher, as it stands or with a change."""

from dataclasses import replace
from typing import Any

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.forecast.futures import play_on, tonnes_to_come, with_earlier_tonnes
from haulwise.haulage.forecast.outcomes import Outcomes, caveats
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.forecast.what_if import WhatIf, applied, with_trucks_added
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.streams import TRAINING_SEEDS

WORK = 1.2e9  # of one forecast, as `futures_for` counts it, which is under a second
FEWEST_FUTURES, MOST_FUTURES = 24, 200
SAME_MINUTES = 1.0  # within which the estimate of what went uncounted is used again


class Forecaster:
    """It shares no state with an advisor, so it can work in a thread beside one."""

    def __init__(self, scenario: PlannedScenario, policy: Policy) -> None:
        self.scenario, self.policy = scenario.without_outages(), policy
        self.rule = rule_for(self.scenario, policy)
        self._estimated: Present | None = None

    def futures_for(self, present: Present) -> int:
        """A decision looks at every truck, and at every haul from a shovel to a dump."""
        mine = present.mine
        minutes = max(present.shift[1] - present.now, 1)
        work = minutes * len(mine.trucks) * (len(mine.trucks) + mine.shovel_count * mine.dump_count)
        return int(np.clip(WORK / work, FEWEST_FUTURES, MOST_FUTURES))

    def play(self, present: Present, what_if: WhatIf | None = None, futures: range | None = None) -> Outcomes:
        """The same `futures` meet the same luck, whatever is changed."""
        what_if, futures = what_if or WhatIf(), futures or range(self.futures_for(present))
        scenario, present = applied(self.scenario, self._with_earlier_tonnes(present), what_if)
        # Preparing a dispatcher can take seconds, so it is done again only where its arrays would not fit.
        replanned = what_if.closed and self.rule.planner
        prepared_for = scenario.without_outages() if replanned else with_trucks_added(self.scenario, what_if)
        rule = self.rule if prepared_for is self.scenario else rule_for(prepared_for, self.policy)
        # One seed for a whole shift, so that a forecast does not wander while nothing changes.
        seed = TRAINING_SEEDS + int(abs(present.run_start + present.shift[0]))
        played = play_on(scenario.layout, rule, present, seed, futures)
        return Outcomes(
            self.scenario, present, present.tonnes_before(futures) + tonnes_to_come(scenario, present, played)
        )

    def describe(self, outcomes: Outcomes, base: Outcomes | None = None) -> dict[str, Any]:
        """As plain values. Given the `base` that a what-if was tried on, it has the `difference` from that too."""
        notes = [*outcomes.present.notes, *caveats(self.scenario)]
        described = outcomes.summary() | {"dispatcher": self.policy.label, "notes": notes}
        return described | {"difference": outcomes.against(base)} if base else described

    def _with_earlier_tonnes(self, present: Present) -> Present:
        last = self._estimated
        if last is None or last.shift != present.shift or abs(last.unseen_until - present.unseen_until) > SAME_MINUTES:
            last = self._estimated = with_earlier_tonnes(self.scenario.layout, self.rule, present)
        return replace(present, earlier=last.earlier)

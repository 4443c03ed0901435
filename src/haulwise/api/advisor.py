"""Any dispatcher, ready to run on real reports or inside another simulator."""

from collections.abc import Mapping
from typing import Any

from haulwise.experiment.policies import read_policy
from haulwise.haulage.advice.advisor import MineAdvisor
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import Source, open_document


class Advisor(MineAdvisor):
    """Give it reports with `report`, and ask it with `advise`. Times are minutes on the scenario's clock."""

    def __init__(self, scenario: Source, policy: Any = "predictive", settings: Mapping[str, Any] | None = None) -> None:
        self.document = open_document(scenario).require("haulage", "Dispatch advice")
        self.settings = dict(settings or {})
        planned = self.document.read(PlannedScenario, settings)
        self.policy = read_policy(policy, "haulage")
        super().__init__(planned, rule_for(planned, self.policy))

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
        self.document, self.settings = (
            open_document(scenario).require("haulage", "Dispatch advice"),
            dict(settings or {}),
        )
        read, self.policy = self.document.read(PlannedScenario, settings), read_policy(policy, "haulage")
        super().__init__(read, rule_for(read, self.policy))

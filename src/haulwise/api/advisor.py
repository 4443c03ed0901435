"""Any dispatcher, ready to run on real reports or inside another simulator."""

from collections.abc import Mapping
from typing import Any

from haulwise.api.policies import read_policy
from haulwise.contract.documents import Source, load_scenario
from haulwise.haulage.advisor import MineAdvisor
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.scenario import HaulageScenario


class Advisor(MineAdvisor):
    """Give it reports with `report`, and ask it with `advise`. Times are minutes on the scenario's clock."""

    def __init__(self, scenario: Source, policy: Any = "predictive", settings: Mapping[str, Any] | None = None) -> None:
        self.scenario = load_scenario(HaulageScenario, scenario, settings)
        layout = self.scenario.layout
        super().__init__(layout.mine, rule_for(self.scenario, read_policy(policy, "haulage")), layout.starts)

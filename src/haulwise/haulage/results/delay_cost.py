"""What a telemetry delay costs in tonnes.

The same dispatcher works the same mine twice, on the same random draws: once with reports that arrive at once, and once
with the delay. The cost is the mean difference between the two runs of a pair.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.contract.results import Estimate, estimate
from haulwise.haulage.plan.planned import PlannedScenario

NO_DELAY: dict[str, Any] = {}  # as a [telemetry] table


def already_includes_delay(policy: Policy) -> bool:
    """as-operated was fitted to what the mine did with its delay, so pricing it would charge the delay twice."""
    return policy.source == "as-operated"


def with_telemetry(settings: Mapping[str, Any], telemetry: Any) -> dict[str, Any]:
    """A measured delay is the whole delay, so it replaces the scenario's telemetry and does not add to it."""
    others = {path: value for path, value in settings.items() if not path.startswith("telemetry")}
    return others | {"telemetry": telemetry}


def hours_counted(scenario: PlannedScenario, per: Literal["run", "shift"]) -> float:
    """What turns t/h into tonnes: the hours of one whole shift, or those of a run that come after its warm-up."""
    return (scenario.shift.length if per == "shift" else scenario.shift.counted_minutes) / 60


def tonnes_lost(tph_without_delay: np.ndarray, tph_with_delay: np.ndarray, hours: float) -> Estimate:
    """Both arrays have one throughput for each run, and are of the same runs in the same order."""
    return estimate(hours * (tph_without_delay - tph_with_delay))

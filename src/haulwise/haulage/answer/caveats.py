"""What every answer from a calibrated twin must say of how far it can be trusted."""

from haulwise.haulage.scenario import HaulageScenario

TODAYS_DELAY = (
    "as-operated was fitted to what the mine did, so it already includes today's telemetry delay. "
    "Any lag in the scenario comes on top of that."
)


def export_warnings(scenario: HaulageScenario) -> list[str]:
    return scenario.calibration.warnings if scenario.calibration else []


def caveats(scenario: HaulageScenario) -> list[str]:
    return [*export_warnings(scenario), *([TODAYS_DELAY] if scenario.as_operated else [])]

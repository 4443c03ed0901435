"""What every answer from a calibrated twin must say of how far it can be trusted."""

from haulwise.contract.world import ONLY_LUCK
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.calibration import OF_THE_TWIN

TODAYS_DELAY = (
    "as-operated was fitted to what the mine did, so it already includes today's telemetry delay. "
    "Any lag in the scenario comes on top of that."
)
CORRECT_FIRST = "Do not act on this yet. First find out why the twin does not match its export, and fit it again."
NEVER_CHECKED = (
    "The twin was calibrated by an earlier release, which did not check it against its export or tell its rehandle "
    "apart. Calibrate it again."
)


def export_warnings(scenario: PlannedScenario) -> list[str]:
    record = scenario.calibration
    if record is None:
        return []
    # A workbook cannot hold an empty list of warnings, but every twin that was checked has a misfit too.
    was_checked = {"warnings", "misfit"} & record.model_fields_set
    return record.warnings if was_checked else [NEVER_CHECKED]


def misses(scenario: PlannedScenario) -> list[str]:
    """The warnings that the twin does not match its export."""
    return [warning for warning in export_warnings(scenario) if warning.startswith(OF_THE_TWIN)]


def caveats(scenario: PlannedScenario) -> list[str]:
    warnings = export_warnings(scenario)
    return [*warnings, TODAYS_DELAY] if scenario.as_operated else list(warnings)


def basis(scenario: PlannedScenario) -> list[str]:
    """What an interval leaves out, and so how far the scenario itself can be trusted."""
    record = scenario.calibration
    if record is None:
        return [ONLY_LUCK]
    return [
        f"This allows for luck, but not for the twin's own error. It was fitted to {record.period}.",
        *misses(scenario),
    ]

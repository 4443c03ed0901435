"""Which levers rest on a part of a calibrated twin that its export shows only poorly."""

from haulwise.contract.results import Cell
from haulwise.haulage.results.answer.caveats import export_warnings, misses
from haulwise.haulage.results.answer.gain import BORNE_OUT, WORTH_CHECKING, minutes_saved
from haulwise.haulage.scenario.calibration import Calibration
from haulwise.lever_study.lever import Lever, Part

ROUGH = 0.3  # of a queue, by which shifts stray from the twin's


def weaknesses(lever: Lever, cell: Cell, against: Cell) -> list[str]:
    scenario = against.scenario
    record = scenario.calibration
    if record is None:
        return []
    found = ["The twin misses its own export."] if misses(scenario) else []
    stray = record.misfit.shovels.queue_at_source
    if Part.SHOVEL_QUEUES in lever.rests_on and stray > ROUGH:
        found.append(
            f"Its gain is in a shovel's queue, which strays from the twin's by {100 * stray:.0f} % in a shift."
        )
    if Part.DUMP_CAPACITY in lever.rests_on:
        found.append("An export gives no bays or crushing rate, so the twin infers them from when trucks tipped.")
    if Part.BREAKDOWNS in lever.rests_on:
        found.append("Unless it was fitted with a delay file, the twin takes every long stop for a breakdown.")
    if Part.SHIFT_CHANGE in lever.rests_on and any("shift change" in each for each in export_warnings(scenario)):
        found.append("The export loses loads at shift change, so the mine may stand still for less than the twin does.")
    if Part.RESISTANCE in lever.rests_on:
        found.append("An export gives no rolling resistance, so the gain comes from the truck's physics alone.")
    if Part.DISPATCHING in lever.rests_on and not _borne_out(record, cell, against):
        found.append("The export alone does not bear out all of its saving in empty travel.")
    return found


def _borne_out(record: Calibration, cell: Cell, against: Cell) -> bool:
    saved = minutes_saved(cell, against).get("empty travel")
    if saved is None or saved.mean < WORTH_CHECKING:
        return True
    check = record.empty_travel
    return check is not None and check.recorded - check.paired_afresh >= BORNE_OUT * saved.mean

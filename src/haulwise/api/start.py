"""Reads where a run in mid-shift starts from: a journal, or a small table."""

from pathlib import Path

from haulwise.errors import InputError
from haulwise.fms.journal import is_a_database
from haulwise.fms.journal.playback import present_in
from haulwise.haulage.advice.advisor import MineAdvisor
from haulwise.haulage.advice.start_table import present_in_table
from haulwise.haulage.dispatch.habits import habits_rule
from haulwise.haulage.dispatch.static_plan import STATIC_RULE
from haulwise.haulage.forecast.futures import with_earlier_tonnes
from haulwise.haulage.forecast.world import MidShiftWorld
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import Document


def mid_shift_world(document: Document, start: Path, minute: float | None) -> MidShiftWorld:
    """The start is of the scenario as it is written. A run's settings are changes to it from then on."""
    scenario = document.require("haulage", "A start in mid-shift").read(PlannedScenario).without_outages()
    mine, habits = scenario.layout.mine, scenario.as_operated
    if minute is not None and not 0 <= minute < mine.horizon:
        raise InputError(f"--start-minute is a minute of the run, from 0 to under {mine.horizon:g}, not {minute:g}.")
    usual_rule = habits_rule(mine, habits) if habits else STATIC_RULE
    advisor = MineAdvisor(scenario, usual_rule)
    if is_a_database(start):
        present = present_in(start, advisor, minute)
    elif minute is None:
        raise InputError(f"{start} does not say what time it is. Add --start-minute, the minutes since the run began.")
    else:
        present = present_in_table(start, advisor, minute)
    options = ["--start", start.name, *([] if minute is None else ["--start-minute", f"{minute:g}"])]
    return MidShiftWorld(with_earlier_tonnes(scenario.layout, usual_rule, present), options)

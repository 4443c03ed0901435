"""The levers of the dispatch system: another dispatcher, and a picture with no delay."""

from collections.abc import Iterator
from dataclasses import replace

from haulwise.experiment.policies import read_policy
from haulwise.haulage.results.delay_cost import NO_DELAY
from haulwise.haulage.scenario.operations import Telemetry
from haulwise.lever_study.lever import LeftOut, Lever, Part
from haulwise.lever_study.probe import ON_TODAYS_MIX, Probe, todays_mix

BEST = "predictive"


def dispatcher(today: Probe) -> Iterator[Lever]:
    mine = today.mine
    if mine.policy.source == BEST:
        yield Lever(f"The static plan in place of the {BEST} dispatcher", policy=read_policy("static", "haulage"))
        return
    lever = Lever(f"The {BEST} dispatcher", policy=read_policy(BEST, "haulage"), rests_on=[Part.DISPATCHING])
    if mine.delay_in_habits:
        yield replace(lever, settings={"telemetry": mine.delay_in_habits})
    elif mine.as_operated:
        yield replace(lever, remark="It is given a picture with no delay.")
    elif held := todays_mix(today):
        yield replace(lever, settings=held.settings, remark=ON_TODAYS_MIX)
    else:
        yield lever


def telemetry(today: Probe) -> Iterator[Lever | LeftOut]:
    mine = today.mine
    if mine.delay_in_habits:
        (late,) = dispatcher(today)
        remark = f"It comes on top of the gain from {BEST}. Records cannot show what as-operated would do without lag."
        yield Lever(f"No telemetry lag, under {BEST}", policy=late.policy, remark=remark, against=late)
    elif mine.scenario.telemetry != Telemetry():
        yield Lever("No telemetry lag", {"telemetry": NO_DELAY})
    else:
        yield LeftOut(
            "No telemetry lag", "the scenario has none. Measure it from the trucks' reports (haulwise latency)"
        )

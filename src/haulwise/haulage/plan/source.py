"""Where a scenario's plan comes from: its targets, or else what the mine's own dispatching does."""

from dataclasses import replace

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.dispatch.habits import habits_rule
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.mine_plan import MinePlan, has_free_shovels, plan_from
from haulwise.haulage.optimise.plan_rows import OFF_THE_MIX, hold_mix
from haulwise.haulage.optimise.rehearsal import remembered_on_paper, runs_for
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.plan.luck import expected_working, tonnes_with_usual_luck
from haulwise.kernel.streams import TRAINING_SEEDS

LOADS = 800_000  # which fix a real mine's mix to about 0.3 %
NEXT_TO_NOTHING = 1e-3  # t/h, so that a station that the mine does not use is still a line of the plan


def plan_of(scenario: BuiltScenario) -> MinePlan | None:
    mine = scenario.layout.mine
    if scenario.targets:
        plan = plan_from(mine, np.append(mine.stations.target, mine.material_targets), stated=True)
        return replace(plan, most=_most_needed(scenario, plan)) if has_free_shovels(mine) else plan
    if scenario.as_operated is None:
        return None
    tph = scenario.as_operated.tph or tph_as_operated(scenario)
    # Where loads keep to their dumps' shares, the mix of shovels settles the dumps and materials too.
    names = mine.shovel_names if mine.keep_dump_shares else [*mine.shovel_names, *mine.dump_names]
    tonnes = np.array([max(tph[name], NEXT_TO_NOTHING) if name in tph else 0.0 for name in names])
    return plan_from(mine, tonnes * mine.counted_minutes / 60, stated=False) if tonnes.any() else None


def _most_needed(scenario: BuiltScenario, plan: MinePlan) -> float:
    """How far past its targets the fleet must go so as not to queue at the shovels that have none."""
    rates, most = plan.tonnes / scenario.shift.counted_minutes, 1.0
    for queues in (False, True):
        flows = flows_over_run(scenario, queues, blockages=True)
        total = hold_mix(flows, plan.lines, rates, OFF_THE_MIX)
        most = max(most, flows.programme.solve().values[total].item() / rates.sum())
    return most


@remembered_on_paper
def tph_as_operated(scenario: BuiltScenario) -> dict[str, float]:
    """By shovel and dump. The recorded habits already include the mine's own telemetry, so none is added."""
    scenario = scenario.without_delay()
    assert scenario.as_operated is not None
    mine = scenario.layout.mine
    rule = habits_rule(mine, scenario.as_operated)
    played = Simulator(scenario.layout, rule).play(TRAINING_SEEDS, runs_for(scenario, LOADS))
    tonnes = tonnes_with_usual_luck(played, expected_working(scenario))[: len(mine.stations)]
    return dict(zip(mine.station_names, (60 * tonnes / mine.counted_minutes).tolist(), strict=True))

"""The things that can limit a mine: what each is called, and the settings that lift it."""

from collections.abc import Mapping
from typing import NamedTuple

from haulwise.haulage.optimise.convoys import static_convoys
from haulwise.haulage.optimise.road_limits import A_LANE
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.equipment import MAX_TRUCKS
from haulwise.lever_study.changes import scaled
from haulwise.lever_study.equipment import widened_roads
from haulwise.lever_study.lever import Settings, path
from haulwise.lever_study.probe import Probe

ALONE = 0.6  # the share of the added queuing at which one station is named, and not all of its kind
AMPLE = 20  # times the capacity


class Limit(NamedTuple):
    kind: str  # trucks, shovel, shovels, crusher, dump, road or charger
    name: str  # for a sentence
    stations: tuple[str, ...] = ()


TRUCKS = Limit("trucks", "the number of trucks")


def limit_among(scenario: PlannedScenario, queuing: Mapping[str, float]) -> Limit:
    """`queuing` is what added trucks add to the queue of each station of one kind."""
    worst = max(queuing, key=lambda name: queuing[name])
    alone = queuing[worst] >= ALONE * sum(max(minutes, 0) for minutes in queuing.values())
    if worst in scenario.shovels:
        return (
            Limit("shovel", f"shovel {worst}", (worst,)) if alone else Limit("shovels", "the shovels", tuple(queuing))
        )
    kind = "crusher" if _is_crusher(scenario, worst) else "dump"
    if not alone:
        return Limit(
            kind, f"the {kind}s", tuple(name for name in queuing if _is_crusher(scenario, name) == (kind == "crusher"))
        )
    name = f"the {kind}" if worst.lower() == kind else worst if kind in worst.lower() else f"{kind} {worst}"
    return Limit(kind, name, (worst,))


def _is_crusher(scenario: PlannedScenario, name: str) -> bool:
    recorded = scenario.calibration.crushers if scenario.calibration else []
    return bool(scenario.dumps[name].rate or scenario.dumps[name].blend or name in recorded or "crush" in name.lower())


def road_limit(scenario: PlannedScenario) -> Limit:
    """Runs show that trucks wait on the road, and the programme of the mine's flows may show where."""
    flows = flows_over_run(scenario, queues=True, blockages=True, convoys=static_convoys(scenario))
    worth = flows.worth_of_limits(flows.programme.solve())
    return Limit("road", max(filter(_is_road, worth), key=lambda name: worth[name], default="the roads"))


def _is_road(limit: str) -> bool:
    return limit.startswith((A_LANE, "the road"))


def limit_of_the_plan(scenario: PlannedScenario) -> Limit | None:
    """The station or road that keeps the plan's mix from growing, even with no queues."""
    for limit in attainable(scenario).limits[:1]:
        if _is_road(limit):
            return Limit("road", limit)
        for name in scenario.layout.mine.station_names:
            if limit in (f"shovel {name}", f"dumping at {name}"):
                return limit_among(scenario, {name: 1.0})
    return None


def lifted(today: Probe, limit: Limit) -> Settings:
    scenario = today.mine.scenario
    if limit.kind == "road":
        return {"roads.headway": 0, "roads.bunching": False} | widened_roads(today, "single_lane", False)
    settings: Settings = {}
    for name in limit.stations:
        if shovel := scenario.shovels.get(name):
            keys: Settings = {"spot": scaled(shovel.spot, 1 / AMPLE), "wait": scaled(shovel.wait, 1 / AMPLE)}
            if shovel.dig_rate:
                keys["dig_rate"] = AMPLE * shovel.dig_rate
            elif shovel.pass_time:
                keys["pass_time"] = scaled(shovel.pass_time, 1 / AMPLE)
            else:
                keys["load"] = {fleet: scaled(time, 1 / AMPLE) for fleet, time in shovel.load.items()}
            settings |= {path("shovels", name, key): value for key, value in keys.items()}
        else:
            dump = scenario.dumps[name]
            keys = {"bays": min(AMPLE * dump.bays, MAX_TRUCKS), "rate": None, "blockage": None}
            settings |= {path("dumps", name, key): value for key, value in keys.items()}
    return settings

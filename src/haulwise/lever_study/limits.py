"""The things that can limit a mine: what each is called, and the settings that lift it."""

from collections.abc import Mapping
from typing import NamedTuple

from haulwise.haulage.optimise.convoys import static_convoys
from haulwise.haulage.optimise.road_limits import A_LANE
from haulwise.haulage.optimise.whole_run import flows_over_run
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.fleets import MAX_TRUCKS
from haulwise.lever_study.changes import scaled, segments_by_path
from haulwise.lever_study.lever import Settings, path

ALONE = 0.6  # the share of the added queuing at which one station is named, and not all of its kind
AMPLE = 20  # times the capacity


class Limit(NamedTuple):
    kind: str  # trucks, shovel, shovels, crusher, dump, road, charger or fuel station
    name: str  # for a sentence
    stations: tuple[str, ...] = ()


TRUCKS = Limit("trucks", "the number of trucks")


def limit_among(scenario: PlannedScenario, queuing: Mapping[str, float]) -> Limit:
    """`queuing` is how much trucks queue at each shovel, each dump or each depot."""
    worst = max(queuing, key=lambda name: queuing[name])
    kind = _kind_of(scenario, worst)
    alike = tuple(name for name in queuing if _kind_of(scenario, name) == kind)
    if len(alike) > 1 and queuing[worst] < ALONE * sum(max(queuing[name], 0) for name in alike):
        return Limit("shovels" if kind == "shovel" else kind, f"the {kind}s", alike)
    if worst.lower() == kind:
        return Limit(kind, f"the {kind}", (worst,))
    return Limit(kind, worst if kind in worst.lower() else f"{kind} {worst}", (worst,))


def _kind_of(scenario: PlannedScenario, station: str) -> str:
    if station in scenario.shovels:
        return "shovel"
    if station in scenario.depots:
        return "charger" if station in scenario.chargers else "fuel station"
    dump, recorded = scenario.dumps[station], scenario.calibration.crushers if scenario.calibration else []
    return "crusher" if dump.rate or dump.blend or station in recorded or "crush" in station.lower() else "dump"


def road_limit(scenario: PlannedScenario) -> Limit:
    """Runs show that trucks wait on the road, and the programme of the mine's flows may show where."""
    if restricted := [each for each in scenario.roads.segments if each.max_trucks]:
        alone = len(restricted) == 1 and not any(each.single_lane for each in scenario.roads.segments)
        return Limit(
            "road", f"the road between {restricted[0].start} and {restricted[0].end}" if alone else "the roads"
        )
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


def lifted(scenario: PlannedScenario, limit: Limit) -> Settings:
    if limit.kind == "road":
        return _open_roads(scenario)
    settings: Settings = {"electricity.charging_limit": None} if limit.kind == "charger" else {}
    for name in limit.stations:
        table, keys = _with_ample_capacity(scenario, name)
        settings |= {path(table, name, key): value for key, value in keys.items()}
    return settings


def _open_roads(scenario: PlannedScenario) -> Settings:
    settings: Settings = {path("substations", name, "trucks"): MAX_TRUCKS for name in scenario.substations}
    if scenario.roads.is_network:
        settings |= {"roads.headway": 0, "roads.bunching": False}
    for at, segment in segments_by_path(scenario).items():
        if segment.single_lane or segment.max_trucks:
            settings |= {f"{at}.single_lane": False, f"{at}.max_trucks": None}
    return settings


def _with_ample_capacity(scenario: PlannedScenario, name: str) -> tuple[str, Settings]:
    """The station's table, and its keys."""
    if dump := scenario.dumps.get(name):
        return "dumps", {"bays": min(AMPLE * dump.bays, MAX_TRUCKS), "rate": None, "blockage": None}
    if name in scenario.fuel_stations:
        return "fuel_stations", {"bays": min(AMPLE * scenario.fuel_stations[name].bays, MAX_TRUCKS)}
    if charger := scenario.chargers.get(name):
        more_bays: Settings = {"bays": min(AMPLE * charger.bays, MAX_TRUCKS)}
        return "chargers", more_bays | ({"power": AMPLE * charger.power, "spares": None} if charger.swap else {})
    shovel = scenario.shovels[name]
    keys: Settings = {"spot": scaled(shovel.spot, 1 / AMPLE), "wait": scaled(shovel.wait, 1 / AMPLE)}
    if shovel.dig_rate:
        keys["dig_rate"] = AMPLE * shovel.dig_rate
    elif shovel.pass_time:
        keys |= {"bucket": shovel.bucket, "pass_time": scaled(shovel.pass_time, 1 / AMPLE)}
    else:
        keys["load"] = {fleet: scaled(time, 1 / AMPLE) for fleet, time in shovel.load.items()}
    return "shovels", keys

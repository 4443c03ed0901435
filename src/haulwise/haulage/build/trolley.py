"""Which substation feeds each trolley line."""

from haulwise.haulage.build.passages import Road
from haulwise.haulage.build.units import look_up, numbered
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import Way


def substation_of(scenario: HaulageScenario, keys: Way, road: Road) -> int:
    """NOBODY if no line hangs over this direction. Lines that name none share a last one, which feeds every truck."""
    if keys.trolley and not road.profile:
        raise ValueError(f"{road.where} has a trolley line, so it needs a length. Add one.")
    if isinstance(keys.trolley, str):
        named = look_up(keys.trolley, numbered(scenario.substations), road.where, "substation")
    else:
        named = len(scenario.substations)
    return named if any(stretch.trolley for stretch in road.profile) else NOBODY


def trucks_fed(scenario: HaulageScenario) -> list[int]:
    """[substation]"""
    equipped = sum(fleet.count for fleet in scenario.fleets.values() if fleet.trolley_power)
    return [*(min(each.trucks, equipped) for each in scenario.substations.values()), equipped]

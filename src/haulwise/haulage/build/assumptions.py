"""Says what the library supplied, and which keys could have no effect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from haulwise.haulage.build.passages import Road
from haulwise.haulage.build.service import passes
from haulwise.haulage.scenario import HaulageScenario
from haulwise.wording import listed

MOST_NAMED = 4


def idle_keys(scenario: HaulageScenario, roads: Sequence[Road]) -> Iterator[str]:
    """`roads` are all the mine's, from its keys and its files."""
    wired = any(stretch.trolley for road in roads for stretch in road.profile)
    equipped = [f"the {name} fleet" for name, fleet in scenario.fleets.items() if fleet.trolley_power]
    if wired and not equipped:
        yield "The trolley lines are not used, since no fleet has a trolley power."
    if equipped and not wired:
        yield f"The trolley power of {listed(equipped)} is not used, since no road has a trolley line."
    for name, fleet in scenario.fleets.items():
        if fleet.fuel_factor > 1 and (fleet.battery or (wired and fleet.trolley_power)):
            yield (
                f"The fuel factor of the {name} fleet is {fleet.fuel_factor:g}, but it does not apply to electricity. "
                "If the roads cause the extra burn, and not the engines, divide the fleet's drive efficiency by it too."
            )
    if scenario.routes and any(len(position) == 3 for position in scenario.places.values()):
        yield "The heights of places are not used, since they are for road segments. Give a route its lift."
    if not any(None in road.times or any(road.predicted) for road in roads):
        for name, fleet in scenario.fleets.items():
            if fleet.has_physics:
                yield (
                    f"Every travel time is given, so the physics of the {name} fleet changes only its energy. "
                    "For it to set the times, give lengths in their place."
                )


def assumptions(scenario: HaulageScenario) -> Iterator[str]:
    alike = defaultdict(list)
    for name, shovel in scenario.shovels.items():
        if shovel.model:
            fleets = [fleet for fleet in scenario.fleets if fleet in (shovel.fleets or scenario.fleets)]
            counts = [
                f"{'a truck' if len(scenario.fleets) == 1 else f'the {fleet} fleet'} in "
                f"{passes(shovel, scenario.fleets[fleet].payload.mean)}"
                for fleet in fleets
            ]
            model = shovel.model.replace("-", " ")
            alike[f"a typical {model}, which loads {listed(counts)} passes of {shovel.bucket:g} t"].append(name)
    for description, names in alike.items():
        named = listed(names) if len(names) <= MOST_NAMED else f"{names[0]} and {len(names) - 1} other shovels"
        yield f"{named} is {description}." if len(names) == 1 else f"Each of {named} is {description}."

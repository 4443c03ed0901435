"""Says what the library supplied, and which keys could have no effect."""

from collections import defaultdict
from collections.abc import Iterator

from haulwise.haulage.build.service import passes
from haulwise.haulage.scenario import HaulageScenario
from haulwise.haulage.scenario.geography import Route, SegmentKeys
from haulwise.wording import listed

MOST_NAMED = 4


def assumptions(scenario: HaulageScenario) -> Iterator[str]:
    yield from _library_loaders(scenario)
    ways: list[SegmentKeys | Route] = [
        *scenario.roads.segments,
        *(each for row in scenario.routes.values() for each in row.values()),
    ]
    if scenario.roads.file:
        return
    wired = any(way.trolley or any(line.trolley for line in way.profile) for way in ways)
    if wired and not any(fleet.trolley_power for fleet in scenario.fleets.values()):
        yield "The trolley lines are not used, since no fleet has a trolley_power."
    if not any(way.follows_physics for way in ways):
        for name, fleet in scenario.fleets.items():
            if fleet.has_physics:
                yield (
                    f"Every travel time is given, so the physics of fleets.{name} changes only its energy. "
                    "For it to set the times, give lengths in their place."
                )


def _library_loaders(scenario: HaulageScenario) -> Iterator[str]:
    alike = defaultdict(list)
    for name, shovel in scenario.shovels.items():
        if shovel.model:
            fleets = [fleet for fleet in scenario.fleets if fleet in (shovel.fleets or scenario.fleets)]
            counts = [f"{passes(shovel, scenario.fleets[fleet].payload.mean)} for {fleet}" for fleet in fleets]
            alike[f"a typical {shovel.model}, with {shovel.bucket:g} t a pass (passes: {listed(counts)})"].append(name)
    for description, names in alike.items():
        named = listed(names) if len(names) <= MOST_NAMED else f"{names[0]} and {len(names) - 1} other shovels"
        yield f"{named} {'is' if len(names) == 1 else 'are each'} {description}."

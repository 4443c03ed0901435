"""The one map of a pit. `pit_map` gives a scenario as the data that the script at `SCRIPT` draws."""

from pathlib import Path
from typing import Any

from haulwise.haulage import slots
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.model.paper_mine import opening_places
from haulwise.haulage.results.pit_map.placing import is_to_scale, positions
from haulwise.haulage.results.pit_map.roads import road_plan
from haulwise.wording import some_of

SCRIPT = Path(__file__).with_name("pit_map.js")


def pit_map(scenario: BuiltScenario) -> dict[str, Any]:
    """Plain values, ready for JSON. A place is known by its number in the mine, which is its row of `points`."""
    layout, mine = scenario.layout, scenario.layout.mine
    plan = road_plan(scenario, positions(layout))
    kinds = ["shovel"] * len(mine.shovels) + ["dump"] * len(mine.dumps) + ["depot"] * len(mine.depots)
    stations = list(zip(mine.station_names, kinds, opening_places(mine).tolist(), strict=True))
    # A shovel may move on to other faces, and trucks may start from a park-up.
    in_use = dict.fromkeys([*mine.postings.place.tolist(), *layout.starts.tolist()])
    taken = {place for _, _, place in stations}
    others = [(mine.place_names[place], "place", place) for place in in_use if place not in taken]
    return {
        "points": [[round(x, 3), round(y, 3)] for x, y in plan.points],
        "roads": [road._asdict() for road in plan.roads],
        "stations": [{"name": name, "kind": kind, "place": place} for name, kind, place in stations + others],
        "to_scale": is_to_scale(layout),
        "note": " ".join(filter(None, [_placing_note(scenario), plan.note])),
        "phases": {slot.name: _phase(slot) for slot in slots.SLOTS},
    }


def _placing_note(scenario: BuiltScenario) -> str:
    layout = scenario.layout
    if not is_to_scale(layout):
        return "This is a sketch, since the scenario gives few or no positions."
    unplaced = [name for name in layout.mine.place_names if name not in layout.positions]
    return f"No position is known for {some_of(unplaced, 3)}, so the map guesses." if unplaced else ""


def _phase(slot: slots.Slot) -> dict[str, str | None]:
    """What a truck is doing, the word that leads to its station's name, and which of the map's colours it takes."""
    if slot.stage == slots.ON_THE_ROAD:
        return {"doing": slot.doing, "link": "to", "look": "loaded" if slot.loaded else "empty"}
    if slot.stage == slots.OFF_THE_ROUND:
        return {"doing": slot.doing, "link": None, "look": "queuing" if slot.counts_as == "queue" else "stopped"}
    return {"doing": slot.doing, "link": "at", "look": "queuing" if slot.stage == slots.IN_QUEUE else "served"}

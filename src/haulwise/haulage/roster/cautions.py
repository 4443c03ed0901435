"""Notes on what a roster changes that its writer may not have meant."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.scenario import HaulageScenario
from haulwise.wording import some_of


def switched_off(worked: dict[str, Any], horizon: float, roster: Path) -> Iterator[str]:
    """Listing one truck as working parks every other, which is easily done by mistake."""
    trucks = [truck for fleet in worked["fleets"].values() for truck in fleet["names"]]
    for noun, units in (("trucks", trucks), ("shovels", list(worked["shovels"]))):
        hours = [worked["hours"].get(unit, [[0, horizon]]) for unit in units]
        idle = sum(not windows for windows in hours)
        share = sum(min(end, horizon) - start for windows in hours for start, end in windows) / (horizon * len(units))
        if 2 * idle > len(units):
            yield (
                f"{roster.name} switches off {idle} of the {len(units)} {noun}: once any is listed as working, "
                "only those listed work. List the others too, or list only what is down."
            )
        elif share < 0.5:
            yield f"Under {roster.name} the {noun} are switched off for {1 - share:.0%} of the {horizon / 60:g} hours."
        elif idle and noun == "shovels":
            off = [unit for unit, windows in zip(units, hours, strict=True) if not windows]
            yield f"Under {roster.name} only the shovels listed work, which leaves out {some_of(off)}."


def standby_replaced(scenario: HaulageScenario, duties: Sequence[Duty], roster: Path) -> Iterator[str]:
    planned = {unit for stop in scenario.stops if stop.kind in ("off", "maintenance") for unit in stop.of or ()}
    planned |= scenario.hours.keys()
    timed = dict.fromkeys(duty.unit for duty in duties if duty.status == "works" and duty.timed)
    if units := [unit for unit in timed if unit in planned]:
        yield (
            f"The times in {roster.name} replace the usual hours, standby and planned maintenance of {some_of(units)}. "
            "That alone changes the tonnes, so compare with a roster of the same times, or leave the times blank."
        )


def lifts_are_whole(duties: Sequence[Duty]) -> Iterator[str]:
    """One lift for all of a shovel's dumps is often meant as a change."""
    if any(duty.lift is not None and not duty.dump for duty in duties):
        yield "A lift is the whole height from face to dump. To add to today's, head the column deeper instead."

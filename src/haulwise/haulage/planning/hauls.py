"""What a schedule's rows say of their hauls: how long they are, and what they carry."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.calendar import Document
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Movement, tonnes_of
from haulwise.haulage.planning.schedule.reading import Schedule
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.wording import percent

ANOTHER_KIND = 0.05  # the share by which distances must differ on the whole, to be thought of another kind


def check_hauls(schedule: Schedule, places: Places) -> list[str]:
    """Notes on those that a twin must estimate, or that differ from its own. Any other scenario must be told them."""
    scenario = places.scenario
    if scenario.roads.is_network:
        return []
    book, untimed = RouteBook(scenario), []
    compared: dict[tuple[str, str], tuple[float, float, float]] = {}  # tonnes, and km as first stated and as known
    for movement in (each for period in schedule.periods for each in period.movements):
        pair = movement.destination, places.face_of(movement.source)
        haul, route = book.known["full"].get(pair), f"{movement.source} to {movement.destination}"
        if movement.full_distance:
            if haul and (km := book.length(haul)):
                compared.setdefault(pair, (movement.tonnes, movement.full_distance / 1000, km))
        elif haul is None and scenario.calibration:
            untimed.append(movement)
        elif haul is None:
            raise schedule.error(movement.row, f"the mine has no route from {route}. Give its full_distance.")
        elif movement.lift and not haul.km:
            raise schedule.error(movement.row, f"a lift needs the length of {route}. Give its full_distance.")
    notes = []
    if untimed:
        largest = max(untimed, key=lambda each: each.tonnes)
        share = tonnes_of(untimed) / sum(period.tonnes for period in schedule.periods)
        notes.append(
            f"{percent(share)} of the tonnes are on hauls that the twin has not seen, such as {largest.source} to "
            f"{largest.destination} in row {largest.row}. With no full_distance, their times are estimates."
        )
    if compared and scenario.calibration:
        tonnes, stated, known = np.array(list(compared.values())).T
        if abs(longer := tonnes @ stated / (tonnes @ known) - 1) > ANOTHER_KIND:
            kind = "the export's own kind, which may be equivalent flat haul"
            if not scenario.calibration.full_by_distance:
                kind = "lengths along the road"
            notes.append(
                f"On hauls that the twin knows, the schedule's distances are {percent(longer, '+')} on its own, "
                f"and the schedule's are used. Check that they are {kind}."
            )
    return notes


def materials_by_dump(
    movements: Sequence[Movement], face: Document, scenario: PlannedScenario, places: Places
) -> dict[str, dict[str, float]]:
    """What goes to each dump. When a dump is down, its loads may go to another that takes the same material."""
    materials: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for movement in movements:
        dump = scenario.dumps.get(movement.destination)
        if movement.material:
            shares = {movement.material.casefold(): 1.0}
        elif scenario.calibration:
            shares = face["materials"].get(movement.destination) or {face["material"]: 1.0}
        else:
            own, accepted = places.material_of(movement.source), dump.accepts if dump else None
            shares = {accepted[0] if accepted and own not in accepted else own or movement.destination: 1.0}
        for material, share in shares.items():
            materials[movement.destination][material] += movement.tonnes * share / sum(shares.values())
    return materials

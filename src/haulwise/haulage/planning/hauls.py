"""What a period's rows say of their hauls: how long they are, and what they carry."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.calendar import Document
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Movement, tonnes_of
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.trips import Trip

SAME_LENGTH = 0.02  # as a share
SAME_LIFT = 3.0  # metres


def stated_routes(movements: Sequence[Movement], places: Places, book: RouteBook) -> Iterator[Duty]:
    """Rows that give one route different figures are averaged by their tonnes."""
    by_route: dict[tuple[str, str], list[Movement]] = defaultdict(list)
    for movement in movements:
        if movement.full_distance or movement.lift is not None:
            by_route[places.face_of(movement.source), movement.destination].append(movement)
    for (face, dump), rows in by_route.items():
        metres, lift = _mean(rows, "full_distance"), _mean(rows, "lift")
        if not _is_as_known(book.known["full"].get((dump, face)), metres, lift):
            yield Duty("", "route", 0, math.inf, face, dump, full_distance=metres, lift=lift)


def _mean(movements: Sequence[Movement], figure: str) -> float | None:
    given = [each for each in movements if getattr(each, figure) is not None]
    return sum(getattr(each, figure) * each.tonnes for each in given) / tonnes_of(given) if given else None


def _is_as_known(haul: Trip | None, metres: float | None, lift: float | None) -> bool:
    """A schedule that only repeats a haul's length and lift keeps the time that the scenario has for it."""
    if haul is None or not haul.km:
        return False
    as_long = metres is None or abs(metres / 1000 - haul.km) <= SAME_LENGTH * haul.km
    return as_long and (lift is None or abs(lift - haul.lift) <= SAME_LIFT)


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

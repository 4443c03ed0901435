"""A period's distances and lifts, as rows of a roster. Each haul has one length and lift, whoever digs it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from haulwise.haulage.physics.profile import RAMP
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Movement, tonnes_of
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.face_trips import FaceTrips
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.trips import Trip

WORTH_A_NOTE = 0.05  # minutes


def stated_routes(movements: Sequence[Movement], places: Places, book: RouteBook) -> tuple[list[Duty], list[str]]:
    """The rows, and notes on what came of them, largest face first.

    A new face that has no lift is as high as the shovel that digs most of it.
    """
    by_face: dict[str, list[Movement]] = defaultdict(list)
    for movement in movements:
        by_face[places.face_of(movement.source)].append(movement)
    duties: list[Duty] = []
    notes: list[str] = []
    for face, rows in sorted(by_face.items(), key=lambda each: -tonnes_of(each[1])):
        if stated := _stated(face, rows, book):
            trips = FaceTrips(book, face, places.face_of(_main_shovel(rows)), stated)
            for dump, duty in stated.items():
                haul = trips("full", dump)
                duties.append(duty._replace(lift=haul.lift) if haul.km else duty)
            are_known = all((dump, face) in book.known["full"] for dump in stated)
            notes += _changes(trips) if are_known else trips.assumed
    return duties, notes


def _main_shovel(movements: Sequence[Movement]) -> str:
    tonnes: dict[str, float] = defaultdict(float)
    for movement in movements:
        tonnes[movement.shovel or ""] += movement.tonnes
    # Shovels with even shares differ only by rounding, which must not pick another in each period.
    return max(sorted(tonnes), key=lambda shovel: round(tonnes[shovel] / tonnes_of(movements), 4))


def _stated(face: str, movements: Sequence[Movement], book: RouteBook) -> dict[str, Duty]:
    """By dump. Rows that give one haul different figures are averaged by their tonnes."""
    by_dump: dict[str, list[Movement]] = defaultdict(list)
    for movement in movements:
        if movement.full_distance or movement.lift is not None:
            by_dump[movement.destination].append(movement)
    return {
        dump: Duty(
            "",
            "route",
            0,
            math.inf,
            face,
            dump,
            tonnes_of(rows),
            full_distance=_mean(rows, "full_distance"),
            lift=_mean(rows, "lift"),
        )
        for dump, rows in by_dump.items()
        if (dump, face) in book.known["full"] or any(row.full_distance for row in rows)
    }


def _mean(movements: Sequence[Movement], figure: str) -> float | None:
    given = [each for each in movements if getattr(each, figure) is not None]
    return sum(getattr(each, figure) * each.tonnes for each in given) / tonnes_of(given) if given else None


def _changes(trips: FaceTrips) -> Iterator[str]:
    """Of a face whose hauls the scenario has. Those that are only repeated need no note."""
    for dump, duty in trips.stated.items():
        old, new = trips.book.known["full"][dump, trips.face], trips("full", dump)
        if abs(new.minutes - old.minutes) >= WORTH_A_NOTE:
            note = f"{trips.face} to {dump} takes {_described(new)}, against {_described(old)} today."
            if duty.full_distance is None:
                note += f" The change in lift is taken to be on a ramp of {RAMP:g} %."
            yield note


def _described(haul: Trip) -> str:
    road = f" ({haul.km:.1f} km, with a lift of {haul.lift:z,.0f} m)" if haul.km else ""
    return f"{haul.minutes:.1f} minutes loaded{road}"

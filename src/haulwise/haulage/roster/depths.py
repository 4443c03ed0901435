"""A roster's `deeper`: how far each face has gone down, and what the longer ramp adds to a trip."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from haulwise.haulage.physics.profile import RAMP, ramp_km
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.trips import STEEPEST_RAMP, RouteKeys, Trip
from haulwise.wording import some_of

Subject = tuple[str, str]  # a shovel or a face, with the other left empty
THE_PIT: Subject = ("", "")


class Depths:
    """A row is about its face, or else its shovel, or else the whole pit. It holds from its start until the next."""

    def __init__(self, duties: Iterable[Duty]) -> None:
        self.rows: dict[Subject, dict[float, float]] = defaultdict(dict)  # metres, by start
        for duty in duties:
            if duty.deeper is not None and not duty.gives_a_route:
                subject = ("", duty.face) if duty.face else (duty.unit, "")
                if self.rows[subject].setdefault(duty.start, duty.deeper) != duty.deeper:
                    raise ValueError(f"{''.join(subject) or 'the pit'} is given two depths at once. Keep one.")
        self.faces = [face for _, face in self.rows if face]

    def starts(self, shovel: str, face: str) -> set[float]:
        return {start for subject in (THE_PIT, (shovel, ""), ("", face)) for start in self.rows.get(subject, ())}

    def at(self, shovel: str, face: str, moment: float, rehandle: float) -> float:
        """Stockpiles do not go down with the pit, so its row counts only for the share that is not `rehandle`."""
        pit, own = self._latest(THE_PIT, moment), self._latest((shovel, ""), moment)
        return pit * (1 - rehandle) + own + self.of_face(face, moment)

    def of_face(self, face: str, moment: float) -> float:
        return self._latest(("", face), moment)

    def notes(self, has_rehandle: bool, downhill: Sequence[str]) -> Iterator[str]:
        """`downhill` are the shovels that are deeper, and whose main haul runs down to its dump."""
        if self.rows:
            yield f"Each 100 m deeper adds {ramp_km(100):g} km of ramp at {RAMP:g} % to a haul, and to its way back."
        if downhill:
            yield (
                f"The main haul of {some_of(downhill)} is downhill. Trucks are taken to climb the new ramp first. If a "
                "lower bench would shorten the road instead, as on a hillside, give its lift in place of deeper."
            )
        if THE_PIT in self.rows and has_rehandle:
            yield "Stockpiles do not go down with the pit. To deepen all of a shovel's loads, name it under unit."

    def _latest(self, subject: Subject, moment: float) -> float:
        rows = self.rows.get(subject, {})
        begun = [start for start in rows if start <= moment]
        return rows[max(begun)] if begun else 0.0


def deepened(book: RouteBook, way: str, trip: Trip, metres: float, surface: RouteKeys) -> Trip:
    """The trip once its face is `metres` lower, or higher if they are negative."""
    if not metres:
        return trip
    if trip.km is None:
        ramp = book.ramp_minutes(way, abs(metres), surface)
        return Trip(trip.minutes + ramp if metres > 0 else max(trip.minutes - ramp, trip.minutes / 4))
    lift = trip.lift + metres
    if metres > 0 > trip.lift:  # trucks climb the new ramp first, and still have all the old road to go down
        return Trip(trip.minutes + book.ramp_minutes(way, metres, surface), trip.km + ramp_km(metres), lift)
    km = max(trip.km + ramp_km(lift) - ramp_km(trip.lift), abs(lift) / STEEPEST_RAMP, trip.km / 10)
    return Trip(book.changed(way, trip.minutes, (trip.km, trip.lift), (km, lift), surface), km, lift)

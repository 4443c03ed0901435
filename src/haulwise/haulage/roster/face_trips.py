"""The one rule by which a roster's distances and lifts become the trips to and from a face.

A haul that the roster gives takes as long as its length and lift say. If that changes one of the face's hauls, or the
face is new, then the shovel has moved along its road. Its other trips are then its usual ones, changed by as much. The
face's name has no say in that, so a deepening costs the same whatever it is called.
"""

from collections.abc import Mapping

from haulwise.haulage.physics.profile import RAMP
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.trips import WAYS, Trip, mean_trip, within_reach


class FaceTrips:
    """`home` is where the scenario has the shovel, and `stated` is the roster's row for each dump that has one."""

    def __init__(self, book: RouteBook, face: str, home: str, stated: Mapping[str, Duty]) -> None:
        self.book, self.face, self.home, self.stated = book, face, home, stated
        self.assumed: list[str] = []
        hauls = [dump for dump, duty in stated.items() if duty.full_distance or duty.lift is not None]
        changed = any((dump, face) in book.known["full"] for dump in hauls)
        self.moved = changed or face not in book.faces
        self.given: dict[str, dict[str, Trip]] = {way: {} for way in WAYS}
        for dump, duty in stated.items():
            self._add(dump, duty)
        self.changes = {way: self._change(way) for way in WAYS}
        if self.changes["empty"] and len(self.given["empty"]) < len(book.scenario.dumps):
            more = self.changes["empty"].minutes
            self.assumed.append(f"Trips to {face} from other dumps are taken to change by {more:+.1f} minutes.")

    def __call__(self, way: str, dump: str) -> Trip:
        if dump in self.given[way]:
            return self.given[way][dump]
        usual = self.book.trip(way, dump, self.home if self.moved else self.face)
        if (change := self.changes[way]) is None:
            return usual
        # However far the shovel has moved, no dump is taken to be much nearer than those that the roster gives.
        nearest = min(self.given[way].values(), key=lambda trip: trip.minutes)
        minutes = max(usual.minutes + change.minutes, min(usual.minutes, nearest.minutes / 2))
        if usual.km is None or change.km is None:
            return Trip(minutes)
        km = max(usual.km + change.km, min(usual.km, (nearest.km or 0) / 2))
        return Trip(minutes, km, within_reach(usual.lift + change.lift, km))

    def _add(self, dump: str, duty: Duty) -> None:
        book, like, assumed = self.book, self.book.surface(dump, self.home), []
        km = duty.full_distance / 1000 if duty.full_distance else None
        back_km = duty.empty_distance / 1000 if duty.empty_distance else None
        if (lift := duty.lift) is None:
            lift = within_reach(self._usual_lift(dump), km or back_km or 0)
            if km and (lift or book.pace.has_physics):
                assumed.append(f"Its lift is taken as {lift:,.0f} m.")
        elif km is None:
            km = self._length_with(lift, dump)
            assumed.append(f"Its length is taken as {km:.1f} km, with the change in lift on a ramp of {RAMP:g} %.")
        if back_km:
            self.given["empty"][dump] = book.new_trip("empty", dump, back_km, within_reach(lift, back_km), like)
        if km is None:
            return
        haul = self.given["full"][dump] = book.new_trip("full", dump, km, lift, like)
        if dump not in book.scenario.dumps:
            assumed.append(f"The scenario has no dump {dump}, so it is taken to be new.")
        if lift and haul.km is None:
            assumed.append("This twin was fitted without heights, so it climbs as a typical truck of its size would.")
        if back_km is None and (self.moved or (dump, self.face) not in book.known["empty"]):
            back = self.given["empty"][dump] = self._way_back(dump, km, lift)
            assumed.append(f"The way back is taken to follow the haul, in {back.minutes:.1f} minutes.")
        self.assumed.append(" ".join([f"{self.face} to {dump} takes {haul.minutes:.1f} minutes loaded.", *assumed]))

    def _usual_lift(self, dump: str) -> float:
        """The face's own, or else the shovel's. A new dump is as high as the first that the shovel feeds."""
        feeds = [each for each, face in self.book.known["full"] if face == self.home]
        if shovel := self.book.scenario.shovels.get(self.home):
            feeds.sort(key=lambda each: -shovel.dumps.get(each, 0))
        lifts = (self.book.lift(each, face) for each in (dump, *feeds) for face in (self.face, self.home))
        return next((lift for lift in lifts if lift is not None), 0.0)

    def _length_with(self, lift: float, dump: str) -> float:
        hauls = (self.book.known["full"].get((dump, face)) for face in (self.home, self.face))
        usual = next((haul for haul in hauls if haul and haul.km), None)
        if usual is None or usual.km is None:
            raise ValueError(f"the scenario has no length for {self.face} to {dump}. Give its full_distance too.")
        ramp_km, usual_ramp_km = (abs(metres) / (10 * RAMP) for metres in (lift, usual.lift))
        return max(usual.km + ramp_km - usual_ramp_km, ramp_km, 0.02)

    def _way_back(self, dump: str, km: float, lift: float) -> Trip:
        """The shovel's usual one, grown in step with the haul. Failing that, it is the haul's own road."""
        book, like = self.book, self.book.surface(dump, self.home)
        back = book.new_trip("empty", dump, km, lift, like)
        usual, haul = (book.known[way].get((dump, self.home)) for way in WAYS)
        if not (self.moved and usual and haul and (haul_km := book.length(haul))):
            return back
        growth = back.minutes / book.new_trip("empty", dump, haul_km, haul.lift, like).minutes
        return Trip(usual.minutes * growth, back.km and (usual.km or haul_km) * km / haul_km, back.lift)

    def _change(self, way: str) -> Trip | None:
        """How the trips that the roster gives differ from the shovel's usual ones, on average."""
        changes = []
        for dump, new in self.given[way].items():
            if self.moved and dump in self.book.scenario.dumps:
                old = self.book.trip(way, dump, self.home)
                km = None if new.km is None or old.km is None else new.km - old.km
                changes.append(
                    (Trip(new.minutes - old.minutes, km, new.lift - old.lift), self.stated[dump].share or 1.0)
                )
        return mean_trip(changes) if changes else None

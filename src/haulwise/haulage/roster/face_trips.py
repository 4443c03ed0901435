"""The one rule by which a roster's distances and lifts become the trips to and from a face.

A haul that the roster gives takes its usual time, plus what the physics adds for the change in length and lift. If that
changes one of the face's hauls, or the face is new, then the shovel has moved along its road. Its other trips are then
its usual ones, changed by as much. So a deepening costs the same whatever the face is called.
"""

from collections.abc import Mapping

from haulwise.haulage.physics.profile import RAMP, ramp_km
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.trips import WAYS, Trip, mean_trip, within_reach


class FaceTrips:
    """`home` is where the scenario has the shovel, and `stated` is the roster's row for each dump that has one."""

    def __init__(self, book: RouteBook, face: str, home: str, stated: Mapping[str, Duty]) -> None:
        self.book, self.face, self.home, self.stated = book, face, home, stated
        self.before = face if face in book.faces else home  # whose trips are the usual ones
        self.assumed: list[str] = []
        hauls = [dump for dump, row in stated.items() if row.full_distance or row.lift is not None or row.deeper]
        changed = any((dump, face) in book.known["full"] for dump in hauls)
        self.moved = changed or face not in book.faces
        self.given: dict[str, dict[str, Trip]] = {way: {} for way in WAYS}
        for dump, duty in stated.items():
            self._add(dump, duty)
        self.changes = {way: self._change(way) for way in WAYS}
        more = self.changes["empty"].minutes if self.changes["empty"] else 0.0
        if round(more, 1) and len(self.given["empty"]) < len(book.scenario.dumps):
            self.assumed.append(f"Trips to {face} from other dumps are taken to change by {more:+.1f} minutes.")

    def __call__(self, way: str, dump: str) -> Trip:
        if dump in self.given[way]:
            return self.given[way][dump]
        usual = self.book.trip(way, dump, self.before)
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
        book, assumed = self.book, []
        km = duty.full_distance / 1000 if duty.full_distance else None
        back_km = duty.empty_distance / 1000 if duty.empty_distance else None
        lift = duty.lift if duty.deeper is None else self._usual_lift(dump) + duty.deeper
        if lift is not None and (usual := book.known["full"].get((dump, self.before))) and usual.km:
            was = "was" if self.before == self.face else f"that from {self.before} is"
            assumed.append(f"Its lift is {lift:,.0f} m, and {was} {usual.lift:,.0f} m.")
        if lift is None:
            lift = within_reach(self._usual_lift(dump), km or back_km or 0)
            if km and (lift or book.pace.has_physics):
                assumed.append(f"Its lift is taken as {lift:,.0f} m.")
        elif km is None:
            km = self._length_with(lift, dump)
            assumed.append(f"Its length is taken as {km:.1f} km, with the change in lift on a ramp of {RAMP:g} %.")
        if back_km:
            self.given["empty"][dump] = self._over("empty", dump, back_km, within_reach(lift, back_km))
        if km is None:
            return
        haul = self.given["full"][dump] = self._over("full", dump, km, lift)
        if dump not in book.scenario.dumps:
            assumed.append(f"The scenario has no dump {dump}, so it is taken to be new.")
        if lift and haul.km is None:
            assumed.append("This twin was fitted without heights, so it climbs as a typical truck of its size would.")
        if back_km is None and (self.moved or (dump, self.face) not in book.known["empty"]):
            back = self.given["empty"][dump] = self._way_back(dump, km, lift)
            minutes = f"{back.minutes:.1f} minutes{self._against('empty', dump)}"
            assumed.append(f"The way back is taken to follow the haul, in {minutes}.")
        takes = f"{self.face} to {dump} takes {haul.minutes:.1f} minutes loaded{self._against('full', dump)}."
        self.assumed.append(" ".join([takes, *assumed]))

    def _against(self, way: str, dump: str) -> str:
        usual = self.book.known[way].get((dump, self.face))
        return f", against {usual.minutes:.1f}" if usual else ""

    def _over(self, way: str, dump: str, km: float, lift: float) -> Trip:
        """A route that is new, and is no one shovel's, has no usual time to start from."""
        book, like = self.book, self.book.surface(dump, self.home)
        trip, usual = book.new_trip(way, dump, km, lift, like), book.known[way].get((dump, self.before))
        if usual and usual.km and (self.before == self.face or self.stated[dump].unit):
            return trip._replace(minutes=book.changed(way, usual.minutes, (usual.km, usual.lift), (km, lift), like))
        return trip

    def _usual_lift(self, dump: str) -> float:
        """The face's own, or else the shovel's. A new dump is as high as the first that the shovel feeds."""
        if (haul := self.book.known["full"].get((dump, self.face))) and haul.km and self.moved:
            return haul.lift
        feeds = [each for each, face in self.book.known["full"] if face == self.home]
        if shovel := self.book.scenario.shovels.get(self.home):
            feeds.sort(key=lambda each: -shovel.dumps.get(each, 0))
        lifts = (self.book.lift(each, face) for each in (dump, *feeds) for face in (self.face, self.home))
        return next((lift for lift in lifts if lift is not None), 0.0)

    def _length_with(self, lift: float, dump: str) -> float:
        hauls = (self.book.known["full"].get((dump, face)) for face in (self.face, self.home))
        usual = next((haul for haul in hauls if haul and haul.km), None)
        if usual is None or usual.km is None:
            raise ValueError(f"the scenario has no length for {self.face} to {dump}. Give its full_distance too.")
        steepest = max(10 * RAMP, abs(usual.lift) / usual.km)  # metres a km
        return max(usual.km + ramp_km(lift) - ramp_km(usual.lift), abs(lift) / steepest, 0.02)

    def _way_back(self, dump: str, km: float, lift: float) -> Trip:
        """The shovel's usual one, plus what the change in the haul's road adds. Failing that, it is that road."""
        book, like = self.book, self.book.surface(dump, self.home)
        back = book.new_trip("empty", dump, km, lift, like)
        haul = book.known["full"].get((dump, self.before))
        if not (self.moved and haul and (haul_km := book.length(haul))):
            return back
        usual = book.trip("empty", dump, self.before)
        minutes = book.changed("empty", usual.minutes, (haul_km, haul.lift), (km, lift), like)
        usual_km = usual.km or haul_km
        return Trip(minutes, back.km and max(usual_km + km - haul_km, min(usual_km, km) / 2), back.lift)

    def _change(self, way: str) -> Trip | None:
        """How the trips that the roster gives differ from the shovel's usual ones, on average."""
        changes = []
        for dump, new in self.given[way].items():
            if self.moved and dump in self.book.scenario.dumps:
                old = self.book.trip(way, dump, self.before)
                km = None if new.km is None or old.km is None else new.km - old.km
                changes.append(
                    (Trip(new.minutes - old.minutes, km, new.lift - old.lift), self.stated[dump].share or 1.0)
                )
        return mean_trip(changes) if changes else None

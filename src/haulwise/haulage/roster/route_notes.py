"""Tells the writer of a roster what its distances, lifts and depths did, and which of them did nothing."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from haulwise.haulage.roster.depths import Depths
from haulwise.haulage.roster.dug_faces import DugFaces
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.face_trips import FaceTrips
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.haulage.roster.route_guesses import Pair
from haulwise.haulage.roster.trips import Trip
from haulwise.wording import some_of

MOST_NOTES = 6


class RouteNotes:
    def __init__(self, book: RouteBook, depths: Depths, dug: DugFaces) -> None:
        self.book, self.depths, self.dug = book, depths, dug
        self._driven: set[Pair] = set()
        self._main_hauls: list[str] = []
        self._downhill: list[str] = []  # shovels

    def drives(self, hauls: Collection[Pair]) -> None:
        self._driven.update(hauls)
        for dump, face in hauls:
            self._driven.update((dump, each) for each in self.dug.of(face) if self.dug.share(face, each, "full", dump))

    def main_haul(self, shovel: str, dump: str, usual: Sequence[Trip], new: Sequence[Trip], deeper: float) -> None:
        """The trips are the way back and the haul."""
        if deeper > 0 > usual[1].lift and shovel not in self._downhill:
            self._downhill.append(shovel)
        back, haul, usual_back, usual_haul = (f"{trip.minutes:.1f}" for trip in (*new, *usual))
        if (back, haul) != (usual_back, usual_haul):
            self._main_hauls.append(
                f"The main haul of {shovel}, to {dump}, takes {haul} minutes loaded and {back} back, "
                f"against {usual_haul} and {usual_back}."
            )

    def notes(self, faces: Sequence[FaceTrips], stated: Sequence[Duty]) -> list[str]:
        # One of each face comes first, so that a long roster's few notes are not all about one shovel.
        in_turn = zip_longest(*(face.assumed for face in faces))
        notes = list(dict.fromkeys([*(note for turn in in_turn for note in turn if note), *self._main_hauls]))
        if len(notes) > MOST_NOTES + 1:
            notes[MOST_NOTES:] = ["The roster's other distances and lifts are treated in the same way."]
        scenario = self.book.scenario
        has_rehandle = any(ore.rehandle for ore in (*scenario.shovels.values(), *scenario.faces.values()))
        about_depths = self.depths.notes(has_rehandle, self._downhill)
        return [*self._undriven(faces, stated), *self.dug.notes(), *about_depths, *notes]

    def _undriven(self, faces: Sequence[FaceTrips], stated: Sequence[Duty]) -> Iterator[str]:
        dug = {face for _, face in self._driven}
        changed = {each.face for each in faces if each.moved or each.given["empty"]}
        rows = [row for row in stated if row.status == "route" and row.face not in changed]
        routes = {f"{row.face} to {row.dump}": row.face for row in rows if (row.dump, row.face) not in self._driven}
        routes |= {f"from {face}": face for face in self.depths.faces if face not in dug}
        if routes:
            note = f"Nobody drives {some_of(list(routes))}, so that changes nothing."
            if not self.dug.recorded and self.book.faces.intersection(routes.values()) - dug:
                yield f"{note} This twin does not record who dug each face, so name the shovel under unit."
            else:
                yield f"{note} Check the names, or put a shovel there in a works row."

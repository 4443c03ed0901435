"""A twin has each shovel at the average of the faces that it dug. This says how much of that average each face is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.roster.route_book import RouteBook


class DugFaces:
    def __init__(self, book: RouteBook, duties: Sequence[Duty]) -> None:
        self.loads = dict(book.fit.dug) if book.fit else {}  # by shovel, face and dump
        self.recorded = bool(self.loads) or not book.fit
        self.assumed: dict[str, list[str]] = {}  # the faces of each shovel, where only a roster's rows name them
        if not self.recorded:
            shovels, any_dump = book.scenario.shovels, dict.fromkeys(book.scenario.dumps, 1.0)
            posted = {duty.face for duty in duties if duty.status == "works"}
            faces = book.faces - shovels.keys() - posted
            for duty in duties:
                if duty.status == "route" and duty.unit in shovels and duty.face in faces:
                    self.loads.setdefault(duty.unit, {})[duty.face or ""] = shovels[duty.unit].dumps or any_dump
            self.assumed = {shovel: list(faces) for shovel, faces in self.loads.items()}

    def of(self, shovel: str) -> list[str]:
        return [face for face in self.loads.get(shovel, ()) if face != shovel]

    def share(self, shovel: str, face: str, way: str, dump: str) -> float:
        """Of the shovel's hauls to the dump, or of all the trips that come to it."""
        faces = self.loads[shovel]
        loads = Counter({name: dumps.get(dump, 0) for name, dumps in faces.items()})
        if way == "empty" or not loads.total():
            loads = Counter({name: sum(dumps.values()) for name, dumps in faces.items()})
        return loads[face] / (loads.total() or 1)

    def notes(self) -> Iterator[str]:
        for shovel, faces in self.assumed.items():
            yield (
                f"This twin does not record who dug each face, so {shovel} is taken to dig only {' and '.join(faces)}, "
                "and no other shovel changes. Calibrate again to have the export's shares."
            )

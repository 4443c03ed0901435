"""Shares a period's tonnes among the shovels, where the schedule does not."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.model.paper_mine import opening_faces
from haulwise.haulage.optimise.supply import supply_over_run
from haulwise.haulage.planning.calendar import trucks_rostered
from haulwise.haulage.planning.places import Places
from haulwise.haulage.planning.schedule.periods import Movement, Period, tonnes_of
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.programme import Programme

# A tonne costs more the further its shovel is past its usual share, and far more as it nears its capacity.
OF_ITS_SHARE = np.array([0, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5, 10])
OF_CAPACITY, CROWDING = np.array([0, 0.6, 0.7, 0.8, 0.9, 1]), np.array([0, 50, 100, 200, 400, 800])
# For a tonne of a twin's face that its own shovels do not dig. It is above any cost of a share and below any of
# crowding, so others help only when those are busy. The nearest help first.
ANOTHERS, A_MINUTE_AWAY, FAR_AWAY = 15, 5, 25
UNLIKE = 0.5  # for a tonne that goes to other dumps than the shovel's usually do
MUCH = 0.25  # of the loads of the shovel that dug most of a face. One that dug less does not count as its own
NEGLIGIBLE = 1e-6  # of a source's tonnes


class Sharing:
    """A source keeps to its own shovels if it has any, and a twin's face goes first to those that dug it.

    The rest go where they even out the shovels' work.
    """

    def __init__(self, scenario: BuiltScenario, places: Places) -> None:
        mine, self.places = scenario.layout.mine, places
        self.shovels, self.dumps = list(mine.shovel_names), list(mine.dump_names)
        service = mine.service[:, mine.shovels]
        trucks = np.isfinite(service) * (mine.fleets.count[:, None] + 1e-3)
        flat_out = 60 * (trucks * mine.fleets.payload[:, None] / service).sum(axis=0) / trucks.sum(axis=0).clip(1e-9)
        working = np.zeros(len(self.shovels))  # the share of the time
        for dig in supply_over_run(scenario).digs:
            working[dig.shovel] += dig.share
        # In t/h. A twin's shovel stands only because it was not needed, so it could work throughout.
        self.capacity = flat_out * np.minimum(1.0 if scenario.calibration else working, trucks_rostered(scenario))
        usual = mine.stations.share[mine.shovels] * working if scenario.calibration else self.capacity
        self.usual_share = usual / max(usual.sum(), 1e-9)
        self.usual_dumps = mine.dump_shares[opening_faces(mine)][:, mine.dumps]  # [shovel, dump]
        self.book = RouteBook(scenario) if scenario.calibration else None

    def with_shovels(self, period: Period) -> Period:
        stated = [each for each in period.movements if each.shovel]
        by_source: dict[str, list[Movement]] = defaultdict(list)
        for movement in period.movements:
            if not movement.shovel:
                by_source[movement.source].append(movement)
        if not by_source:
            return period
        shared = [
            movement._replace(shovel=shovel, tonnes=movement.tonnes * share)
            for movements, shares in zip(by_source.values(), self._shares(period, stated, by_source), strict=True)
            for shovel, share in zip(self.shovels, shares.tolist(), strict=True)
            if share > NEGLIGIBLE
            for movement in movements
        ]
        return period._replace(movements=[*stated, *shared])

    def _shares(self, period: Period, stated: Sequence[Movement], by_source: dict[str, list[Movement]]) -> np.ndarray:
        """[source, shovel]. The programme counts in shares of the period's tonnes."""
        programme, total, shovels = Programme(), period.tonnes, np.arange(len(self.shovels))
        wanted = np.array([tonnes_of(movements) for movements in by_source.values()])
        allowed = np.array([np.isin(self.shovels, self.places.diggers.get(name, self.shovels)) for name in by_source])
        unlike = np.array([self._unlike(movements) for movements in by_source.values()])
        unsuited = UNLIKE * unlike + np.array([self._away_from(source) for source in by_source])
        dug = programme.columns(allowed.shape, -unsuited * wanted[:, None] / total, most=allowed.astype(float))
        programme.rows(len(wanted), (np.arange(len(wanted))[:, None], dug, 1.0), low=1, high=1)
        taken = np.zeros(len(shovels))
        for movement in stated:
            taken[self.shovels.index(movement.shovel or "")] += movement.tonnes / total
        capacity = self.capacity * period.hours / total
        for sizes, steps, costs in ((self.usual_share, OF_ITS_SHARE, OF_ITS_SHARE), (capacity, OF_CAPACITY, CROWDING)):
            widths = np.column_stack([np.outer(sizes, np.diff(steps)), np.full(len(shovels), np.inf)])
            pieces = programme.columns(widths.shape, -costs, most=widths)
            work = shovels, dug, -wanted[:, None] / total
            programme.rows(len(shovels), (shovels[:, None], pieces, 1.0), work, low=taken)
        return programme.solve().values[dug]

    def _away_from(self, face: str) -> np.ndarray:
        """[shovel]: the cost of a tonne of a twin's face. If it has no digger on record, the nearest stands in."""
        book = self.book
        if book is None or book.fit is None or face not in book.faces or face in self.places.diggers:
            return np.zeros(len(self.shovels))
        minutes = np.array([_minutes_apart(book, face, self.places.face_of(shovel)) for shovel in self.shovels])
        loads = np.array([sum(book.fit.dug.get(shovel, {}).get(face, {}).values()) for shovel in self.shovels])
        own = loads >= MUCH * loads.max() if loads.any() else minutes == minutes.min()
        return np.where(own, 0.0, ANOTHERS + np.minimum(A_MINUTE_AWAY * minutes, FAR_AWAY))

    def _unlike(self, movements: Sequence[Movement]) -> np.ndarray:
        """[shovel]: the share of a source's tonnes that goes elsewhere than the shovel's usual loads."""
        tonnes = np.array([sum(each.tonnes for each in movements if each.destination == dump) for dump in self.dumps])
        return 1 - np.minimum(self.usual_dumps, tonnes / tonnes_of(movements)).sum(axis=1)


def _minutes_apart(book: RouteBook, face: str, other: str) -> float:
    """How much the trips of two places differ, on average. A twin keeps no positions of faces."""
    gaps = [
        abs(trips[dump, face].minutes - trips[dump, other].minutes)
        for trips in book.known.values()
        for dump in book.scenario.dumps
        if (dump, face) in trips and (dump, other) in trips
    ]
    return sum(gaps) / len(gaps) if gaps else np.inf

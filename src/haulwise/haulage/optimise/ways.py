"""Lists every way that a truck can go, loaded or empty, with what the mine has to work with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from haulwise.haulage.model.paper_mine import PaperMine, opening_places, parts_of
from haulwise.haulage.optimise.road_limits import RoadLimits


class Dig(NamedTuple):
    shovel: int
    face: int
    share: float  # of the time, that the shovel works this face


@dataclass(frozen=True)
class Supply:
    """What there is to work with."""

    digs: Sequence[Dig]
    open: np.ndarray  # [station]: the share of the time that a dump takes trucks
    steady: np.ndarray  # [station]: the least part of its share of a face's loads that a dump gets, despite its stops
    trucks: np.ndarray  # [fleet]: on hand on average
    travel: np.ndarray  # [travel class, from, to], with expected stops
    service: np.ndarray  # [fleet, station]
    delays: np.ndarray  # [fleet]: minutes a load
    roads: RoadLimits | None = None


class Ways:
    """A way is a fleet's trip between a source and a dump.

    A source is a dig, or one of its materials if it has several. The arrays are by way, except `source_digs` and
    `source_faces`.
    """

    def __init__(self, mine: PaperMine, supply: Supply) -> None:
        sources = [(number, part) for number, dig in enumerate(supply.digs) for part in parts_of(mine, dig.face)]
        self.source_digs, self.source_faces = np.array(sources, int).reshape(-1, 2).T
        dig_shovels = np.array([dig.shovel for dig in supply.digs], int)
        open_dumps = np.array([dump for dump in mine.dumps if supply.open[dump]], int)

        shape = mine.travel_class_count, len(sources), len(open_dumps)
        travel_class, source, which_dump = np.indices(shape).reshape(3, -1)
        fleet, loaded = np.divmod(travel_class, 2)
        full, dump = loaded.astype(bool), open_dumps[which_dump]
        dig, face = self.source_digs[source], self.source_faces[source]
        shovel = dig_shovels[dig]
        face_place, dump_place = mine.faces.place[face], opening_places(mine)[dump]
        start, end = np.where(full, face_place, dump_place), np.where(full, dump_place, face_place)
        stay = np.where(full, supply.service[fleet, dump], supply.service[fleet, shovel] + supply.delays[fleet])
        minutes = supply.travel[travel_class, start, end] + stay

        # An empty truck goes to a dig and not to one of its materials, so only the dig's first source has empty ways.
        is_first_source = np.diff(self.source_digs, prepend=-1) > 0
        allowed = np.where(full, mine.may_dump[face, dump], is_first_source[source])
        kept = allowed & np.isfinite(minutes + supply.service[fleet, shovel])
        self.fleet, self.full, self.travel_class = fleet[kept], full[kept], travel_class[kept]
        self.source, self.dig, self.face = source[kept], dig[kept], face[kept]
        self.shovel, self.dump = shovel[kept], dump[kept]
        self.start, self.end = start[kept], end[kept]
        self.minutes = minutes[kept]  # of driving, and of staying at its end
        self.tonnes = np.where(self.full, mine.fleets.payload[self.fleet], 0.0)

    def __len__(self) -> int:
        return len(self.minutes)

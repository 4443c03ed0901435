"""A plan is a mix of tonnes. Each of its lines is a shovel, a dump or a material."""

import math
from dataclasses import dataclass

import numpy as np

from haulwise.haulage.model.paper_mine import PaperMine

TOLERANCE = 1.5  # percent of the tonnes that may be misplaced by a dispatcher that keeps to the plan
LINE_KINDS = SHOVEL_LINE, DUMP_LINE, MATERIAL_LINE = range(3)


@dataclass(frozen=True)
class MinePlan:
    names: list[str]
    lines: np.ndarray  # the number of a station, or of a material counted on from the last station
    kinds: np.ndarray
    tonnes: np.ndarray  # after the warm-up
    stated: bool  # by targets, whose tonnes are then the least that will do; otherwise only the mix matters
    most: float = math.inf  # times its tonnes. It is finite where shovels with no target can take up the spare trucks

    def scale(self, delivered: np.ndarray, untargeted: np.ndarray | float) -> np.ndarray:
        """The share of its tonnes that each line should have had, given what was moved. Lines are the last axis."""
        attained = delivered.sum(axis=-1) / self.tonnes.sum()
        # Work outside the plan is in order only once the plan is met.
        return np.clip(attained, np.minimum(1.0, attained + untargeted / self.tonnes.sum()), self.most)

    def misplaced(self, gaps: np.ndarray) -> np.ndarray:
        """The tonnes that would have to change shovel, dump or material to close these gaps: the most of the three."""
        kinds = self.kinds[:, None] == LINE_KINDS
        return np.maximum(gaps.clip(min=0) @ kinds, -gaps.clip(max=0) @ kinds).max(axis=-1)


def plan_from(mine: PaperMine, tonnes: np.ndarray, stated: bool) -> MinePlan:
    """`tonnes` is by station and then by material, and 0 where the plan has no line."""
    lines, names = np.flatnonzero(tonnes), [*mine.station_names, *mine.material_names]
    kinds = np.full(len(names), MATERIAL_LINE)
    kinds[mine.shovels], kinds[mine.dumps] = SHOVEL_LINE, DUMP_LINE
    return MinePlan([names[line] for line in lines], lines, kinds[lines], tonnes[lines], stated)


def has_free_shovels(mine: PaperMine) -> bool:
    """Whether the mine has targets, and trucks can be sent to a place whose loads count towards none."""
    targeted = (mine.untargeted != mine.may_dump).any(axis=1)
    return bool(np.setdiff1d(mine.faces.place, mine.faces.place[targeted]).size)

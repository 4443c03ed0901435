"""When a unit is free to work, from the planned stops of the mine on paper."""

import numpy as np

from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.spans import gaps


def stops_from(mine: PaperMine, first: int) -> np.ndarray:
    stops = np.asarray(mine.stops)[first:]
    return stops[: np.isinf(stops["start"]).argmax()]


def spans_of(stops: np.ndarray, overrun: float) -> np.ndarray:
    """[stop, 2]: starts and ends, less the work that runs on into each."""
    late = np.where(stops["start"] > 0, np.minimum(stops["start"] + overrun, stops["end"]), 0)
    return np.column_stack([late, stops["end"]])


def spells_between(mine: PaperMine, spans: np.ndarray) -> np.ndarray:
    """[spell, 2]: the parts of the counted time that lie in none of the spans."""
    return gaps(spans, mine.warm_up, mine.horizon)


def working_spells(mine: PaperMine, first_stop: int, overrun: float) -> np.ndarray:
    return spells_between(mine, spans_of(stops_from(mine, first_stop), overrun))

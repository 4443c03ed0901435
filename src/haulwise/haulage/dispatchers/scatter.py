"""How much a mine's trips vary, which sets how far a projected arrival can be trusted."""

import numpy as np

from haulwise.haulage.layout import Layout
from haulwise.haulage.trips import typical_cycle


def arrival_scatter(layout: Layout) -> float:
    """The variance of a trip to a shovel, in square minutes for each minute of driving."""
    model, mine = layout.model, layout.mine
    trip = max(typical_cycle(mine) / 3, 0.1)
    squares = (model.shapes.strata.astype(float) ** 2).mean(axis=1)  # of each distribution, whose mean is 1
    pace = np.median(squares[model.segments.shapes[:, 0]]) - 1
    chance, delays = model.fleets.enroute_chance, np.asarray(model.fleets)["enroute"]
    on_the_way = chance * delays["mean"] ** 2 * (squares[delays["shape"]] - chance)
    return float(max(pace, 0) * trip + np.average(on_the_way, weights=mine.fleets.count) / trip)

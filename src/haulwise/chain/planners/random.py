"""Random flows, cut back until they are feasible."""

import numpy as np

from haulwise.chain.engine.trimming import Scratch, cut_back, scratch_for
from haulwise.chain.model import Chain, State
from haulwise.chain.planners.base import Planner
from haulwise.kernel import Floats, Ints, entry, rare
from haulwise.kernel.streams import uniform


@rare
def random_day(chain: Chain, state: State, flows: Floats, scratch: Scratch, streams: Ints) -> None:
    """Every route to a buyer and half of the others are used, each for a random part of what it could move."""
    for route in range(len(flows)):
        share, source = uniform(streams, 0), chain.route_source[route]
        if chain.route_parcel[route] < 0:
            share = max(0.0, 2 * share - 1)
        flows[route] = share * (chain.usual_cap[source] if source >= chain.first_process else scratch.sizes[route])
    cut_back(chain, state, flows, scratch)


@entry
def _draw(chain: Chain, state: State, flows: Floats, scratch: Scratch, streams: Ints) -> None:
    random_day(chain, state, flows, scratch, streams)


class Random(Planner):
    def decide(self, state: State) -> Floats:
        flows = np.zeros(len(self.chain.route_source))
        _draw(self.chain, state, flows, scratch_for(self.chain), self.rng.integers(2**63, size=1, dtype=np.int64))
        return flows

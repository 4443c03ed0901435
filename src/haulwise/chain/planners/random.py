"""Random flows, cut back until they are feasible."""

import numpy as np

from haulwise.chain.model import Chain, Flows, State, no_flows
from haulwise.chain.planners.base import Planner
from haulwise.chain.trimming import Scratch, scratch_for, trim_ore, trim_shipments
from haulwise.kernel import Ints, entry, kernel, rare
from haulwise.kernel.streams import uniform


@kernel
def _random_share(streams: Ints) -> float:
    """0 half of the time, and otherwise anything up to 1."""
    return max(0.0, 2 * uniform(streams, 0) - 1)


@rare
def random_day(chain: Chain, state: State, flows: Flows, scratch: Scratch, streams: Ints) -> None:
    """Half of all routes are used, each for a random part of a daily cap."""
    for pile in range(len(state.stock)):
        for mine in range(len(state.layer)):
            share = _random_share(streams)
            flows.mine_to_pile[mine, pile] = share * chain.mine_cap[mine] if chain.mine_routes[mine, pile] else 0.0
    for process in range(len(chain.process_cap)):
        for pile in range(len(state.stock)):
            flows.pile_to_process[pile, process] = _random_share(streams) * chain.process_cap[process]
        for client in range(len(chain.price)):
            flows.process_to_client[process, client] = uniform(streams, 0) * chain.process_cap[process]
    trim_ore(chain, state, flows)
    trim_shipments(chain, state, flows, scratch)


@entry
def _draw(chain: Chain, state: State, flows: Flows, scratch: Scratch, streams: Ints) -> None:
    random_day(chain, state, flows, scratch, streams)


class Random(Planner):
    def decide(self, state: State) -> Flows:
        flows = no_flows(self.chain)
        _draw(self.chain, state, flows, scratch_for(state), self.rng.integers(2**63, size=1, dtype=np.int64))
        return flows

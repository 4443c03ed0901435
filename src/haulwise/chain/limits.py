"""The tonnage limits of one day, and how much of each some flows use."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from haulwise.chain.model import TONNE_TOLERANCE, Chain, Flows, State, open_layers
from haulwise.kernel import Floats


class Limit(NamedTuple):
    """One kind of limit, for everything that has it."""

    kind: str
    names: list[str]
    used: Floats
    most: Floats

    @property
    def reached(self) -> np.ndarray:
        return (self.used >= self.most * 0.999) & (self.most > TONNE_TOLERANCE)


def limits_of(chain: Chain, state: State, flows: Flows) -> list[Limit]:
    mines, piles, processes, clients = chain.scenario.names
    dug, drawn, shipped = flows.mine_to_pile, flows.pile_to_process, flows.process_to_client
    held, fed = state.stock + dug.sum(axis=0), drawn.sum(axis=0)
    return [
        Limit("mine's daily cap", mines, dug.sum(axis=1), chain.mine_cap),
        Limit("ore left in the layer", mines, dug.sum(axis=1), state.left[open_layers(chain, state)]),
        Limit("ore in the pile", piles, drawn.sum(axis=1), held),
        Limit("pile's capacity", piles, held - drawn.sum(axis=1), chain.pile_capacity),
        Limit("process's daily cap", processes, fed, chain.process_cap),
        Limit("process's output", processes, shipped.sum(axis=1), fed * state.process_yield),
        Limit("client's daily cap", clients, shipped.sum(axis=0), chain.client_cap),
    ]


def contracts(chain: Chain, state: State) -> Limit:
    return Limit("contract", list(chain.scenario.clients), state.delivered, chain.contract)


def breaches(chain: Chain, state: State, flows: Flows) -> Iterator[str]:
    """What makes the flows infeasible, apart from contracts, which count only what a client accepts."""
    mines, piles, processes, clients = chain.scenario.names
    for name in Flows._fields:
        tonnes = getattr(flows, name)
        if not (np.isfinite(tonnes).all() and (tonnes >= 0).all()):
            yield f"{name} has a flow that is negative or not a number"
    for tonnes, routes, sources, targets in (
        (flows.mine_to_pile, chain.mine_routes, mines, piles),
        (flows.process_to_client, chain.client_routes, processes, clients),
    ):
        for source, target in np.argwhere((tonnes > 0) & ~routes):
            yield f"there is no route from {sources[source]} to {targets[target]}"
    for limit in limits_of(chain, state, flows):
        yield from excesses(limit)


def excesses(limit: Limit) -> Iterator[str]:
    for k in np.flatnonzero(limit.used > limit.most + TONNE_TOLERANCE):
        yield f"{limit.names[k]}: {limit.used[k]:,.3f} t is more than the {limit.kind}, {limit.most[k]:,.3f} t"

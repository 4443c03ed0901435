"""Where a surveyed position is at odds with the scenario. It is planned from as it is, with these notes."""

from collections.abc import Iterator

import numpy as np

from haulwise.chain.engine.limits import orders_left
from haulwise.chain.engine.selling import in_window
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, are_ships


def surprises(chain: Chain, state: State) -> Iterator[str]:
    piles, buyers = chain.names[chain.first_pile : chain.first_process], chain.names[chain.first_buyer :]
    held = state.stock + state.en_route.sum(axis=0)
    for pile in np.flatnonzero(held > chain.pile_capacity + TONNE_TOLERANCE):
        coming = ", with what is on its way" if state.en_route[:, pile].any() else ""
        yield (
            f"{piles[pile]} holds {held[pile]:,.0f} t{coming}, above its capacity of"
            f" {chain.pile_capacity[pile]:,.0f} t. The plan takes that as it is, and does not let it grow."
        )
    for layer in np.flatnonzero(state.left > chain.layer_tonnes + TONNE_TOLERANCE):
        mine = chain.layer_mine[layer]
        yield (
            f"{chain.names[mine]} has {state.left[layer]:,.0f} t left in layer {layer - chain.first_layer[mine] + 1},"
            f" which the scenario puts at {chain.layer_tonnes[layer]:,.0f} t in all. The plan uses the survey."
        )
    for buyer in np.flatnonzero(state.delivered > chain.contract + TONNE_TOLERANCE):
        yield (
            f"{buyers[buyer]} has had {state.delivered[buyer]:,.0f} t, above its contract of"
            f" {chain.contract[buyer]:,.0f} t. The plan sends it no more."
        )
    loading = are_ships(chain) & (state.delivered > 0) & (orders_left(chain, state) > 0)
    for ship in np.flatnonzero(loading).tolist():
        if not in_window(chain, ship, state.cargo_grade[ship]):
            yield f"The cargo aboard {buyers[ship]} is off specification. It will be rejected unless it is mended."
    yield from _odd_units(chain, state, loading)


def _odd_units(chain: Chain, state: State, loading: np.ndarray) -> Iterator[str]:
    """Assays so far from the scenario's ore that they may be in other units."""
    low, high = chain.grade_mean.min(axis=0) / 5, chain.grade_mean.max(axis=0) * 5
    stocked, (morning, pile) = np.flatnonzero(state.stock > TONNE_TOLERANCE), np.nonzero(state.en_route)
    nodes = [*chain.layer_mine, *(chain.first_pile + stocked), *(chain.first_buyer + np.flatnonzero(loading))]
    names = [
        *(chain.names[node] for node in nodes),
        *(f"The train to {chain.names[chain.first_pile + k]}" for k in pile),
    ]
    grades = np.vstack(
        [state.layer_grade, state.pile_grade[stocked], state.cargo_grade[loading], state.en_route_grade[morning, pile]]
    )
    for k, e in np.argwhere((grades < low) | (grades > high)):
        element = chain.scenario.elements[e]
        yield f"{names[k]} has {element} of {grades[k, e]:g}, far from any layer's mean. Check its unit."

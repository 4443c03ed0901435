"""Finds clients that no blend of the chain's ore could satisfy."""

from collections.abc import Iterator

import numpy as np

from haulwise.chain.model import Chain, State
from haulwise.chain.solving.numbering import Numbering
from haulwise.kernel import Floats2
from haulwise.programme import WarmProgramme


def unreachable_clients(chain: Chain, state: State) -> Iterator[str]:
    """A sentence for each. Any ore in stock or still in the ground may be used, however deep it lies."""
    numbering = Numbering(chain)
    usual = _products(chain, numbering, state, luck=0)
    lucky = _products(chain, numbering, state, luck=chain.clip_sd)
    has_ore = usual.shape[1] > 0
    for client, name in enumerate(chain.scenario.clients):
        processes = np.flatnonzero(chain.client_routes[:, client] & (chain.process_cap > 0))
        edges = numbering.edges[client]
        if not len(processes):
            yield f"Nothing can satisfy {name}: no working process lists it among its clients."
        elif has_ore and not any(_blends(usual[process] - edges) for process in processes):
            cause = _cause(chain, numbering, client, usual[processes].min(axis=(0, 1)))
            if any(_blends(lucky[process] - edges) for process in processes):
                yield f"Nothing can satisfy {name} unless grades drift its way: {cause}."
            else:
                yield f"Nothing can satisfy {name}: {cause}."


def _products(chain: Chain, numbering: Numbering, state: State, luck: float) -> np.ndarray:
    """[process, ore, edge]: each ore's product, with every value `luck` deviations on the good side of each edge."""
    stocked = state.stock > 0
    unmined = (state.left > 0) & (chain.mine_cap[chain.layer_mine] > 0)
    grade = np.vstack([state.pile_grade[stocked], chain.grade_mean[unmined]])
    sd = np.vstack([np.zeros_like(state.pile_grade[stocked]), chain.grade_sd[unmined]])
    element, shift = numbering.edge_element, np.where(numbering.edge_is_floor, luck, -luck)
    ore = np.maximum(grade[:, element] + shift * sd[:, element], 0)
    factor = np.maximum(chain.factor_mean[:, element] + shift * chain.factor_sd[:, element], 0)
    return factor[:, None] * ore * numbering.edge_scale


def _blends(beyond: Floats2) -> bool:
    """Whether some mix of ores, each [ore, edge] so far outside a window, is inside it."""
    programme = WarmProgramme()
    shares = programme.columns(len(beyond))
    programme.terms(programme.rows(1, low=1, high=1), shares)
    programme.terms(programme.rows(beyond.shape[1], high=0), shares[:, None], beyond)
    return programme.solve_warm() is not None or programme.timed_out


def _cause(chain: Chain, numbering: Numbering, client: int, nearest: np.ndarray) -> str:
    """`nearest` is, for each edge, the best signed grade that any one ore gives."""
    for edge in np.flatnonzero(nearest > numbering.edges[client]):
        element, scale = chain.scenario.elements[numbering.edge_element[edge]], numbering.edge_scale[edge]
        wants, best = ("at least", "highest") if numbering.edge_is_floor[edge] else ("at most", "lowest")
        return (
            f"it wants {element} of {wants} {numbering.edges[client, edge] / scale:g}, and the {best} that its"
            f" processes make from mean grades is {nearest[edge] / scale:.4g}"
        )
    return "no blend meets all its grade limits at once"

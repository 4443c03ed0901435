"""How the programmes number a chain's routes and the edges of its clients' windows."""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.kernel import Floats, Floats2

_FAR = 1e3  # stands in for the distance to an edge that a client does not have


class Numbering:
    """A haul joins a mine to a pile. A source is a pile's opening stock or, after those, a mine.

    A strand is one source's ore in one pile: first each pile's opening stock, and then each haul.

    A route joins a process to a client. An edge is one side of the window for one element, signed and scaled
    so that a product is inside when its `signed` grade is at most the client's `edges`.
    """

    def __init__(self, chain: Chain) -> None:
        self.mines, self.piles = chain.mine_routes.shape
        self.processes, self.clients = chain.client_routes.shape
        self.haul_mine, self.haul_pile = np.nonzero(chain.mine_routes)
        self.strand_pile = np.concatenate([np.arange(self.piles), self.haul_pile])
        self.strand_source = np.concatenate([np.arange(self.piles), self.piles + self.haul_mine])
        self.strands = len(self.strand_pile)
        self.in_pile = (self.strand_pile == np.arange(self.piles)[:, None]).astype(float)  # [pile, strand]
        self.route_process, self.route_client = np.nonzero(chain.client_routes)
        self.routes = len(self.route_process)

        ceilings = np.flatnonzero(np.isfinite(chain.grade_max).any(axis=0))
        floors = np.flatnonzero(chain.grade_min.any(axis=0))
        self.edge_element = np.concatenate([ceilings, floors])
        self.edge_is_floor = np.arange(len(self.edge_element)) >= len(ceilings)
        self.edge_scale = np.where(self.edge_is_floor, -1, 1) / grade_scale(chain)[self.edge_element]
        limits = np.hstack([chain.grade_max[:, ceilings], chain.grade_min[:, floors]])
        self.edges = np.minimum(limits * self.edge_scale, _FAR)  # [client, edge]
        self.route_edges = self.edges[self.route_client]

    def signed(self, grade: np.ndarray) -> np.ndarray:
        """[..., element] to [..., edge]."""
        return grade[..., self.edge_element] * self.edge_scale

    def process_edges(self, served: np.ndarray) -> Floats2:
        """[process, edge]: the window that suits every client that the process serves, given [route] flags."""
        edges = np.full((self.processes, len(self.edge_element)), _FAR)
        np.minimum.at(edges, self.route_process[served], self.route_edges[served])
        return edges

    def serving(self, served: np.ndarray) -> np.ndarray:
        """[process]: whether it serves any client, given [route] flags."""
        return np.bincount(self.route_process[served], minlength=self.processes) > 0


def grade_scale(chain: Chain) -> Floats:
    """[element]: its highest mean grade. Dividing by it puts percentages and parts per million on one scale."""
    highest = chain.grade_mean.max(axis=0)
    return np.where(highest > 0, highest, 1)

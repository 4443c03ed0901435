"""Finds buyers whom no blend of the chain's ore could satisfy."""

import numpy as np

from haulwise.chain.model import Chain, State
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.ways import Ways
from haulwise.kernel import Bools, Floats2
from haulwise.programme.warm import WarmProgramme


class Blends:
    """Any ore in stock, on its way or still in the ground may be used, however deep it lies."""

    def __init__(self, chain: Chain, state: State) -> None:
        self.chain, self.edges, self.ways = chain, Edges(chain), Ways(chain)
        stocked, (morning, pile) = np.flatnonzero(state.stock > 0), np.nonzero(state.en_route)
        unmined = np.flatnonzero((state.left > 0) & (chain.mine_cap[chain.layer_mine] > 0))
        self.grade = np.vstack(
            [chain.grade_mean[unmined], state.pile_grade[stocked], state.en_route_grade[morning, pile]]
        )
        self.sd = np.pad(chain.grade_sd[unmined], ((0, len(stocked) + len(pile)), (0, 0)))
        self.node = np.concatenate([chain.layer_mine[unmined], chain.first_pile + stocked, chain.first_pile + pile])
        self.working = ~((self.ways.late | self.ways.early) @ (chain.process_cap <= 0))  # [way]

    def obstacle(self, buyer: int) -> str | None:
        """The end of a sentence that begins "Nothing can satisfy NAME", or None if something can."""
        chain = self.chain
        ways = self.working & (self.ways.buyer == buyer)
        if not ways.any():
            return ": no working process or pile has a route that brings it ore."
        parcels = [ways] if chain.blends[buyer] else self._by_route(ways)
        if not len(self._beyond(buyer, ways)) or any(_suit(self._beyond(buyer, each)) for each in parcels):
            return None
        lucky = any(_suit(self._beyond(buyer, each, luck=chain.clip_sd)) for each in parcels)
        return f"{' unless grades drift its way' if lucky else ''}: {self._cause(buyer, ways)}."

    def only_blended(self, buyer: int) -> list[str]:
        """The sources whose shipments a client rejects alone, but would take if it blended them with others."""
        ways = self.working & (self.ways.buyer == buyer)
        if self.chain.blends[buyer] or not _suit(self._beyond(buyer, ways)):
            return []
        failing = [each for each in self._by_route(ways) if not _suit(self._beyond(buyer, each))]
        sources = [
            self.chain.route_source[self.ways.route[each][0]] for each in failing if len(self._beyond(buyer, each))
        ]
        return [self.chain.names[source] for source in sources]

    def _by_route(self, ways: Bools) -> list[Bools]:
        return [ways & (self.ways.route == route) for route in np.unique(self.ways.route[ways])]

    def _beyond(self, buyer: int, ways: Bools, luck: float = 0) -> Floats2:
        """[product, hard edge], for each ore by each way, with every value `luck` deviations on the good side."""
        chain, hard = self.chain, self.edges.hard
        element, scale = self.edges.element[:hard], self.edges.scale[:hard]
        shift = -luck * np.sign(scale)
        ore = np.maximum(self.grade[:, element] + shift * self.sd[:, element], 0)
        factor = self.ways.factors(np.maximum(chain.factor_mean[:, element] + shift * chain.factor_sd[:, element], 0))
        way, source = np.nonzero(ways[:, None] & np.isfinite(self.ways.days_from[:, self.node]))
        return factor[way] * ore[source] * scale - self.edges.at[buyer, :hard]

    def _cause(self, buyer: int, ways: Bools) -> str:
        edges, nearest = self.edges, self._beyond(buyer, ways).min(axis=0)
        for edge in np.flatnonzero(nearest > 0):
            element, scale, at = (
                self.chain.scenario.elements[edges.element[edge]],
                edges.scale[edge],
                edges.at[buyer, edge],
            )
            wants, best = ("at least", "highest") if scale < 0 else ("at most", "lowest")
            return (
                f"it wants {element} of {wants} {at / scale:g}, and the {best} that can reach it from mean grades is "
                f"{(nearest[edge] + at) / scale:.4g}"
            )
        return "no blend meets all its grade limits at once"


def _suit(beyond: Floats2) -> bool:
    """Whether some mix of products, each [product, edge] so far outside a window, is inside it."""
    if not len(beyond) or (beyond <= 0).all(axis=1).any():
        return bool(len(beyond))
    programme = WarmProgramme()
    shares = programme.columns(len(beyond))
    programme.terms(programme.rows(1, low=1, high=1), shares)
    programme.terms(programme.rows(beyond.shape[1], high=0), shares[:, None], beyond)
    return programme.solve_warm() is not None or programme.timed_out

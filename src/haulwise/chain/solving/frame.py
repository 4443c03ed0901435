"""What the day's programmes share: tonnage limits, and the values that flows are judged by."""

from dataclasses import dataclass

import numpy as np

from haulwise.chain.model import Chain, State, open_layers
from haulwise.chain.solving.layout import Layout
from haulwise.kernel import Floats
from haulwise.programme import WarmProgramme

_TIE_BREAK = 1e-5  # $/t: other things equal, ore goes to the pile that fewest mines share


@dataclass(frozen=True)
class Values:
    """Dollars a tonne. A plan can also set targets, and make the tonnes up to each worth `firmness` more."""

    dig: Floats  # [mine], net of cost
    keep: Floats  # [strand] left in its pile overnight
    ship: Floats  # [client]
    targets: Floats | None = None  # [mines, then piles, then clients]
    firmness: Floats | None = None


def cash_values(chain: Chain, layout: Layout, state: State) -> Values:
    """What flows do to the books today, counting the final penalties and ore values that they settle for good."""
    layer, final = open_layers(chain, state), chain.gamma ** (chain.days - 1 - state.day)
    keep = chain.pile_end_value * (state.day == chain.days - 1) - chain.holding_cost
    return Values(
        dig=-chain.layer_cost[layer] - final * chain.layer_end_value[layer],
        keep=keep[layout.strand_pile],
        ship=chain.price + final * chain.shortfall_penalty,
    )


class Frame:
    """An outlet of a pile is a process or, last, the stock that stays."""

    def __init__(self, chain: Chain, layout: Layout) -> None:
        self.chain, self.layout = chain, layout
        self.programme = programme = WarmProgramme()
        self.stacked = programme.columns(layout.strands)
        self.drawn = programme.columns((layout.piles, layout.processes + 1))
        self.shipped = programme.columns(layout.routes)
        programme.worth[self.drawn[:, :-1]] = -chain.process_cost

        # Each mine's digging, pile's closing stock and client's intake, split into tonnes up to a target and beyond.
        self.totals = programme.columns((2, layout.mines + layout.piles + layout.clients))
        sums = programme.equations(self.totals.shape[1])
        programme.terms(sums, self.totals, -1)
        programme.terms(sums[layout.haul_mine], self.stacked[layout.piles :])
        programme.terms(sums[layout.mines : -layout.clients], self.drawn[:, -1])
        programme.terms(sums[-layout.clients :][layout.route_client], self.shipped)
        programme.terms(programme.rows(layout.processes, high=chain.process_cap), self.drawn[:, :-1])
        self.windows = programme.rows((layout.processes, len(layout.edge_element)), high=0)
        self.least = chain.min_shipment[layout.route_client]

    def load(self, state: State, values: Values) -> None:
        chain, layout, programme = self.chain, self.layout, self.programme
        layer = open_layers(chain, state)
        self.state, self.values = state, values
        self.diggable = np.minimum(chain.mine_cap, state.left[layer])
        self.wanted = np.clip(chain.contract - state.delivered, 0, chain.client_cap)
        grade = np.vstack([state.pile_grade, state.layer_grade[layer]])
        self.made = layout.signed(grade[:, None] * state.process_factor)  # [source, process, edge]

        opening = self.stacked[: layout.piles]
        programme.least[opening] = programme.most[opening] = state.stock
        sharing = layout.in_pile.sum(axis=1)[layout.haul_pile] - 2
        programme.worth[self.stacked[layout.piles :]] = -_TIE_BREAK * sharing
        limits = np.concatenate([self.diggable, np.maximum(chain.pile_capacity, state.stock), self.wanted])
        gain = np.concatenate([values.dig, np.zeros(layout.piles), values.ship])
        targets = limits if values.targets is None else np.clip(values.targets, 0, limits)
        firmness = 0 if values.firmness is None else values.firmness
        programme.most[self.totals] = targets, limits - targets
        programme.worth[self.totals] = gain + firmness, gain - firmness
        held = np.pad(state.stock, (layout.mines, layout.clients))
        kept = values.keep[: layout.piles] @ state.stock
        self.idle = float(kept + np.sum(firmness * (2 * np.minimum(targets, held) - held)))  # for doing nothing

    def serve(self, served: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Only `allowed` routes ship, and `served` ones must suit their client. Gives each process's edges."""
        programme = self.programme
        programme.least[self.shipped] = self.least * served
        programme.most[self.shipped] = np.where(allowed, np.inf, 0)
        programme.high[self.windows] = np.where(self.layout.serving(served), 0, np.inf)[:, None]
        return self.layout.process_edges(served)

    def shares(self, stacked: Floats, otherwise: Floats) -> Floats:
        """[strand]: its part of its pile, with a fallback for piles that hold nothing."""
        held = (self.layout.in_pile @ stacked)[self.layout.strand_pile]
        return np.where(held > 1e-7, stacked / np.maximum(held, 1e-7), otherwise)

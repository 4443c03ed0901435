"""What the programmes for one day share: the tonnes stacked, drawn and shipped, and their limits."""

import numpy as np

from haulwise.chain.model import Chain, State, open_layers
from haulwise.chain.solving.numbering import Numbering
from haulwise.chain.solving.one_day.tonne_values import TonneValues
from haulwise.kernel import Floats
from haulwise.programme import WarmProgramme

_TIE_BREAK = 1e-5  # $/t: other things equal, ore goes to the pile that fewest mines share


class DayProgramme:
    """An outlet of a pile is a process or, last, the stock that stays."""

    def __init__(self, chain: Chain, numbering: Numbering) -> None:
        self.chain, self.numbering = chain, numbering
        self.programme = programme = WarmProgramme()
        self.stacked = programme.columns(numbering.strands)  # in each pile before any is drawn
        self.drawn = programme.columns((numbering.piles, numbering.processes + 1))
        self.shipped = programme.columns(numbering.routes)
        programme.worth[self.drawn[:, :-1]] = -chain.process_cost

        # Each mine's digging, pile's closing stock and client's intake, split into tonnes up to a target and beyond.
        self.totals = programme.columns((2, numbering.mines + numbering.piles + numbering.clients))
        sums = programme.equations(self.totals.shape[1])
        by_mine, by_pile, by_client = np.split(sums, [numbering.mines, numbering.mines + numbering.piles])
        programme.terms(sums, self.totals, -1)
        programme.terms(by_mine[numbering.haul_mine], self.stacked[numbering.piles :])
        programme.terms(by_pile, self.drawn[:, -1])
        programme.terms(by_client[numbering.route_client], self.shipped)
        programme.terms(programme.rows(numbering.processes, high=chain.process_cap), self.drawn[:, :-1])
        self.windows = programme.rows((numbering.processes, len(numbering.edge_element)), high=0)
        self.min_shipment = chain.min_shipment[numbering.route_client]  # [route]

    def load(self, state: State, values: TonneValues) -> None:
        chain, numbering, programme = self.chain, self.numbering, self.programme
        layer = open_layers(chain, state)
        self.state, self.values = state, values
        self.diggable = np.minimum(chain.mine_cap, state.left[layer])
        self.wanted = np.clip(chain.contract - state.delivered, 0, chain.client_cap)
        grade = np.vstack([state.pile_grade, state.layer_grade[layer]])
        self.made = numbering.signed(grade[:, None] * state.process_factor)  # [source, process, edge]

        opening = self.stacked[: numbering.piles]
        programme.least[opening] = programme.most[opening] = state.stock
        other_mines = numbering.in_pile.sum(axis=1)[numbering.haul_pile] - 2  # strands, but for this one and the stock
        programme.worth[self.stacked[numbering.piles :]] = -_TIE_BREAK * other_mines
        self._load_totals()

    def _load_totals(self) -> None:
        numbering, state, values = self.numbering, self.state, self.values
        limits = np.concatenate([self.diggable, np.maximum(self.chain.pile_capacity, state.stock), self.wanted])
        worth = np.concatenate([values.dig, np.zeros(numbering.piles), values.ship])
        targets = limits if values.targets is None else np.clip(values.targets, 0, limits)
        firmness = 0 if values.firmness is None else values.firmness
        self.programme.most[self.totals] = targets, limits - targets
        self.programme.worth[self.totals] = worth + firmness, worth - firmness

        # If nothing moves, the only totals are the stocks. Each earns `firmness` up to its target and loses it beyond.
        idle_totals = np.pad(state.stock, (numbering.mines, numbering.clients))
        for_targets = np.sum(firmness * (2 * np.minimum(targets, idle_totals) - idle_totals))
        self.idle_value = float(values.keep[: numbering.piles] @ state.stock + for_targets)

    def serve(self, served: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Only `allowed` routes ship, and `served` ones must suit their client. Gives each process's edges."""
        programme = self.programme
        programme.least[self.shipped] = np.where(served, self.min_shipment, 0)
        programme.most[self.shipped] = np.where(allowed, np.inf, 0)
        programme.high[self.windows] = np.where(self.numbering.serving(served), 0, np.inf)[:, None]
        return self.numbering.process_edges(served)

    def shares(self, stacked: Floats, otherwise: Floats) -> Floats:
        """[strand]: its part of its pile, with a fallback for piles that hold nothing."""
        held = (self.numbering.in_pile @ stacked)[self.numbering.strand_pile]
        return np.where(held > 1e-7, stacked / np.maximum(held, 1e-7), otherwise)

"""A chain as arrays: what never changes, and what a planner sees on a morning. It decides the tonnes on each route."""

import numpy as np

from haulwise.chain.scenario import ChainScenario
from haulwise.kernel import Bools, Bools2, Bundle, Floats, Floats2, Floats3, Ints

TONNE_TOLERANCE = 1e-3
GRADE_TOLERANCE = 1e-6
SAILING_TOLERANCE = 0.5  # tonnes: a ship does not wait for less


class Chain(Bundle):
    """Everything is in the scenario's order.

    Nodes are the mines, then the piles, processes, clients and ships. Buyers are the clients, then the ships.
    Layers are numbered through all mines, top first. A parcel is the routes whose ore is tested together on a day:
    all those to a ship or to a client that blends, and otherwise one. Each `first_...` array has one more entry than
    there are things, so that each thing's range ends where the next one's begins.
    """

    scenario: ChainScenario
    names: list[str]  # [node]
    places: list[tuple[str, str]]  # [cap]: its table in the scenario, and its name
    loops: list[str]  # a sentence on each that was opened
    days: int
    gamma: float

    first_pile: int  # as a node
    first_process: int
    first_buyer: int
    first_ship: int
    order: Ints  # the nodes that ore leaves, each after all that feed it
    route_source: Ints  # routes are sorted by source, and then by target
    route_target: Ints
    route_cost: Floats
    route_days: Ints
    route_load: Floats  # it moves whole loads of this size, unless that is 0
    route_parcel: Ints  # -1 unless it ends at a buyer
    first_route: Ints  # [node]: of those that leave it
    inlets: Ints  # the routes, sorted by target
    first_inlet: Ints  # [node], in `inlets`
    parcel_buyer: Ints
    parcel_start: Ints  # [parcel + 1], in `inlets`
    mine_routes: Bools2  # [mine, pile]: whether a route joins them
    client_routes: Bools2  # [process, buyer]

    # There is a cap on what leaves each mine and pile, and enters each process and buyer; then each link's and berth's.
    usual_cap: Floats
    cap_on: Floats2  # [day, cap]
    capped: Ints  # the routes of each cap
    first_capped: Ints  # [cap], in `capped`

    mine_cap: Floats  # on a usual day, as are `process_cap`, `client_cap` and `price`
    first_layer: Ints  # [mine]
    layer_mine: Ints
    layer_tonnes: Floats
    layer_cost: Floats
    layer_end_value: Floats
    grade_mean: Floats2  # [layer, element]
    grade_sd: Floats2
    pile_capacity: Floats
    holding_cost: Floats
    pile_end_value: Floats
    process_cap: Floats
    process_cost: Floats
    yield_mean: Floats
    yield_sd: Floats
    factor_mean: Floats2  # [process, element]
    factor_sd: Floats2
    layer_memory: float  # the share of a departure from the mean that lasts a day
    process_memory: float
    clip_sd: float

    price: Floats  # [buyer]
    price_on: Floats2  # [day, buyer]
    client_cap: Floats  # for a ship, its berth's loading rate
    contract: Floats  # the most tonnes in all
    owed: Floats  # the fewest with no penalty; none unless it falls due within the scenario's days
    min_shipment: Floats
    blends: Bools
    shortfall_penalty: Floats
    demurrage: Floats
    first_day: Ints
    due_day: Ints  # the last with no demurrage
    last_day: Ints
    grade_min: Floats2  # [buyer, element]
    grade_max: Floats2
    quality_base: Floats2
    quality_worse: Floats2  # 1 where a higher grade is worse, and -1 where a lower is
    quality_bonus: Floats2  # dollars a tonne, for each unit of grade
    quality_penalty: Floats2


class State(Bundle):
    """All that a planner may know on the morning of `day`, counted from 0."""

    day: int
    layer: Ints  # [mine]: the open layer, or the end of its range once the mine is exhausted
    left: Floats  # [layer] tonnes
    layer_grade: Floats2  # [layer, element]
    stock: Floats  # [pile], with this morning's arrivals
    pile_grade: Floats2  # [pile, element]
    en_route: Floats2  # [morning, pile]: tonnes that arrive tomorrow, the day after, and so on
    en_route_grade: Floats3  # [morning, pile, element]
    process_yield: Floats
    process_factor: Floats2  # [process, element]
    product_grade: Floats2  # [process, element], of the latest output
    delivered: Floats  # [buyer] tonnes accepted or loaded so far
    cargo_grade: Floats2  # [buyer, element], of what is aboard a ship

    def copy(self) -> "State":
        return State(day=self.day, **{name: getattr(self, name).copy() for name in self._fields if name != "day"})


def open_layers(chain: Chain, state: State) -> np.ndarray:
    """[mine]: the layer that each can dig today. An exhausted mine gives its last, which has nothing left."""
    return np.minimum(state.layer, chain.first_layer[1:] - 1)


def has_layer_below(chain: Chain, state: State) -> np.ndarray:
    """[mine]: whether its open layer covers another."""
    return state.layer + 1 < chain.first_layer[1:]


def final_discount(chain: Chain, state: State) -> float:
    """What a dollar on the last day is worth today."""
    return chain.gamma ** (chain.days - 1 - state.day)


def size_of(chain: Chain) -> int:
    """Roughly the number of ways in which ore can reach a buyer, which is what solving costs depend on."""
    ores = len(chain.pile_capacity) + len(chain.layer_mine)
    return ores * (int(np.count_nonzero(chain.route_parcel >= 0)) + len(chain.process_cap) + 1)


def are_ships(chain: Chain) -> Bools:
    """[buyer]"""
    return np.arange(chain.first_buyer, len(chain.names)) >= chain.first_ship


def cap_pairs(chain: Chain) -> tuple[Ints, Ints]:
    """Each cap, beside each route that counts towards it."""
    return np.repeat(np.arange(len(chain.usual_cap)), np.diff(chain.first_capped)), chain.capped


def route_sizes(chain: Chain) -> Floats:
    """[route]: the most that it could move on a usual day, by its caps or else by all that mines and piles hold."""
    caps, routes = cap_pairs(chain)
    sizes = np.full(len(chain.route_source), np.inf)
    np.minimum.at(sizes, routes, chain.usual_cap[caps])
    by_process = np.concatenate([np.full(chain.first_process, np.inf), chain.process_cap])
    sizes = np.minimum(sizes, by_process[chain.route_source])
    return np.where(np.isfinite(sizes), sizes, chain.mine_cap.sum() + chain.pile_capacity.sum())


def sent(chain: Chain, flows: np.ndarray) -> np.ndarray:
    """[..., route] to [..., node]: the tonnes that leave it."""
    return summed_by(chain.route_source, flows, len(chain.names))


def received(chain: Chain, flows: np.ndarray) -> np.ndarray:
    """[..., route] to [..., node]: the tonnes that set out for it."""
    return summed_by(chain.route_target, flows, len(chain.names))


def summed_by(group: Ints, amounts: np.ndarray, groups: int) -> np.ndarray:
    """[..., item] to [..., group], given each item's group."""
    sums = np.zeros((*amounts.shape[:-1], groups))
    np.add.at(sums.T, group, amounts.T)
    return sums

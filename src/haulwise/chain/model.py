"""A chain as arrays: what never changes, what a planner sees on a morning, and what it decides."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from haulwise.chain.scenario import ChainScenario
from haulwise.kernel import Bools2, Bundle, Floats, Floats2, Ints

TONNE_TOLERANCE = 1e-3
GRADE_TOLERANCE = 1e-6


class Chain(Bundle):
    """Layers are numbered through all mines, top first. Everything is in the scenario's order."""

    scenario: ChainScenario
    days: int
    gamma: float
    mine_cap: Floats
    first_layer: Ints  # [mine + 1]: a mine's layers end where the next mine's begin
    mine_routes: Bools2  # [mine, pile]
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
    client_routes: Bools2  # [process, client]
    price: Floats
    client_cap: Floats
    contract: Floats
    min_shipment: Floats
    shortfall_penalty: Floats
    grade_min: Floats2  # [client, element]
    grade_max: Floats2
    layer_memory: float  # the share of a departure from the mean that lasts a day
    process_memory: float
    clip_sd: float


class State(Bundle):
    """All that a planner may know on the morning of `day`, counted from 0."""

    day: int
    layer: Ints  # [mine]: the open layer, or the end of its range once the mine is exhausted
    left: Floats  # [layer] tonnes
    layer_grade: Floats2  # [layer, element]
    stock: Floats  # [pile]
    pile_grade: Floats2  # [pile, element]
    process_yield: Floats
    process_factor: Floats2  # [process, element]
    product_grade: Floats2  # [process, element], of the latest output
    delivered: Floats  # [client] tonnes accepted so far

    def copy(self) -> "State":
        return State(day=self.day, **{name: getattr(self, name).copy() for name in self._fields if name != "day"})


class Flows(Bundle):
    """Tonnes moved in one day."""

    mine_to_pile: Floats2
    pile_to_process: Floats2
    process_to_client: Floats2


def no_flows(chain: Chain) -> Flows:
    return Flows(
        mine_to_pile=np.zeros(chain.mine_routes.shape),
        pile_to_process=np.zeros((len(chain.pile_capacity), len(chain.process_cap))),
        process_to_client=np.zeros(chain.client_routes.shape),
    )


def build_chain(scenario: ChainScenario) -> Chain:
    mines, piles = scenario.mines.values(), scenario.piles.values()
    processes, clients = scenario.processes.values(), scenario.clients.values()
    layers = [layer for mine in mines for layer in mine.layers]
    depths = [len(mine.layers) for mine in mines]
    noise, width = scenario.noise, len(scenario.elements)
    return Chain(
        scenario=scenario,
        days=scenario.days,
        gamma=scenario.gamma,
        mine_cap=_column(mines, "daily_cap"),
        first_layer=np.cumsum([0, *depths]),
        mine_routes=[[pile in mine.piles for pile in scenario.piles] for mine in mines],
        layer_mine=np.repeat(range(len(depths)), depths),
        layer_tonnes=_column(layers, "tonnes"),
        layer_cost=_column(layers, "cost"),
        layer_end_value=_column(layers, "end_value"),
        grade_mean=_grades(layers, "grade_mean", width),
        grade_sd=_grades(layers, "grade_sd", width) * noise.scale,
        pile_capacity=_column(piles, "capacity"),
        holding_cost=_column(piles, "holding_cost"),
        pile_end_value=_column(piles, "end_value"),
        process_cap=_column(processes, "daily_cap"),
        process_cost=_column(processes, "cost"),
        yield_mean=_column(processes, "yield_mean"),
        yield_sd=_column(processes, "yield_sd") * noise.scale,
        factor_mean=_grades(processes, "factor_mean", width, absent=1),
        factor_sd=_grades(processes, "factor_sd", width) * noise.scale,
        client_routes=[[client in process.clients for client in scenario.clients] for process in processes],
        price=_column(clients, "price"),
        client_cap=_column(clients, "daily_cap"),
        contract=_column(clients, "contract"),
        min_shipment=_column(clients, "min_shipment"),
        shortfall_penalty=_column(clients, "shortfall_penalty"),
        grade_min=_grades(clients, "grade_min", width),
        grade_max=_grades(clients, "grade_max", width, absent=np.inf),
        layer_memory=np.exp(-noise.layer_theta),
        process_memory=np.exp(-noise.process_theta),
        clip_sd=noise.clip_sd,
    )


def opening_state(chain: Chain) -> State:
    piles = chain.scenario.piles.values()
    return State(
        layer=chain.first_layer[:-1].copy(),
        left=chain.layer_tonnes.copy(),
        layer_grade=chain.grade_mean.copy(),
        stock=_column(piles, "stock"),
        pile_grade=_grades(piles, "grade", len(chain.scenario.elements)),
        process_yield=chain.yield_mean.copy(),
        process_factor=chain.factor_mean.copy(),
        product_grade=np.zeros(chain.factor_mean.shape),
        delivered=np.zeros(len(chain.price)),
    )


def open_layers(chain: Chain, state: State) -> np.ndarray:
    """[mine]: the layer that each can dig today. An exhausted mine gives its last, which has nothing left."""
    return np.minimum(state.layer, chain.first_layer[1:] - 1)


def final_discount(chain: Chain, state: State) -> float:
    """What a dollar on the last day is worth today."""
    return chain.gamma ** (chain.days - 1 - state.day)


def has_layer_below(chain: Chain, state: State) -> np.ndarray:
    """[mine]: whether its open layer covers another."""
    return state.layer + 1 < chain.first_layer[1:]


def _column(tables: Iterable[Any], key: str) -> np.ndarray:
    return np.array([getattr(table, key) for table in tables], float)


def _grades(tables: Iterable[Any], key: str, width: int, absent: float = 0) -> np.ndarray:
    return np.array([getattr(table, key) or [absent] * width for table in tables], float)

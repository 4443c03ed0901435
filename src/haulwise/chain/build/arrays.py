"""A scenario as a `Chain`, and its first morning as a `State`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from haulwise.chain.build.calendar import capped_places, daily_caps, daily_prices, stays, usual_caps
from haulwise.chain.build.routes import Network, read_network
from haulwise.chain.model import Chain, State
from haulwise.chain.scenario import ChainScenario
from haulwise.chain.scenario.quantities import NO_CEILING

Fields = dict[str, Any]


def build_chain(scenario: ChainScenario) -> Chain:
    network, noise = read_network(scenario), scenario.noise
    routes = _routes(scenario, network)
    return Chain(
        scenario=scenario,
        places=capped_places(scenario),
        names=[name for _, name in network.places],
        loops=network.loops,
        days=scenario.days,
        gamma=scenario.gamma,
        layer_memory=np.exp(-noise.layer_theta),
        process_memory=np.exp(-noise.process_theta),
        clip_sd=noise.clip_sd,
        **_places(scenario),
        **_buyers(scenario),
        **_quality(scenario),
        **routes,
        **_parcels(scenario, routes),
        **_caps(scenario, network),
    )


def opening_state(chain: Chain) -> State:
    piles, width = chain.scenario.piles.values(), len(chain.scenario.elements)
    longest = chain.route_days.max(initial=0)
    return State(
        layer=chain.first_layer[:-1].copy(),
        left=chain.layer_tonnes.copy(),
        layer_grade=chain.grade_mean.copy(),
        stock=_column(piles, "stock"),
        pile_grade=_grades(piles, "grade", width),
        en_route=np.zeros((longest, len(piles))),
        en_route_grade=np.zeros((longest, len(piles), width)),
        process_yield=chain.yield_mean.copy(),
        process_factor=chain.factor_mean.copy(),
        product_grade=np.zeros(chain.factor_mean.shape),
        delivered=np.zeros(len(chain.price)),
        cargo_grade=np.zeros(chain.grade_min.shape),
    )


def _places(scenario: ChainScenario) -> Fields:
    mines, piles, processes = scenario.mines.values(), scenario.piles.values(), scenario.processes.values()
    layers = [layer for mine in mines for layer in mine.layers]
    depths = [len(mine.layers) for mine in mines]
    scale, width = scenario.noise.scale, len(scenario.elements)
    return {
        "mine_cap": _column(mines, "daily_cap"),
        "first_layer": np.cumsum([0, *depths]),
        "layer_mine": np.repeat(range(len(depths)), depths),
        "layer_tonnes": _column(layers, "tonnes"),
        "layer_cost": _column(layers, "cost"),
        "layer_end_value": _column(layers, "end_value"),
        "grade_mean": _grades(layers, "grade_mean", width),
        "grade_sd": _grades(layers, "grade_sd", width) * scale,
        "pile_capacity": _column(piles, "capacity"),
        "holding_cost": _column(piles, "holding_cost"),
        "pile_end_value": _column(piles, "end_value"),
        "process_cap": _column(processes, "daily_cap"),
        "process_cost": _column(processes, "cost"),
        "yield_mean": _column(processes, "yield_mean"),
        "yield_sd": _column(processes, "yield_sd") * scale,
        "factor_mean": _grades(processes, "factor_mean", width, absent=1),
        "factor_sd": _grades(processes, "factor_sd", width) * scale,
    }


def _buyers(scenario: ChainScenario) -> Fields:
    clients, ships, buyers = scenario.clients.values(), scenario.ships.values(), scenario.buyers
    first, due, last = np.transpose(stays(scenario))
    cargo, leeway = _column(ships, "tonnes"), _column(ships, "tolerance") / 100
    least = [client.contract if client.contract_min is None else client.contract_min for client in clients]
    ceilings = _grades(buyers, "grade_max", len(scenario.elements), absent=NO_CEILING)
    rates = [scenario.berths[scenario.find(ship.berth, ["berths"])[1]].loading_rate for ship in ships]
    return {
        "price": _column(buyers, "price"),
        "price_on": daily_prices(scenario),
        "client_cap": [*_column(clients, "daily_cap"), *rates],
        "contract": [*_column(clients, "contract"), *(cargo + cargo * leeway)],
        "owed": np.where((due < scenario.days) & (last >= 0), [*least, *(cargo - cargo * leeway)], 0),
        "min_shipment": np.pad(_column(clients, "min_shipment"), (0, len(ships))),
        "blends": [client.blend for client in clients] + [True] * len(ships),
        "shortfall_penalty": _column(buyers, "shortfall_penalty"),
        "demurrage": np.pad(_column(ships, "demurrage"), (len(clients), 0)),
        "first_day": first,
        "due_day": due,
        "last_day": np.minimum(last, scenario.days - 1),
        "grade_min": _grades(buyers, "grade_min", len(scenario.elements)),
        "grade_max": np.where(ceilings < NO_CEILING, ceilings, np.inf),
    }


def _quality(scenario: ChainScenario) -> Fields:
    base, worse, bonus, penalty = np.zeros((4, len(scenario.buyers), len(scenario.elements)))
    for number, buyer in enumerate(scenario.buyers):
        for element, terms in buyer.quality.items():
            at = number, scenario.elements.index(element)
            base[at], worse[at] = (terms.below, -1) if terms.above is None else (terms.above, 1)
            bonus[at], penalty[at] = terms.bonus / terms.per, terms.penalty / terms.per
    return {"quality_base": base, "quality_worse": worse, "quality_bonus": bonus, "quality_penalty": penalty}


def _routes(scenario: ChainScenario, network: Network) -> Fields:
    counts = [len(table) for table in (scenario.mines, scenario.piles, scenario.processes, scenario.clients)]
    first_pile, first_process, first_buyer, first_ship = np.cumsum(counts)
    source, target = (_column(network.routes, end).astype(int) for end in ("source", "target"))
    links = [scenario.links[route.link] if route.link is not None else None for route in network.routes]
    nodes = np.arange(len(network.places) + 1)
    joined = np.zeros((len(network.places),) * 2, bool)
    joined[source, target] = True
    return {
        "first_pile": first_pile,
        "first_process": first_process,
        "first_buyer": first_buyer,
        "first_ship": first_ship,
        "order": [node for node in network.order if node < first_buyer],
        "route_source": source,
        "route_target": target,
        "route_cost": [link.cost if link else 0 for link in links],
        "route_days": [link.transit_days if link else 0 for link in links],
        "route_load": [link.load_size if link else 0 for link in links],
        "first_route": np.searchsorted(source, nodes),
        "inlets": np.argsort(target, kind="stable"),
        "first_inlet": np.searchsorted(np.sort(target), nodes),
        "mine_routes": joined[:first_pile, first_pile:first_process],
        "client_routes": joined[first_process:first_buyer, first_buyer:],
    }


def _parcels(scenario: ChainScenario, routes: Fields) -> Fields:
    first_inlet, starts, buyers = routes["first_inlet"][routes["first_buyer"] :], [], []
    for number, buyer in enumerate(scenario.buyers):
        inlets = range(first_inlet[number], first_inlet[number + 1])
        own_starts = [inlets.start] if getattr(buyer, "blend", True) else list(inlets)
        starts += own_starts
        buyers += [number] * len(own_starts)
    starts.append(first_inlet[-1])
    route_parcel = np.full(len(routes["inlets"]), -1)
    route_parcel[routes["inlets"][starts[0] :]] = np.repeat(np.arange(len(buyers)), np.diff(starts))
    return {"parcel_buyer": buyers, "parcel_start": starts, "route_parcel": route_parcel}


def _caps(scenario: ChainScenario, network: Network) -> Fields:
    number = {place: cap for cap, place in enumerate(capped_places(scenario))}
    pairs = []
    for route, (source, target, link) in enumerate(network.routes):
        table, name = network.places[target]
        if network.places[source][0] != "processes":
            pairs.append((source, route))
        if table != "piles":
            pairs.append((target, route))
        if table == "ships":
            pairs.append((number[scenario.find(scenario.ships[name].berth, ["berths"])], route))
        if link is not None:
            pairs.append((number["links", link], route))
    caps, routes = np.array(sorted(pairs), int).reshape(-1, 2).T
    return {
        "usual_cap": usual_caps(scenario),
        "cap_on": daily_caps(scenario),
        "capped": routes,
        "first_capped": np.searchsorted(caps, np.arange(len(number) + 1)),
    }


def _column(tables: Iterable[Any], key: str) -> np.ndarray:
    return np.array([getattr(table, key) for table in tables], float)


def _grades(tables: Iterable[Any], key: str, width: int, absent: float = 0) -> np.ndarray:
    return np.array([getattr(table, key) or [absent] * width for table in tables], float).reshape(-1, width)

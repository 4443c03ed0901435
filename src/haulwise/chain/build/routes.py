"""Every route that a scenario states or implies, in an order in which ore can pass along them in a day."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from typing import NamedTuple

from haulwise.chain.scenario import ChainScenario
from haulwise.chain.scenario.quantities import NODES, SOURCES, TARGETS

Place = tuple[str, str]  # a table of the scenario, and a name in it


class Route(NamedTuple):
    source: int
    target: int
    link: str | None


class Network(NamedTuple):
    places: list[Place]  # [node]
    routes: list[Route]  # by source, and then by target
    order: list[int]  # of the nodes: each comes after all that feed it
    loops: list[str]  # a sentence for each route that was left out to open one


def read_network(scenario: ChainScenario) -> Network:
    places = [(table, name) for table in NODES for name in getattr(scenario, table)]
    number = {place: node for node, place in enumerate(places)}
    links = {(number[source], number[target]): link for source, target, link in _stated(scenario)}
    links |= dict.fromkeys(_implied_feeds(places, list(links)))
    loops = []
    while True:
        feeders: dict[int, list[int]] = {node: [] for node in range(len(places))}
        for source, target in links:
            feeders[target].append(source)
        try:
            order = list(TopologicalSorter(feeders).static_order())
        except CycleError as error:
            loop = error.args[1]
            source, target = _way_back(loop, list(links), len(scenario.mines))
            del links[source, target]
            loops.append(
                f"There is a loop in the network: {' to '.join(places[node][1] for node in loop)}. "
                f"Nothing is sent from {places[source][1]} to {places[target][1]}, and the rest is planned."
            )
        else:
            return Network(places, [Route(*pair, links[pair]) for pair in sorted(links)], order, loops)


def _stated(scenario: ChainScenario) -> Iterator[tuple[Place, Place, str | None]]:
    """Links come last, so that one can give a cost or a cap to a route that a list of names has made."""
    find = scenario.find
    for name, mine in scenario.mines.items():
        yield from ((("mines", name), find(pile, ["piles"]), None) for pile in mine.piles)
    for name, process in scenario.processes.items():
        yield from ((("processes", name), find(client, ["clients", "ships"]), None) for client in process.clients)
    for name, ship in scenario.ships.items():
        piles = scenario.berths[find(ship.berth, ["berths"])[1]].piles if ship.piles is None else ship.piles
        yield from ((find(pile, ["piles"]), ("ships", name), None) for pile in piles)
    for name, link in scenario.links.items():
        for source, target in product(link.sources, link.targets):
            yield find(source, SOURCES), find(target, TARGETS), name


def _implied_feeds(places: list[Place], pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A process that no link leads to draws on every pile that a mine feeds, or that nothing does."""
    fed = {target for _, target in pairs}
    fed_by_mines = {target for source, target in pairs if places[source][0] == "mines"}
    piles = [node for node, (table, _) in enumerate(places) if table == "piles" and node not in fed - fed_by_mines]
    processes = [node for node, (table, _) in enumerate(places) if table == "processes" and node not in fed]
    return list(product(piles, processes))


def _way_back(loop: list[int], pairs: list[tuple[int, int]], mines: int) -> tuple[int, int]:
    """The route of a loop that leads furthest back towards the mines; of equals, the last to be listed."""
    steps = dict.fromkeys(range(mines), 0)
    while further := {end: steps[start] + 1 for start, end in pairs if start in steps and end not in steps}:
        steps |= further
    return max(pairwise(loop), key=lambda pair: (steps.get(pair[0], 0) - steps.get(pair[1], 0), pairs.index(pair)))

"""What changes with the date: each day's caps and prices, and when each buyer comes and goes."""

from typing import NamedTuple

import numpy as np

from haulwise.chain.scenario import ChainScenario
from haulwise.chain.scenario.buyers import Client, Ship
from haulwise.chain.scenario.places import daily_cap
from haulwise.chain.scenario.quantities import CAPPED
from haulwise.kernel import Floats, Floats2


class Stay(NamedTuple):
    """A buyer's days, which may lie outside the scenario's."""

    first: int
    due: int  # the last on which it takes ore with no demurrage
    last: int


def stays(scenario: ChainScenario) -> list[Stay]:
    number = scenario.day_number

    def of_client(client: Client) -> Stay:
        end = scenario.days - 1 if client.end is None else number(client.end)
        return Stay(number(client.start or 0), end, end)

    def of_ship(ship: Ship) -> Stay:
        opens, closes = map(number, ship.laycan)
        first = opens if ship.arrives is None else max(opens, number(ship.arrives))
        # With no laytime given, a ship that misses its laycan is allowed as many days as that was long.
        days_allowed = ship.laytime or closes - (first if first <= closes else opens) + 1
        due = first + days_allowed - 1
        return Stay(first, due, due + ship.max_wait)

    return [*map(of_client, scenario.clients.values()), *map(of_ship, scenario.ships.values())]


def capped_places(scenario: ChainScenario) -> list[tuple[str, str]]:
    """[cap]: its table and name. The nodes come first, so a node's cap has the node's own number."""
    return [(table, name) for table in CAPPED for name in getattr(scenario, table)]


def usual_caps(scenario: ChainScenario) -> Floats:
    """[cap]: tonnes a day, which is infinite for whatever has no limit."""
    caps = [daily_cap(getattr(scenario, table)[name]) for table, name in capped_places(scenario)]
    return np.array([np.inf if cap is None else cap for cap in caps], float)


def daily_caps(scenario: ChainScenario) -> Floats2:
    """[day, cap]: less the shutdowns, nothing outside a buyer's days, and whole loads on a link."""
    places, days = capped_places(scenario), np.arange(scenario.days)
    available = np.ones((scenario.days, len(places)))
    for shutdown in scenario.shutdowns:
        first, last = (scenario.day_number(day) for day in (shutdown.start, shutdown.last_day))
        for name in shutdown.at:
            during = (days >= first) & (days <= last), places.index(scenario.find(name, CAPPED))
            available[during] = np.minimum(available[during], shutdown.available / 100)
    first_buyer = len(scenario.mines) + len(scenario.piles) + len(scenario.processes)
    for cap, stay in enumerate(stays(scenario), start=first_buyer):
        available[(days < stay.first) | (days > stay.last), cap] = 0
    caps = np.where(available > 0, usual_caps(scenario), 0) * available
    for cap, link in enumerate(scenario.links.values(), start=first_buyer + len(scenario.buyers)):
        if link.load_size:
            caps[:, cap] = np.floor(caps[:, cap] / link.load_size + 1e-9) * link.load_size
    return caps


def daily_prices(scenario: ChainScenario) -> Floats2:
    """[day, buyer]"""
    prices = np.tile([float(buyer.price) for buyer in scenario.buyers], (scenario.days, 1))
    for buyer, client in enumerate(scenario.clients.values()):
        for change in client.prices:
            prices[max(scenario.day_number(change.start), 0) :, buyer] = change.price
    return prices

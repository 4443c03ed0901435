"""The rules of the chain, written from the manual and apart from the product, to audit whole plans.

It follows tonnes and metal by name, where the engine follows grades by number, and imports nothing of Haulwise.
"""

from collections import defaultdict
from datetime import date
from graphlib import TopologicalSorter
from itertools import product
from types import SimpleNamespace

import numpy as np

SLACK = 1e-3
TABLES = {"mine": "mines", "pile": "piles", "process": "processes", "client": "clients", "ship": "ships"}


def audit(scenario, realisation, plan):
    """Asserts that the plan is feasible, and that tonnes and metal balance. Names must differ between tables."""
    books = Books(scenario)
    assert len(plan["days"]) == scenario["days"]
    opening, profit = books.held(), 0.0
    for day, stages in enumerate(plan["days"]):
        profit += scenario.get("gamma", 1) ** day * books.work(day, books.by_name(stages), realisation)
    np.testing.assert_allclose(opening + books.dug, books.held() + books.sold + books.lost, rtol=1e-7, atol=0.1)
    profit += scenario.get("gamma", 1) ** day * books.end_values()
    return SimpleNamespace(profit=profit, rejected=books.rejected, piles=books.pile, taken=books.taken)


def names(given):
    return [given] if isinstance(given, str) else list(given)


class Books:
    """A lot of ore is one array: its tonnes, and then its tonnes times each grade."""

    def __init__(self, scenario):
        self.scenario, self.elements = scenario, scenario["elements"]
        self.mines, self.piles, self.processes, self.clients, self.ships = (
            scenario.get(table, {}) for table in TABLES.values()
        )
        self.links = self.read_routes()
        self.ground = {name: [layer["tonnes"] for layer in mine["layers"]] for name, mine in self.mines.items()}
        self.pile = {name: self.lot(pile.get("stock", 0), pile.get("grade")) for name, pile in self.piles.items()}
        self.taken = {name: self.lot(0) for name in [*self.clients, *self.ships]}
        self.trains, self.sailed, self.rejected = [], set(), 0.0
        self.dug, self.sold, self.lost = self.lot(0), self.lot(0), self.lot(0)

    def lot(self, tonnes, grade=None):
        return tonnes * np.array([1.0, *([0] * len(self.elements) if grade is None else grade)])

    def number(self, day):
        return (day - self.scenario["start"]).days if isinstance(day, date) else day

    def read_routes(self):
        links = {(name, pile): {} for name, mine in self.mines.items() for pile in mine.get("piles", [])}
        links |= {(name, to): {} for name, process in self.processes.items() for to in process.get("clients", [])}
        for name, ship in self.ships.items():
            piles = ship.get("piles", self.scenario["berths"][ship["berth"]].get("piles", []))
            links |= {(pile, name): {} for pile in piles}
        for name, link in self.scenario.get("links", {}).items():
            links |= dict.fromkeys(product(names(link["from"]), names(link["to"])), link | {"name": name})
        feeders = {name: {start for start, end in links if end == name} for name in [*self.piles, *self.processes]}
        for pile, process in product(self.piles, self.processes):
            if not feeders[process] and (not feeders[pile] or feeders[pile] & self.mines.keys()):
                links[pile, process] = {}
        return links

    def by_name(self, stages):
        flows = {}
        for stage, table in stages.items():
            starts, ends = (self.scenario.get(TABLES[kind], {}) for kind in stage.split("_to_"))
            for start, row in zip(starts, table, strict=True):
                flows |= {(start, end): tonnes for end, tonnes in zip(ends, row, strict=True) if tonnes}
        assert flows.keys() <= self.links.keys()
        assert min(flows.values(), default=0) >= 0
        return flows

    def check_cap(self, day, name, tonnes, cap):
        shares = [
            stop.get("available", 0) / 100
            for stop in self.scenario.get("shutdowns", [])
            if name in names(stop["at"])
            and self.number(stop["start"]) <= day <= self.number(stop.get("end", stop["start"]))
        ]
        share = min(shares, default=1)
        assert tonnes <= (cap * share if share else 0) + SLACK, (day, name)

    def held(self):
        return sum([*self.pile.values(), *(lot for _, _, lot in self.trains)], self.lot(0))

    def work(self, day, flows, realisation):
        cash, arriving, feeders = self.check_links(day, flows), defaultdict(list), defaultdict(set)
        for start, end in flows:
            feeders[end].add(start)
        sources = [*self.mines, *self.piles, *self.processes]
        for name in TopologicalSorter({name: feeders[name] for name in sources}).static_order():
            out = {end: tonnes for (start, end), tonnes in flows.items() if start == name}
            step = self.dig if name in self.mines else self.reclaim if name in self.piles else self.treat
            a_tonne, cost = step(day, name, sum(arriving[name], self.lot(0)), sum(out.values()), realisation)
            cash -= cost
            for end, tonnes in out.items():
                if days := self.links[name, end].get("transit_days"):
                    self.trains.append((day + days, end, tonnes * a_tonne))
                else:
                    arriving[end].append(tonnes * a_tonne)
        cash += sum(self.sell(day, name, arriving[name]) for name in self.clients)
        cash += sum(self.load(day, name, sum(arriving[name], self.lot(0))) for name in self.ships)
        for name, pile in self.piles.items():
            assert (
                self.pile[name][0] + sum(lot[0] for _, to, lot in self.trains if to == name) <= pile["capacity"] + SLACK
            )
        for _, to, lot in (train for train in self.trains if train[0] == day + 1):
            self.pile[to] = self.pile[to] + lot
        self.trains = [train for train in self.trains if train[0] > day + 1]
        return cash

    def check_links(self, day, flows):
        for name, link in self.scenario.get("links", {}).items():
            own = [tonnes for pair, tonnes in flows.items() if self.links[pair].get("name") == name]
            self.check_cap(day, name, sum(own), link.get("daily_cap", np.inf))
            if size := link.get("load_size"):
                assert all(abs(tonnes - size * round(tonnes / size)) <= SLACK for tonnes in own)
        for name, berth in self.scenario.get("berths", {}).items():
            own = [tonnes for (_, end), tonnes in flows.items() if self.ships.get(end, {}).get("berth") == name]
            self.check_cap(day, name, sum(own), berth["loading_rate"])
        return -sum(tonnes * self.links[pair].get("cost", 0) for pair, tonnes in flows.items())

    def dig(self, day, name, arrivals, tonnes, realisation):
        if not tonnes:
            return None, 0
        top = next(k for k, left in enumerate(self.ground[name]) if left > SLACK)
        self.check_cap(day, name, tonnes, self.mines[name]["daily_cap"])
        assert tonnes <= self.ground[name][top] + SLACK
        self.ground[name][top] -= tonnes
        a_tonne = self.lot(1, realisation["layer_grade"][day][list(self.mines).index(name)][top])
        self.dug += tonnes * a_tonne
        return a_tonne, tonnes * self.mines[name]["layers"][top]["cost"]

    def reclaim(self, day, name, arrivals, tonnes, realisation):
        mixed = self.pile[name] + arrivals
        self.check_cap(day, name, tonnes, self.piles[name].get("reclaim_rate", np.inf))
        assert tonnes <= mixed[0] + SLACK
        a_tonne = mixed / max(mixed[0], 1e-300)
        self.pile[name] = max(mixed[0] - tonnes, 0) * a_tonne
        return a_tonne, self.pile[name][0] * self.piles[name].get("holding_cost", 0)

    def treat(self, day, name, feed, tonnes, realisation):
        k = list(self.processes).index(name)
        self.check_cap(day, name, feed[0], self.processes[name]["daily_cap"])
        assert tonnes <= feed[0] * realisation["process_yield"][day][k] + SLACK
        a_tonne = feed / max(feed[0], 1e-300) * [1, *realisation["process_factor"][day][k]]
        self.lost += feed - tonnes * a_tonne
        return a_tonne, feed[0] * self.processes[name]["cost"]

    def passes(self, buyer, lot):
        def limits(key, otherwise):
            given = buyer.get(key, {})
            return np.array(
                [given.get(each, otherwise) for each in self.elements] if isinstance(given, dict) else given
            )

        grade = lot[1:] / lot[0]
        return (grade + 1e-6 >= limits("grade_min", 0)).all() and (grade - 1e-6 <= limits("grade_max", np.inf)).all()

    def quality(self, buyer, lot):
        dollars = 0.0
        for element, terms in buyer.get("quality", {}).items():
            metal = lot[1 + self.elements.index(element)]
            worse = metal - terms["above"] * lot[0] if "above" in terms else terms["below"] * lot[0] - metal
            dollars -= worse / terms.get("per", 1) * (terms["penalty"] if worse > 0 else terms.get("bonus", 0))
        return dollars

    def sell(self, day, name, lots):
        client, last, cash = self.clients[name], self.scenario["days"] - 1, 0.0
        first, end = self.number(client.get("start", 0)), self.number(client.get("end", last))
        self.check_cap(day, name, sum(lot[0] for lot in lots), client["daily_cap"] * (first <= day <= end))
        changes = [change["price"] for change in client.get("prices", []) if self.number(change["start"]) <= day]
        for lot in [sum(lots)] if lots and client.get("blend") else lots:
            self.sold += lot
            if self.passes(client, lot) and lot[0] >= client.get("min_shipment", 0) - SLACK:
                self.taken[name] += lot
                cash += lot[0] * [client["price"], *changes][-1] + self.quality(client, lot)
            else:
                self.rejected += lot[0]
        assert self.taken[name][0] <= client["contract"] + SLACK
        if day == end:
            short = max(client.get("contract_min", client["contract"]) - self.taken[name][0], 0)
            cash -= short * client.get("shortfall_penalty", 0)
        return cash

    def load(self, day, name, lot):
        ship, last = self.ships[name], self.scenario["days"] - 1
        opens, closes = map(self.number, ship["laycan"])
        first = max(opens, self.number(ship.get("arrives", opens)))
        due = (
            first + ship["laytime"] - 1 if "laytime" in ship else closes if first <= closes else first + closes - opens
        )
        least, most = (ship["tonnes"] * (1 + side * ship.get("tolerance", 0) / 100) for side in (-1, 1))
        self.check_cap(day, name, lot[0], np.inf if day >= first and name not in self.sailed else 0)
        if name in self.sailed:
            return 0.0
        self.sold += lot
        cargo = self.taken[name] = self.taken[name] + lot
        assert cargo[0] <= most + SLACK
        cash = lot[0] * ship["price"] - ship.get("demurrage", 0) * (day > due)
        if cargo[0] >= (least if day >= due else most) - 0.5 or day == min(due + ship.get("max_wait", 10), last):
            self.sailed.add(name)
            if cargo[0] and not self.passes(ship, cargo):
                cash, self.rejected, cargo = cash - cargo[0] * ship["price"], self.rejected + cargo[0], self.lot(0)
            cash += self.quality(ship, cargo)
            cash -= max(least - cargo[0], 0) * ship.get("shortfall_penalty", 0) * (due <= last)
        return cash

    def end_values(self):
        lots = [*self.pile.items(), *((to, lot) for _, to, lot in self.trains)]
        dollars = sum(lot[0] * self.piles[name].get("end_value", 0) for name, lot in lots)
        for name, mine in self.mines.items():
            dollars += np.dot(self.ground[name], [layer.get("end_value", 0) for layer in mine["layers"]])
        return dollars

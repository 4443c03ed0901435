"""The fluid model of a mine: a linear programme for trips a minute on every route, by fleet."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from haulwise.haulage.estimate.trips import bypasses
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.optimise.charging_time import charging_times
from haulwise.haulage.optimise.ways import Supply, Ways
from haulwise.programme import Programme, Solution

# How many trucks are found queuing at a server that is this busy. A dispatcher can space them out at a station, but
# they come to a single lane by chance.
BUSY = np.array([0.0, 0.25, 0.5, 0.7, 0.85, 0.95, 1.0])
PIECES = np.diff(BUSY)
AT_A_STATION = np.array([0.0, 0.03, 0.1, 0.3, 0.8, 1.8, 4.0])
AT_A_LANE = np.array([0.0, 0.2, 1.2, 3.2, 6.5, 10.0, 14.0])

# What it costs to feed a crusher a tonne that is a whole window's width past a limit, against a tonne moved.
OFF_BLEND = 300.0
NEAR_THE_LIMITS = 0.5  # the same for the outer parts of the window, which leave no room for chance
BYPASSING_A_CRUSHER = 0.5
SHORTER_FIRST = 1e-6  # for a minute of a trip, which breaks ties

SATURATED = 0.849
TRUCKS = "the number of trucks"
MOST_SHOVELS_NAMED = 3


class _Servers(NamedTuple):
    """Shovels, dumps and roads are limited alike: each can be busy for a share of the time."""

    names: list[str]
    shares: np.ndarray  # of the time, that each is there
    queued: np.ndarray  # [server, level of BUSY]: trucks
    work: list[tuple[np.ndarray, np.ndarray, np.ndarray]]  # servers, ways, and the minutes that a trip takes of each


class Flows:
    """It maximises tonnes a minute. Its first columns, `trips`, are the trips a minute on each of the `ways`.

    With `queues`, busy stations also tie up trucks.
    """

    def __init__(self, mine: PaperMine, supply: Supply, queues: bool) -> None:
        self.mine, self.supply, self.programme = mine, supply, Programme()
        ways = self.ways = Ways(mine, supply)
        self.trips = self.programme.columns(len(ways), ways.tonnes - SHORTER_FIRST * ways.minutes)
        # [way]: the minutes that a load takes of its dump, by the bay or by the crusher's rate.
        by_bays = supply.service[ways.fleet, ways.dump] / mine.stations.bays[ways.dump]
        self.tipping = np.where(ways.full, np.maximum(by_bays, ways.tonnes / mine.stations.rate[ways.dump]), 0.0)
        self._limits: list[tuple[np.ndarray, np.ndarray, Sequence[str]]] = []  # rows, their sizes and names
        self._servers = self._list_servers()
        self._limit_servers()
        self._limit_trucks(queues)
        self._balance()
        self._share_out()

    def _list_servers(self) -> _Servers:
        """Each dig, then each station as a place to dump, then each road that has a limit."""
        supply, ways, stations = self.supply, self.ways, self.mine.station_names
        loading = np.where(ways.full, supply.service[ways.fleet, ways.shovel], 0.0)
        names = [f"shovel {stations[dig.shovel]}" for dig in supply.digs] + [f"dumping at {name}" for name in stations]
        shares = np.append([dig.share for dig in supply.digs], supply.open)
        queued = np.tile(AT_A_STATION, (len(names), 1))
        work = [(ways.dig, self.trips, loading), (len(supply.digs) + ways.dump, self.trips, self.tipping)]
        if supply.roads:
            limit, way, minutes = supply.roads.taken_by(ways.travel_class, ways.start, ways.end)
            used, road = np.unique(limit, return_inverse=True)
            work.append((len(names) + road, way, minutes))
            names += [supply.roads.name(each) for each in used]
            shares = np.append(shares, np.ones(len(used)))
            queued = np.vstack([queued, np.where(supply.roads.is_lane(used)[:, None], AT_A_LANE, AT_A_STATION)])
        return _Servers(names, shares, queued, work)

    def _limit_servers(self) -> None:
        """A server's time is used up piece by piece, and each piece ties up more trucks than the last."""
        names, shares, _, work = self._servers
        self._pieces = self.programme.columns((len(names), len(PIECES)), most=np.outer(shares, PIECES))
        time_used = np.arange(len(names))[:, None], self._pieces, -1.0
        rows = self.programme.rows(len(names), *work, time_used, high=0)
        self.dump_rows = rows[len(self.supply.digs) + self.ways.dump]  # [way]
        self._limits.append((rows, shares, names))

    def _limit_trucks(self, queues: bool) -> None:
        """Each fleet's trucks are on their ways or in queues, which hold the fleets in proportion to their sizes."""
        on_hand, fleets = self.supply.trucks, len(self.supply.trucks)
        share_of_queues = on_hand / max(on_hand.sum(), 1e-9) if queues else np.zeros(fleets)
        tied_up = share_of_queues[:, None, None] * np.diff(self._servers.queued) / PIECES  # [fleet, server, piece]
        on_their_ways = self.ways.fleet, self.trips, self.ways.minutes
        queuing = np.arange(fleets)[:, None, None], self._pieces, tied_up
        rows = self.programme.rows(fleets, on_their_ways, queuing, high=on_hand)
        self._limits.append((rows, on_hand, [TRUCKS] * fleets))
        self._limit_charging(rows, queues)

    def _limit_charging(self, truck_rows: np.ndarray, queues: bool) -> None:
        """Putting back what trucks use takes their time and the bays'. A bound counts all that could come free."""
        programme, bay_rows = self.programme, {}
        for time in charging_times(self.mine, self.ways):
            points, charging = programme.columns(1), programme.columns(1)  # points a minute, and trucks
            programme.rows(1, (0, self.trips, time.used), (0, points, -1.0), high=0 if queues else time.stored)
            programme.rows(1, (0, points, time.truck_minutes), (0, charging, -1.0), high=0 if queues else time.resting)
            programme.terms(truck_rows[[time.fleet]], charging)
            if time.depots not in bay_rows:
                bay_rows[time.depots] = programme.rows(1, high=time.bays)
                self._limits.append((bay_rows[time.depots], np.array([time.bays]), [time.depots]))
            programme.terms(bay_rows[time.depots], points, time.bay_minutes)

    def _balance(self) -> None:
        """As many trucks of each fleet leave a place as come to it."""
        ways, fleets = self.ways, len(self.mine.fleets)
        for places, count in ((ways.dig, len(self.supply.digs)), (ways.dump, len(self.mine.stations))):
            rows = self.programme.equations((fleets, count))
            self.programme.terms(rows[ways.fleet, places], self.trips, np.where(ways.full, 1.0, -1.0))

    def _share_out(self) -> None:
        """Each dig's loads are of its materials in fixed shares, and may have to go to dumps in fixed shares too."""
        mine, programme, ways = self.mine, self.programme, self.ways
        dug = programme.columns(len(self.supply.digs))[ways.source_digs]  # [source]: its dig's loads a minute
        parts = mine.faces.share[ways.source_faces]
        rows = programme.equations(len(parts))
        programme.terms(rows[ways.source], self.trips, ways.full)
        programme.terms(rows, dug, -parts)
        if mine.keep_dump_shares:
            # [source, station]: the least share of its dig's loads that must go this way.
            shares = np.where(self.supply.open > 0, mine.dump_shares[ways.source_faces], 0.0)
            shares *= (parts / np.maximum(shares.sum(axis=1), 1e-9))[:, None] * self.supply.steady
            source, dump = np.nonzero(shares)
            rows = np.zeros(shares.shape, int)
            rows[source, dump] = programme.rows(len(source), low=0)
            hauls = ways.full & (shares[ways.source, ways.dump] > 0)
            programme.terms(rows[ways.source, ways.dump][hauls], self.trips[hauls])
            programme.terms(rows[source, dump], dug[source], -shares[source, dump])

    def prefer_crushers(self) -> None:
        bypassing = bypasses(self.mine)[self.ways.face, self.ways.dump]
        self.programme.worth[self.trips[bypassing]] -= BYPASSING_A_CRUSHER * self.ways.tonnes[bypassing]

    def hold_blend(self) -> None:
        """A window can be missed at a price, so there is always a plan."""
        mine, programme, ways = self.mine, self.programme, self.ways
        for dump, element in np.argwhere(np.isfinite(mine.blend_high)):
            low, high = mine.blend_low[dump, element], mine.blend_high[dump, element]
            grades, fed = mine.grades[ways.face, element], np.where(ways.dump == dump, ways.tonnes, 0.0)
            spread = np.ptp(mine.grades[mine.may_dump[:, dump], element]) if fed.any() else 0
            width = max(min(high - low, spread or np.inf), 1e-9)
            for margin, cost in ((0.35 * width, NEAR_THE_LIMITS), (0.1 * width, OFF_BLEND)):
                for beyond in (low + margin - grades, grades - high + margin):
                    missed = programme.columns(1, -cost)
                    programme.rows(1, (0, self.trips, fed * beyond / width), (0, missed, -1.0), high=0)

    def through_a_bottleneck(self, solution: Solution) -> np.ndarray:
        """[way]: whether it passes a shovel, dump or road that is nearly always busy."""
        saturated = solution.values[self._pieces].sum(axis=1) >= SATURATED * self._servers.shares
        passes_one = np.zeros(len(self.ways), bool)
        for server, way, minutes in self._servers.work:
            passes_one[way[saturated[server] & (minutes > 0)]] = True
        return passes_one

    def worth_of_limits(self, solution: Solution) -> dict[str, float]:
        """The share of the solution's worth that is due to each limit that binds, by name."""
        worth: dict[str, float] = defaultdict(float)
        for rows, sizes, names in self._limits:
            for name, amount in zip(names, np.maximum(sizes, 1e-6) * solution.duals[rows], strict=True):
                if amount > 1e-9:
                    worth[name] += amount
        return {name: amount / sum(worth.values()) for name, amount in worth.items()}

    def limits(self, solution: Solution) -> list[str]:
        """What holds the solution back, in words: the main limit, and any other that accounts for a fifth."""
        worth = self.worth_of_limits(solution)
        shovels = [name for name in worth if name.startswith("shovel ")]
        if len(shovels) > MOST_SHOVELS_NAMED:
            worth[f"the dig rates of {len(shovels)} shovels"] = sum(worth.pop(name) for name in shovels)
        ranked = sorted(worth, key=lambda name: -worth[name])
        return [name for name in ranked if name == ranked[0] or worth[name] >= 0.2]

"""The fluid model of a mine: a linear programme for trips a minute on every route, by fleet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from haulwise.haulage.estimate.trips import bypasses
from haulwise.haulage.model.mine_plan import has_free_shovels
from haulwise.haulage.model.paper_mine import PaperMine, opening_places, parts_of
from haulwise.haulage.optimise.road_limits import RoadLimits
from haulwise.programme import Programme, Solution

# How many trucks are found queuing at a server that is this busy. A dispatcher can space them out at a station, but
# they come to a single lane by chance.
BUSY = np.array([0.0, 0.25, 0.5, 0.7, 0.85, 0.95, 1.0])
AT_A_STATION = np.array([0.0, 0.03, 0.1, 0.3, 0.8, 1.8, 4.0])
AT_A_LANE = np.array([0.0, 0.2, 1.2, 3.2, 6.5, 10.0, 14.0])

# What it costs to feed a crusher a tonne that is a whole window's width past a limit, against a tonne moved.
OFF_BLEND = 300.0
NEAR_THE_LIMITS = 0.5  # the same for the outer parts of the window, which leave no room for chance
BYPASSING_A_CRUSHER = 0.5
SHORT_OF_TARGETS = 10.0  # while there is work outside them
OFF_THE_MIX = 10.0
PAST_THE_TARGETS = 0.8  # where shovels with no target could use the trucks

SATURATED = 0.849
TRUCKS = "the number of trucks"
MOST_SHOVELS_NAMED = 3


class Dig(NamedTuple):
    shovel: int
    face: int
    share: float  # of the time, that the shovel works this face


@dataclass(frozen=True)
class Supply:
    """What there is to work with."""

    digs: Sequence[Dig]
    open: np.ndarray  # [station]: the share of the time that a dump takes trucks
    steady: np.ndarray  # [station]: the least part of its share of a face's loads that a dump gets, despite its stops
    trucks: np.ndarray  # [fleet]: on hand on average
    travel: np.ndarray  # [travel class, from, to], with expected stops
    service: np.ndarray  # [fleet, station]
    delays: np.ndarray  # [fleet]: minutes a load
    roads: RoadLimits | None = None


class Flows:
    """One column for each way: a fleet, loaded or empty, between a dig and a dump. It maximises tonnes a minute.

    With `queues`, busy stations also tie up trucks.
    """

    def __init__(self, mine: PaperMine, supply: Supply, queues: bool) -> None:
        self.mine, self.supply, self.programme = mine, supply, Programme()
        self._list_ways()
        self.tonnes = self.full * mine.fleets.payload[self.fleet]
        self.ways = self.programme.columns(len(self.tonnes), self.tonnes - 1e-6 * self.minutes)
        self._limits: list[tuple[np.ndarray, np.ndarray, Sequence[str]]] = []  # rows, their sizes and names
        self._limit(queues)
        self._balance()
        self._share_out()

    def _list_ways(self) -> None:
        mine, supply, faces = self.mine, self.supply, np.asarray(self.mine.faces)
        self._dig_shovels, self._dig_faces = (np.array([dig[k] for dig in supply.digs], int) for k in (0, 1))
        # A source is a dig, or one of its materials if it has several.
        sources = [(k, part) for k, face in enumerate(self._dig_faces) for part in parts_of(mine, face)]
        self._source_digs, self._source_faces = np.array(sources, int).reshape(-1, 2).T
        dumps = np.array([dump for dump in mine.dumps if supply.open[dump]], int)
        travel_class, source, column = np.indices((2 * len(mine.fleets), len(sources), len(dumps))).reshape(3, -1)
        fleet, full, dump = travel_class // 2, travel_class % 2 == 1, dumps[column]
        dig, face = self._source_digs[source], self._source_faces[source]
        shovel, at, tip = self._dig_shovels[dig], faces["place"][face], opening_places(mine)
        start, end = np.where(full, at, tip[dump]), np.where(full, tip[dump], at)
        stay = np.where(full, supply.service[fleet, dump], supply.service[fleet, shovel] + supply.delays[fleet])
        minutes = supply.travel[travel_class, start, end] + stay
        first_of_dig = np.diff(self._source_digs, prepend=-1)[source] > 0
        usable = np.isfinite(minutes + supply.service[fleet, shovel])
        usable &= np.where(full, mine.may_dump[face, dump], first_of_dig)
        self.travel_class, self.fleet, self.full, self.minutes = (
            travel_class[usable],
            fleet[usable],
            full[usable],
            minutes[usable],
        )
        self.source, self.dig, self.shovel, self.face = source[usable], dig[usable], shovel[usable], face[usable]
        self.dump, self.start, self.end = dump[usable], start[usable], end[usable]

    def _limit(self, queues: bool) -> None:
        """Shovels, dumps and roads are limited alike: each is a server, which can be busy for a share of the time."""
        mine, supply, programme, ways = self.mine, self.supply, self.programme, self.ways
        digs, names = len(supply.digs), mine.station_names
        self.tipping = self.full * np.maximum(
            supply.service[self.fleet, self.dump] / mine.stations.bays[self.dump],
            self.tonnes / mine.stations.rate[self.dump],
        )
        busy = [(self.dig, ways, self.full * supply.service[self.fleet, self.shovel])]
        busy.append((digs + self.dump, ways, self.tipping))
        servers = [f"shovel {names[shovel]}" for shovel in self._dig_shovels] + [f"dumping at {name}" for name in names]
        shares = np.append([dig.share for dig in supply.digs], supply.open)
        queued = np.tile(AT_A_STATION, (len(servers), 1))
        if supply.roads:
            road, way, minutes = supply.roads.taken_by(self.travel_class, self.start, self.end)
            used, road = np.unique(road, return_inverse=True)
            queued = np.vstack([queued, np.where(supply.roads.is_lane(used)[:, None], AT_A_LANE, AT_A_STATION)])
            busy.append((len(servers) + road, way, minutes))
            servers, shares = (
                servers + [supply.roads.name(each) for each in used],
                np.append(shares, np.ones(len(used))),
            )
        # A server's time is used up piece by piece, and each piece ties up more trucks than the last.
        widths = np.diff(BUSY)
        pieces = programme.columns(len(shares) * len(widths), most=np.outer(shares, widths).ravel())
        pieces = pieces.reshape(len(shares), len(widths))
        rows = programme.rows(len(shares), *busy, (np.arange(len(shares))[:, None], pieces, -1.0), high=0)
        self._busy, self._pieces, self._shares = busy, pieces, shares
        self.dump_rows = rows[digs + self.dump]
        self._limits.append((rows, shares, servers))
        part = supply.trucks / max(supply.trucks.sum(), 1e-9)
        queuing = np.arange(len(part))[:, None, None], pieces, part[:, None, None] * queues * np.diff(queued) / widths
        rows = programme.rows(len(part), (self.fleet, ways, self.minutes), queuing, high=supply.trucks)
        self._limits.append((rows, supply.trucks, [TRUCKS] * len(part)))

    def _balance(self) -> None:
        """As many trucks of each fleet leave a place as come to it."""
        fleets, sign = len(self.mine.fleets), np.where(self.full, 1.0, -1.0)
        for places, count in ((self.dig, len(self.supply.digs)), (self.dump, len(self.mine.stations))):
            self.programme.rows(fleets * count, (self.fleet * count + places, self.ways, sign), low=0, high=0)

    def _share_out(self) -> None:
        """Each dig's loads are of its materials in fixed shares, and may have to go to dumps in fixed shares too."""
        mine, programme, sources = self.mine, self.programme, len(self._source_digs)
        dug = programme.columns(len(self.supply.digs))[self._source_digs]  # loads a minute, by source
        parts = mine.faces.share[self._source_faces]
        programme.rows(sources, (self.source, self.ways, self.full), (np.arange(sources), dug, -parts), low=0, high=0)
        if mine.keep_dump_shares:
            shares = mine.dump_shares[self._source_faces] * (self.supply.open > 0)
            shares *= (parts / np.maximum(shares.sum(axis=1), 1e-9))[:, None] * self.supply.steady
            source, dump = np.nonzero(shares)
            row = np.full(shares.shape, -1)
            row[source, dump] = np.arange(len(source))
            hauls = self.ways[self.full & (row[self.source, self.dump] >= 0)]
            sent = row[self.source[hauls], self.dump[hauls]], hauls, 1.0
            programme.rows(len(source), sent, (row[source, dump], dug[source], -shares[source, dump]), low=0)

    def prefer_crushers(self) -> None:
        self.programme.worth[self.ways] -= BYPASSING_A_CRUSHER * self.tonnes * bypasses(self.mine)[self.face, self.dump]

    def hold_blend(self) -> None:
        """A window can be missed at a price, so there is always a plan."""
        mine, programme = self.mine, self.programme
        for dump, element in np.argwhere(np.isfinite(mine.blend_high)):
            low, high = mine.blend_low[dump, element], mine.blend_high[dump, element]
            grades, fed = mine.grades[self.face, element], self.tonnes * (self.dump == dump)
            spread = np.ptp(mine.grades[mine.may_dump[:, dump], element]) if fed.any() else 0
            width = max(min(high - low, spread or np.inf), 1e-9)
            for margin, cost in ((0.35 * width, NEAR_THE_LIMITS), (0.1 * width, OFF_BLEND)):
                for beyond in (low + margin - grades, grades - high + margin):
                    missed = programme.columns(1, -cost)
                    programme.rows(1, (0, self.ways, fed * beyond / width), (0, missed, -1.0), high=0)

    def hold_mix(self, lines: np.ndarray, rates: np.ndarray, cost: float, most: float = 1.0) -> np.ndarray:
        """Of these lines of a plan, at these tonnes a minute. Each tonne above or below its share has a `cost`.

        Gives the column of their total. Where free shovels could work instead, it costs beyond `most` times the rates.
        """
        programme, (total, _, _) = self.programme, self.gaps_from(lines, rates, cost)
        if self.mine.untargeted.any():
            short = np.arange(len(lines)), programme.columns(len(lines), -SHORT_OF_TARGETS), 1.0
            programme.rows(len(lines), self.delivered(lines), short, low=rates)
        if has_free_shovels(self.mine):
            programme.rows(
                1, (0, total, 1.0), (0, programme.columns(1, -PAST_THE_TARGETS), -1.0), high=most * rates.sum()
            )
        return total

    def gaps_from(self, lines: np.ndarray, mix: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns for the lines' total tonnes a minute, and for how far each is over and short of its share of it."""
        programme, each = self.programme, np.arange(len(lines))
        total, over, short = (
            programme.columns(1),
            programme.columns(len(lines), -cost),
            programme.columns(len(lines), -cost),
        )
        gaps = (each, total, -mix / mix.sum()), (each, over, -1.0), (each, short, 1.0)
        programme.rows(len(lines), self.delivered(lines), *gaps, low=0, high=0)
        return total, over, short

    def limit_gaps(self, kinds: np.ndarray, over: np.ndarray, short: np.ndarray, share: float) -> None:
        """Among the shovels, the dumps and the materials, no more than this share of all tonnes may be misplaced."""
        allowed = np.arange(3)[:, None], self.ways, -share * self.tonnes
        for gaps in (over, short):
            self.programme.rows(3, (kinds, gaps, 1.0), allowed, high=0)

    def delivered(self, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The tonnes a minute that count towards each of these lines of a plan, as a block of rows."""
        material = len(self.mine.stations) + self.mine.faces.material[self.face]
        counts = (lines[:, None] == self.shovel) | (lines[:, None] == self.dump) | (lines[:, None] == material)
        row, way = np.nonzero(counts & self.full)
        return row, way, self.tonnes[way]

    def held_up(self, lines: np.ndarray, solution: Solution) -> np.ndarray:
        """[line]: whether nearly all of its tonnes pass a shovel, dump or road that is nearly always busy."""
        saturated, passes = (
            solution.values[self._pieces].sum(axis=1) >= SATURATED * self._shares,
            np.zeros(len(self.ways)),
        )
        for server, way, minutes in self._busy:
            np.add.at(passes, way, saturated[server] * minutes)
        line, way, tonnes = self.delivered(lines)
        tonnes = tonnes * solution.values[way]
        return np.bincount(line, tonnes * (passes[way] > 0), len(lines)) >= SATURATED * np.bincount(
            line, tonnes, len(lines)
        )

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

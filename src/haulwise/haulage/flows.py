"""The fluid model of a mine: a linear programme for trips a minute on every route, by fleet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import highspy
import numpy as np

from haulwise.haulage.mine import Mine

# What a tonne is worth against one that is simply moved. So the blend is met first, then targets, then tonnes.
OFF_BLEND = 300.0  # for each tonne that is a whole window's width outside it
SHORT_OF_TARGET = 10.0
OVER_TARGET = 0.8  # taken off, beyond the surplus
SURPLUS = 0.03
# Trucks found queuing at a shovel that is this busy, under a dispatcher that spaces them out.
QUEUE_AT = ((0.0, 0.0), (0.5, 0.1), (0.7, 0.3), (0.85, 0.8), (0.95, 1.8), (1.0, 4.0))


class Dig(NamedTuple):
    shovel: int
    face: int
    share: float  # of the time, that the shovel works this face


@dataclass(frozen=True)
class Supply:
    """What there is to work with."""

    digs: Sequence[Dig]
    dumps: dict[int, float]  # station -> share of the time that it is open
    trucks: np.ndarray  # [fleet]: on hand on average
    travel: np.ndarray  # [gear, from, to], with expected stops


class Programme:
    def __init__(self, mine: Mine, supply: Supply) -> None:
        self.mine, self.supply = mine, supply
        places = mine.postings.place[mine.stations.first_posting]
        shovels, faces = (np.array([dig[k] for dig in supply.digs], int) for k in (0, 1))
        grid = np.indices((2 * len(mine.fleets), len(supply.digs), len(supply.dumps))).reshape(3, -1)
        gear, dig, dump = grid[0], grid[1], np.array(list(supply.dumps), int)[grid[2]]
        fleet, full, face, at = gear // 2, gear % 2 == 1, faces[dig], mine.faces.place[faces[dig]]
        drive = np.where(full, supply.travel[gear, at, places[dump]], supply.travel[gear, places[dump], at])
        waits = np.where(full, mine.service[fleet, dump], mine.service[fleet, shovels[dig]])
        minutes = drive + waits + ~full * (mine.fleets.between_loads + mine.fleets.enroute_delay)[fleet]
        usable = np.isfinite(minutes + mine.service[fleet, shovels[dig]]) & (~full | mine.may_dump[face, dump])
        # One column for each usable way: a fleet, loaded or empty, between a dig and a dump.
        self.gear, self.fleet, self.full = gear[usable], fleet[usable], full[usable]
        self.dig, self.face, self.dump, self.minutes = dig[usable], face[usable], dump[usable], minutes[usable]
        self.shovel = shovels[self.dig]
        self.tonnes = self.full * mine.fleets.payload[self.fleet]
        self.highs = highspy.Highs()
        # `threads` is left alone: HiGHS will not run with a count other than the first that a thread used.
        self.highs.silent()
        self.highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        for worth in self.tonnes - 1e-6 * self.minutes:
            self._column(worth)

    def _column(self, worth: float, most: float = math.inf) -> int:
        self.highs.addCol(worth, 0, most, 0, np.empty(0, np.int32), np.empty(0))
        return self.highs.getNumCol() - 1

    def _row(self, low: float, flows: np.ndarray, high: float, others: dict[int, float] | None = None) -> None:
        used = np.flatnonzero(flows)
        columns, values = [*used, *(others or {})], [*flows[used], *(others or {}).values()]
        self.highs.addRow(low, high, len(columns), np.array(columns, np.int32), np.array(values, float))

    def limit(self, queues: bool) -> None:
        """What equipment can do. With `queues`, busy shovels also tie up trucks."""
        mine, supply, sign = self.mine, self.supply, np.where(self.full, 1.0, -1.0)
        queuing: dict[int, float] = {}
        for k, dig in enumerate(supply.digs):
            busy = (self.dig == k) * self.full * np.nan_to_num(mine.service[self.fleet, dig.shovel], posinf=0)
            steps = pairwise(QUEUE_AT if queues else ((0.0, 0.0), (1.0, 0.0)))
            pieces = {self._column(0, dig.share * (b[0] - a[0])): (b[1] - a[1]) / (b[0] - a[0]) for a, b in steps}
            self._row(0, busy, 0, dict.fromkeys(pieces, -1.0))
            queuing |= pieces
            for dump in supply.dumps if mine.keep_dump_shares else ():
                shares = mine.dump_shares[dig.face] / max(mine.dump_shares[dig.face, list(supply.dumps)].sum(), 1e-9)
                self._row(0, (self.dig == k) * self.full * ((self.dump == dump) - shares[dump]), 0)
        for dump, share in supply.dumps.items():
            there, figures = self.full * (self.dump == dump), mine.stations[dump]
            self._row(0, there * mine.service[self.fleet, dump], share * figures.bays)
            self._row(0, there * self.tonnes, (share if queues else 1) * figures.rate)
        for fleet, trucks in enumerate(supply.trucks):
            own, part = self.fleet == fleet, trucks / max(supply.trucks.sum(), 1e-9)
            self._row(0, own * self.minutes, trucks, {column: part * slope for column, slope in queuing.items()})
            for k in range(len(supply.digs)):
                self._row(0, own * (self.dig == k) * sign, 0)
            for dump in supply.dumps:
                self._row(0, own * (self.dump == dump) * sign, 0)

    def aim(self) -> None:
        """Blend windows and targets. Each can be missed at a price, so there is always a plan."""
        mine = self.mine
        for dump in self.supply.dumps:
            for element in np.flatnonzero(np.isfinite(mine.blend_high[dump])):
                low, high = mine.blend_low[dump, element], mine.blend_high[dump, element]
                grades, fed = mine.grades[self.face, element], self.tonnes * (self.dump == dump)
                spread = np.ptp(mine.grades[mine.may_dump[:, dump], element]) if fed.any() else 0
                width = max(min(high - low, spread or math.inf), 1e-9)
                for beyond in (low + 0.35 * width - grades, grades - high + 0.35 * width):  # room for chance
                    self._row(-math.inf, fed * beyond / width, 0, {self._column(-SHORT_OF_TARGET / 2): -1.0})
                for beyond in (low + 0.1 * width - grades, grades - high + 0.1 * width):
                    self._row(-math.inf, fed * beyond / width, 0, {self._column(-OFF_BLEND): -1.0})
        counted = [(t, (self.shovel == k) | (self.dump == k)) for k, t in enumerate(mine.stations.target)]
        counted += [(t, mine.faces.material[self.face] == k) for k, t in enumerate(mine.material_targets)]
        for target, ways in counted:
            if rate := target / (mine.horizon - mine.warm_up):
                slack = {self._column(-SHORT_OF_TARGET): 1.0, self._column(-OVER_TARGET / 3): -1.0}
                self._row(rate, self.tonnes * ways, rate * (1 + SURPLUS), slack)

    def solve(self) -> np.ndarray:
        """Trips a minute on each way."""
        self.highs.run()
        if (status := self.highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS found no plan of flows: {self.highs.modelStatusToString(status)}.")
        return np.array(self.highs.getSolution().col_value[: len(self.tonnes)]).clip(min=0)

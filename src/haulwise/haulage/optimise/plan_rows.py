"""Holds the flows to a mine plan. `lines` are a plan's: numbers of stations, and then of materials."""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.model.mine_plan import LINE_KINDS, has_free_shovels
from haulwise.haulage.optimise.flows import SATURATED, Flows
from haulwise.programme import Solution

# What a tonne costs, against a tonne moved.
OFF_THE_MIX = 10.0
SHORT_OF_TARGETS = 10.0  # while there is work outside them
PAST_THE_TARGETS = 0.8  # where shovels with no target could use the trucks


class Gaps(NamedTuple):
    """Columns, in tonnes a minute."""

    total: np.ndarray  # of all the lines
    over: np.ndarray  # [line]: beyond its share of the total
    short: np.ndarray


def delivered(flows: Flows, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tonnes a minute that count towards each line, as the terms of a block of rows."""
    ways, line = flows.ways, lines[:, None]
    material = len(flows.mine.stations) + flows.mine.faces.material[ways.face]
    counts = (line == ways.shovel) | (line == ways.dump) | (line == material)
    row, way = np.nonzero(counts & ways.full)
    return row, flows.trips[way], ways.tonnes[way]


def add_gaps(flows: Flows, lines: np.ndarray, mix: np.ndarray, cost: float) -> Gaps:
    """Each tonne above or below a line's share of the mix has this cost."""
    programme, count = flows.programme, len(lines)
    total = programme.columns(1)
    over, short = programme.columns((2, count), -cost)
    rows = programme.rows(count, delivered(flows, lines), low=0, high=0)
    programme.terms(rows, total, -mix / mix.sum())
    programme.terms(rows, over, -1.0)
    programme.terms(rows, short, 1.0)
    return Gaps(total, over, short)


def limit_gaps(flows: Flows, gaps: Gaps, kinds: np.ndarray, share: float) -> None:
    """Among the shovels, the dumps and the materials, no more than this share of all tonnes may be misplaced."""
    for misplaced in (gaps.over, gaps.short):
        rows = flows.programme.rows(len(LINE_KINDS), high=0)
        flows.programme.terms(rows[kinds], misplaced)
        flows.programme.terms(rows[:, None], flows.trips, -share * flows.ways.tonnes)


def hold_mix(flows: Flows, lines: np.ndarray, rates: np.ndarray, cost: float, most: float = 1.0) -> np.ndarray:
    """At these tonnes a minute. Gives the column of their total.

    Where shovels with no target could work instead, it costs to go beyond `most` times the rates.
    """
    programme = flows.programme
    total = add_gaps(flows, lines, rates, cost).total
    if flows.mine.untargeted.any():
        short = programme.columns(len(lines), -SHORT_OF_TARGETS)
        programme.terms(programme.rows(len(lines), delivered(flows, lines), low=rates), short)
    if has_free_shovels(flows.mine):
        beyond = programme.columns(1, -PAST_THE_TARGETS)
        programme.rows(1, (0, total, 1.0), (0, beyond, -1.0), high=most * rates.sum())
    return total


def held_up(flows: Flows, lines: np.ndarray, solution: Solution) -> np.ndarray:
    """[line]: whether nearly all of its tonnes pass a bottleneck."""
    line, way, payload = delivered(flows, lines)
    tonnes = payload * solution.values[way]
    held = np.where(flows.through_a_bottleneck(solution)[way], tonnes, 0.0)
    return np.bincount(line, held, len(lines)) >= SATURATED * np.bincount(line, tonnes, len(lines))

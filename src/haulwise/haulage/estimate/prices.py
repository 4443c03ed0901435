"""Keeps a dispatcher to the plan with prices: what a load towards each line is worth, in minutes of a truck's time.

A rehearsal finds the prices at which the mix comes out right. During a run they move only slowly, with the shortfall
so far, so that trucks are not queued at a shovel that is briefly behind.
"""

from dataclasses import dataclass

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.mine_plan import MinePlan
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.model.spells import working_spells
from haulwise.kernel import Bundle, Floats, Record, Table, rare

# In round trips: how far a price moves when its line is a shift's tonnes behind, and the most that it moves.
FEEDBACK = 0.5
MOST_FEEDBACK = 0.6
SHIFT = 720.0  # minutes
FEW_LOADS = 5.0  # so that one load is not a large error in a small line
REVIEW = 5.0  # minutes between changes of price


@dataclass(frozen=True)
class Prices:
    plan: MinePlan
    minutes: np.ndarray  # [line of the plan]
    size: float  # about how many times the plan's tonnes the fleet will move
    # What a load costs that counts towards no target: above 0 to reach the targets, and below to stop at them.
    to_reach: float = 0.0
    to_stop: float = 0.0


class PricedLine(Record):
    number: int  # of a station, or of a material counted on from the last station
    price: float
    tonnes: float  # planned for a whole run
    rate: float  # planned tonnes for each minute that it works
    feedback: float  # minutes of price for each tonne behind
    due: float  # planned tonnes so far in this run


class Tariff(Bundle, forward=True):
    lines: Table[PricedLine]
    cycle: float
    to_reach: float
    to_stop: float
    most: float
    outside: float  # what a load that counts towards no target now costs
    reviewed_at: float
    review_due: float


def blank_tariff(mine: PaperMine, prices: Prices | None) -> Tariff:
    if prices is None:
        return Tariff(lines=PricedLine.table(0), review_due=np.inf)
    plan, counted, cycle = prices.plan, mine.counted_minutes, typical_cycle(mine)
    working = np.full(len(plan.lines), counted)
    for k in np.flatnonzero(plan.lines < len(mine.stations)):
        working[k] = max(np.diff(working_spells(mine, mine.stations[plan.lines[k]].first_stop, 0.0)).sum(), 1.0)
    shift_tonnes = prices.size * plan.tonnes * SHIFT / counted + FEW_LOADS * mine.fleets.payload.max()
    lines = PricedLine.table(
        len(plan.lines),
        number=plan.lines,
        price=prices.minutes,
        tonnes=plan.tonnes * mine.horizon / counted,
        rate=plan.tonnes / working,
        feedback=FEEDBACK * cycle / shift_tonnes,
    )
    return Tariff(lines=lines, cycle=cycle, to_reach=prices.to_reach, to_stop=prices.to_stop, most=plan.most)


@rare
def review_prices(picture: Picture, mine: PaperMine, tariff: Tariff, worth: Floats) -> None:
    """Fills in what a load is `worth` to each line."""
    stations, all_due, all_ordered, shift_tonnes = len(mine.stations), 1e-9, 0.0, 1e-9
    for k in range(len(tariff.lines)):
        line = tariff.lines[k]
        if line.number >= stations or picture.now < picture.stations[line.number].closes:
            line.due += line.rate * (picture.now - tariff.reviewed_at)
        all_due += line.due + picture.earlier_runs * line.tonnes
        all_ordered += _ordered(picture, line.number)
        shift_tonnes += line.tonnes * SHIFT / mine.horizon
    tariff.reviewed_at, tariff.review_due = picture.now, picture.now + REVIEW
    most = MOST_FEEDBACK * tariff.cycle
    for k in range(len(tariff.lines)):
        line = tariff.lines[k]
        # Only the mix matters here, so each line is due its share of what was really ordered.
        due = (line.due + picture.earlier_runs * line.tonnes) * all_ordered / all_due
        change = line.feedback * (due - _ordered(picture, line.number)) if all_due > 1 else 0.0
        worth[line.number] = line.price + max(-most, min(most, change))
    minutes_a_tonne = FEEDBACK * tariff.cycle / shift_tonnes
    to_reach = tariff.to_reach + min(most, minutes_a_tonne * (all_due - all_ordered))
    to_stop = tariff.to_stop + max(-most, minutes_a_tonne * (tariff.most * all_due - all_ordered))
    tariff.outside = max(0.0, to_reach) + min(0.0, to_stop)


@rare
def _ordered(picture: Picture, line: int) -> float:
    stations = len(picture.stations)
    this_run = picture.stations[line].tonnes if line < stations else picture.material_tonnes[line - stations]
    return picture.earlier_tonnes[line] + this_run

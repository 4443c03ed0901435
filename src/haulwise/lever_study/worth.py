"""What one lever is worth, from its runs and those that it is paired with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from haulwise.contract.results import AS_NEAR, UNKNOWN, Cell, Estimate, estimate
from haulwise.haulage.estimate.trips import round_trips
from haulwise.haulage.results.answer.gain import shovel_shares
from haulwise.haulage.results.costs import hourly_rates
from haulwise.lever_study.lever import Lever
from haulwise.lever_study.weak_parts import weaknesses
from haulwise.wording import percent

HOURS_A_YEAR = 8760
NEARER = 0.01  # of the mean round trip. In a mine with no plan, a mix that saves more is not like for like
# A dispatcher that keeps to a plan rehearses its prices for each lever, and that alone moves its tonnes this much.
REHEARSAL_NOISE = 0.002


@dataclass(frozen=True)
class Worth:
    lever: Lever
    cell: Cell
    against: Cell
    rehearsed: bool
    value: float | None  # of one more tonne, before the cost of hauling it

    @cached_property
    def gain(self) -> Estimate:
        """In t/h."""
        return self.cell.minus(self.against)

    @property
    def share(self) -> float:
        return self.gain.mean / self.against.kpis["tph"].mean

    @property
    def mt_a_year(self) -> float:
        return self.gain.mean * HOURS_A_YEAR / 1e6

    @property
    def detectable(self) -> bool:
        return self.gain.detectable and abs(self.share) > (REHEARSAL_NOISE if self.rehearsed else 1e-9)

    @property
    def off_plan(self) -> Estimate:
        return self.cell.kpis.get("off_plan", UNKNOWN)

    @property
    def like_for_like(self) -> bool:
        """It keeps to the plan or, where the mine itself cannot, is as near to it."""
        if self.cell.scenario.plan is None:
            return self._haul_saved <= NEARER
        return self.cell.keeps_plan or self.off_plan.mean <= self.against.kpis["off_plan"].mean + AS_NEAR

    @property
    def is_a_gain(self) -> bool:
        return self.detectable and self.like_for_like and self.gain.mean > 0

    @property
    def cost_per_tonne(self) -> Estimate:
        """The change in it."""
        return self.cell.minus(self.against, "cost_per_tonne")

    @cached_property
    def benefit(self) -> Estimate:
        """A year's added tonnes at their value, less the added cost. The value is today's cost a tonne unless given."""
        if self.value is None and "cost" not in self.against.by_run:
            return UNKNOWN
        value = self.against.kpis["cost_per_tonne"].mean if self.value is None else self.value
        with_it, without = (value * cell.headlines - _running_cost_an_hour(cell) for cell in (self.cell, self.against))
        return estimate(HOURS_A_YEAR * (with_it - without))

    @property
    def payback(self) -> float:
        """In years: infinite if it brings no detectable benefit, and NaN if it has no price."""
        if self.lever.price is None or math.isnan(self.benefit.mean) or not self.like_for_like:
            return math.nan
        pays = self.benefit.mean > 0 and self.benefit.detectable
        return self.lever.price / self.benefit.mean if pays else math.inf

    @cached_property
    def weak(self) -> list[str]:
        return weaknesses(self.lever, self.cell, self.against)

    @property
    def remarks(self) -> list[str]:
        found = [self.lever.remark] if self.lever.remark else []
        if self.cell.scenario.plan is None and not self.like_for_like:
            found.append(f"It favours nearer faces, which cuts the mean round trip by {percent(self._haul_saved)}.")
        return found

    @cached_property
    def _haul_saved(self) -> float:
        """The share of the mean round trip that is saved by the mix of faces alone."""
        minutes = _round_trips(self.cell) | _round_trips(self.against)
        with_it, without = (
            shovel_shares(cell) @ [minutes[place] for place in _places(cell)] for cell in (self.cell, self.against)
        )
        return float(1 - with_it / without)


def _places(cell: Cell) -> list[str]:
    """Where each shovel starts."""
    shovels = cell.scenario.shovels
    return [each.faces[0].face if each.faces else each.place or each.site or name for name, each in shovels.items()]


def _round_trips(cell: Cell) -> dict[str, float]:
    minutes = np.nan_to_num(round_trips(cell.scenario.layout.mine).min(axis=0), posinf=0)
    return dict(zip(_places(cell), minutes.tolist(), strict=True))


def ranks(worths: Sequence[Worth]) -> list[int | None]:
    """Of levers in order of their gains. One that is no detectable gain on the plan has no rank."""
    places = count(1)
    return [next(places) if worth.is_a_gain else None for worth in worths]


def _running_cost_an_hour(cell: Cell) -> np.ndarray | float:
    """Without the cost of ownership, since payback counts the price itself."""
    scenario = cell.scenario
    owning = sum(hourly_rates(scenario, "ownership_per_hour"))
    return cell.by_run.get("cost", 0.0) * 60 / scenario.shift.counted_minutes - owning

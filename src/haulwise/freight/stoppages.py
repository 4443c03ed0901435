"""Closures and breakdowns: those that are known, and the rates of random ones, as given or fitted from a history."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from haulwise.freight.orders import minutes_from
from haulwise.freight.scenario import HOUR, FreightScenario
from haulwise.freight.stoppage_history import fit_breakdowns, fit_weather
from haulwise.kernel import Floats, Record


class Stoppage(Record):
    unit: int  # the airfield that is closed, or the aircraft that is grounded
    start: float
    end: float


@dataclass(frozen=True)
class Rates:
    """Times are mean minutes, and infinite for what never happens."""

    closes_every: float  # at the average airfield
    closure: float
    closure_shares: Floats | None  # [airfield], if they differ
    breaks_every: float  # of flying
    repair: float
    notes: tuple[str, ...]  # what was fitted
    airfields: int

    def closures(self, random: np.random.Generator, start: float, end: float, some_under_way: bool) -> Any:
        """Each airfield closes as a Poisson process, so its closures may overlap."""
        rate = self.airfields / self.closes_every
        under_way = random.poisson(min(rate * self.closure, 20 * self.airfields)) if some_under_way else 0
        starts = random.uniform(start, end, under_way + random.poisson(rate * (end - start)))
        starts[:under_way] = start
        ends = starts + random.exponential(self.closure, len(starts))
        units = random.choice(self.airfields, len(starts), p=self.closure_shares)
        return Stoppage.table(len(starts), unit=units, start=starts, end=ends)


def rates_of(scenario: FreightScenario) -> Rates:
    """A figure that the scenario states takes the place of a fitted one."""
    times, shares, notes = [], None, []
    for keys, fit in ((scenario.weather, fit_weather), (scenario.breakdowns, fit_breakdowns)):
        every, lasts = math.inf, 0.0
        if keys and keys.history:
            fitted = fit(scenario, keys)  # type: ignore[arg-type]
            every, lasts = fitted.every, fitted.lasts
            shares = shares if fitted.shares is None else fitted.shares
            notes += fitted.notes
        if keys:
            every, lasts = keys.every or every, keys.lasts or lasts
        times.append((HOUR * every, HOUR * lasts))
    return Rates(*times[0], shares, *times[1], tuple(dict.fromkeys(notes)), len(scenario.airfields))


def known_closures(scenario: FreightScenario, midnight: datetime) -> Any:
    rows = [
        (scenario.places.find(each.airfield), minutes_from(midnight, each.start), minutes_from(midnight, each.end))
        for each in scenario.closures
    ]
    return np.array(rows, Stoppage.dtype)

"""The days ahead, in periods that lengthen with distance."""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.kernel import Floats, Floats2, Ints

_NEARNESS = 0.6  # the higher, the more of the periods are spent on the next few days
_EVENT_ROUNDNESS = 12
_HOLD = 4  # days


class Periods:
    """Days are the scenario's own. A period runs from its start up to its end, which is the next one's start."""

    def __init__(self, chain: Chain, today: int, ends: Ints) -> None:
        self.today, self.ends, self.count = today, ends, len(ends)
        self.starts = np.append(today, ends[:-1])
        self.lengths = ends - self.starts
        self.discounts = chain.gamma ** np.arange(ends[-1] - today)  # [day from today]
        self.weights = np.add.reduceat(self.discounts, self.starts - today)  # the worth of a dollar each day
        self.discount = self.weights / self.lengths

    @property
    def middles(self) -> Floats:
        """[period]: days from today to its middle day."""
        return self.starts + (self.lengths - 1) / 2 - self.today

    def total(self, daily: np.ndarray) -> np.ndarray:
        """[day, ...] to [period, ...]."""
        return np.add.reduceat(daily[self.today : self.ends[-1]], self.starts - self.today)

    def shares_in(self, other: "Periods", delay: int = 0) -> Floats2:
        """[period, other's period]: the share of this one's days that fall in that one, once they are delayed."""
        starts, ends = self.starts[:, None] + delay, self.ends[:, None] + delay
        return (np.minimum(ends, other.ends) - np.maximum(starts, other.starts)).clip(0) / self.lengths[:, None]


def calendar_events(chain: Chain) -> Ints:
    """The days on which a cap or a price changes, or demurrage begins."""
    daily = np.hstack([np.delete(chain.cap_on, np.s_[chain.first_ship : len(chain.names)], axis=1), chain.price_on])
    changes = np.flatnonzero((daily[1:] != daily[:-1]).any(axis=1)) + 1
    return np.unique(np.concatenate([changes, chain.first_day, chain.due_day + 1]))


def period_ends(today: int, first_end: int, last_end: int, count: int, events: Ints) -> Ints:
    """About `count` ends, and up to twice as many more for events.

    Round numbers in base two are preferred, and chosen only every few days, so that tomorrow's periods are mostly
    today's and its programme can start from today's solution.
    """
    chosen_on = today - today % _HOLD
    days = np.arange(chosen_on + 2, last_end)
    is_event = np.isin(days, events)
    roundness = np.where(days > chosen_on + _HOLD, (days - 1) & (1 - days), 0)
    merit = np.maximum(roundness, _EVENT_ROUNDNESS * is_event) / (days - chosen_on) ** _NEARNESS
    chosen = days[np.argsort(-merit, kind="stable")[: max(count - 2, 0) + min(is_event.sum(), 2 * count)]]
    return np.unique([first_end, *chosen[chosen > first_end], last_end])

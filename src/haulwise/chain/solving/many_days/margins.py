"""How a plan keeps clear of what it cannot foresee. Each margin grows with what a missed tonne would cost."""

import numpy as np

from haulwise.chain.model import Chain, are_ships
from haulwise.chain.solving.edges import Edges
from haulwise.chain.solving.many_days.periods import Periods
from haulwise.kernel import Floats, Floats2

_MISSED = 0.1  # the share of deliveries that would be missed if they were left to the last day
_WAITING = 0.001  # of its stake, for a tonne and each day that a ship waits for it
_LATE = 0.005  # more, on days of demurrage
_DEVIATIONS = 0.4  # of the ores' grades, with no penalty; one of nine times the price doubles it


def stakes(chain: Chain) -> Floats:
    """[buyer]: what a tonne that it does not get would lose."""
    return chain.price_on.max(axis=0) + chain.shortfall_penalty + 1e-3


def backlog_costs(chain: Chain, periods: Periods, late_days: Floats2) -> Floats2:
    """[period, buyer]: for a tonne that is still owed when the period begins.

    The longer a delivery is put off, the likelier it is to be missed, so a plan fills its contracts early.
    """
    days = np.arange(chain.days)[:, None]
    waiting = periods.total(1.0 * ((days > chain.first_day) & (days <= chain.last_day)))
    days_left = np.maximum(chain.last_day + 1 - np.maximum(chain.first_day, periods.today), 1)
    missing = _MISSED * chain.shortfall_penalty * waiting / days_left
    # Demurrage is by the whole day, however few tonnes are left to load, and the programme counts only their share.
    return missing + are_ships(chain) * stakes(chain) * (_WAITING * waiting + _LATE * late_days * (chain.demurrage > 0))


def cargo_margins(chain: Chain, edges: Edges) -> Floats2:
    """[buyer, edge]: how far inside each limit later loads are aimed."""
    of_processes = chain.factor_sd.max(axis=0, initial=0) * chain.grade_mean.mean(axis=0)
    deviation = np.hypot(chain.grade_sd.mean(axis=0), of_processes) / edges.spread
    deviations = _DEVIATIONS * (1 + np.log10(stakes(chain) / (chain.price + 1e-3)).clip(0, 2))
    return deviations[:, None] * deviation[edges.element]

"""What easing a limit would be worth, in a plan on expected grades whose layers may overlap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from haulwise.chain.engine.drift import expected
from haulwise.chain.model import Chain, State, cap_pairs
from haulwise.chain.solving.edges import grade_spread
from haulwise.chain.solving.many_days.draft import Draft
from haulwise.chain.solving.many_days.horizon import Horizon
from haulwise.chain.solving.many_days.periods import Periods, calendar_events, period_ends
from haulwise.chain.solving.many_days.tonnages import Outset

EASING = 0.05
_PERIODS = 5


class Limit(NamedTuple):
    kind: str
    name: str
    field: str  # of `Chain`
    at: tuple[int, ...]  # in that field, apart from its days
    of_a_ship: bool = False


def eased(chain: Chain, state: State, limits: Sequence[Limit]) -> dict[Limit, tuple[float | None, str]]:
    """For each limit alone: the gain, and what it was eased to."""
    chain = deepcopy(chain)
    horizon, events = Horizon(chain, farsighted=False), calendar_events(chain)
    periods = Periods(chain, state.day, period_ends(state.day, state.day + 1, chain.days, _PERIODS, events))
    outset = Outset(state, periods, expected(chain, state, periods.middles))
    start = horizon.overlapping(outset)

    def value() -> float:
        horizon.groundwork.read_grade_limits()
        draft = Draft(horizon.groundwork, outset, None, start)
        return draft.value if draft.solve(start) else np.nan

    base, found = value(), {}
    for limit in limits:
        with _easing(chain, limit) as meaning:
            gain = value() - base
        found[limit] = None if np.isnan(gain) else max(round(gain, 0), 0.0), meaning
    return found


@contextmanager
def _easing(chain: Chain, limit: Limit) -> Iterator[str]:
    """Tonnes go up by a share, or by one train. A grade moves by that share of the range of the mines' grades."""
    as_given = {field: getattr(chain, field).copy() for field in (limit.field, "mine_cap")}
    amounts, (number, *_) = getattr(chain, limit.field), limit.at
    if limit.field == "cap_on":
        caps, routes = cap_pairs(chain)
        load = chain.route_load[routes[caps == number]].max(initial=0) * (chain.places[number][0] == "links")
        amounts[:, number] += np.where(amounts[:, number] > 0, load or EASING * amounts[:, number], 0)
        chain.mine_cap[number : number + 1] *= 1 + EASING  # if it is a mine's
        yield f"{amounts[:, number].max():,.0f} t a day{' (one more load)' if load else ''}"
    elif len(limit.at) == 1:
        amounts[number] *= 1 + EASING
        yield f"{amounts[number]:,.0f} t"
    else:
        step = float(f"{EASING * grade_spread(chain)[limit.at[1]]:.1g}")
        amounts[limit.at] = max(amounts[limit.at] + (step if limit.field == "grade_max" else -step), 1e-12)
        unit = f" {chain.scenario.units[limit.at[1]]}" if chain.scenario.units else ""
        yield f"{round(amounts[limit.at], 10):g}{unit}"
    for field, values in as_given.items():
        getattr(chain, field)[:] = values

"""The legs from one of a tour's airfields to the next, round closures and breakdowns and by way of fuel."""

import math

from haulwise.freight.fuel import NO_WAY, next_landing, other_fuel_stop, reach_at_take_off
from haulwise.freight.planning.week import Tour, Week
from haulwise.freight.routes import GRACE
from haulwise.kernel import kernel, rare


@kernel
def _clear_of(week: Week, unit: int, time: float, lasting: float) -> float:
    """The first moment from `time` when something that lasts so long meets none of a unit's stoppages."""
    for index in range(week.first_stoppage[unit], week.first_stoppage[unit + 1]):
        stoppage = week.stoppages[index]
        if time < stoppage.end - GRACE and (time >= stoppage.start or time + lasting > stoppage.start):
            time = stoppage.end
    return time


@rare
def _take_off(week: Week, tour: Tour, here: int, there: int, time: float) -> float:
    """The first moment from `time` when both airfields are open for the leg, and the aircraft is not grounded."""
    tried, flying = -math.inf, week.routes.flying[tour.kind, here, there]
    while tried + GRACE < time < math.inf:
        tried = time
        time = _clear_of(week, here, time, 0.0)
        time = _clear_of(week, len(week.routes.km) + tour.aircraft, time, flying)
        time = _clear_of(week, there, time + flying, 0.0) - flying
    return time


@rare
def _open_fuel_stop(week: Week, tour: Tour, here: int, usual: int, there: int, load: float, time: float) -> int:
    """The usual one, unless it is closed and another gets the aircraft there sooner."""
    minutes = week.routes.minutes[tour.kind]
    leaves = _take_off(week, tour, here, usual, time)
    if leaves <= time + GRACE:
        return usual
    other = other_fuel_stop(week.routes, tour.kind, here, there, load, week.reach, usual)
    if other == NO_WAY:
        return usual
    by_other = _take_off(week, tour, here, other, time) + minutes[here, other] + minutes[other, there]
    return other if by_other < leaves + minutes[here, usual] + minutes[usual, there] else usual


@kernel
def _fuel_up(week: Week, kind: int, here: int, load: float) -> bool:
    """False if the load leaves no room for fuel that was put in before the tour, and so cannot be left out."""
    reach = reach_at_take_off(week.routes, kind, here, load, week.reach)
    week.refuelled = week.refuelled or week.routes.sells_fuel[here]
    fits = week.refuelled or reach >= week.reach - GRACE
    week.reach = reach
    return fits


@kernel
def travel(
    week: Week, tour: Tour, here: int, there: int, load: float, time: float, hold: float, arrive: float
) -> tuple[float, float]:
    """When it first takes off, not before `hold`, and when it lands there, not before `arrive`; or never."""
    routes, first = week.routes, math.inf
    while here != there:
        if routes.minutes[tour.kind, here, there] == math.inf or not _fuel_up(week, tour.kind, here, load):
            return first, math.inf
        landing = next_landing(routes, tour.kind, here, there, load, week.reach)
        if landing == NO_WAY:
            return first, math.inf
        time = max(time + routes.turnaround[tour.kind], hold)
        if landing != there and len(week.stoppages):
            landing = _open_fuel_stop(week, tour, here, landing, there, load, time)
        flying = routes.flying[tour.kind, here, landing]
        if landing == there:
            time = max(time, arrive - flying)
        if len(week.stoppages):
            time = _take_off(week, tour, here, landing, time)
        if week.recording:
            leg = week.legs[week.leg_count]
            leg.origin, leg.destination, leg.departs, leg.arrives = here, landing, time, time + flying
            week.leg_count += 1
        week.flying += flying
        week.reach -= routes.km[here, landing]
        first = min(first, time)
        time += flying
        here = landing
    return first, time

"""Which of the posted legs have left, and where that leaves each order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from haulwise.freight.planning.flights import Flight, Terms, by_aircraft
from haulwise.freight.routes import GRACE
from haulwise.freight.scenario import FreightScenario


@dataclass(frozen=True)
class History:
    flown: list[list[Flight]]  # [aircraft]
    ahead: list[list[Flight]]
    aboard: list[list[int]]  # after its last flown leg
    set_down: dict[int, tuple[int, float]]  # where and from when each order waits that was taken off on its way
    loaded: set[int]  # the orders that have left their origins


def history_of(
    flights: Sequence[Flight], scenario: FreightScenario, orders: Any, stoppages: Any, now: float
) -> History:
    terms, history = Terms.of(orders), History([], [], [], {}, set())
    begun = [stoppage for stoppage in stoppages.tolist() if stoppage[1] < now]
    for aircraft, own in enumerate(by_aircraft(flights, len(scenario.fleet))):
        unit = len(scenario.airfields) + aircraft
        count = next((k for k, flight in enumerate(own) if not _has_left(flight, unit, begun, now)), len(own))
        flown = [flight.copy() for flight in own[:count]]
        aboard: list[int] = []
        for flight in flown:
            flight.flown = True
            aboard += flight.load
            if flight is flown[-1]:
                _settle_last_unloading(flight, aboard, terms, now)
            aboard = [order for order in aboard if order not in flight.unload]
        history.flown.append(flown)
        history.ahead.append(own[count:])
        history.aboard.append(aboard)
    for flight in sorted((flight for own in history.flown for flight in own), key=lambda flight: flight.departs):
        history.loaded.update(flight.load)
        for order in flight.load:
            history.set_down.pop(order, None)
        for order, _, end in terms.unloadings(flight):
            if terms.destination[order] != flight.destination:
                history.set_down[order] = flight.destination, end
    return history


def _has_left(flight: Flight, aircraft: int, stoppages: Sequence[tuple[int, float, float]], now: float) -> bool:
    """A leg whose time has come did not leave if by then its aircraft was grounded or either airfield was shut."""
    if flight.flown is not None or flight.departs >= now:
        return bool(flight.flown)
    # A destination that was to reopen before the landing held nobody back.
    needed = {flight.origin: flight.departs, aircraft: flight.departs, flight.destination: flight.arrives}
    return not any(
        unit in needed and start <= flight.departs and needed[unit] < end - GRACE for unit, start, end in stoppages
    )


def _settle_last_unloading(flight: Flight, aboard: Sequence[int], terms: Terms, now: float) -> None:
    """What is bound for there comes off. What has been redirected stays on, unless the aircraft has landed."""
    bound = [order for order in aboard if terms.destination[order] == flight.destination]
    kept = [order for order in flight.unload if order in bound or flight.arrives <= now]
    flight.unload = kept + [order for order in bound if order not in kept]

"""A schedule as its legs, and how each order travels on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from haulwise.freight.planning.week import loading_of, unloading_of


@dataclass
class Flight:
    aircraft: int
    origin: int
    destination: int
    departs: float
    arrives: float
    on_duty: float  # when the pilot's day began
    load: list[int] = field(default_factory=list)  # orders, before take-off
    unload: list[int] = field(default_factory=list)  # after landing
    flown: bool | None = None  # whether it has left, once that is known
    reported: list[str] = field(default_factory=list)  # the delays and diversions that its times already hold

    @property
    def stops(self) -> list[int]:
        return [loading_of(order) for order in self.load] + [unloading_of(order) for order in self.unload]

    def copy(self) -> "Flight":
        return replace(self, load=[*self.load], unload=[*self.unload], reported=[*self.reported])


class Terms(NamedTuple):
    """The columns of the orders that following their legs needs, as lists, which are far quicker to index."""

    destination: list[int]
    unload_from: list[float]
    unloading: list[float]
    loading: list[float]

    @classmethod
    def of(cls, orders: Any) -> "Terms":
        return cls(*(orders[name].tolist() for name in cls._fields))

    def unloadings(self, flight: Flight) -> Iterator[tuple[int, float, float]]:
        """Each order that comes off after a leg, with when that starts and ends."""
        time = flight.arrives
        for order in flight.unload:
            start = max(time, self.unload_from[order]) if self.destination[order] == flight.destination else time
            time = start + self.unloading[order]
            yield order, start, time

    def unloaded(self, flight: Flight) -> float:
        return max((end for _, _, end in self.unloadings(flight)), default=flight.arrives)


class Carriage(NamedTuple):
    """How one order travels. If it is set down on the way, all but `departs` is of its last aircraft."""

    aircraft: int
    departs: float
    arrives: float | None = None  # at its destination
    delivered: float | None = None  # when its unloading starts there
    left_at: int | None = None  # another airfield, where it is set down and not fetched
    flown: bool = False  # its last leg has left


def carriages(flights: Sequence[Flight], orders: Any) -> dict[int, Carriage]:
    terms = Terms.of(orders)
    found: dict[int, Carriage] = {}
    for flight in sorted(flights, key=lambda flight: flight.departs):
        for order in flight.load:
            found[order] = Carriage(flight.aircraft, found[order].departs if order in found else flight.departs)
        for order, start, _ in terms.unloadings(flight):
            if terms.destination[order] == flight.destination:
                found[order] = found[order]._replace(arrives=flight.arrives, delivered=start, flown=bool(flight.flown))
            else:
                found[order] = found[order]._replace(left_at=flight.destination)
    return found


def by_aircraft(flights: Sequence[Flight], fleet: int) -> list[list[Flight]]:
    grouped: list[list[Flight]] = [[] for _ in range(fleet)]
    for flight in flights:
        grouped[flight.aircraft].append(flight)
    return grouped


def km_before_fuel(flights: Sequence[Flight], routes: Any) -> list[float]:
    """For each of one aircraft's legs, how far it flies from that take-off until it can next take on fuel."""
    distances = [0.0] * (len(flights) + 1)
    for place, flight in reversed(list(enumerate(flights))):
        onward = 0.0 if routes.sells_fuel[flight.destination] else distances[place + 1]
        distances[place] = float(routes.km[flight.origin, flight.destination]) + onward
    return distances[:-1]

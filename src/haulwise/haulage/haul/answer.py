"""What some round trips come to, in words."""

from collections.abc import Iterator, Sequence

from haulwise.haulage.haul.round_trip import RoundTrip
from haulwise.wording import listed, some_of

NOTICEABLE = 0.01  # of a time


def answer(trips: Sequence[RoundTrip]) -> str:
    first, *others = trips
    road = _road(first) if len({_road(trip) for trip in trips}) == 1 else ""
    if not others:
        return f"{_subject(first)} {_takes(first)}{road}, and {_uses(first)}."
    if len(others) == 1:
        return f"{_subject(first)} {_takes(first)}{road}, and {_uses(first)}. {answer(others).replace(road, '')}"
    quickest, slowest = (pick(trips, key=lambda trip: trip.minutes) for pick in (min, max))
    return (
        f"The quickest, {quickest.label}, {_takes(quickest)}{road}, and {_uses(quickest)}. "
        f"The slowest, {slowest.label}, {_takes(slowest)}."
    )


def _subject(trip: RoundTrip) -> str:
    """A twin's only fleet is called "trucks"."""
    return f"One of the {trip.label}" if "trucks" in trip.label.lower().split() else f"The {trip.label}"


def _road(trip: RoundTrip) -> str:
    if not trip.full.has_length:
        return ""
    lift = round(trip.full.rises.sum())
    slope = f"with a {'lift' if lift > 0 else 'fall'} of {abs(lift):,} m" if lift else "with no lift"
    return f" on a haul of {trip.full.metres.sum() / 1000:.2f} km {slope}"


def _takes(trip: RoundTrip) -> str:
    return f"takes {trip.full.minutes.sum():.1f} min loaded and {trip.empty.minutes.sum():.1f} min empty"


def _uses(trip: RoundTrip) -> str:
    from_line = f"{trip.line_kwh:,.0f} kWh from the trolley line"
    co2 = f"({trip.co2_kg:,.0f} kg of CO2)"
    if not trip.truck.battery:
        return f"uses {trip.draw:,.0f} L of diesel{f' and {from_line}' if trip.line_kwh else ''} {co2}"
    if trip.draw >= 0:
        return f"uses {trip.draw:,.0f} kWh from its battery{f' and {from_line}' if trip.line_kwh else ''} {co2}"
    gains = f"gains {-trip.draw:,.0f} kWh in its battery"
    return f"{gains} and uses {from_line} {co2}" if trip.line_kwh else gains


def caveats(trips: Sequence[RoundTrip]) -> Iterator[str]:
    yield "This is travel alone, at the mean payload: no loading, dumping, queues or traffic."
    if guessed := [trip.label for trip in trips if not trip.truck.has_physics]:
        yield f"The energy of {some_of(guessed)} is that of a typical truck of its payload. Give it a model or a mass."
    if not all(leg.has_length for trip in trips for leg in trip.legs.values()):
        yield "A road that has only a time gets the energy of a usual effort, and no chart. Give it a length."
    if any(trip.truck.battery for trip in trips):
        yield "A battery is taken to have room for all that braking and trolley lines put back."
    if rates := sorted({f"{trip.grid_co2:g}" for trip in trips if trip.truck.battery or trip.line_kwh}):
        yield f"Electricity counts as {listed(rates)} kg of CO2 a kWh (electricity.co2), before a charger's losses."
    differing = [
        f"{trip.label} {leg.minutes_alone:.2f} min {way}"
        for trip in trips
        for way, leg in trip.legs.items()
        if leg.minutes_alone and abs(leg.minutes_alone / leg.minutes.sum() - 1) > NOTICEABLE
    ]
    if differing:
        yield (
            "As in a run, a segment takes the mean time of all the hauls that use it. Worked out for itself, as in "
            f"the chart of speed, this haul would take {some_of(differing)}."
        )

"""Height, speed and energy along a haul and back."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np

from haulwise.charts import PALETTE, plain
from haulwise.contract.figures import Chart
from haulwise.haulage.haul.leg import Leg
from haulwise.haulage.haul.round_trip import RoundTrip

Curve = Callable[[RoundTrip], tuple[np.ndarray, np.ndarray]]  # metres from the shovel and back, and a figure at each


def charts(trips: Sequence[RoundTrip]) -> list[Chart]:
    """Of the trips whose every road has a length."""
    trips = [trip for trip in trips if trip.full.has_length and trip.empty.has_length]
    colour = dict(zip(["the road", *(trip.label for trip in trips)], cycle(PALETTE)))
    diesel, battery = ([trip for trip in trips if bool(trip.truck.battery) == electric] for electric in (False, True))
    by_road = {(trip.full.rises.tobytes(), trip.empty.rises.tobytes()): trip for trip in reversed(trips)}
    wanted: list[tuple[str, str, Sequence[RoundTrip], Curve]] = [
        ("Height", "Metres above the shovel", list(by_road.values())[::-1], _running_total(lambda leg: leg.rises)),
        ("Speed", "km/h", trips, _speeds),
        ("Fuel burnt", "Litres", diesel, _running_total(lambda leg: leg.draw)),
        ("Taken from the battery", "kWh", battery, _running_total(lambda leg: leg.draw)),
        (
            "Taken from the trolley line",
            "kWh",
            [trip for trip in trips if trip.line_kwh],
            _running_total(lambda leg: leg.line_kwh),
        ),
    ]
    drawn = []
    for title, unit, among, curve in wanted:
        one_road = title == "Height" and len(among) == 1
        names = ["the road"] if one_road else [trip.label for trip in among]
        traces = [_trace(name, colour[name], *curve(trip)) for name, trip in zip(names, among, strict=True)]
        if traces:
            drawn.append(Chart(title, traces, _layout(unit, among, legend=len(trips) > 1 and not one_road), wide=True))
    return drawn


def _running_total(by_stretch: Callable[[Leg], np.ndarray]) -> Curve:
    def curve(trip: RoundTrip) -> tuple[np.ndarray, np.ndarray]:
        metres = np.concatenate([[0], trip.full.metres, trip.empty.metres])
        return metres.cumsum(), np.concatenate([[0], by_stretch(trip.full), by_stretch(trip.empty)]).cumsum()

    return curve


def _speeds(trip: RoundTrip) -> tuple[np.ndarray, np.ndarray]:
    metres = np.append(trip.full.metres_along, trip.full.metres.sum() + trip.empty.metres_along)
    return metres, np.append(trip.full.speeds_along, trip.empty.speeds_along)


def _trace(name: str, colour: str, metres: np.ndarray, figures: np.ndarray) -> dict:
    x, y = metres.round(1).tolist(), figures.round(2).tolist()
    return {"name": plain(name), "x": x, "y": y, "mode": "lines", "line": {"color": colour}}


def _layout(unit: str, trips: Sequence[RoundTrip], legend: bool) -> dict:
    dumps = sorted({round(float(trip.full.metres.sum())) for trip in trips})
    rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": "#999", "width": 1, "dash": "dot"}}
    return {
        "xaxis": {"title": {"text": "Metres driven: loaded to the dump at the dotted line, then back empty"}},
        "yaxis": {"title": {"text": unit}, "rangemode": "tozero"},
        "shapes": [rule | {"x0": metres, "x1": metres} for metres in dumps],
        "showlegend": legend,
    }

"""The figures of some round trips, as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from haulwise.contract.figures import Grid
from haulwise.haulage.haul.leg import Leg
from haulwise.haulage.haul.round_trip import RoundTrip

# The heading and decimals of each column that is shown.
_SHOWN = {
    "truck": ("Truck", None),
    "way": ("Way", None),
    "road": ("Road", None),
    "limited_by": ("Limited by", None),
    "payload_t": ("Payload (t)", 0),
    "loaded_minutes": ("Loaded (min)", 2),
    "empty_minutes": ("Empty (min)", 2),
    "metres": ("Length (m)", 0),
    "gradient": ("Grade (%)", 1),
    "rolling_resistance": ("Rolling (%)", 1),
    "mean_kmh": ("Mean km/h", 1),
    "minutes": ("Minutes", 2),
    "litres": ("Fuel (L)", 1),
    "litres_per_tonne": ("L/t", 3),
    "battery_kwh": ("Battery (kWh)", 1),
    "trolley_kwh": ("Trolley (kWh)", 1),
    "co2_kg": ("CO2 (kg)", 0),
}
_TEXT = ("truck", "way", "road", "limited_by")


def totals(trips: Sequence[RoundTrip]) -> pl.DataFrame:
    return _frame(
        [
            {
                "truck": trip.label,
                "payload_t": trip.truck.payload,
                "km": trip.full.metres.sum() / 1000 if trip.full.has_length else None,
                "lift_m": trip.full.rises.sum() if trip.full.has_length else None,
                "loaded_minutes": trip.full.minutes.sum(),
                "empty_minutes": trip.empty.minutes.sum(),
                **_energy(trip, trip.draw, trip.line_kwh),
                "litres_per_tonne": None if trip.truck.battery else trip.draw / trip.truck.payload,
                "co2_kg": trip.co2_kg,
            }
            for trip in trips
        ]
    )


def stretches(trips: Sequence[RoundTrip]) -> pl.DataFrame:
    return _frame([row for trip in trips for way, leg in trip.legs.items() for row in _stretch_rows(trip, way, leg)])


def _stretch_rows(trip: RoundTrip, way: str, leg: Leg) -> list[dict[str, Any]]:
    starts = np.cumsum(leg.metres) - leg.metres
    return [
        {
            "truck": trip.label,
            "way": way,
            "road": leg.roads[k],
            "from_metres": starts[k] if leg.has_length else None,
            "metres": metres or None,
            "gradient": leg.stretches["gradient"][k] if metres else None,
            "rolling_resistance": leg.stretches["rolling_resistance"][k] if metres else None,
            "mean_kmh": 0.06 * metres / leg.minutes[k] if metres and leg.minutes[k] else None,
            "limited_by": leg.limited_by[k],
            "minutes": leg.minutes[k],
            **_energy(trip, leg.draw[k], leg.line_kwh[k]),
        }
        for k, metres in enumerate(leg.metres)
    ]


def _energy(trip: RoundTrip, draw: float, line_kwh: float) -> dict[str, float | None]:
    return {
        "litres": None if trip.truck.battery else draw,
        "battery_kwh": draw if trip.truck.battery else None,
        "trolley_kwh": line_kwh if trip.line_kwh else None,
    }


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    schema = {name: pl.String if name in _TEXT else pl.Float64 for name in rows[0]}
    return pl.DataFrame(rows, schema).with_columns(pl.col(pl.Float64).round(6) + 0.0)


def as_grid(title: str, table: pl.DataFrame) -> Grid:
    """Without the columns that are empty."""

    def text(value: Any, decimals: int | None) -> str:
        if value is None:
            return ""
        return value if decimals is None else f"{value:z,.{decimals}f}"

    shown = [name for name in _SHOWN if name in table.columns and table[name].count()]
    if "road" in shown and table["road"].n_unique() <= 2:  # one each way
        shown.remove("road")
    rows = [[text(row[name], _SHOWN[name][1]) for name in shown] for row in table.iter_rows(named=True)]
    return Grid(title, [_SHOWN[name][0] for name in shown], rows, labels=sum(name in _TEXT for name in shown))

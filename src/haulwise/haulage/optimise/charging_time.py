"""The time that charging or refuelling takes of trucks and of bays, at the quickest."""

from typing import NamedTuple

import numpy as np

from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.model.spells import stops_from
from haulwise.haulage.optimise.ways import Ways

CHARGERS, FUEL_STATIONS = "the chargers", "the fuel stations"


class ChargingTime(NamedTuple):
    """Of one fleet that depots serve."""

    fleet: int
    depots: str  # in words
    bays: int  # of all the depots of that kind
    used: np.ndarray  # [way]: points of charge
    truck_minutes: float  # for each point
    bay_minutes: float
    # What a run may get for nothing: points a minute from full batteries at its start, and trucks charging in breaks.
    stored: float
    resting: float


def charging_times(mine: PaperMine, ways: Ways) -> list[ChargingTime]:
    served = np.isfinite(mine.service[:, mine.depots])  # [fleet, depot]
    return [_of_fleet(mine, ways, fleet, served) for fleet in np.flatnonzero(served.any(axis=1)).tolist()]


def _of_fleet(mine: PaperMine, ways: Ways, fleet: int, served: np.ndarray) -> ChargingTime:
    gauge, figures, bays = mine.gauges[fleet], mine.depot_figures[served[fleet]], mine.stations.bays[mine.depots]
    all_bays = int(bays[served[mine.gauges.electric == gauge.electric].any(axis=0)].sum())
    filling = np.diff(mine.filling[fleet, served[fleet]]).min(axis=1)
    fixed, own_bays = figures.fixed / (gauge.top - gauge.bottom), bays[served[fleet]]
    in_the_bay = np.where(figures.swaps, fixed, fixed + filling)
    of_a_bay = np.where(figures.swaps, np.maximum(fixed, filling * own_bays), in_the_bay)
    used = mine.charge_used[ways.travel_class, ways.start, ways.end] + gauge.standing * ways.minutes
    trucks = mine.trucks[mine.trucks.fleet == fleet]
    firsts, counts = np.unique(np.append(trucks.first_halt, trucks.first_absence), return_counts=True)
    stopped = sum(count * _minutes_stopped(mine, first) for first, count in zip(firsts, counts, strict=True))
    return ChargingTime(
        fleet,
        CHARGERS if gauge.electric else FUEL_STATIONS,
        all_bays,
        np.where(ways.fleet == fleet, used, 0.0),
        truck_minutes=in_the_bay.min(),
        bay_minutes=own_bays.sum() / (own_bays / of_a_bay).sum(),
        stored=len(trucks) * (gauge.top - gauge.bottom) / mine.counted_minutes,
        resting=min(stopped / mine.counted_minutes, all_bays),
    )


def _minutes_stopped(mine: PaperMine, first: int) -> float:
    stops = stops_from(mine, first)
    return float(
        (stops["end"].clip(mine.warm_up, mine.horizon) - stops["start"].clip(mine.warm_up, mine.horizon)).sum()
    )

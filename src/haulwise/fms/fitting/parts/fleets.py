"""Each fleet's payload, pace, holds and breakdowns, and the stops on the road that all share."""

from typing import Any

import polars as pl

from haulwise.fms.fitting.figures import duration, mean_of, occasional, present, recurring, rounded


def fit_traffic(cycles: pl.DataFrame) -> dict[str, Any]:
    """Time lost while hauling is a stop on the road."""
    stops = occasional(cycles["hauling"])
    if stops is None or mean_of(cycles["full"]) <= 0:
        return {}
    return {
        "interaction_rate": rounded(min(stops["chance"] / mean_of(cycles["full"]), 10)),
        "hard_stop": stops["lasts"],
    }


def fit_fleet(loads: pl.DataFrame, cycles: pl.DataFrame, traffic: dict[str, Any], stops: pl.Series) -> dict[str, Any]:
    """`stops` are the lengths of its trucks' downtime."""
    weighed = loads.filter("weighed")["payload"]
    trucks = loads.group_by("truck").len().sort("len", "truck", descending=[True, False])["truck"].to_list()
    enroute = occasional(loads["enroute"])
    if enroute and traffic:  # the engine also stops trucks that travel empty, which is part of what was measured
        on_the_road = mean_of(loads["empty"]) * traffic["interaction_rate"] * traffic["hard_stop"]["mean"]
        chance = enroute["chance"] - on_the_road / enroute["lasts"]["mean"]
        enroute = (enroute | {"chance": rounded(chance, 3)}) if chance > 0.001 else None
    return present(
        count=len(trucks),
        names=trucks,
        payload=duration(weighed if len(weighed) > 1 else loads["payload"]),
        speed_factor=_speed_factor(loads, cycles),
        process_delay=occasional(loads["between"]),
        enroute_delay=enroute,
        breakdown=recurring(stops, float(loads["interval"].sum())),
    )


def _speed_factor(loads: pl.DataFrame, cycles: pl.DataFrame) -> float | None:
    if loads.height == cycles.height:
        return None
    usual = cycles.select("fleet", "full", usual=pl.col("full").mean().over("face", "dump"))
    own = usual.filter(fleet=loads["fleet"][0]).drop_nulls()
    if not mean_of(own["full"]) > 0:
        return None
    factor = mean_of(own["usual"]) / mean_of(own["full"])
    return rounded(min(max(factor, 0.5), 2), 3)


def fit_refuelling(delays: pl.DataFrame, truck_shifts: int) -> dict[str, Any]:
    """The engine refuels each truck once a shift, so the time is that of a whole shift. `into` is minutes into it."""
    lasts = duration(delays["lasts"], delays.height / truck_shifts)
    return {"between": [round(delays["into"].quantile(share) or 0) for share in (0.05, 0.95)], "lasts": lasts}

"""Each shovel's stops. The export shows when it took no trucks, and the queues whether it stopped without warning."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import MAX_CV, mean_of, rounded, total
from haulwise.fms.fitting.parts.standby import Hours
from haulwise.fms.fitting.period import Period, minutes_spanned
from haulwise.fms.reading.spells import STATION_GAP

PAUSE = 2.0  # minutes for which a truck stands at a free shovel, beyond which it was not really free


class Suddenness(NamedTuple):
    pauses: float = 0  # how many short stops there are for each that a waiting truck showed
    gaps: float = 0  # the share of long stops that are breakdowns; other shovels cover for the rest


class ShovelStops:
    """Lengths are minutes."""

    def __init__(self, period: Period, name: str, loads: pl.DataFrame) -> None:
        spans = period.spans.filter(kind="shovel")
        own = spans.filter(unit=name)
        self.loads = loads.height
        self.open_for = minutes_spanned(spans) or 1  # in which any shovel worked
        self.spanned = total(own["end"] - own["start"] + mean_of(loads["service"]) + 15)
        logged = period.delays.filter(kind="breakdown", unit=name)
        logged = logged.filter(pl.col("start").is_between(loads["loaded"].min(), loads["loaded"].max()))
        self.logged = (logged["end"] - logged["start"]).filter(logged["end"] - logged["start"] < period.length / 2)
        self.gaps = period.downtime("shovel").join(own, on=["shift", "unit"], how="semi")["minutes"]
        explained = total(self.logged.filter(self.logged > STATION_GAP))
        self.unexplained = max(1 - explained / total(self.gaps), 0) if len(self.gaps) else 0  # a share of the gaps
        free = pl.col("loaded").diff() - pl.col("service")
        idle = loads.sort("loaded").select(
            pl.min_horizontal(free, pl.col("queue").fill_null(0)).filter(free < STATION_GAP)
        )
        self.pauses = idle.to_series().filter(idle.to_series() > PAUSE)

    def hours(self, sudden: Suddenness) -> Hours:
        if not self.spanned:  # it worked in no whole shift
            return Hours(idle=1, gaps=0, pace=0)
        rostered = self._rostered(sudden)
        gaps = max(1 - rostered / max(self.spanned, 1), 0)
        return Hours(max(1 - rostered / self.open_for, 0), gaps, 60 * self.loads / rostered)

    def count(self, sudden: Suddenness) -> float:
        return sum(weight * len(lengths) for lengths, weight in self._stops(sudden))

    def breakdown(self, sudden: Suddenness, longest: float = np.inf) -> dict[str, Any] | None:
        """Its key in the scenario, of the stops up to this long."""
        stops = [(lengths.filter(lengths <= longest), weight) for lengths, weight in self._stops(sudden)]
        count = sum(weight * len(lengths) for lengths, weight in stops)
        minutes = sum(weight * total(lengths) for lengths, weight in stops)
        squares = sum(weight * total(lengths**2) for lengths, weight in stops)
        if not minutes:
            return None
        mean = minutes / count
        cv = min(max(squares / count / mean**2 - 1, 0) ** 0.5, MAX_CV)
        every = max(self._rostered(sudden) / count - mean, mean)
        return {"every": rounded(every, 3), "lasts": {"mean": rounded(mean), "cv": round(cv, 2)}}

    def _stops(self, sudden: Suddenness) -> list[tuple[pl.Series, float]]:
        return [(self.logged, 1), (self.pauses, sudden.pauses), (self.gaps, sudden.gaps * self.unexplained)]

    def _rostered(self, sudden: Suddenness) -> float:
        return max(self.spanned - (1 - sudden.gaps) * self.unexplained * total(self.gaps), 15)


def shovel_stops(period: Period) -> dict[str, ShovelStops]:
    loads = period.cycles.select("shovel", "loaded", "service", "queue").partition_by("shovel", as_dict=True)
    return {str(name): ShovelStops(period, str(name), own) for (name,), own in loads.items()}

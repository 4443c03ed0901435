"""An export, with all that the fit derives from it."""

from collections.abc import Mapping
from functools import cache, cached_property

import polars as pl

from haulwise.fms.fitting.figures import total
from haulwise.fms.reading.delays import read_delays
from haulwise.fms.reading.export import Export
from haulwise.fms.reading.holds import with_holds
from haulwise.fms.reading.loads.completeness import lost_share
from haulwise.fms.reading.spells import STATION_GAP, truck_gap_for, working_spells

LOCKED = 0.85  # of loads that are at the truck's main shovel of the shift, beyond which the mine locks its trucks


def minutes_spanned(rows: pl.DataFrame, start: str = "start", end: str = "end") -> float:
    """From the first start to the last end of each shift, summed over the shifts."""
    return total(rows.group_by("shift").agg(span=pl.col(end).max() - pl.col(start).min())["span"])


class Period:
    def __init__(self, export: Export, delay_kinds: Mapping[str, str], may_lock: bool = True) -> None:
        self.export = export
        self.length = export.rota.length
        self.truck_gap = truck_gap_for(export.cycles)
        self.shifts = int(export.shifts["whole"].sum())
        self.delays, self.notes = read_delays(export, delay_kinds)
        starts = export.shifts.select("shift", "whole", begins="start")
        cycles = with_holds(export.cycles, export.measured, self.truck_gap)
        self.cycles = cycles.join(starts, on="shift", maintain_order="left")
        self.spells = working_spells(export.cycles, self.truck_gap).join(starts, on="shift", maintain_order="left")
        # Each unit's first and last load of each whole shift, in minutes from the shift's start.
        self.spans = (
            self.spells.filter("whole")
            .group_by("shift", "kind", "unit", maintain_order=True)
            .agg(start=(pl.col("start") - pl.col("begins")).min(), end=(pl.col("end") - pl.col("begins")).max())
        )
        # A few hours of one shift say nothing of how a shift begins and ends.
        self.fragment = self.shifts <= 2 and minutes_spanned(self.spans) < 0.8 * self.shifts * self.length
        if self.fragment:
            self.notes.append(
                "The export covers no whole shift. The twin works whole shifts at the pace that it shows."
            )
        visits = cycles.group_by("shift", "truck", "shovel").len().sort("len", "shovel", descending=True)
        self.homes = visits.unique(["shift", "truck"], keep="first").rename({"shovel": "home"})
        self.locked = may_lock and total(self.homes["len"]) > LOCKED * cycles.height
        if self.locked:
            self.cycles = self.cycles.join(self.homes.drop("len"), on=["shift", "truck"], maintain_order="left")
            # A truck that loads elsewhere was turned away from its own shovel, which the engine does too.
            self.cycles = self.cycles.with_columns(pl.when(shovel=pl.col("home")).then("empty"))
        self.downtime = cache(self._downtime)
        # The loads that the export lost, over those that it records; and those of them that the twin is to make.
        self.lost = lost_share(export.cycles, export.lost_at_shift_change)
        self.added = self.lost if export.add_lost_loads else 0.0
        self.lost_and_left_out = 0.0 if export.add_lost_loads else export.lost_at_shift_change  # cycles of each truck

    @cached_property
    def duration(self) -> float:
        """How many shifts' worth of time the export covers."""
        return max(minutes_spanned(self.spans), 60) / self.length if self.fragment else self.shifts

    @cached_property
    def pairing_matters(self) -> bool:
        """Whether empty travel is recorded, and depends on which truck goes where. From one dump it does not."""
        shares = self.cycles["dump"].value_counts(normalize=True)["proportion"]
        return "empty" in self.export.measured and bool((shares < 0.9).all())

    def counted(self) -> tuple[pl.DataFrame, float]:
        """The loads that make up the usual shift, and how many shifts' worth they are."""
        loads = self.cycles.filter("whole")
        if not self.fragment:
            return loads, self.shifts
        # An export of a few hours has lost the cycles that its edges cut, so only its middle shows the pace.
        first, last = (pl.col("loaded").quantile(share, "nearest").over("shift") for share in (0.04, 0.96))
        middle = loads.filter(pl.col("loaded").is_between(first, last))
        pace = max(middle.height - self.shifts, 1) / max(minutes_spanned(middle, "loaded", "loaded"), 1)
        return loads, loads.height / pace / self.length

    @cached_property
    def _logged_breakdowns(self) -> pl.DataFrame:
        """Those of the delay file that began in a shift which the truck worked."""
        shifts = self.export.shifts.filter("whole").select("shift", begins="start", length="length")
        logged = (
            self.delays.filter(kind="breakdown").sort("start").join_asof(shifts, left_on="start", right_on="begins")
        )
        logged = logged.filter(pl.col("start") < pl.col("begins") + pl.col("length"))
        logged = logged.join(self.spans.filter(kind="truck"), on=["shift", "unit"], how="semi")
        return logged.select("unit", "shift", minutes=(pl.col("end") - pl.col("start")).clip(upper_bound=self.length))

    def breakdowns(self) -> pl.DataFrame:
        """The `unit`, `shift` and `minutes` of trucks' breakdowns: the delay file's, or else every long stop."""
        if self._logged_breakdowns.height:
            return self._logged_breakdowns
        whole = self.export.shifts.filter("whole")
        return self.downtime("truck").join(whole, on="shift", how="semi").select("unit", "shift", "minutes")

    def _downtime(self, kind: str) -> pl.DataFrame:
        """The `unit`, `shift` and `minutes` of each long stop, less the time that the next load would have taken."""
        spells = self.spells.filter(kind=kind)
        usual = ((pl.col("end") - pl.col("start")).sum() / (pl.col("loads") - 1).sum().clip(1)).over("unit")
        stops = spells.select("unit", "shift", usual=usual, minutes=pl.col("down") - usual).drop_nulls()
        # A crusher that is seldom used goes an hour without a load by chance.
        return stops.filter(pl.col("minutes") > (6 * pl.col("usual") if kind == "dump" else 0))

    def minutes_worked(self, kind: str, unit: str) -> float:
        spells = self.spells.filter(kind=kind, unit=unit)
        return total(spells["end"] - spells["start"]) + total(spells["down"])

    def recorded(self, unit: str, kinds: tuple[str, ...]) -> pl.Series:
        """The lengths of a shovel's or crusher's stops in the delay file that are too short to show between loads."""
        delays = self.delays.filter(pl.col("kind").is_in(kinds), unit=unit)
        lengths = (delays["end"] - delays["start"]).alias("minutes")
        return lengths.filter(lengths <= STATION_GAP)

"""Reads cycle exports into one clean table of loads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.columns.cycle_file import ColumnRead
from haulwise.fms.reading.layouts.cycles import CYCLES
from haulwise.fms.reading.loads import cleaning, completeness, loaders, payloads, places, shifts, timeline
from haulwise.fms.reading.loads.heights import find_heights
from haulwise.fms.reading.loads.shifts import Rota
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.roles import HEIGHTS, PHASES, STAMPS
from haulwise.fms.reading.sources import read_sources
from haulwise.haulage.build.road_files import Places
from haulwise.haulage.scenario.geography import SegmentKeys


@dataclass(frozen=True)
class Export:
    # One row per load, by truck and time, with a column for each of `roles`. Times are minutes from `origin`.
    cycles: pl.DataFrame
    shifts: pl.DataFrame
    rota: Rota
    origin: datetime
    measured: set[str]  # the timestamps and phases that were not assumed
    set_aside: pl.DataFrame  # file, row, reason, and the columns that were read
    rows_read: int
    readings: Sequence[ColumnRead] = ()
    remarks: Sequence[str] = ()  # on how the files were read, and what in them was not used
    assumed: Sequence[str] = ()
    doubts: Sequence[str] = ()
    lost_at_shift_change: float = 0  # cycles of each truck
    add_lost_loads: bool = False  # whether a twin is to make those too
    delays: Sequence[pl.DataFrame] = ()
    refuellings: Sequence[pl.DataFrame] = ()  # machine, began, litres
    roads: Sequence[SegmentKeys] = ()
    places: Places = field(default_factory=Places)
    timezone: str | None = None
    recorded: pl.DataFrame | None = None  # the loads as read, if their times had to be inferred from each other

    def date(self, clock: float) -> datetime:
        return self.origin + timedelta(minutes=clock)

    def only(self, chosen: pl.Expr) -> "Export":
        """The part of the export in the shifts that `chosen` picks. Times are inferred from that part alone."""
        kept = self.shifts.filter(chosen)
        cycles = self.cycles.filter(pl.col("shift").is_in(kept["shift"].implode()))
        if self.recorded is not None and cycles.height:
            again, _, _ = timeline.complete(self.recorded.filter(pl.col("load").is_in(cycles["load"].implode())))
            times = again.select("load", *STAMPS, *PHASES).drop("travel")
            cycles = times.join(cycles.drop(times.columns[1:]), on="load", maintain_order="left").select(cycles.columns)
        return replace(self, shifts=kept, cycles=cycles)


def read_export(
    paths: Sequence[Path],
    mapping: SiteMapping,
    rota: Rota | None = None,
    stated: Mapping[Path, str] | None = None,
    draft_folder: Path | None = None,
    shovels: Collection[str] = (),
) -> Export:
    """Each file is taken for what its columns say it is, unless it is `stated` to be one of the other kinds.

    A draft mapping goes to `draft_folder`, if one is needed. `rota` and `shovels` are those of a twin, if there is one.
    """
    sources = read_sources(paths, mapping, stated or {}, draft_folder)
    sizes = [part.height for part in sources.cycles]
    rows, assumed = cleaning.give_reasons(pl.concat(sources.cycles, how="diagonal"))
    sources.cycles.clear()  # a large export is not held twice
    filled = [column.name for column in CYCLES if rows[column.name].is_not_null().any()]
    set_aside = rows.filter(pl.col("reason").is_not_null()).select("file", "row", "reason", *filled).sort("file", "row")
    rows, impossible = cleaning.without_impossible_values(rows.filter(pl.col("reason").is_null()))
    if rows.is_empty():
        reasons = ", ".join(set_aside["reason"].unique(maintain_order=True)) or "no rows below the header"
        raise InputError(f"{paths[0]} holds no loads: {reasons}.")
    if (rows["when"].dt.time() == time()).all():
        raise InputError(f"{paths[0]} has dates but no times of day. Export it again, with the time of each load.")
    origin = datetime.combine(rows["when"].min(), time())  # type: ignore[arg-type]
    rows = timeline.in_minutes(rows.drop("file", "row", "reason", "cycle_type", "completed"), origin, mapping.timezone)
    rows, unweighed = payloads.weigh(rows.with_row_index("load"))
    cycles, measured, inferred = timeline.complete(rows)
    recorded = None if {"loading", "full"} <= measured else rows
    del rows
    cycles, shared = loaders.one_truck_at_a_time(cycles, measured, shovels)
    if rota is None or mapping.shift_start or mapping.shift_hours:
        rota = shifts.find_rota(cycles, mapping.shift_start, mapping.shift_hours)
    cycles, periods = shifts.number_shifts(cycles, rota)
    cycles = cycles.drop("shift_id", "travel", "truck_factor")
    loss = completeness.loss_at_shift_change(cycles)
    doubts = completeness.doubts(cycles, periods, sizes, loss)
    cycles, unplaced = places.name_places(cycles, mapping, sources.places.kinds)
    heights, levelled = find_heights(cycles, sources.places.heights)
    cycles = cycles.drop(*HEIGHTS)
    assumed += inferred + shared + unweighed + unplaced + levelled
    failed = (~cycles["weighed"]).sum()
    if 0 < failed < cycles.height:
        assumed.append(f"{failed:,} loads have no believable weight. Each is given its fleet's mean payload.")
    if impossible:
        assumed.append(f"{impossible:,} loads have a negative or day-long phase. They count, without that time.")
    return Export(
        cycles=cycles,
        shifts=periods,
        rota=rota,
        origin=origin,
        measured=measured,
        set_aside=set_aside,
        rows_read=sum(sizes),
        readings=list(dict.fromkeys(sources.readings)),
        remarks=list(dict.fromkeys(sources.notes)),
        assumed=assumed,
        doubts=doubts,
        lost_at_shift_change=loss.at_each_change if loss else 0.0,
        add_lost_loads=mapping.add_lost_loads,
        delays=sources.delays,
        refuellings=sources.refuellings,
        roads=sources.roads,
        places=sources.places._replace(heights=heights),
        timezone=mapping.timezone,
        recorded=recorded,
    )

"""Reads cycle exports into one clean table of loads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.fms import cleaning, completeness, layouts, payloads, places, shifts, timeline
from haulwise.fms.mapping import SiteMapping
from haulwise.fms.shifts import Rota
from haulwise.fms.units import in_own_units
from haulwise.tables.read import Column, MissingColumns, Spelling, Table

_COMPANIONS = {"delays": layouts.DELAYS, "roads": layouts.ROADS, "locations": layouts.LOCATIONS}


@dataclass(frozen=True)
class Export:
    # One row per load, by truck and time, with the columns of `layouts.CYCLES`. Times are minutes from `origin`.
    cycles: pl.DataFrame
    shifts: pl.DataFrame
    rota: Rota
    origin: datetime
    measured: set[str]  # the timestamps and phases that were not assumed
    set_aside: pl.DataFrame  # file, row, reason, and the columns that were read
    rows_read: int
    readings: Sequence[tuple[str, str, str]] = ()  # heading, what it was read as, unit
    assumed: Sequence[str] = ()
    doubts: Sequence[str] = ()
    companions: dict[str, list[Path]] = field(default_factory=dict)  # delay, road and location files
    delays: Sequence[Table] = ()
    timezone: str | None = None
    spelling: Spelling = field(default_factory=Spelling)
    recorded: pl.DataFrame | None = None  # the loads as read, if their times had to be inferred from each other

    def date(self, clock: float) -> datetime:
        return self.origin + timedelta(minutes=clock)

    def only(self, chosen: pl.Expr) -> "Export":
        """The part of the export in the shifts that `chosen` picks. Times are inferred from that part alone."""
        kept = self.shifts.filter(chosen)
        cycles = self.cycles.filter(pl.col("shift").is_in(kept["shift"].implode()))
        if self.recorded is not None and cycles.height:
            again, _, _ = timeline.complete(self.recorded.filter(pl.col("load").is_in(cycles["load"].implode())))
            times = again.select("load", *layouts.STAMPS, *layouts.PHASES).drop("travel")
            cycles = times.join(cycles.drop(times.columns[1:]), on="load", maintain_order="left").select(cycles.columns)
        return replace(self, shifts=kept, cycles=cycles)


def read_export(paths: Sequence[str | Path], mapping: SiteMapping, rota: Rota | None = None) -> Export:
    """Each file is taken for what its columns say that it is: cycles, delays, roads or locations."""
    parts, readings, companions, tables = [], [], {}, {}  # type: ignore[var-annotated]
    for path in paths:
        kind, table = _recognise(path, mapping, several=len(paths) > 1)
        units = table.units
        if kind == "cycles":
            rows, units = in_own_units(table, mapping)
            parts.append(rows.with_columns(file=pl.lit(Path(path).name, pl.Categorical)))
        else:
            companions.setdefault(kind, []).append(Path(path))
            tables.setdefault(kind, []).append(table)
        readings += _readings(table, units)
    if not parts:
        raise InputError(f"None of {', '.join(map(str, paths))} holds haul cycles. Add the cycle export.")
    sizes = [part.height for part in parts]
    rows = cleaning.give_reasons(pl.concat(parts, how="diagonal"))
    del parts
    read = [column.name for column in layouts.CYCLES if rows[column.name].is_not_null().any()]
    set_aside = rows.filter(pl.col("reason").is_not_null()).select("file", "row", "reason", *read).sort("file", "row")
    rows, spoilt = cleaning.without_impossible_values(rows.filter(pl.col("reason").is_null()))
    if rows.is_empty():
        reasons = ", ".join(set_aside["reason"].unique(maintain_order=True)) or "no rows below the header"
        raise InputError(f"{paths[0]} holds no loads: {reasons}.")
    if (rows["when"].dt.time() == time()).all():
        raise InputError(f"{paths[0]} has dates but no times of day. Export it again, with the time of each load.")
    origin = datetime.combine(rows["when"].min(), time())  # type: ignore[arg-type]
    rows = timeline.in_minutes(rows, origin, mapping.timezone).with_row_index("load")
    cycles, measured, assumed = timeline.complete(rows)
    recorded = None if {"loading", "full"} <= measured else rows
    del rows
    cycles, unweighed = payloads.weigh(cycles)
    if rota is None or mapping.shift_start or mapping.shift_hours:
        rota = shifts.find_rota(cycles, mapping.shift_start, mapping.shift_hours)
    cycles, periods = shifts.number_shifts(cycles, rota)
    cycles = cycles.drop("file", "row", "reason", "cycle_type", "shift_id", "travel", "truck_factor")
    doubts = completeness.doubts(cycles, periods, sizes)
    cycles, unplaced = places.name_places(cycles, mapping, tables.get("locations", []))
    assumed += unweighed + unplaced
    if cycles["weighed"].any() and (failed := (~cycles["weighed"]).sum()):
        assumed.append(f"{failed:,} loads have no believable weight. Each is given its fleet's mean payload.")
    if spoilt:
        assumed.append(f"{spoilt:,} loads have a negative or day-long phase. They count, without that time.")
    return Export(
        cycles=cycles,
        shifts=periods,
        rota=rota,
        origin=origin,
        measured=measured,
        set_aside=set_aside,
        rows_read=sum(sizes),
        readings=list(dict.fromkeys(readings)),
        assumed=assumed,
        doubts=doubts,
        companions=companions,
        delays=tables.get("delays", []),
        timezone=mapping.timezone,
        spelling=mapping.spelling,
        recorded=recorded,
    )


def _recognise(path: str | Path, mapping: SiteMapping, several: bool) -> tuple[str, Table]:
    try:
        table = mapping.read(path, layouts.CYCLES)
    except MissingColumns as error:
        for kind, columns in _COMPANIONS.items() if several else ():
            if (companion := _try(path, mapping, columns)) and len(companion.headings) > 1:
                return kind, companion
        raise error from None
    if not table.headings.keys() & layouts.STAMPS.keys():
        raise InputError(
            f"{table.where} has no column for the time of each load, such as Time Full. "
            'Name it in a --mapping file, as [columns] loaded = "...".'
        )
    return "cycles", table


def _try(path: str | Path, mapping: SiteMapping, columns: Sequence[Column]) -> Table | None:
    try:
        return mapping.read(path, columns)
    except MissingColumns:
        return None


def _readings(table: Table, units: dict[str, str]) -> list[tuple[str, str, str]]:
    def remark(name: str) -> str:
        unreadable = f"{table.unreadable[name]:,} unreadable" if name in table.unreadable else ""
        return "; ".join(filter(None, [units.get(name), unreadable]))

    return [(heading, name, remark(name)) for name, heading in table.headings.items()]

"""Reads cycle exports into one clean table of loads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.fms import cleaning, completeness, layouts, payloads, shifts, timeline
from haulwise.fms.mapping import SiteMapping
from haulwise.fms.shifts import Rota
from haulwise.fms.units import in_own_units
from haulwise.tables.read import Column, MissingColumns, Table

_KINDS = {
    "crusher": r"crush|chanc|britad|gyrat|\brom.?bin|hopper",
    "stockpile": r"stock|\bstk|acopio|\brom\b",
    "waste": r"waste|botadero|esteril|\bwrd",
}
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

    def date(self, clock: float) -> datetime:
        return self.origin + timedelta(minutes=clock)

    def only(self, chosen: pl.Expr) -> "Export":
        """The part of the export in the shifts that `chosen` picks."""
        kept = self.shifts.filter(chosen)
        return replace(self, shifts=kept, cycles=self.cycles.filter(pl.col("shift").is_in(kept["shift"].implode())))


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
    cycles, measured, assumed = timeline.complete(timeline.in_minutes(rows, origin, mapping.timezone))
    cycles, unweighed = payloads.weigh(cycles)
    if rota is None or mapping.shift_start or mapping.shift_hours:
        rota = shifts.find_rota(cycles, mapping.shift_start, mapping.shift_hours)
    cycles, periods = shifts.number_shifts(cycles, rota)
    cycles = cycles.drop("file", "row", "reason", "cycle_type", "shift_id", "travel", "truck_factor")
    doubts = completeness.doubts(cycles, periods, sizes)
    cycles, unplaced = _name_places(cycles, mapping, tables.get("locations", []))
    assumed += unweighed + unplaced
    if cycles["weighed"].any() and (failed := (~cycles["weighed"]).sum()):
        assumed.append(f"{failed:,} loads have no believable weight. Each is given its fleet's mean payload.")
    if spoilt:
        assumed.append(f"{spoilt:,} loads have a negative or day-long phase. They count, without that time.")
    unique = list(dict.fromkeys(readings))
    return Export(
        cycles, periods, rota, origin, measured, set_aside, sum(sizes), unique, assumed, doubts, companions,
        tables.get("delays", []), mapping.timezone,
    )  # fmt: skip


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


def _name_places(
    cycles: pl.DataFrame, mapping: SiteMapping, locations: Sequence[Table]
) -> tuple[pl.DataFrame, list[str]]:
    """Gives every load a face, a dump with its kind, a material, and the dump that its truck came from."""
    assumed = []
    if cycles["face"].is_null().all():
        assumed.append("There are no load locations. Each shovel is taken to stay at one face.")
    if cycles["dump"].is_null().all():
        assumed.append("There are no dump locations. Every load is taken to go to one dump.")

    def usual(name: str, *over: str) -> pl.Expr:
        return pl.col(name).drop_nulls().mode().min().over(*over)

    if cycles["face"].has_nulls():
        cycles = cycles.with_columns(face=pl.coalesce("face", usual("face", "shovel", "shift"), "shovel"))
    if cycles["dump"].has_nulls():
        cycles = cycles.with_columns(dump=pl.coalesce("dump", usual("dump", "face"), pl.lit("dump")))
    cycles = _apart(cycles)
    listed = {place: kind for table in locations for place, kind in table.rows.select("place", "place_kind").rows()}
    listed |= dict.fromkeys(mapping.crushers, "crusher")
    dumps = cycles.group_by("dump").agg(pl.col("dump_kind").drop_nulls().mode().min())
    stated = pl.col("dump").replace_strict(listed, default=None, return_dtype=pl.String).fill_null(pl.col("dump_kind"))
    words = [text.str.replace_all("_", " ") for text in (stated, pl.col("dump"))]
    kinds = [pl.when(text.str.contains(f"(?i){_KINDS[kind]}")).then(pl.lit(kind)) for text in words for kind in _KINDS]
    dumps = dumps.with_columns(dump_kind=pl.coalesce(kinds))
    cycles = cycles.drop("dump_kind").join(dumps, on="dump", how="left", maintain_order="left")
    by_dump = pl.col("dump_kind").replace_strict({"crusher": "ore", "stockpile": "ore", "waste": "waste"}, default=None)
    if cycles["material"].is_null().all() and cycles["dump_kind"].is_not_null().any():
        assumed.append("There are no materials. Loads to a crusher or stockpile are taken as ore, the rest as waste.")
        cycles = cycles.with_columns(material=by_dump.fill_null("waste"))
    came_from = pl.col("dump").shift().over("truck", "shift")
    return cycles.with_columns(previous_dump=came_from.fill_null(pl.col("previous_dump"))), assumed


def _apart(cycles: pl.DataFrame) -> pl.DataFrame:
    """A mine may have both a truck 12 and a shovel 12, but each thing in a scenario needs a name of its own."""
    taken = {*cycles["truck"].unique(), *cycles["fleet"].unique(), "shovels", "dumps"}
    for kind, columns in (("shovel", ["shovel"]), ("dump", ["dump", "previous_dump"])):
        names = set(cycles[kind].unique())
        if clashes := {name: f"{kind} {name}" for name in names & taken}:
            cycles = cycles.with_columns(pl.col(columns).replace(clashes))
        taken |= names
    return cycles

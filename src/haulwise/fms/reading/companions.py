"""What the cycles can settle about the files that come with them: the order of dates, and the unit of heights."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.columns.cycle_file import ColumnRead
from haulwise.fms.reading.columns.delay_file import read_delay_file
from haulwise.fms.reading.columns.units_of_measure import in_feet
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.roles import LOCATIONS, STAMPS
from haulwise.haulage.build.road_files import PLACES, Places, read_places
from haulwise.tables.columns import METRES
from haulwise.tables.headings import match_headings
from haulwise.tables.raw_table import RawTable


def read_locations(path: Path, raw: RawTable, mapping: SiteMapping, readings: Sequence[ColumnRead]) -> Places:
    """Heights that state no unit are feet, if the cycles' distances are not metric."""
    columns = mapping.applied(PLACES, LOCATIONS)
    places = read_places(path, mapping.spelling, columns)
    given = f"{path.name} gives the positions of {len(places.positions):,} places"
    if places.heights:
        given += f", and the heights of {len(places.heights):,}"
        stated = any(found.unit for found in match_headings(raw.headings, columns).get("z", ()))
        if not stated and any(in_feet(each.unit) for each in readings if each.read_as == "full_distance"):
            given += ". Those are taken as feet"
            places = places._replace(heights={name: z * METRES["ft"] for name, z in places.heights.items()})
    return places._replace(notes=[f"{given}.", *places.notes])


def read_dated_delays(
    raw: RawTable, mapping: SiteMapping, machines: Collection[str], cycles: Sequence[pl.DataFrame]
) -> tuple[pl.DataFrame, list[ColumnRead], Sequence[str]]:
    """Where a file's dates can be read either way, the way that puts it in the cycles' period is right."""
    try:
        return read_delay_file(raw, mapping, machines)
    except InputError:
        if mapping.dates:
            raise
        stamps = pl.concat(rows.select(when=pl.coalesce(*STAMPS)) for rows in cycles)["when"]
        period = pl.col("began").is_between(stamps.min(), stamps.max())
        readings = []
        for dates in ("day-first", "month-first"):
            with suppress(InputError):
                settled = replace(raw, spelling=replace(raw.spelling, dates=dates))
                rows, read, notes = read_delay_file(settled, mapping, machines)
                note = f"{Path(raw.where).name}: its dates are taken as {dates}, which is when the cycles were."
                readings.append((rows.filter(period).height, (rows, read, [note, *notes])))
        readings.sort(key=lambda each: each[0])
        if len(readings) < 2 or readings[1][0] <= 1.5 * readings[0][0]:
            raise
        return readings[1][1]

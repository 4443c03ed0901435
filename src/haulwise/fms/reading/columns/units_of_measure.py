"""Works out the units that a file does not state, from what trucks can physically do."""

import re
from collections.abc import Mapping

import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.mapping import UNITS, SiteMapping
from haulwise.fms.reading.roles import DISTANCES, HEIGHTS, MASSES, PHASES, STAMPS, TRIPS
from haulwise.tables.columns import METRES, VAGUE_TONS
from haulwise.tables.read import Table

FASTEST_HAUL = 55  # km/h
# Units that the size of a payload cannot tell apart.
_ALIKE = {"t": ("tonnes", "short tons", "short-tons"), "kg": ("kilograms", "pounds", "lb")}
ENOUGH_ROWS = 100_000  # from which to judge a unit


def in_own_units(table: Table, mapping: SiteMapping) -> tuple[pl.DataFrame, dict[str, str], list[str]]:
    """The rows in minutes, tonnes and metres; how each column's unit was settled; and notes."""
    # "Tons" may be short tons, so it leaves the unit as open as no word at all.
    stated = {name: unit for name, unit in table.units.items() if unit not in VAGUE_TONS}
    settled = {name: f"{unit}, as stated" for name, unit in stated.items()}
    notes = []
    # A truck factor such as 99% is a share, and not a payload.
    rows = table.rows.with_columns(pl.when(pl.col("truck_factor") > 5).then("truck_factor"))
    durations = [name for name in table.headings if name.split()[0] in PHASES and (rows[name] > 0).any()]
    timed = [name for name in durations if name in stated]
    if timed and _plausible_units(rows, timed, "time_unit") == ["s"]:
        rows = rows.with_columns(pl.col(timed) / 60)
        settled |= {name: f"{stated[name]} as stated, but a sixtieth of that" for name in timed}
        notes.append("As stated, the phases are sixty times too long for the timestamps. They are taken as a sixtieth.")
    groups = [("time_unit", durations), *(("payload_unit", [name]) for name in MASSES), ("distance_unit", [*DISTANCES])]
    for option, group in groups:
        names = [name for name in group if name not in stated and (rows[name] > 0).any()]
        if not names:
            continue
        unit, how = getattr(mapping, option), "as set"
        if unit is None:
            plausible = _plausible_units(rows, names, option)
            if len(plausible) != 1:
                headings = ", ".join(table.headings[name] for name in names[:3])
                choices = " or ".join(f"--{option.replace('_', '-')} {unit}" for unit in plausible or _RANGES[option])
                raise InputError(f"{table.where}: the unit of {headings} cannot be told. Set {choices}.")
            unit, how = plausible[0], "inferred"
            heading = table.headings[names[0]]
            if names == ["payload"] and not re.search("(?i)tonne|tonel", heading):
                taken, other, option_value = _ALIKE[unit]
                remedy = f"set the payload unit (--payload-unit {option_value})"
                notes.append(f"{heading} is taken as {taken}. If it is {other}, {remedy}.")
        rows = rows.with_columns(pl.col(names) * UNITS[option][unit])
        settled |= dict.fromkeys(names, f"{unit}, {how}")
    for name in (name for name in HEIGHTS if name in table.headings and name not in stated):
        unit = "ft" if in_feet(settled.get("full_distance", "")) else "m"
        rows = rows.with_columns(pl.col(name) * METRES[unit])
        settled[name] = f"{unit}, assumed"
    return rows, settled, [*notes, *_impossible_speed(rows, table)]


def in_feet(distance_unit: str) -> bool:
    """Whether a mine that gives its distances in this unit would give its heights in feet."""
    return METRES.get(distance_unit.partition(",")[0]) in (METRES["ft"], METRES["yd"], METRES["mi"])


def _impossible_speed(rows: pl.DataFrame, table: Table) -> list[str]:
    speed = rows.select((0.06 * pl.col("full_distance") / pl.col("full")).filter(pl.col("full") > 0).median()).item()
    if speed is None or speed <= FASTEST_HAUL:
        return []
    return [
        f"Check {table.headings['full_distance']}: loaded trucks would average {speed:.0f} km/h, which can hardly be "
        "right. If it is in feet, set the distance unit (--distance-unit ft)."
    ]


# What the typical figure may be in each unit. For times it is the phases' sum over the minutes between loads.
_RANGES: Mapping[str, Mapping[str, tuple[float, float]]] = {
    "time_unit": {"s": (2, 100), "min": (0.03, 1.6), "h": (0.002, 0.025)},
    "payload_unit": {"t": (8, 600), "kg": (8_000, 600_000)},
    "distance_unit": {"m": (100, 60_000), "km": (0.1, 60)},
}


def _plausible_units(rows: pl.DataFrame, names: list[str], option: str) -> list[str]:
    if trips := [name for name in names if name.split()[0] in TRIPS]:  # loaders' records have none, and are shorter
        rows = rows.select("truck", *STAMPS, *names).filter(pl.any_horizontal(pl.col(trips) > 0))
    if all((rows[name].head(ENOUGH_ROWS) > 0).any() for name in names):
        rows = rows.head(ENOUGH_ROWS)
    typical = sum(filter(None, rows.select(pl.col(name).filter(pl.col(name) > 0).median() for name in names).row(0)))
    if option == "time_unit":
        stamp = pl.coalesce(name for name in STAMPS if rows[name].is_not_null().any())
        between = stamp.sort().diff().over("truck").dt.total_seconds() / 60
        cycle = (pl.col("dumped") - pl.col("assigned")).dt.total_seconds() / 60
        span = rows.select(cycle.filter(cycle > 0).median().fill_null(between.filter(between > 0).median())).item()
        typical = typical / span if span else 0
        if not trips:  # the other phases are about a third of a cycle at most
            typical *= 3
    else:
        typical /= len(names)
    return [unit for unit, (low, high) in _RANGES[option].items() if low <= typical <= high]

"""Works out the units that a file does not state, from what trucks can physically do."""

from collections.abc import Mapping

import polars as pl

from haulwise.errors import InputError
from haulwise.fms.layouts import DISTANCES, MASSES, PHASES, STAMPS
from haulwise.fms.mapping import UNITS, SiteMapping
from haulwise.tables.read import Table


def in_own_units(table: Table, mapping: SiteMapping) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows in minutes, tonnes and metres, and how each column's unit was settled."""
    rows, settled = table.rows, {name: f"{unit}, as stated" for name, unit in table.units.items()}
    # A truck factor such as 99% is no size.
    rows = rows.with_columns(pl.when(pl.col("truck_factor") > 5).then("truck_factor"))
    groups = [
        ("time_unit", list(PHASES)),
        *(("payload_unit", [name]) for name in MASSES),
        ("distance_unit", list(DISTANCES)),
    ]
    for option, group in groups:
        names = [name for name in group if name not in table.units and (rows[name] > 0).any()]
        if not names:
            continue
        unit, how = getattr(mapping, option), "as set"
        if unit is None:
            plausible = _plausible(rows, names, option)
            if len(plausible) != 1:
                headings = ", ".join(table.headings[name] for name in names[:3])
                choices = " or ".join(f"--{option.replace('_', '-')} {unit}" for unit in plausible or _RANGES[option])
                raise InputError(f"{table.where}: the unit of {headings} cannot be told. Set {choices}.")
            unit, how = plausible[0], "inferred"
        rows = rows.with_columns(pl.col(names) * UNITS[option][unit])
        settled |= dict.fromkeys(names, f"{unit}, {how}")
    return rows, settled


# What the typical figure may be in each unit. For times it is the phases' sum over the minutes between loads.
_RANGES: Mapping[str, Mapping[str, tuple[float, float]]] = {
    "time_unit": {"s": (2, 100), "min": (0.03, 1.6), "h": (0.002, 0.025)},
    "payload_unit": {"t": (8, 600), "kg": (8_000, 600_000)},
    "distance_unit": {"m": (100, 60_000), "km": (0.1, 60)},
}


def _plausible(rows: pl.DataFrame, names: list[str], option: str) -> list[str]:
    typical = sum(rows.select(pl.col(name).filter(pl.col(name) > 0).median() for name in names).row(0))
    if option == "time_unit":
        stamp = pl.coalesce(name for name in STAMPS if rows[name].is_not_null().any())
        between = stamp.sort().diff().over("truck").dt.total_seconds() / 60
        cycle = (pl.col("dumped") - pl.col("assigned")).dt.total_seconds() / 60
        span = rows.select(cycle.filter(cycle > 0).median().fill_null(between.filter(between > 0).median())).item()
        typical = typical / span if span else 0
    else:
        typical /= len(names)
    return [unit for unit, (low, high) in _RANGES[option].items() if low <= typical <= high]

"""One run's event log as a table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from haulwise.haulage import slots
from haulwise.haulage.engine.log import Log
from haulwise.haulage.model.paper_mine import PaperMine


def event_table(mine: PaperMine, log: Log) -> pl.DataFrame:
    """One row for each stretch of a truck's time, then for each time that a shovel or dump is down or stopped."""
    entries = np.asarray(log.entries)
    not_working = np.isin(entries["slot"], (slots.DOWN, slots.STOPPED))
    entries = entries[(entries["unit"] < len(mine.trucks)) | not_working]
    entries = entries[np.lexsort((entries["unit"], entries["start"]))]
    is_truck = entries["unit"] < len(mine.trucks)

    def named(numbers: np.ndarray, names: Sequence[str | int | None]) -> pl.Series:
        """A negative number has no name."""
        return pl.Series([*names, None]).gather(np.where(numbers < 0, len(names), numbers))

    phases, station_states = np.where(is_truck, entries["slot"], -1), np.where(is_truck, -1, entries["slot"])
    states = named(phases, [slot.name for slot in slots.SLOTS]).fill_null(named(station_states, slots.STATION_STATES))
    materials = [mine.material_names[material] for material in mine.faces.material]
    charges = {"charge": pl.Series(entries["charge"], nan_to_null=True)} if len(mine.gauges) else {}
    return pl.DataFrame(
        {
            "start": entries["start"],
            "end": np.minimum(entries["end"], mine.horizon),
            "unit": named(entries["unit"], [*mine.truck_names, *mine.station_names]),
            "state": states,
            "code": named(phases, [slot.code for slot in slots.SLOTS]),
            "station": named(entries["station"], mine.station_names),
            "place": named(entries["place"], mine.place_names),
            "towards": named(entries["to"], mine.place_names),
            "face": named(entries["face"], [mine.face_names[whole] for whole in mine.faces.whole]),
            "material": named(entries["face"], materials),
            "tonnes": entries["tonnes"],
            **charges,
        }
    )

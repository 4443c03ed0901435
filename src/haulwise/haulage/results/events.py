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
    entries = entries[(entries["unit"] < len(mine.trucks)) | (entries["slot"] >= slots.DOWN)]
    entries = entries[np.lexsort((entries["unit"], entries["start"]))]
    is_truck = entries["unit"] < len(mine.trucks)

    def named(numbers: np.ndarray, names: Sequence[str | int | None]) -> pl.Series:
        return pl.Series([*names, None]).gather(np.where(numbers < 0, len(names), numbers))

    states = np.where(is_truck, entries["slot"], slots.COUNT + entries["slot"])
    materials = [mine.material_names[material] for material in mine.faces.material]
    return pl.DataFrame(
        {
            "start": entries["start"],
            "end": np.minimum(entries["end"], mine.horizon),
            "unit": named(entries["unit"], [*mine.truck_names, *mine.station_names]),
            "state": named(states, [*(slot.name for slot in slots.SLOTS), *slots.STATION_STATES]),
            "code": named(np.where(is_truck, states, -1), [slot.code for slot in slots.SLOTS]),
            "station": named(entries["station"], mine.station_names),
            "place": named(entries["place"], mine.place_names),
            "towards": named(entries["to"], mine.place_names),
            "face": named(entries["face"], [mine.face_names[whole] for whole in mine.faces.whole]),
            "material": named(entries["face"], materials),
            "tonnes": entries["tonnes"],
        }
    )

"""Fits the trucks' burn to the litres that were put into them."""

import numpy as np
import polars as pl

from haulwise.fms.fitting.adjusting.reruns import AS_OPERATED
from haulwise.fms.fitting.figures import ScenarioKeys, rounded, total
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin, play
from haulwise.fms.reading.export import Export
from haulwise.fms.reading.loads.timeline import minutes_since
from haulwise.kernel.streams import TRAINING_SEEDS

FEWEST_FILLS = 10
BELIEVABLE = 0.4, 2.5  # times the twin's own burn
RUNS = 20


def set_burn(document: ScenarioKeys, period: Period) -> list[str]:
    """Sets every fleet's `fuel_factor`, so that the twin burns all of the mine's fuel. Says what it did."""
    notes = [_fit_to_fills(document, period.export, period.added)] if period.export.refuellings else []
    fleets, lost = document["fleets"].values(), period.lost - period.added
    if lost and not any("fuel_factor" in fleet for fleet in fleets):
        for fleet in fleets:
            fleet["fuel_factor"] = rounded(1 + lost, 3)
        notes.append(f"The loads that the export lost burnt fuel too, so the fuel factor is {1 + lost:.2f}.")
    return notes


def _fit_to_fills(document: ScenarioKeys, export: Export, added: float) -> str:
    fills = _fills(export).with_columns(pl.col("loads", "tonnes") * (1 + added))
    read = sum(rows.height for rows in export.refuellings)
    if fills.height < FEWEST_FILLS or not total(fills["loads"]):
        return (
            f"Of {read:,} refuellings, {fills.height} follow another of the same truck within the cycles' period. "
            f"A fit needs {FEWEST_FILLS}, so the burn is the library's."
        )
    ledger = play(Twin(document).scenario, AS_OPERATED, TRAINING_SEEDS, range(RUNS))
    factor = total(fills["litres"]) / total(fills["tonnes"]) / (ledger.fuel.sum() / ledger.tonnes.sum())
    per_load = total(fills["litres"]) / total(fills["loads"])
    a_load = "a load" if added else "a recorded load"
    found = (
        f"From one refuelling to the next, trucks burnt {per_load:,.0f} L {a_load} ({fills.height:,} of the "
        f"{read:,} refuellings follow another in the period). The library's figures give {per_load / factor:,.0f}"
    )
    if not BELIEVABLE[0] <= factor <= BELIEVABLE[1]:
        return f"{found}, which is too far off to fit. Check that the file has every fill, and that it is in litres."
    for fleet in document["fleets"].values():
        fleet["fuel_factor"] = rounded(factor, 3)
    return f"{found}, so the fuel factor is {factor:.2f}."


def _fills(export: Export) -> pl.DataFrame:
    """The `litres` of each fill, with the `loads` and `tonnes` that its truck hauled since the one before."""
    trucks = {name.lower(): name for name in export.cycles["truck"].unique()}
    fills = pl.concat(export.refuellings).select(
        "litres",
        truck=pl.col("machine").str.to_lowercase().replace_strict(trucks, default=None, return_dtype=pl.String),
        at=minutes_since(export.origin, "began", export.timezone),
    )
    fills = fills.drop_nulls(["truck", "at"]).unique().sort("at", "truck", "litres")
    hauled = export.cycles.select("truck", "payload", at="loaded").sort("at")
    so_far = {"loads": pl.col("at").cum_count().over("truck"), "tonnes": pl.col("payload").cum_sum().over("truck")}
    fills = fills.join_asof(hauled.with_columns(**so_far), on="at", by="truck", check_sortedness=False)
    # Fuel that was burnt outside the export's shifts has no loads to set against it.
    starts, lengths = export.shifts.select("start", "length").to_numpy().T
    edges = np.column_stack([starts, starts + lengths]).ravel()
    covered = np.column_stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)]).ravel()
    fills = fills.with_columns(outside=pl.col("at") - pl.Series(np.interp(fills["at"].to_numpy(), edges, covered)))
    fills = fills.with_columns(pl.col("loads", "tonnes", "outside").fill_null(0).diff().over("truck"))
    return fills.filter(pl.col("outside").abs() < 1, pl.col("litres") > 0)

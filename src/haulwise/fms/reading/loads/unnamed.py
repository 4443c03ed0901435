"""Finds a truck or a shovel for each load that names none. Such a load was still hauled."""

from collections.abc import Callable

import numpy as np
import polars as pl

POOL = "loader"  # the name for loaders that the export does not tell apart
_PLACEHOLDER = (
    r"(?i)^[\W_]*(|unknown.*|unk|none|nil|n\W?[ad]|null|blank|empty|undefined|unassigned|unspecified|default|dummy"
    r"|tb[acd]|x{3,}|9{4,}|desconocid[oa]|desconhecid[oa]|indefinid[oa]|ningun[oa]|nenhuma?"
    r"|(not|no|sin|sem|n[aã]o)[ _][^\d]*)[\W_]*$"
)
_ROUNDS = 4  # each fills one place in each gap between a unit's loads
NO_FIT = 1e9
OTHER_FACE = 120  # added to the cost of a shovel that dug other faces both before and after the load

# (minutes since a unit's last load, minutes until its next, its times between loads) -> how badly a load fits there
FitCost = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def without_placeholders(rows: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    for column in columns:
        names = rows[column].drop_nulls().unique()
        # Where units are numbered from nought, that is a name.
        zeros = ["-1"] if "1" in names and names.str.contains(r"^\d+$").all() else ["-1", "0"]
        if len(blank := names.filter(names.str.contains(_PLACEHOLDER) | names.is_in(zeros))):
            rows = rows.with_columns(pl.when(~pl.col(column).is_in(blank.implode())).then(column))
    return rows


def name_trucks(loads: pl.DataFrame) -> pl.Series:
    """A load goes to a truck that has room for just that cycle, or else stays without one."""

    def fit_cost(since: np.ndarray, until: np.ndarray, steps: np.ndarray) -> np.ndarray:
        cycles = np.array([since, until]) / np.median(steps)
        fits = (cycles.min(axis=0) > 0.6) & (cycles.min(axis=0) < 2.5)
        return np.where(fits, np.abs(cycles - 1).clip(max=1).sum(axis=0), NO_FIT)

    repeats = loads.select(pl.col("truck").is_null() & (pl.col("truck").count().over("when", "shovel") > 0)).to_series()
    return _fill_blanks(loads.with_columns(when=pl.when(~repeats).then("when")), "truck", fit_cost)


def name_shovels(loads: pl.DataFrame) -> tuple[pl.Series, list[str]]:
    """Also gives notes on what was assumed."""
    face = pl.col("face")
    blanks = loads["shovel"].null_count()
    if blanks == loads.height:
        note = "There is no shovel column."
        if loads["face"].is_not_null().any():
            note += " Each load location is taken to have a loader of its own."
        return loads["face"].fill_null(POOL), [note]

    def fit_cost(since: np.ndarray, until: np.ndarray, steps: np.ndarray) -> np.ndarray:
        nearest = np.minimum(since, until)
        return nearest + 60 * (1 - nearest / max(np.quantile(steps, 0.1), 0.1)).clip(0)

    # A face that no named shovel digs has a loader that the system does not track.
    untracked = face.is_not_null() & (pl.col("shovel").count().over("face") == 0) & (pl.len().over("face") >= 10)
    loads = loads.with_columns(shovel=pl.coalesce("shovel", pl.when(untracked).then(face)))
    if 2 * loads["shovel"].null_count() < loads.height:
        loads = loads.with_columns(_fill_blanks(loads, "shovel", fit_cost))
    note = f"{blanks:,} loads name no shovel. Each is given to one that was at its face and free at the time."
    return loads.select(pl.coalesce("shovel", "face", pl.lit(POOL))).to_series(), [note]


def _fill_blanks(loads: pl.DataFrame, column: str, fit_cost: FitCost) -> pl.Series:
    """The column, with each blank given to the unit into whose loads it fits best. A gap takes one load a round."""
    table = loads.select(unit=column, at=pl.col("when").dt.epoch("ms") / 60_000, face=pl.col("face").rank("dense"))
    table = table.with_row_index()
    for attempt in range(_ROUNDS):
        blank = table.filter(pl.col("unit").is_null()).drop_nulls("at")
        at, faces = blank["at"].to_numpy(), blank["face"].fill_null(0).to_numpy()
        best = np.full(len(at), NO_FIT)
        units, gaps = np.zeros(len(at), int), np.zeros(len(at), int)
        named = table.drop_nulls(["unit", "at"]).sort("unit", "at").partition_by("unit") if len(at) else []
        for number, own in enumerate(named):
            times = np.r_[-np.inf, own["at"].to_numpy(), np.inf]
            steps = np.diff(times[1:-1])
            if len(steps) == 0 or not np.median(steps) > 0:
                continue
            gap = np.searchsorted(times, at)
            cost = fit_cost(at - times[gap - 1], times[gap] - at, steps)
            if column == "shovel":
                dug = np.r_[0, own["face"].fill_null(0).to_numpy(), 0]
                was_elsewhere = (faces > 0) & (dug[gap - 1] != faces) & (dug[gap] != faces)
                cost[was_elsewhere] += OTHER_FACE
            better = cost < best
            units[better], gaps[better] = number, gap[better]
            best = np.minimum(cost, best)
        found = blank.select("index", number=units, gap=gaps, cost=best).filter(pl.col("cost") < NO_FIT)
        if found.is_empty():
            break
        if column == "truck" or attempt < _ROUNDS - 1:
            found = found.sort("cost", "index").unique(["number", "gap"], keep="first")
        names = pl.Series([own["unit"][0] for own in named]).gather(found["number"])
        table = table.with_columns(table["unit"].clone().scatter(found["index"], names))
    return table["unit"].alias(column)

"""Completes each cycle's timestamps and phases from whichever of them the export has.

From here on, times are minutes since midnight of the first day, and run evenly through clock changes.
"""

from datetime import datetime
from itertools import pairwise
from typing import Literal

import polars as pl

from haulwise.fms.reading.roles import CYCLE_PHASES, DATED_BY, PHASES, STAGES, STAMPS, phases_between

DUMPING = 1.0  # minutes, where the export does not say
SPOTTING_SHARE = 0.3  # of a shovel's time per truck, where the export does not say
QUICKEST_SERVICE, USUAL_SERVICE = 0.9, 4.0  # minutes of a shovel's time per truck


def minutes_since(
    origin: datetime, column: str, timezone: str | None, twice: Literal["earliest", "latest"] = "earliest"
) -> pl.Expr:
    """`twice` settles the hour that is lived twice when clocks go back."""

    def elapsed(stamp: pl.Expr, start: pl.Expr) -> pl.Expr:
        return ((stamp - start).dt.total_milliseconds() / 60_000).alias(column)

    ends = pl.col(column), pl.lit(origin)
    if not timezone:
        return elapsed(*ends)
    zoned = (end.dt.replace_time_zone(timezone, ambiguous=twice, non_existent="null") for end in ends)
    return elapsed(*zoned).fill_null(elapsed(*ends))


def in_minutes(rows: pl.DataFrame, origin: datetime, timezone: str | None) -> pl.DataFrame:
    """`ahead` is how far the wall clock has been put forward since the origin."""
    names = list(STAMPS)
    written = {name: f"{name}_as_written" for name in names if f"{name}_as_written" in rows.columns}
    timezone = None if written else timezone  # times that state their offsets need no zone
    clock = pl.coalesce(minutes_since(origin, written.get(name, name), None) for name in DATED_BY)
    late = rows.select(minutes_since(origin, name, timezone, "latest") for name in names)
    rows = rows.with_columns(*(minutes_since(origin, name, timezone) for name in names), ahead=clock)
    if timezone:
        # When clocks go back, an hour comes twice. A time in it is taken as the second time round if the cycle
        # would otherwise run backwards, or stand idle for an hour.
        for k in range(1, len(names)):
            backwards = pl.col(names[k]) < pl.max_horizontal(names[:k]) - 5
            rows = rows.with_columns(pl.when(backwards).then(late[names[k]]).otherwise(names[k]))
        for k in reversed(range(len(names) - 1)):
            fits = pl.min_horizontal(names[k + 1 :]) >= late[names[k]]
            rows = rows.with_columns(pl.when(fits).then(late[names[k]]).otherwise(names[k]))
    return rows.with_columns((pl.col("ahead") - pl.coalesce(DATED_BY)).round()).drop(*written.values(), "when")


def measured(cycles: pl.DataFrame) -> set[str]:
    """The timestamps and phases that the export really holds."""
    stamps = {name for name in STAMPS if cycles[name].is_not_null().any()}
    queues = {name for name in ("queue", "dump_queue") if cycles[name].is_not_null().any()}
    return stamps | queues | {name for name in PHASES if (cycles[name] > 0).any()}


def complete(cycles: pl.DataFrame) -> tuple[pl.DataFrame, set[str], list[str]]:
    """Gives the cycles, what was measured in them, and what had to be assumed."""
    assumed: list[str] = []
    cycles = _split_travel(cycles, assumed)
    known = measured(cycles)
    for start, end in pairwise([name for name in STAMPS if name in known]):
        found = _phases_from_stamps(cycles, start, end, known)
        cycles = cycles.with_columns(**found)
        known |= found.keys()
    if "loading" not in known:
        cycles = _loading_from_spacing(cycles, known)
        assumed.append("There are no loading times. Each shovel's comes from how closely its loads follow each other.")
    if "dumping" not in known:
        cycles = cycles.with_columns(dumping=DUMPING)
        assumed.append(f"There are no dumping times. Dumping is taken to last {DUMPING:g} minute.")
    cycles = _fill_stamps(cycles, known)
    if "full" not in known:
        cycles = _full_from_stamps(cycles, assumed)
    cycles = _fill_stamps(cycles, known | {"full"})
    if cycles["arrived"].has_nulls():
        cycles = _fill_stamps(_arrivals_from_spacing(cycles), known | {"full"})
    # A truck with no known haul still made its load.
    loaded = pl.coalesce("loaded", pl.col("at_dump") - pl.col("full").median().over("shovel"), *STAMPS)
    cycles = cycles.with_columns(loaded).sort("truck", "loaded", maintain_order=True)
    if "queue" not in known:
        assumed.append("There are no queue times. Queues emerge from the model, and cannot be checked.")
    return cycles, known, assumed


def _phases_from_stamps(cycles: pl.DataFrame, start: str, end: str, known: set[str]) -> dict[str, pl.Expr]:
    """The phases that the export lacks, and that the time from one of its timestamps to the next gives."""
    phases = phases_between(start, end)
    span = pl.when(pl.col(end) >= pl.col(start)).then(pl.col(end) - pl.col(start))
    spare = (span - pl.sum_horizontal(0.0, *(name for name in phases if name in known))).clip(0)
    first, last = phases[0], phases[-1]
    if first in known:
        return {}
    if len(phases) > 1:
        is_one_visit = first in ("queue", "dump_queue") and "full" not in phases
        if not is_one_visit:
            return {}
        if last in ("loading", "dumping") and last not in known:
            return _queue_and_work(cycles, spare, last)
    if first == "queue" and not known & {"spot", "wait"}:
        starts = pl.col("load_start") if end == "load_start" else pl.col("loaded") - pl.col("loading")
        ahead = pl.col("loaded").shift().over("shovel", order_by="loaded")
        spot = spare.clip(upper_bound=(starts - ahead).clip(0).fill_null(spare))  # once the truck ahead has gone
        if "loaded" not in known:
            spot = spare.clip(upper_bound=spare.quantile(0.2).over("shovel"))
        return {"queue": spare - spot, "spot": spot}
    return {first: spare}


def _queue_and_work(cycles: pl.DataFrame, visit: pl.Expr, work: str) -> dict[str, pl.Expr]:
    """Splits the whole of a visit to a shovel or a dump."""
    if work == "dumping":
        dumping = visit.clip(upper_bound=visit.quantile(0.6).over("dump"))
        return {"dump_queue": visit - dumping, "dumping": dumping}
    overtaken = pl.col("arrived").diff().over("shovel", order_by="loaded") < -1
    if (cycles.select(overtaken.mean()).item() or 0) > 0.05:  # so the name may be that of several loaders
        return {}
    # A truck's turn comes as the one ahead leaves.
    loading = visit.clip(upper_bound=pl.col("loaded").diff().over("shovel", order_by="loaded").fill_null(visit))
    return {"queue": visit - loading, "loading": loading}


def _split_travel(cycles: pl.DataFrame, assumed: list[str]) -> pl.DataFrame:
    known = measured(cycles)
    lacking = [name for name in ("empty", "full") if name not in known]
    if "travel" not in known or not lacking:
        return cycles
    if len(lacking) == 1:
        assumed.append(f"The column of travel times is taken as travel {lacking[0]}.")
        return cycles.with_columns(pl.col("travel").alias(lacking[0]))
    assumed.append("The one column of travel times is taken as both ways, and split by distance or else in half.")
    share = (pl.col("full_distance") / (pl.col("full_distance") + pl.col("empty_distance"))).fill_null(0.5)
    return cycles.with_columns(full=pl.col("travel") * share, empty=pl.col("travel") * (1 - share))


def _loading_from_spacing(cycles: pl.DataFrame, known: set[str]) -> pl.DataFrame:
    """When trucks are waiting, loads follow each other by just the time that the shovel needs."""
    served = [
        pl.col("arrived") + pl.col("queue").fill_null(0),
        pl.col("assigned") + pl.sum_horizontal("empty", "queue"),
    ]
    stamp = pl.coalesce("loaded", "load_start", *served, pl.coalesce("at_dump", "dumped") - pl.col("full").fill_null(0))
    # Spotting takes as long for any truck, and loading takes as many passes as the truck is large.
    size = pl.col("payload").mean().over("fleet") / pl.col("payload").mean()
    cycles = cycles.with_columns(size=size).with_columns(work=SPOTTING_SHARE + (1 - SPOTTING_SHARE) * pl.col("size"))
    # Between the starts of two loads is the first truck's time, and between their ends the second's.
    work = pl.col("work").sort_by(stamp).shift(0 if "loaded" in known else 1)
    spacing = (stamp.sort().diff() / work).drop_nulls().sort()
    closest = spacing.slice(spacing.len() // 20, (spacing.len() * 2 // 5).clip(1)).mean()
    cycles = cycles.with_columns(service=pl.when(pl.len().over("shovel") >= 10).then(closest.over("shovel")))
    # No one loader is quicker than this, so the name must stand for several.
    service = pl.when(pl.col("service") >= QUICKEST_SERVICE).then(pl.col("service").clip(upper_bound=15))
    cycles = cycles.with_columns(service=service.fill_null(service.median()).fill_null(USUAL_SERVICE))
    if "spot" not in known:
        cycles = cycles.with_columns(spot=pl.col("service") * SPOTTING_SHARE)
    loading = pl.col("service") * (1 - SPOTTING_SHARE) * pl.col("size")
    return cycles.with_columns(loading=loading).drop("service", "size", "work")


def _arrivals_from_spacing(cycles: pl.DataFrame) -> pl.DataFrame:
    """Where only the start of a cycle is timed, the trip to the shovel is what its phases leave until the next."""
    lasted = -pl.col("assigned").diff(-1).over("truck", order_by="assigned")
    rest = pl.sum_horizontal(pl.col(name).fill_null(pl.col(name).median()) for name in CYCLE_PHASES[1:])
    cycles = cycles.with_columns(trip=(lasted - rest).clip(0))
    usual = pl.col("trip").median().over("shovel")
    trip = pl.coalesce("empty", pl.when(pl.col("trip") < 2 * usual).then("trip"), usual)
    return cycles.with_columns(pl.col("arrived").fill_null(pl.col("assigned") + trip)).drop("trip")


def _fill_stamps(cycles: pl.DataFrame, known: set[str]) -> pl.DataFrame:
    """Backwards first, so that time which no phase accounts for falls where it mostly is: before the shovel."""
    spans = {}
    for stage, phases in STAGES.items():
        if phases[0] in known or phases[0] not in ("empty", "full"):
            spans[stage] = pl.sum_horizontal(phases) if len(phases) > 1 else pl.col(phases[0])
    for (start, end), span in reversed(spans.items()):
        cycles = cycles.with_columns(pl.col(start).fill_null(pl.col(end) - span))
        if (start, end) == ("at_dump", "dumped"):  # loading's start dates its end better than the haul does
            cycles = cycles.with_columns(pl.col("loaded").fill_null(pl.col("load_start") + pl.col("loading")))
    for (start, end), span in spans.items():
        cycles = cycles.with_columns(pl.col(end).fill_null(pl.col(start) + span))
    return cycles


def _full_from_stamps(cycles: pl.DataFrame, assumed: list[str]) -> pl.DataFrame:
    haul = pl.col("at_dump") - pl.col("loaded")
    if cycles.select(haul.is_not_null().any()).item():
        assumed.append("There are no times for travel full. It is taken as all the time from loading to dumping.")
    else:
        assumed.append("There is no time for both ends of a haul. Travel full is taken as half of a usual cycle.")
        stamp = pl.coalesce("loaded", "at_dump", "assigned")
        between = stamp.sort().diff().over("truck", order_by=stamp)
        cycles = cycles.with_columns(full=(pl.col("dumped") - pl.col("assigned")).fill_null(between))
        haul = (pl.col("full") - pl.col("loading") - pl.col("dumping")).median().over("shovel", "face", "dump") / 2
    return cycles.with_columns(full=pl.when(haul >= 0).then(haul))

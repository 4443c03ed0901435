"""Finds the time in each cycle that no phase accounts for."""

import polars as pl

SERVICE = ("spot", "wait", "loading")
TIPPING = ("dump_spot", "dump_wait", "dumping")
PAUSES = ("between", "enroute", "hauling")  # the holds in which a truck may break, refuel or be repaired
HOLDS = (*PAUSES, "at_sink")


def with_holds(cycles: pl.DataFrame, measured: set[str], truck_gap: float) -> pl.DataFrame:
    """Adds the holds `between` loads, `enroute` to the shovel, while `hauling` and `at_sink`.

    `interval` is the time since the truck's last load in the shift. Where that is too long to be anything but
    downtime, or there was no such load, the cycle is not `usual`, and its trip to the shovel is left out.
    """
    follows = (pl.col("truck") == pl.col("truck").shift()) & (pl.col("shift") == pl.col("shift").shift())
    cycles = cycles.with_columns(
        interval=pl.when(follows).then(pl.col("loaded").diff()),
        free=pl.when(follows).then(pl.col("dumped").shift()),
        service=pl.sum_horizontal(pl.col(name).fill_null(pl.col(name).mean().over("shovel")) for name in SERVICE),
    )
    cycles = cycles.with_columns(usual=(pl.col("interval") <= truck_gap).fill_null(False))
    if not cycles["usual"].any():
        cycles = cycles.with_columns(usual=True)
    if "empty" not in measured:
        cycles = _empty_from_stamps(cycles, "queue" in measured)
    at_source = pl.col("queue").fill_null(0) + pl.col("service")
    assigned = pl.col("assigned").fill_null(pl.col("loaded") - at_source - pl.col("empty"))
    holds = {
        "between": pl.when("usual").then(assigned - pl.col("free")),
        "enroute": pl.when("usual").then(pl.col("loaded") - assigned - at_source - pl.col("empty")),
        "hauling": pl.col("at_dump") - pl.col("loaded") - pl.col("full"),
        "at_sink": pl.col("dumped") - pl.col("at_dump") - pl.sum_horizontal("dump_queue", *TIPPING),
    }
    # Clocks that round, and loads recorded out of order, give small negative holds. They offset the positive ones.
    longest = {"between": truck_gap, "enroute": truck_gap, "hauling": truck_gap / 2, "at_sink": truck_gap / 2}
    sane = {name: pl.when(hold.is_between(-5, longest[name])).then(hold) for name, hold in holds.items()}
    return cycles.with_columns(
        **sane,
        empty=pl.when("usual").then("empty"),
        full=pl.when((pl.col("full") < truck_gap) | ("full" in measured)).then("full"),
    )


def _empty_from_stamps(cycles: pl.DataFrame, queues_known: bool) -> pl.DataFrame:
    """The trip to the shovel is what is left of the cycle. Whatever is well beyond the route's usual is a hold."""
    trip = pl.col("loaded") - pl.col("service") - pl.col("queue").fill_null(0) - pl.coalesce("assigned", "free")
    # Only a truck that found the shovel idle is known not to have queued.
    idle = pl.col("loaded").diff().over("shovel", order_by="loaded") > 1.5 * pl.col("service")
    cycles = cycles.with_columns(trip=pl.when(pl.col("usual") & (trip >= 0)).then(trip), idle=idle | queues_known)
    route = ("previous_dump", "face")
    typical = pl.coalesce(pl.col("trip").filter("idle").median().over(route), pl.col("trip").median().over(route))
    return cycles.with_columns(empty=pl.col("trip").clip(upper_bound=1.25 * typical)).drop("trip", "idle")

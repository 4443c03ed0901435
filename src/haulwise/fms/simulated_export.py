"""A simulated mine's cycles, as a fleet-management system would export them."""

from datetime import datetime

import polars as pl

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import logged_run
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.events import event_table

_PHASES = {
    "travelling_empty": "Empty Travel Duration",
    "queuing_at_source": "Queuing at Source Duration",
    "spotting_at_source": "Spotting at Source Duration",
    "wait_for_load": "Wait for Load",
    "loading": "Loading Duration",
    "travelling_full": "Full Travel Duration",
    "queuing_at_sink": "Queuing at Sink Duration",
    "spotting_at_sink": "Spotting at Sink Duration",
    "wait_for_dump": "Wait for Dump",
    "dumping": "Dumping Duration",
}


def simulated_cycles(scenario: PlannedScenario, policy: Policy, seed: int, runs: int, start: datetime) -> pl.DataFrame:
    """The runs follow each other from `start`. A cycle that its run cuts short is left out."""
    mine, rule = scenario.layout.mine, rule_for(scenario, policy)
    fleets = dict(zip(mine.truck_names, (mine.fleet_names[fleet] for fleet in mine.trucks.fleet), strict=True))
    events = pl.concat(
        event_table(mine, logged_run(scenario.layout, rule, seed, run)).with_columns(run=run) for run in range(runs)
    )
    since, until = pl.col("start"), pl.col("end")
    empty = pl.col("face").is_null()
    # An export counts time behind another truck as travel.
    travelling = pl.when(empty).then(pl.lit("travelling_empty")).otherwise(pl.lit("travelling_full"))
    state = pl.when(state="road_wait").then(travelling).otherwise("state")
    events = events.filter(pl.col("unit").is_in(list(fleets)), pl.col("station").is_not_null())
    begins_cycle = (empty & ~empty.shift()).fill_null(False)
    events = events.with_columns(state=state, cycle=begins_cycle.cum_sum().over("run", "unit"))

    def during(*states: str) -> pl.Expr:
        return pl.col("state").is_in(states)

    def stamp(minutes: pl.Expr) -> pl.Expr:
        seconds = (60 * (minutes + pl.col("run").first() * mine.horizon)).round().cast(pl.Int64)
        return pl.lit(start) + pl.duration(seconds=seconds)

    def minutes(*states: str) -> pl.Expr:
        return (until - since).filter(during(*states)).sum()

    loaded, dumped = until.filter(during("loading")).max(), until.filter(during("dumping")).max()
    at_shovel = loaded - minutes("queuing_at_source", "spotting_at_source", "wait_for_load", "loading")
    at_dump = dumped - minutes("queuing_at_sink", "spotting_at_sink", "wait_for_dump", "dumping")
    stamps = {
        "Assign Time": since.filter(~during("shift_change")).min(),  # no cycle begins before the crew is there
        "Time Arrive": at_shovel,
        "Time Full": loaded,
        "At Dump": at_dump,
        "Time Empty": dumped,
    }
    cycles = events.group_by("run", "unit", "cycle").agg(
        Fleet=pl.col("unit").first().replace_strict(fleets),
        Shovel=pl.col("station").filter(empty).last(),
        Face=pl.col("face").last(),
        Dump=pl.col("station").last(),
        Material=pl.col("material").last(),
        **{"Payload (t)": pl.col("tonnes").max().round(1)},
        **{heading: stamp(time) for heading, time in stamps.items()},
        **{f"{heading} (s)": (60 * minutes(state)).round(1) for state, heading in _PHASES.items()},
        whole=dumped < mine.horizon,
    )
    cycles = cycles.filter("whole").sort("Time Full", "unit")
    return cycles.drop("run", "cycle", "whole").rename({"unit": "Truck"})

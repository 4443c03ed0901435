"""Sets a twin's usual shift beside the export that it was fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import mean_of, total
from haulwise.fms.fitting.period import Period
from haulwise.fms.reading.holds import TIPPING
from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.ledger import Ledger

# What stops a truck briefly, between one load and the next.
_PAUSES = (*slots.SHORT_STOPS, slots.MEAL)


@dataclass
class UsualShift:
    """Means of a shift, in the export or in the twin. Times are minutes a load, and None where not recorded."""

    loads: float
    tonnes: float
    cycle: float | None
    queue: float | None
    breakdowns: float
    empty: float = 0  # travel
    shovels: dict[str, "UsualShift"] = field(default_factory=dict)
    materials: dict[str, float] = field(default_factory=dict)  # tonnes


class FigurePair(NamedTuple):
    of: str  # "mine", "shovel" or "material"
    name: str
    measure: str
    export: float
    twin: float
    allowed: float  # the difference that is no miss

    @property
    def missed(self) -> bool:
        return abs(self.twin - self.export) > self.allowed


class Slack(NamedTuple):
    """By how much the twin's times may differ from the export's. A queue gets the larger of its two."""

    cycle_share: float
    queue_share: float
    queue_minutes: float


def has_phases(period: Period) -> bool:
    """Whether a cycle is the sum of its recorded phases. If not, it is the time from one load to the next."""
    return {"empty", "queue", "full"} <= period.export.measured


def in_export(period: Period) -> UsualShift:
    """The shovels' breakdowns are left for the fit to count, as it decides which stops were such."""
    loads, shifts = period.counted()
    shifts /= 1 + period.added  # lost loads are taken to be like the rest
    known = period.export.measured

    def summed(own: pl.DataFrame, cycle: float | None, breakdowns: float) -> UsualShift:
        queue = mean_of(own["queue"]) if "queue" in known else None
        return UsualShift(
            own.height / shifts, total(own["payload"]) / shifts, cycle, queue, breakdowns / period.duration
        )

    if has_phases(period):
        phases = ("empty", "queue", "service", "full", "dump_queue", *TIPPING)
        cycle = sum(mean_of(loads[name]) for name in phases) + max(mean_of(loads["at_sink"]), 0)
    else:
        cycle = mean_of(loads.filter("usual")["interval"])
    mine = summed(loads, cycle or None, period.breakdowns().height)
    mine.empty = mean_of(loads["empty"])
    # A shovel may have worked only in a shift that the export covers in part.
    mine.shovels = {name: UsualShift(0, 0, None, None, 0) for name in period.cycles["shovel"].unique().sort()}
    for (name,), own in loads.select("shovel", "payload", "queue", "usual", "assigned", "dumped").group_by("shovel"):
        spans = own.filter("usual").select(pl.col("dumped") - pl.col("assigned")).to_series()
        cycle = mean_of(spans.filter(spans > 0)) if has_phases(period) else 0
        mine.shovels[name] = summed(own, cycle or None, 0)
    tonnes = loads.drop_nulls("material").group_by("material").agg(pl.col("payload").sum() / shifts)
    mine.materials = dict(tonnes.sort("material").rows())
    return mine


def in_twin(scenario: PlannedScenario, ledger: Ledger, phases: bool) -> UsualShift:
    """Scaled from the hours after the warm-up to a whole shift."""
    scale = scenario.shift.length / 60 / ledger.hours
    loads = max(float(ledger.loads.mean()), 1e-9)
    cycle = ledger.minutes(*slots.CYCLE, *(() if phases else _PAUSES)).mean() / loads
    queue = ledger.minutes(slots.QUEUING_AT_SOURCE).mean() / loads
    twin = UsualShift(
        scale * loads, scale * ledger.tonnes.mean(), cycle, queue, scale * ledger.tallies.breakdowns.mean()
    )
    twin.empty = ledger.minutes(slots.TRAVELLING_EMPTY).mean() / loads
    for k, (name, shovel) in enumerate(scenario.shovels.items()):
        tally = ledger.shovels[:, k]
        own = max(float(tally["loads"].mean()), 1e-9)
        tonnes = float(tally["tonnes"].mean())
        dumped = own * loads / max(float(ledger.shovels["loads"].sum(axis=1).mean()), 1e-9)
        idle, busy, down, stopped = tally["minutes"].mean(axis=0)
        breakdowns = 0.0
        if shovel.breakdown:
            # It also fails while it is stood down, which no export would show.
            at_work = (idle + busy) / max(idle + busy + stopped, 1)
            breakdowns = down * (at_work / shovel.breakdown.lasts.mean)
        cycle, queue = tally["cycle"].mean() / dumped, tally["queue"].mean() / own
        twin.shovels[name] = UsualShift(scale * own, scale * tonnes, cycle, queue, scale * breakdowns)
    twin.materials = dict(zip(ledger.mine.material_names, scale * ledger.materials.mean(axis=0), strict=True))
    return twin


def pairs(export: UsualShift, twin: UsualShift) -> Iterator[FigurePair]:
    """Each figure that the export has."""
    yield FigurePair("mine", "", "loads", export.loads, twin.loads, 0.03 * export.loads)
    yield FigurePair("mine", "", "tonnes", export.tonnes, twin.tonnes, 0.03 * export.tonnes)
    yield from _times("mine", "", export, twin, Slack(cycle_share=0.05, queue_share=0.25, queue_minutes=0.3))
    yield FigurePair("mine", "", "breakdowns", export.breakdowns, twin.breakdowns, 0.25 * export.breakdowns + 0.5)
    for name, real in sorted(export.shovels.items()):
        own = twin.shovels[name]
        yield FigurePair("shovel", name, "tonnes", real.tonnes, own.tonnes, 0.1 * real.tonnes + 0.005 * export.tonnes)
        # A shovel with few loads has rough means, and matters little.
        slack = Slack(0.2, 0.75, 2) if real.loads >= 0.05 * export.loads else Slack(np.inf, 0.75, np.inf)
        yield from _times("shovel", name, real, own, slack)
        yield FigurePair("shovel", name, "breakdowns", real.breakdowns, own.breakdowns, 0.5 * real.breakdowns + 1)
    for name, tonnes in export.materials.items():
        yield FigurePair(
            "material", name, "tonnes", tonnes, twin.materials.get(name, 0), 0.1 * tonnes + 0.01 * export.tonnes
        )


def _times(of: str, name: str, export: UsualShift, twin: UsualShift, slack: Slack) -> Iterator[FigurePair]:
    if export.cycle is not None:
        yield FigurePair(of, name, "cycle", export.cycle, twin.cycle or 0, slack.cycle_share * export.cycle)
    if export.queue is not None:
        allowed = max(slack.queue_share * export.queue, slack.queue_minutes)
        yield FigurePair(of, name, "queue", export.queue, twin.queue or 0, allowed)

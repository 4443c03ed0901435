"""Reads reports' event and received times, and sums up their delay."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from haulwise.errors import InputError
from haulwise.fms.fitting.figures import duration, mean_of, present, rounded, total
from haulwise.fms.journal import is_a_database, read_reports
from haulwise.fms.latency import patterns
from haulwise.fms.reading.layouts.reports import REPORTS
from haulwise.fms.reading.loads.timeline import minutes_since
from haulwise.fms.reading.mapping import SiteMapping

PERCENTILES = (50, 90, 95, 99)
SAMPLE = 200  # delays in the [telemetry] table
LONGEST = 7 * 24 * 60  # a report later than this has a wrong date


@dataclass(frozen=True)
class Measured:
    """Times are minutes."""

    counts: dict[str, Any]  # rows read, used and set aside
    delay: dict[str, float]  # mean, percentiles and max
    by_unit: pl.DataFrame
    by_hour: pl.DataFrame
    bursts: pl.DataFrame
    gaps: pl.DataFrame
    clock_offset: float
    telemetry: dict[str, Any]
    curve: np.ndarray  # the delay at each percentile from 0 to 100
    notes: Sequence[str]  # on what the table held that was not used
    span: tuple[datetime, datetime]  # of the events


class Reports(NamedTuple):
    rows: pl.DataFrame  # `unit`, `event` and `received`
    one_clock: bool  # both times are known to be on the same one
    notes: Sequence[str] = ()


def read_times(path: Path, mapping: SiteMapping) -> Reports:
    """From a table, or from the live service's journal."""
    if is_a_database(path):
        return Reports(read_reports(path).select("unit", event="event_time", received="received_time"), True)
    table = mapping.read(path, REPORTS)
    return Reports(table.rows.select("unit", "event", "received"), False, table.notes)


def _zone_offset(delays: pl.Series, where: str) -> float:
    """Only a time zone makes reports early, but those that look late may simply be late."""
    offset = patterns.zone_offset(delays)
    if offset > 0:
        usual = float(np.median(delays))
        raise InputError(
            f"{where}: nearly every report is received about {offset / 60:g} h after its event. Is the delay "
            f"{usual:.0f} minutes, or are the two times in different time zones? For a true delay set "
            f"--clock-offset 0, and for time zones --clock-offset {offset:g}, leaving {usual - offset:.1f} minutes."
        )
    return offset


def measure(given: Reports, where: str, timezone: str | None, clock_offset: float | None) -> Measured:
    rows = given.rows
    timed = rows.drop_nulls(["event", "received"])
    if timed.is_empty():
        raise InputError(f"{where} has no row with both an event time and a received time.")
    origin = datetime.combine(timed["event"].sort()[timed.height // 2], time())
    reports = timed.select(
        pl.col("unit").fill_null("all"),
        *(minutes_since(origin, name, timezone) for name in ("event", "received")),
        hour=pl.col("event").dt.hour(),
    ).with_columns(delay=pl.col("received") - pl.col("event"))
    reports = reports.filter(pl.col("delay").abs() < LONGEST).sort("event", "unit", "received")
    if reports.is_empty():
        raise InputError(f"{where}: every report is received over a week from its event. Check the two columns.")
    if clock_offset is None:
        clock_offset = 0 if given.one_clock else _zone_offset(reports["delay"], where)
    reports = reports.with_columns(pl.col("received", "delay") - clock_offset)
    reasons = {"no readable time": rows.height - timed.height, "over a week apart": timed.height - reports.height}
    counts = {
        "rows_read": rows.height,
        "rows_used": reports.height,
        "set_aside": {reason: count for reason, count in reasons.items() if count},
    }

    skews = patterns.clock_skews(reports)
    deskewed = reports.join(skews, on="unit", maintain_order="left")
    deskewed = deskewed.with_columns(pl.col("event") - pl.col("skew"), delay=pl.col("delay") + pl.col("skew"))
    marked = patterns.mark_bursts(deskewed)
    bursts = patterns.list_bursts(marked)
    gaps, lost = patterns.find_gaps(reports)
    silent = gaps.group_by("unit").agg(gaps=pl.len(), gap_minutes=pl.col("minutes").sum())
    by_unit = reports.group_by("unit").agg(**_statistics()).join(skews, on="unit").join(silent, on="unit", how="left")

    def dated(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(start=origin + (pl.col("start") * 60).round().cast(pl.Int64) * timedelta(seconds=1))

    first, last = (origin + timedelta(minutes=reports["event"][row]) for row in (0, -1))
    return Measured(
        counts,
        reports.select(**_statistics()).drop("reports").row(0, named=True),
        by_unit.fill_null(0).sort("unit"),
        reports.group_by("hour").agg(**_statistics()).sort("hour"),
        dated(bursts),
        dated(gaps),
        clock_offset,
        _telemetry(marked, bursts, lost),
        np.quantile(reports["delay"].to_numpy(), np.linspace(0, 1, 101)),
        given.notes,
        (first, last),
    )


def _statistics() -> dict[str, pl.Expr]:
    delay = pl.col("delay")
    percentiles = {f"p{share}": delay.quantile(share / 100, "linear") for share in PERCENTILES}
    return {"reports": pl.len(), "mean": delay.mean(), **percentiles, "max": delay.max()}


def _telemetry(reports: pl.DataFrame, bursts: pl.DataFrame, lost: float | None) -> dict[str, Any]:
    """The scenario's table, in which batches and bursts add to the sample of delays, and so are taken out of it."""
    # A clock that is behind cannot be told from a slow link, so only those that are ahead are put right.
    reports = reports.with_columns(delay=(pl.col("delay") - pl.col("skew").clip(upper_bound=0)).clip(0))
    calm = reports.filter(pl.col("burst").is_null())
    delays = np.sort(calm["delay"].to_numpy())
    keys: dict[str, Any] = {}
    if bursts.height:
        span = np.ptp(reports["event"].to_numpy())
        # The engine holds a report until its burst ends, so a burst of this length adds the delay that was measured.
        lasts = (2 * (bursts["mean_delay"] - delays.mean()).clip(0) * bursts["minutes"].clip(0.1)).sqrt()
        keys["bursts"] = {"every": rounded(max((span - total(lasts)) / bursts.height, 1), 3), "lasts": duration(lasts)}
    if period := patterns.refresh_period(calm):
        keys["refresh"] = rounded(period, 3)
        delays = np.full(1, max(mean_of(calm["delay"]) - period / 2, 0))
    # The sample is the means of equal slices of the sorted delays, which unlike quantiles keep a long tail's weight.
    sample = [round(float(part.mean()), 3) for part in np.array_split(delays, min(SAMPLE, len(delays)))]
    spread = [round(each - sample[0], 3) for each in sample] if sample[-1] > sample[0] else None
    return present(lag=sample[0], **keys, dropout=round(lost, 4) if lost else None, delays=spread)

"""Finds skewed clocks, bursts, gaps and batches in reports with `unit`, `event`, `received` and `delay` in minutes."""

import numpy as np
import polars as pl

MAD_TO_SD = 1.4826


def zone_offset(delays: pl.Series) -> float:
    """What the two columns differ by if they are in different time zones, or 0."""
    floor = float(np.quantile(delays.to_numpy(), 0.1))
    nearest = 30.0 * round(floor / 30)
    return nearest if abs(floor - nearest) < 5 and (nearest < 0 or nearest >= 60) else 0.0


def clock_skews(reports: pl.DataFrame) -> pl.DataFrame:
    """How far each unit's clock is ahead. A unit's quickest reports show it, since their delay is nearly nothing."""
    floors = reports.group_by("unit").agg(floor=pl.col("delay").quantile(0.02), reports=pl.len())
    floor = pl.col("floor")
    usual = floor.quantile(0.5, "higher").clip(0)
    # With few reports, a unit may simply not have had a quick one.
    by_chance = reports["delay"].quantile(0.75) - reports["delay"].quantile(0.25)  # type: ignore[operator]
    among_units = pl.when(pl.len() > 4).then(4 * MAD_TO_SD * (floor - usual).abs().median()).otherwise(0.0)
    noise = pl.max_horizontal(among_units, 5 / 60)
    noise += 10 * by_chance / pl.col("reports")
    skewed = ((floor - usual).abs() > noise) | (floor < -1 / 60)
    return floors.select("unit", skew=pl.when(skewed).then(usual - floor).otherwise(0.0))


def mark_bursts(reports: pl.DataFrame) -> pl.DataFrame:
    """Numbers the spells in which most of the fleet's reports were far later than usual. Elsewhere `burst` is null."""
    delays, events = reports["delay"].to_numpy(), reports["event"].to_numpy()
    usual = np.median(delays)
    late = usual + max(5 * MAD_TO_SD * np.median(np.abs(delays - usual)), usual, 0.5)
    spacing = float(np.median(np.diff(np.sort(events)))) if len(events) > 1 else 0.0
    width = max(1.0, 5 * spacing)  # of a slot of time, which should hold several reports
    reports = reports.with_columns(slot=(pl.col("event") // width).cast(pl.Int64), late=pl.col("delay") > late)
    slots = reports.group_by("slot").agg(share=pl.col("late").mean(), late=pl.col("late").sum()).sort("slot")
    slots = slots.filter(pl.col("share") > 0.5).with_columns(
        burst=(pl.col("slot").diff() > 2).fill_null(True).cum_sum()
    )
    slots = slots.filter(pl.col("late").sum().over("burst") >= 5)
    return reports.join(slots.select("slot", "burst"), on="slot", how="left", maintain_order="left").drop(
        "slot", "late"
    )


def list_bursts(reports: pl.DataFrame) -> pl.DataFrame:
    return (
        reports.drop_nulls("burst")
        .group_by("burst")
        .agg(
            start=pl.col("event").min(),
            minutes=pl.col("event").max() - pl.col("event").min(),
            reports=pl.len(),
            mean_delay=pl.col("delay").mean(),
        )
        .sort("start")
        .drop("burst")
    )


def find_gaps(reports: pl.DataFrame) -> tuple[pl.DataFrame, float | None]:
    """The long silences of each unit; and the share of reports lost, which only a regular beat can show."""
    silence = pl.col("minutes")
    steps = reports.sort("unit", "event").select(
        "unit", start=pl.col("event").shift().over("unit"), minutes=pl.col("event").diff().over("unit")
    )
    steps = steps.filter(silence > 0).with_columns(beats=silence / silence.quantile(0.4).over("unit"))
    # Reports that come at random have steps with an exponential tail, and the longest of those is no gap.
    by_chance = (silence.quantile(0.9) - silence.median()) / np.log(5) * np.log(100 * (steps.height + 1))
    long = silence > pl.max_horizontal(5 * silence.median(), silence.median() + by_chance).over("unit")
    beats = steps.filter(~long)["beats"].to_numpy()
    regular = len(beats) >= 20 and np.mean(np.abs(beats - beats.round().clip(1)) < 0.1) > 0.9
    lost = float(1 - len(beats) / beats.round().clip(1).sum()) if regular else None
    return steps.filter(long).drop("beats").sort("start", "unit"), lost


def refresh_period(reports: pl.DataFrame) -> float | None:
    """The minutes between batches, if reports arrive in regular ones."""
    received = np.sort(reports["received"].to_numpy())
    starts = received[np.diff(received, prepend=-np.inf) > 10 / 60]
    if len(starts) < 10 or len(received) < 2 * len(starts):
        return None
    period = float(np.median(np.diff(starts)))
    regular = np.mean(np.abs(np.diff(starts) / period - 1) < 0.1) > 0.7
    # Reports that are merely sent in step all wait alike, whereas a batch makes some wait a whole period.
    spread = np.ptp(np.quantile(reports["delay"].to_numpy(), [0.1, 0.9]))
    return period if regular and spread > period / 3 else None

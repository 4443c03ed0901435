import sqlite3
import tomllib
from contextlib import closing
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import haulwise
from haulwise import InputError
from haulwise.fms.journal import SCHEMA
from haulwise.haulage.scenario.operations import Telemetry

UNITS = 10


@pytest.fixture
def feed(save):
    """Each unit reports every 30 seconds for 12 hours. `delay` takes the minute, the unit and a generator."""

    def feed(delay, kept=lambda minute, unit, draw: minute >= 0, ahead=lambda unit: 0):
        draw = np.random.default_rng(0)
        minute, unit = (each.ravel() for each in np.meshgrid(np.arange(0, 720, 0.5), np.arange(UNITS)))
        minute = minute + unit / 25
        times = {"Event Time": minute + ahead(unit), "received_at": minute + delay(minute, unit, draw)}
        stamps = {k: pl.Series((v * 60_000).round()).cast(pl.Int64).cast(pl.Duration("ms")) for k, v in times.items()}
        table = pl.DataFrame(stamps).select(pl.all() + datetime(2025, 3, 20), truck=pl.Series([f"T{k}" for k in unit]))
        return save(table.filter(kept(minute, unit, draw)))

    return feed


def steady(minute, unit, draw):
    return 0.2 + draw.exponential(1, len(minute))


def mean_delay(result):
    return Telemetry(**tomllib.loads(result.text)["telemetry"]).mean_delay(0.25)


def test_percentiles_match_the_distribution_and_nothing_else_is_found(feed):
    result = haulwise.latency(feed(steady))
    delay = result.to_dict()["delay"]
    assert [delay["p50"], delay["p95"]] == pytest.approx([0.2 + np.log(2), 0.2 + np.log(20)], rel=0.04)
    assert (result.by_unit.height, result.by_hour.height) == (UNITS, 12)
    assert result.findings == []
    assert mean_delay(result) == pytest.approx(1.2, rel=0.02)


def test_bursts(feed):
    def held(minute, unit, draw):
        return 0.2 + draw.exponential(0.1, len(minute)) + np.where(minute % 120 >= 100, 120 - minute % 120, 0)

    result = haulwise.latency(feed(held))
    assert result.bursts["start"].dt.minute().to_list() == [40] * 6
    assert result.telemetry["bursts"]["lasts"]["mean"] == pytest.approx(20, rel=0.05)
    assert result.telemetry["bursts"]["every"] == pytest.approx(100, rel=0.05)
    assert mean_delay(result) == pytest.approx(result.to_dict()["delay"]["mean"], rel=0.05)


def test_gaps_and_lost_reports(feed):
    def kept(minute, unit, draw):
        return (draw.random(len(minute)) > 0.03) & ~((unit == 4) & (minute > 300) & (minute < 345))

    result = haulwise.latency(feed(steady, kept))
    assert result.gaps.select("unit", pl.col("minutes") // 5).rows() == [("T4", 9)]
    assert result.telemetry["dropout"] == pytest.approx(0.03, abs=0.005)


def test_reports_that_come_at_random_have_no_gaps(feed):
    result = haulwise.latency(feed(steady, lambda minute, unit, draw: draw.random(len(minute)) < 0.15))
    assert result.gaps.is_empty()


def test_a_skewed_clock_is_named_and_kept_out_of_the_table(feed):
    result = haulwise.latency(feed(steady, ahead=lambda unit: 3 * (unit == 7)))
    ((unit, skew),) = result.by_unit.filter(pl.col("skew") != 0).select("unit", "skew").rows()
    assert (unit, skew) == ("T7", pytest.approx(3, abs=0.05))
    assert mean_delay(result) == pytest.approx(1.2, rel=0.02)


def test_another_time_zone_is_not_delay(feed):
    file = feed(steady, ahead=lambda unit: 480)
    assert mean_delay(haulwise.latency(file)) == pytest.approx(1.2, rel=0.02)
    assert haulwise.latency(file, clock_offset=0).to_dict()["delay"]["mean"] < -470


def test_an_hour_late_may_be_delay_or_a_time_zone(feed):
    file = feed(steady, ahead=lambda unit: -60)
    with pytest.raises(InputError, match=r"Is the delay 61 minutes, or .* time zones"):
        haulwise.latency(file)
    assert haulwise.latency(file, clock_offset=0).to_dict()["delay"]["mean"] == pytest.approx(61.2, abs=0.1)


def test_batches(feed):
    result = haulwise.latency(feed(lambda minute, unit, draw: 5 - minute % 5))
    assert result.telemetry["refresh"] == 5
    assert mean_delay(result) == pytest.approx(2.5, rel=0.05)


def test_the_cost_of_a_fixed_delay_is_that_of_the_same_lag(feed, tmp_path):
    result = haulwise.latency(feed(lambda minute, unit, draw: 15), "mine-a", ["stale"], runs=50, jobs=1)
    assert result.telemetry == {"lag": 15}
    live, late = haulwise.run("mine-a", ["stale"], {"telemetry.lag": [0, 15]}, runs=50, jobs=1).summary["tph"]
    assert result.costs["stale"]["tonnes_lost"].mean == pytest.approx(12 * (live - late))  # the warm-up hour counts too
    assert result.costs["stale"]["tonnes"].mean == pytest.approx(12 * late)
    result.report(tmp_path / "delay.html")
    assert "What it costs" in (tmp_path / "delay.html").read_text(encoding="utf-8")


def test_a_file_without_both_times_is_refused(save):
    with pytest.raises(InputError, match="no column for: received"):
        haulwise.latency(save("unit,event time\nT1,2025-03-20 08:00\n"))


def test_the_live_services_journal(tmp_path):
    with closing(sqlite3.connect(tmp_path / "advice.db")) as journal:
        journal.executescript(SCHEMA)
        rows = [(f"T{k % 3}", 1.7e9 + 60 * k, k, 1.7e9 + 60 * k + 90) for k in range(30)]
        journal.executemany("INSERT INTO reports VALUES (NULL, ?, 'loading', ?, NULL, NULL, ?, ?, 0, NULL, NULL)", rows)
        journal.commit()
    assert haulwise.latency(tmp_path / "advice.db").telemetry == {"lag": 1.5}

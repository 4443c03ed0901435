"""The headline, the cost of delay and the journal's health tell the present."""

import numpy as np
import pytest
from mines import two_shovels

from haulwise.fms.journal.rows import ReportRow
from haulwise.live.messages import Batch
from haulwise.live.monitor import Monitor
from haulwise.live.pricing import Pricer


@pytest.fixture
def live(room):
    return room(two_shovels(6), "stale")


def feed(live, start, end, delay):
    """A report every ten seconds."""
    for minute in np.arange(start, end, 1 / 6):
        live.at(minute).service.take(
            Batch(reports=[live.report("T-01", "hold", minute - delay, serial=int(10 * start))])
        )
    live.service.commit()
    live.service.tend()


def status(live):
    return live.client.get("/status").json()


def test_the_headline_changes_within_a_minute_of_the_delay(live):
    feed(live, 10, 30, delay=8)
    assert status(live)["headline"].startswith("Reports are late: 8.0 min")
    feed(live, 30, 30.5, delay=0.1)
    assert status(live)["headline"].startswith("The feed is up") and status(live)["latency"]["p95"] == pytest.approx(8)
    feed(live, 30.5, 31, delay=9)
    assert status(live)["status"] == "degraded"


def test_silence_is_said_as_soon_as_it_is_unusual(live):
    feed(live, 10, 20, delay=0.1)
    assert status(live.at(20.5))["status"] == "ok"
    assert status(live.at(22))["headline"].startswith("The feed has been quiet for 2 min")
    live.post("/reports", reports=[], heartbeat=True)
    assert status(live)["headline"] == "The link is up, but no report has come for 2 min."


def test_a_feed_that_comes_in_slow_batches_is_not_silent_between_them(live):
    for minute in range(0, 45, 3):
        live.at(minute).tell("T-01", "hold", minute)
    assert status(live.at(45))["status"] == "ok"


def test_after_a_recovery_only_the_new_delay_is_priced(live):
    pricer, monitor = Pricer(live.advisor), live.service.monitor
    feed(live, 10, 30, delay=8)
    pricer.update(monitor.present(live.start + 60 * 30).delays)
    feed(live, 30, 33, delay=0.1)
    spell = monitor.present(live.start + 60 * 33)
    assert pricer.cost.mean_delay == pytest.approx(8) and pricer.cost_at(spell) is None
    pricer.update(spell.delays)
    assert pricer.cost_at(spell).mean_delay == pytest.approx(0.1)


def test_jitter_is_not_taken_for_a_change():
    changes = 0
    for seed in range(30):
        monitor, delays = Monitor(), np.random.default_rng(seed).exponential(180, 400)
        monitor.observe([ReportRow("T", "hold", k - late, None, None, 0, k, False) for k, late in enumerate(delays)])
        changes += len(monitor.present(400).delays) < 400
    assert changes == 0


def test_a_restart_keeps_the_delay_chart(live, room):
    feed(live, 10, 20, delay=8)
    live.service.tend(save=True)
    feed(live, 20, 25, delay=1)
    before = status(live)["trend"]
    live.crash()
    again = room(two_shovels(6), "stale")
    again.service.tend()
    assert status(again)["trend"] == before and {round(p95) for _, _, p95 in before} == {8, 1}


def test_a_journal_error_clears_when_writing_works_again_though_nothing_is_sent(live):
    database = live.service.store.database
    database.execute("PRAGMA max_page_count = 1")
    live.post("/reports", reports=[live.report("T-01", "hold", 0, serial=k) for k in range(1000)])
    with pytest.raises(Exception, match="disk is full"):
        live.service.tend(save=True)
    assert status(live)["status"] == "failing"
    database.execute("PRAGMA max_page_count = 1000000")
    live.service.tend(save=True)
    assert status(live)["status"] == "ok"

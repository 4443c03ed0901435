"""How reports travel, and that a dispatcher can know nothing else."""

import numpy as np
import pytest
from mines import clockwork, kpis

import haulwise
from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import logged_run
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import load_scenario


def log_of(source, policy="corrected", seed=0, **settings):
    scenario = load_scenario(PlannedScenario, source, settings)
    return logged_run(scenario.layout, rule_for(scenario, Policy(policy, policy)), seed)


def reports(**telemetry):
    sent = np.asarray(log_of("mine-a", telemetry=telemetry, shift={"count": 10}).reports)
    sent = sent[(sent["time"] > 0) & (sent["unit"] < 23)]
    return sent, sent["arrives"] - sent["time"]


def test_jitter_has_its_mean_and_reorders_reports():
    sent, delays = reports(lag=2, jitter=3)
    assert (delays.mean(), delays.std()) == (pytest.approx(5, rel=0.02), pytest.approx(3, rel=0.04))
    assert (np.diff(sent["arrives"][sent["unit"] == 0]) < 0).any()


def test_delays_follow_a_measured_sample():
    _, delays = reports(delays=[1, 1, 1, 9])
    assert np.mean(np.isclose(delays, 9)) == pytest.approx(0.25, abs=0.01)
    assert np.mean(np.isclose(delays, 1)) == pytest.approx(0.75, abs=0.01)


def test_a_batch_refresh_hands_reports_over_together():
    sent, delays = reports(refresh=10)
    assert set(sent["arrives"] % 10) == {0}
    assert delays.mean() == pytest.approx(5, rel=0.02)


def test_bursts_hold_their_share_of_reports():
    _, delays = reports(bursts={"every": 6, "lasts": {"mean": 2, "shape": "fixed"}})
    assert np.mean(delays > 0) == pytest.approx(0.25, abs=0.02)
    assert delays[delays > 0].mean() == pytest.approx(1, abs=0.05)


def test_dropouts_and_dead_spots_lose_reports():
    assert np.isinf(reports(dropout=0.2)[1]).mean() == pytest.approx(0.2, abs=0.01)
    sent, delays = reports(dead_spots=[{"units": ["AHT-01", "AHT-02"], "at": "SH-2"}])
    assert np.array_equal(np.isinf(delays), (sent["unit"] < 2) & (sent["place"] == 1))


def test_a_station_repeats_a_lost_report():
    sent = np.asarray(log_of("mine-a", telemetry={"dropout": 0.5, "resend": 4}, shift={"count": 40}).reports)
    delays = (sent["arrives"] - sent["time"])[sent["unit"] >= 23]
    assert delays.mean() == pytest.approx(4, rel=0.15)  # one failure on average


def test_the_age_of_the_picture():
    # When it asks, its last report was sent a minute ago, and the newest to have arrived 10 minutes ago.
    assert kpis(clockwork(telemetry={"lag": 8}))["picture_age"] == pytest.approx(9)
    assert kpis("mine-a", "corrected", 5)["picture_age_max"] == 0
    assert kpis("mine-a", "corrected", 5, **{"telemetry.dropout": 0.2})["picture_age"] > 1


@pytest.mark.parametrize("lag", [5, 15, 300])
def test_under_any_fixed_lag_the_picture_is_that_old(lag):
    found = kpis("mine-a", "corrected", 20, **{"telemetry.lag": lag, "shift": {"count": 3, "warm_up": 400}})
    assert found["picture_age"] == pytest.approx(lag, rel=0.06)


@pytest.mark.parametrize("policy", ["static", "nearest", "stale", "corrected", "predictive", "lp", "rollout"])
def test_what_happens_within_the_lag_changes_no_decision(policy):
    # A drive takes over 4 minutes and a load over 2, so no truck's own request can give the outage away in 12.
    far = {"routes.crusher": {f"SH-{k}": {"empty": 7 + k, "full": {"mean": 13, "cv": 0}} for k in range(1, 6)}}
    settings = far | {"telemetry.lag": 12, "shift.length": 330}
    for seed in range(1 if policy == "rollout" else 6):
        decisions = []
        for outages in ([], [{"of": ["SH-1", "SH-2"], "start": 200, "end": 260}]):
            made = np.asarray(log_of("mine-a", policy, seed, **settings, outages=outages).decisions)
            decisions.append(made[["time", "truck", "station"]])
            gave_up = made["time"][made["redirect"] & (made["time"] > 200)]
        # A truck that gives up at the shovel does speak for itself.
        until = min(212, gave_up.min(initial=np.inf))
        usual, disturbed = (made[made["time"] < until] for made in decisions)
        assert len(usual) > 50
        assert np.array_equal(usual, disturbed)
        assert not np.array_equal(*decisions)


def test_the_mean_delay_of_bursts_uses_the_scenarios_spread():
    def mean_delay(cv, lasts):
        mine = clockwork(cv=cv, telemetry={"bursts": {"every": 30, "lasts": lasts}})
        return haulwise.Advisor(mine, "static").mine.mean_delay

    # A quarter of the time is in a burst, and what is left of one averages its mean x (1 + cv^2) / 2.
    assert mean_delay(1.0, 10) == mean_delay(0.0, {"mean": 10, "cv": 1}) == pytest.approx(2.5)

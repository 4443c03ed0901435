"""The engine against the tick-based notebook model that Mine A comes from, run for 200 to 500 shifts a row."""

import pytest

import haulwise

KPIS = ("tph", "cycle_time", "queue_at_source", "queue_at_sink", "hang_time", "availability", "utilization")
# Beyond the intervals. The notebook's quarter-minute tick lengthens queues a little, and adds a tick to its lag.
SLACK = {"queue_at_source": 0.15, "queue_at_sink": 0.05, "hang_time": 0.02}

MIX = "mix:shares=[0.29,0.22,0.20,0.16,0.14]"
OUTAGES = {"outages": [[{"of": "dispatch", "start": 300, "end": 345}, {"of": "SH-1", "start": 420, "end": 540}]]}
FULL_COMMS = {"traffic.comms_coverage": 1, "traffic.handshake_gain": 1}
SMALL = {
    "fleets.AHT.count": 12,
    "dumps.crusher.bays": 1,
    "shovels": {
        name: {"load": load, "planned_trucks": n} for name, load, n in [("A", 3, 5), ("B", 2, 4), ("C", 2.5, 3)]
    },
    "routes.crusher": {"A": {"empty": 4, "full": 5}, "B": {"empty": 6, "full": 7}, "C": {"empty": 12, "full": 15}},
}
CROWDED = {
    "cv": 0.4,
    "shovel_defaults.wait.cv": 0.8,
    "dumps.crusher.wait.cv": 0.8,
    "dumps.crusher.bays": 3,
    "fleets.AHT.count": 40,
    "fleets.AHT.payload": 220,
    "fleets.AHT.process_delay.chance": 0.1,
    "shovel_defaults.breakdown.every": 480,
}
ROUGH = {
    "shift": {"length": 480},
    "fleets.AHT.count": 14,
    "fleets.AHT.breakdown.every": 300,
    "traffic.interaction_rate": 0.06,
    "traffic.comms_coverage": 0.1,
}

# policy, lag, settings, then the mean and 95 % half-width of each KPI
NOTEBOOK = [
    ("static", 0, {},
     ((10780, 46), (31.96, 0.14), (5.62, 0.12), (1.40, 0.05), (4.38, 0.03), (84.93, 0.25), (67.88, 0.22))),
    ("corrected", 0, {},
     ((11907, 41), (28.54, 0.07), (2.03, 0.02), (1.67, 0.05), (3.52, 0.03), (84.97, 0.28), (74.62, 0.14))),
    ("corrected", 15, {},
     ((11451, 39), (29.76, 0.07), (1.47, 0.03), (1.57, 0.05), (3.77, 0.04), (85.01, 0.28), (77.17, 0.14))),
    ("stale", 15, {},
     ((9476, 30), (37.10, 0.10), (11.35, 0.07), (1.14, 0.04), (5.56, 0.04), (85.33, 0.26), (58.59, 0.12))),
    ("corrected", 5, {},
     ((11757, 39), (28.90, 0.07), (1.77, 0.02), (1.62, 0.05), (3.58, 0.03), (84.92, 0.27), (75.71, 0.14))),
    ("stale", 5, {},
     ((10774, 34), (31.97, 0.08), (5.97, 0.04), (1.36, 0.05), (4.34, 0.04), (85.00, 0.27), (66.96, 0.13))),
    (MIX, 0, {},
     ((11061, 37), (30.99, 0.09), (3.26, 0.07), (1.46, 0.05), (4.08, 0.04), (85.04, 0.26), (73.26, 0.17))),
    ("nearest", 0, {},
     ((4640, 29), (80.99, 0.62), (59.81, 0.69), (0.58, 0.04), (16.24, 0.20), (85.96, 0.39), (23.89, 0.28))),
    ("corrected:assumed_lag=5", 15, {},
     ((10846, 41), (31.69, 0.09), (4.63, 0.05), (1.42, 0.05), (4.29, 0.04), (84.99, 0.31), (70.15, 0.15))),
    ("corrected", 5, OUTAGES,
     ((11447, 45), (29.66, 0.08), (2.05, 0.04), (1.55, 0.06), (3.49, 0.04), (84.89, 0.30), (75.33, 0.16))),
    ("corrected", 5, FULL_COMMS,
     ((12959, 47), (26.50, 0.07), (0.82, 0.01), (1.95, 0.06), (4.44, 0.03), (84.79, 0.29), (77.78, 0.17))),
    ("static", 0, SMALL,
     ((6683, 49), (26.52, 0.18), (3.07, 0.14), (2.77, 0.10), (3.87, 0.06), (85.20, 0.54), (66.70, 0.34))),
    ("corrected", 10, CROWDED,
     ((10691, 103), (39.47, 0.43), (10.37, 0.41), (1.42, 0.09), (0.53, 0.02), (84.97, 0.31), (65.94, 0.56))),
    ("stale", 3, ROUGH,
     ((6374, 54), (26.84, 0.11), (2.65, 0.05), (0.79, 0.06), (10.30, 0.15), (77.40, 0.66), (67.87, 0.23))),
]  # fmt: skip


@pytest.mark.parametrize(("policy", "lag", "settings", "expected"), NOTEBOOK)
def test_matches_the_notebook(policy, lag, settings, expected):
    found = haulwise.run("mine-a", [policy], {"telemetry.lag": lag, **settings}, runs=1000).comparison.cells[0].kpis
    for name, (mean, interval) in zip(KPIS, expected, strict=True):
        own_interval = 0 if name == "tph" else found[name].ci95
        allowed = 0.01 * mean + interval + own_interval + SLACK.get(name, 0)
        assert found[name].mean == pytest.approx(mean, abs=allowed), name


def test_tuned_shares_do_as_well_as_the_notebooks():
    given, tuned = haulwise.run("mine-a", [MIX, "mix"], runs=500).summary["tph"]
    assert tuned == pytest.approx(given, rel=0.005)


def test_pairing_halves_the_noise():
    fresh, late = haulwise.run("mine-a", ["corrected"], {"telemetry.lag": [0, 5]}, runs=500).comparison.cells
    assert (fresh.headlines - late.headlines).std() < fresh.headlines.std() / 2

"""Invents mines, to tune, train and test dispatchers on more than one."""

from typing import Any

import numpy as np

REPORTED_MINES = 1000  # seeds below this are kept for reporting, and never tuned or trained on
TELEMETRY = ("none", "lag", "jitter", "bursts", "dropout", "refresh", "dead spots", "measured")


def random_mine(seed: int) -> dict[str, Any]:
    """A scenario with 3 to 10 loading sites, 1 to 4 dumps, 1 to 3 fleets, and from too few trucks to too many."""
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return round(float(rng.uniform(low, high)), 2)

    def failures(every: float, lasts: float) -> dict[str, Any]:
        return {"every": round(every * between(0.7, 2)), "lasts": {"mean": round(lasts * between(0.5, 1.3)), "cv": 0.5}}

    payloads = [round(between(220, 360) * scale) for scale in (1, 0.65, 0.45)[: rng.choice([1, 1, 2, 2, 3])]]
    shovel_count, dump_count = int(rng.integers(3, 11)), int(rng.choice([1, 1, 2, 3, 4]))
    loading, reach = between(1.8, 4.0), between(6, 18)
    shovels: dict[str, dict[str, Any]] = {
        f"S{k + 1}": {
            "dig_rate": round(60 * payloads[0] / (loading * between(0.75, 1.35))),
            "material": "waste" if dump_count > 1 and k % 3 == 2 else "ore",
        }
        for k in range(shovel_count)
    }
    if len(payloads) > 1 and rng.random() < 0.5:
        shovels["S1"]["fleets"] = [f"F{k + 1}" for k in range(1, len(payloads))]
    dumps = {
        f"D{k + 1}": {
            "accepts": ["waste" if k % 2 else "ore"],
            "bays": max(2, round(shovel_count / dump_count / 2.2)),
            "spot": 0.6,
            "dump": between(0.8, 1.3),
            **({} if k % 2 else {"blockage": failures(90, 7)}),
        }
        for k in range(dump_count)
    }
    faces, tips = rng.uniform(-1, 1, (shovel_count, 2)), rng.uniform(-0.6, 0.6, (dump_count, 2))
    drives = reach * (0.35 + 0.7 * np.linalg.norm(tips[:, None] - faces, axis=2))
    climb = between(0.95, 1.6)
    routes = {
        dump: {
            name: {"empty": round(drive, 2), "full": round(drive * climb, 2)}
            for name, drive in zip(shovels, row, strict=True)
        }
        for dump, row in zip(dumps, drives.tolist(), strict=True)
    }
    approach, delay = between(1.0, 2.2), between(0, 0.4)
    service = approach + loading * np.mean(payloads) / payloads[0]
    cycle = service + np.sort(drives, axis=0)[:2].mean() * (1 + climb) + 2 + 7 * delay
    trucks = between(0.5, 1.4) * shovel_count * cycle / service / 0.9
    fleets = {
        f"F{k + 1}": {
            "count": max(2, round(trucks / len(payloads))),
            "payload": {"mean": payload, "cv": 0.05},
            "speed_factor": 1 if k == 0 else between(0.9, 1.2),
            "breakdown": failures(600, 100),
            "process_delay": {"chance": delay, "lasts": {"mean": 7, "cv": 0.6}},
        }
        for k, payload in enumerate(payloads)
    }
    if rng.random() < 0.25:  # a loader helps out on some sites
        for name in list(shovels)[1::2]:
            shovels[name]["site"] = name
            shovels[f"{name}b"] = shovels[name] | {"dig_rate": round(60 * payloads[0] / (loading * between(2, 6)))}
    late = between(2, 15)
    telemetry = {
        "none": {},
        "lag": {"lag": late},
        "jitter": {"lag": 1, "jitter": late},
        "bursts": {"lag": 1, "bursts": {"every": 40, "lasts": {"mean": 2 * late, "cv": 0.6}}},
        "dropout": {"lag": late / 2, "dropout": between(0.05, 0.3)},
        "refresh": {"refresh": 2 * late},
        "dead spots": {"lag": late / 3, "dead_spots": [{"units": "trucks", "at": "S2"}, {"units": ["F1-01", "F1-02"]}]},
        "measured": {"delays": (late / 2 * rng.lognormal(0, 1, 50)).round(2).tolist()},
    }
    kind = TELEMETRY[seed % len(TELEMETRY)]
    return {
        "kind": "haulage",
        "name": f"Mine {seed} ({kind})",
        "cv": between(0.12, 0.3),
        "shift": {"length": 720, "warm_up": 60},
        "telemetry": telemetry[kind],
        "fleets": fleets,
        "shovel_defaults": {
            "spot": approach / 2,
            "wait": {"mean": approach / 2, "cv": 0.5},
            "breakdown": failures(1500, 80),
        },
        "shovels": shovels,
        "dumps": dumps,
        "routes": routes,
        "traffic": {"interaction_rate": between(0, 0.02), "hard_stop": {"mean": 2, "shape": "exponential"}},
    }

"""Invents mines, to tune, train and test dispatchers on more than one."""

from typing import Any

import numpy as np

from haulwise.haulage.scenario.library import TRUCKS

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


def random_electric_mine(seed: int) -> dict[str, Any]:
    """A pit with battery trucks, and from too few chargers to plenty. Some swap, have trolley lines or keep diesels."""
    rng = np.random.default_rng([seed, 1])

    def between(low: float, high: float) -> float:
        return round(float(rng.uniform(low, high)), 2)

    def road(start: str, end: str, metres: float, gradient: float = 0.0) -> dict[str, Any]:
        return {"from": start, "to": end, "metres": round(metres), "gradient": gradient, "two_way": True}

    model = str(rng.choice(["90t", "140t", "230t", "290t"]))
    truck, shovels, dumps = TRUCKS[model], int(rng.integers(3, 8)), int(rng.integers(1, 4))
    ramps, spurs = rng.uniform(400, 1300, 2), rng.uniform(500, 2000, dumps)
    segments = [road("floor", "bench", ramps[0], 9), road("bench", "rim", ramps[1], 9)]
    segments += [road(f"S{k + 1}", ("floor", "bench")[k % 2], between(200, 900)) for k in range(shovels)]
    segments += [road("rim", f"D{k + 1}", spur, between(-1, 2)) for k, spur in enumerate(spurs)]
    # Rough figures, by which the fleet and its chargers are sized.
    climb_kwh = (truck.payload + truck.empty_mass) * (0.11 * ramps.sum() + 0.04 * spurs.max() + 20) / 300
    round_minutes = 6.5 + 0.0062 * ramps.sum() + 0.0034 * spurs.mean()
    capacity, loads_a_minute = round(climb_kwh * between(3.5, 8)), between(0.5, 0.95) * shovels / 3.0
    power, sites = round(capacity * between(1.2, 2.6)), int(rng.integers(1, dumps + 1))
    charging_minutes = 0.75 * 60 * climb_kwh / power + 1
    bays = max(1, round(loads_a_minute * charging_minutes / between(0.55, 1.05) / sites))
    fleet = {"model": model, "payload": {"cv": 0.05}, "availability": between(85, 95)}
    count = round(loads_a_minute * (round_minutes + charging_minutes) / 0.9)
    fleets = {"E": fleet | {"count": count, "battery": {"capacity": capacity}}}
    charger: dict[str, Any] = {"bays": bays, "power": power, "spot": between(1, 3), "availability": between(96, 100)}
    if seed % 5 == 1:
        charger |= {"bays": (bays + 1) // 2, "power": bays * power, "swap": between(4, 7), "spares": bays + 1}
    if seed % 5 == 2:
        fleets["E"]["trolley_power"], segments[0]["trolley"] = round(1.5 * truck.gross_power), "ramp"
        charger["bays"] = max(1, round(bays * ramps[1] / ramps.sum()))
    if seed % 5 == 3:
        fleets = {"E": fleets["E"] | {"count": count - count // 3}, "D": fleet | {"count": count // 3}}
        charger["bays"] = max(1, round(2 * bays / 3))
    segments += [road(f"D{k + 1}", f"C{k + 1}", between(50, 300)) for k in range(sites)]
    meals = [{"kind": "meal", "of": "trucks", "start": between(300, 420), "lasts": 30}] if seed % 2 else []
    return {
        "kind": "haulage",
        "name": f"Electric mine {seed}",
        "cv": between(0.12, 0.3),
        "shift": {"length": 720, "warm_up": 120},
        "telemetry": {"lag": between(0, 20), "dropout": float(rng.choice([0, 0, 0.1]))},
        "fleets": fleets,
        "shovel_defaults": {"availability": between(92, 98), "wait": 0.3},
        "shovels": {f"S{k + 1}": {"dumps": f"D{k % dumps + 1}"} if seed % 3 else {} for k in range(shovels)},
        "dumps": {f"D{k + 1}": {"bays": 4} for k in range(dumps)},
        "chargers": {f"C{k + 1}": charger for k in range(sites)},
        "substations": {"ramp": {"trucks": 4}},
        "roads": {"cv": 0.08, "speed_limit": {"empty": 50, "full": 40}, "segments": segments},
        "stops": meals,
    }

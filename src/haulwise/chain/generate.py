"""Invented chains of any size, for testing planners on problems that they were not tuned for."""

from typing import Any

import numpy as np


def generate_chain(
    seed: int, mines: int = 3, piles: int = 4, processes: int = 3, clients: int = 4, days: int = 60, noise: float = 1
) -> dict[str, Any]:
    """A scenario, as `run` takes it. Rich ore is clean, hard processing is dear, and fussy clients pay more."""
    rng = np.random.default_rng(seed)
    intake = 4500.0 * mines  # tonnes of ore a day
    pile_names = [f"pile {k + 1}" for k in range(piles)]
    client_names = [f"client {k + 1}" for k in range(clients)]

    def spread(count: int) -> np.ndarray:
        """Rising from 0 to 1, with one draw in each equal step."""
        return (np.arange(count) + rng.random(count)) / count

    def layer(cap: float, depth: int, count: int) -> dict[str, Any]:
        richness = rng.random()
        grade = np.array([22 + 9.5 * richness, (1.9 - 1.45 * richness) * rng.uniform(0.8, 1.2), rng.uniform(8, 34)])
        return {
            "tonnes": round(cap * days / count * rng.uniform(0.6, 1.5)),
            "cost": round(rng.uniform(7, 14) + 2 * depth, 1),
            "grade_mean": grade.round(2).tolist(),
            "grade_sd": (grade * [0.033, 0.12, 0.11]).round(3).tolist(),
        }

    def mine(k: int) -> dict[str, Any]:
        cap, count = round(rng.uniform(3500, 6500)), int(rng.integers(2, 5))
        shared = rng.choice(pile_names[mines:] or pile_names)
        routes = list(dict.fromkeys([pile_names[k % piles], str(shared)]))
        return {"daily_cap": cap, "piles": routes, "layers": [layer(cap, depth, count) for depth in range(count)]}

    def pile() -> dict[str, Any]:
        capacity = round(rng.uniform(10_000, 30_000))
        return {"capacity": capacity, "stock": capacity // 5, "grade": layer(1, 0, 1)["grade_mean"]}

    def process(hardness: float, served: list[str]) -> dict[str, Any]:
        return {
            "daily_cap": round(intake / processes * rng.uniform(0.75, 1.25)),
            "cost": round(3 + 18 * hardness, 1),
            "yield_mean": round(0.93 - 0.3 * hardness, 3),
            "yield_sd": round(0.007 + 0.014 * hardness, 4),
            "factor_mean": np.round([1.03 + 0.28 * hardness, 0.92 - 0.55 * hardness, 1 - 0.1 * hardness], 3).tolist(),
            "factor_sd": np.round([0.005 + 0.02 * hardness, 0.025, 0.015], 4).tolist(),
            "clients": served,
        }

    def client(fussiness: float) -> dict[str, Any]:
        cap, floor = round(0.9 * intake / clients * rng.uniform(0.6, 1.4)), round(25.5 + 7 * fussiness, 1)
        return {
            "price": round((58 + 80 * fussiness) * rng.uniform(0.92, 1.08)),
            "daily_cap": cap,
            "contract": round(cap * days * rng.uniform(0.6, 0.95)),
            "grade_min": [floor, 0, 0],
            "grade_max": [floor + 5, round(1.45 - 0.9 * fussiness, 2), round(rng.uniform(17, 40))],
        }

    # Each client buys from the two or three processes that are nearest to its needs.
    hardness, fussiness = spread(processes), spread(clients)
    nearest_first = np.abs(hardness[:, None] - fussiness).argsort(axis=0)
    ranks = nearest_first.argsort(axis=0)  # [process, client]
    routes = ranks < rng.integers(2, 4, clients)
    return {
        "kind": "chain",
        "name": f"Generated chain {seed}",
        "days": days,
        "gamma": 0.99 ** (60 / days) if days > 60 else 0.99,
        "elements": ["P2O5", "MgO", "Cd"],
        "units": ["%", "%", "ppm"],
        "noise": {"scale": noise},
        "mines": {f"mine {k + 1}": mine(k) for k in range(mines)},
        "piles": {name: pile() for name in pile_names},
        "processes": {
            f"process {k + 1}": process(float(hardness[k]), [client_names[c] for c in np.flatnonzero(routes[k])])
            for k in range(processes)
        },
        "clients": {name: client(float(level)) for name, level in zip(client_names, fussiness, strict=True)},
    }


def generate_port_chain(seed: int, days: int = 21) -> dict[str, Any]:
    """Iron ore from pits through plants and a railway to ships, with penalties, shutdowns and a spot buyer."""
    rng = np.random.default_rng(seed)
    pits, yards = int(rng.integers(2, 4)), int(rng.integers(1, 3))
    train = int(rng.choice([8000, 12_000, 16_000]))
    railed = train * round(48_000 / train)  # tonnes a day
    lean, rich = np.array([57.5, 6.8, 0.05]), np.array([63.0, 3.0, 0.11])

    def ore(richness: float) -> list[float]:
        return (lean + (rich - lean) * (richness + rng.normal(0, 0.06, 3))).round(3).tolist()

    def mine(k: int) -> dict[str, Any]:
        cap, richness = round(railed * rng.uniform(1.1, 1.6) / pits), 0.1 + 0.8 * k / (pits - 1)
        layers = [
            {
                "tonnes": round(cap * days * share),
                "cost": round(7 + 4 * richness + rng.random(), 1),
                "grade_mean": ore(richness + rng.uniform(-0.15, 0.15)),
                "grade_sd": [0.6, 0.35, 0.005],
            }
            for share in (rng.uniform(0.2, 0.6), 1)
        ]
        return {"daily_cap": cap, "piles": [f"rom {k + 1}"], "layers": layers}

    def pile(days_held: float, richness: float) -> dict[str, Any]:
        capacity = round(railed * days_held)
        return {"capacity": capacity, "stock": round(capacity * rng.uniform(0.2, 0.5)), "grade": ore(richness)}

    def ship(first: int, tonnes: int) -> dict[str, Any]:
        fussiness = rng.random()
        floor = round(58.5 + 2.2 * fussiness, 1)
        return {
            "berth": "berth",
            "laycan": [first, min(first + int(rng.integers(2, 5)), days - 1)],
            "tonnes": tonnes,
            "tolerance": int(rng.choice([0, 5, 10])),
            "price": round(85 + 20 * fussiness),
            "demurrage": int(rng.integers(15, 45)) * 1000,
            "shortfall_penalty": int(rng.choice([10, 30, 100, 1000])),
            "grade_min": {"Fe": floor},
            "grade_max": {"SiO2": round(6.3 - 1.5 * fussiness, 1), "P": round(rng.uniform(0.088, 0.105), 3)},
            "quality": {"Fe": {"below": floor + 0.6, "penalty": 2, "bonus": round(2 * rng.random(), 1)}},
        }

    def shutdown(at: str) -> dict[str, Any]:
        start = int(rng.integers(days))
        return {"at": at, "start": start, "end": start + int(rng.integers(3))}

    yard_names = [f"yard {k + 1}" for k in range(yards)]
    count = max(1, days // 3 - 1)
    cargo = railed * days * rng.uniform(0.65, 0.95) / count
    arrivals = np.linspace(0, max(days - 4, 0), count) + rng.uniform(0, 1.5, count)
    washing = {
        "yield_mean": 0.82,
        "yield_sd": 0.015,
        "factor_mean": [1.04, 0.68, 0.97],
        "factor_sd": [0.003, 0.02, 0.01],
    }
    return {
        "kind": "chain",
        "name": f"Generated port chain {seed}",
        "days": days,
        "elements": ["Fe", "SiO2", "P"],
        "units": ["%", "%", "%"],
        "noise": {"scale": int(rng.choice([1, 1, 2]))},
        "mines": {f"pit {k + 1}": mine(k) for k in range(pits)},
        "piles": {f"rom {k + 1}": pile(1.5, 0.1 + 0.8 * k / (pits - 1)) for k in range(pits)}
        | {"loadout": pile(2, 0.55)}
        | {
            name: pile(6 / yards, 0.6 - 0.2 * k) | {"reclaim_rate": round(railed * 1.5)}
            for k, name in enumerate(yard_names)
        },
        "processes": {
            "dry plant": {"daily_cap": round(railed * rng.uniform(0.75, 1.1)), "cost": 5},
            "wet plant": {"daily_cap": round(railed * rng.uniform(0.2, 0.45)), "cost": 9, **washing},
        },
        "links": {
            "stacker": {"from": ["dry plant", "wet plant"], "to": "loadout"},
            "railway": {
                "from": "loadout",
                "to": yard_names,
                "daily_cap": railed,
                "load_size": train,
                "transit_days": int(rng.integers(3)),
                "cost": 9,
            },
            "spot sales": {"from": yard_names, "to": "spot"},
        },
        "clients": {
            "spot": {"price": 72, "daily_cap": railed // 3, "contract": railed * days, "grade_min": {"Fe": 57.5}}
        },
        "berths": {"berth": {"loading_rate": round(railed * rng.uniform(1.4, 2)), "piles": yard_names}},
        "ships": {
            f"ship {k + 1}": ship(min(int(first), days - 1), int(round(cargo * rng.uniform(0.85, 1.15), -3)))
            for k, first in enumerate(arrivals)
        },
        "shutdowns": [shutdown(at) for at in ("railway", "wet plant", "berth") if rng.random() < 0.6],
    }

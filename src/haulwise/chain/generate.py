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

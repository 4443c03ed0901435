"""Chains small enough to solve on paper."""

import numpy as np

from haulwise.chain.generate import generate_chain


def quarry(layers=((1000, 10, 30),), days=3, pile=(), client=(), **keys):
    """One of everything. A layer is (tonnes, cost, grade). 100 t a day can be dug, and sold at 50 from grade 25."""
    return {
        "kind": "chain",
        "days": days,
        "elements": ["P"],
        "mines": {
            "pit": {
                "daily_cap": 100,
                "piles": ["heap"],
                "layers": [{"tonnes": tonnes, "cost": cost, "grade_mean": [grade]} for tonnes, cost, grade in layers],
            }
        },
        "piles": {"heap": {"capacity": 500, **dict(pile)}},
        "processes": {"mill": {"daily_cap": 200, "cost": 5, "clients": ["buyer"]}},
        "clients": {
            "buyer": {
                "price": 50,
                "daily_cap": 100,
                "contract": 10_000,
                "grade_min": [25],
                "grade_max": [40],
                **dict(client),
            }
        },
        **keys,
    }


def with_every_option(seed, days=6):
    """A generated chain of a random shape, with penalties, holding costs, least shipments and closing values."""
    rng = np.random.default_rng(seed)
    scenario = generate_chain(seed, *rng.integers(1, 4, 4).tolist(), days=days, noise=2)
    for pile in scenario["piles"].values():
        capacity = int(rng.choice([0, 3000, 20_000]))
        pile |= {"capacity": capacity, "stock": capacity, "holding_cost": rng.random(), "end_value": 20 * rng.random()}
    for mine in scenario["mines"].values():
        mine["layers"][-1]["end_value"] = 5 * rng.random()
    for client in scenario["clients"].values():
        client |= {"min_shipment": client["daily_cap"] * rng.random() / 2, "shortfall_penalty": 30 * rng.random()}
    return scenario

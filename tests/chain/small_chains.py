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


def port(days=6, ship=(), rail=(), yard=(), **keys):
    """A pit of 100 t a day at 10 a tonne, a railway, and a ship that wants 200 t of grade 60 at 50 by day 2."""
    return {
        "kind": "chain",
        "days": days,
        "elements": ["Fe"],
        "mines": {"pit": {"daily_cap": 100, "layers": [{"tonnes": 10_000, "cost": 10, "grade_mean": [62]}]}},
        "piles": {"yard": {"capacity": 1000, **dict(yard)}},
        "links": {"rail": {"from": "pit", "to": "yard", **dict(rail)}},
        "berths": {"quay": {"loading_rate": 150, "piles": ["yard"]}},
        "ships": {
            "Aster": {
                "berth": "quay",
                "laycan": [0, 2],
                "tonnes": 200,
                "price": 50,
                "demurrage": 300,
                "grade_min": {"Fe": 60},
                **dict(ship),
            }
        },
        **keys,
    }


def tangled(seed, days=6):
    """A network of a random shape, in which anything may lead to anything after it, with every key in use."""
    rng = np.random.default_rng(seed)

    def some(names, most):
        return rng.choice(names, rng.integers(1, min(most, len(names)) + 1), replace=False).tolist()

    def grade():
        return [rng.uniform(56, 64), rng.uniform(0.04, 0.12)]

    def terms():
        return {
            "price": rng.uniform(40, 90),
            "grade_min": {"Fe": rng.uniform(56, 61)},
            "grade_max": {"P": rng.uniform(0.08, 0.13)},
            "shortfall_penalty": float(rng.choice([0, 20, 300])),
        } | ({"quality": {"Fe": {"below": 60, "penalty": 3, "bonus": 1}}} if rng.random() < 0.5 else {})

    inner = [f"{rng.choice(['pile', 'pile', 'plant'])} {k}" for k in range(rng.integers(1, 5))]
    layer = {"cost": 8, "grade_sd": [0.7, 0.005]}
    mines = {
        f"pit {k}": {
            "daily_cap": 1000,
            "layers": [layer | {"tonnes": rng.uniform(1000, 4000), "grade_mean": grade()} for _ in range(2)],
        }
        for k in range(2)
    }
    piles = {
        name: {"capacity": (capacity := int(rng.choice([0, 1500, 5000]))), "stock": capacity / 2, "grade": grade()}
        | {"reclaim_rate": 1500, "holding_cost": 0.2, "end_value": 5}
        for name in inner
        if name.startswith("pile")
    }
    washing = {"yield_mean": 0.85, "yield_sd": 0.02, "factor_mean": [1.03, 0.9], "factor_sd": [0.004, 0.01]}
    mill = {"daily_cap": 600, "contract": 2500, "contract_min": 1000, "start": 1, "end": days - 2}
    clients = {
        "mill": terms() | mill | {"prices": [{"start": 3, "price": 95}], "min_shipment": 100},
        "blender": terms() | {"daily_cap": 700, "contract": 3000, "blend": True},
    }
    ships = {
        f"ship {k}": terms()
        | {"berth": "quay", "laycan": [2 * k, 2 * k + 1], "tonnes": 1500, "tolerance": 10 * k, "demurrage": 2000}
        | {"max_wait": 2}
        for k in range(2)
    }
    links, sources = {}, list(mines)
    for name in [*inner, *clients, *ships]:
        link = {"from": some(sources, 3), "to": name, "cost": rng.uniform(0, 4)}
        link |= {"load_size": 250, "daily_cap": 1100} if rng.random() < 0.3 else {}
        links[f"to {name}"] = link | ({"transit_days": int(rng.integers(3))} if name in piles else {})
        sources += [name] if name in inner else []
    return {
        "kind": "chain",
        "days": days,
        "gamma": float(rng.choice([1, 0.99])),
        "elements": ["Fe", "P"],
        "mines": mines,
        "piles": piles,
        "processes": {name: {"daily_cap": 1200, "cost": 4, **washing} for name in inner if name not in piles},
        "clients": clients,
        "berths": {"quay": {"loading_rate": 1200}},
        "ships": ships,
        "links": links,
        "shutdowns": [{"at": some([*mines, *inner, "quay"], 2), "start": 2, "available": int(rng.choice([0, 50]))}],
    }

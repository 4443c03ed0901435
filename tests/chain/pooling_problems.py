"""Published pooling problems as one-day chains, with their proven optima.

Haverly (1978, 1979); Foulds, Haugland and Jornsten (1992); Ben-Tal, Eiger and Gershovitz (1994); Adhya,
Tawarmalani and Sahinidis (1999). The figures are as the GAMS model library's `pool` model lists them.
"""


def pooling(pools, products, supply=None):
    """A pool is a list of (cost, *qualities), and a product is (demand, price, *quality limits)."""
    width = len(products[0]) - 2
    most = sum(product[0] for product in products)
    mines = {}
    for p, sources in enumerate(pools):
        for s, (cost, *grade) in enumerate(sources):
            cap = (supply or {}).get((p, s), most)
            layers = [{"tonnes": cap, "cost": cost, "grade_mean": grade}]
            mines[f"source {p}.{s}"] = {"daily_cap": cap, "piles": [f"pool {p}"], "layers": layers}
    return {
        "kind": "chain",
        "days": 1,
        "elements": [f"quality {e}" for e in range(width)],
        "mines": mines,
        "piles": {f"pool {p}": {"capacity": 0} for p in range(len(pools))},
        "processes": {
            f"blender {k}": {"daily_cap": most, "cost": 0, "clients": [f"product {k}"]} for k in range(len(products))
        },
        "clients": {
            f"product {k}": {"price": price, "daily_cap": demand, "contract": demand, "grade_max": limits}
            for k, (demand, price, *limits) in enumerate(products)
        },
    }


def haverly(cost_of_b, demand_for_x):
    return pooling([[(6, 3), (cost_of_b, 1)], [(10, 2)]], [(demand_for_x, 9, 2.5), (200, 15, 1.5)])


def adhya(pools, qualities):
    sources = [
        [(7, 1, 6, 4, 0.5, 5, 9), (3, 4, 1, 3, 2, 4, 4)],
        [(2, 4, 5.5, 3, 0.9, 7, 10), (10, 3, 3, 3, 1, 3, 4), (5, 1, 2.7, 4, 1.6, 3, 7)],
        [(5, 1.8, 2.7, 4, 3.5, 6.1, 3), (9, 5, 1, 1.7, 2.9, 3.5, 2.9), (11, 3, 3, 3, 1, 5, 2)],
    ]
    products = [
        (10, 16, 3, 3, 3.25, 0.75, 6, 5),
        (25, 25, 4, 2.5, 3.5, 1.5, 7, 6),
        (30, 15, 1.5, 5.5, 3.9, 0.8, 7, 6),
        (10, 10, 3, 4, 4, 1.8, 8, 6),
    ]
    return pooling(
        [[source[: 1 + qualities] for source in pool] for pool in sources[:pools]],
        [product[: 2 + qualities] for product in products],
    )


ADHYA_4 = pooling(
    [
        [(15, 0.5, 1.9, 1.3, 1), (7, 1.4, 1.8, 1.7, 1.6), (4, 1.2, 1.9, 1.4, 1.4), (5, 1.5, 1.2, 1.7, 1.3)],
        [(6, 1.6, 1.8, 1.6, 2), (3, 1.2, 1.1, 1.4, 2), (5, 1.5, 1.5, 1.5, 1.5), (5, 1.4, 1.6, 1.2, 1.6)],
    ],
    [
        (15, 10, 1.2, 1.7, 1.4, 1.7),
        (25, 25, 1.4, 1.3, 1.8, 1.4),
        (10, 30, 1.3, 1.3, 1.9, 1.9),
        (20, 6, 1.2, 1.1, 1.7, 1.6),
        (15, 10, 1.6, 1.9, 2, 2.5),
    ],
)
BEN_TAL_4 = pooling([[(6, 3), (15, 1), (16, 1)], [(10, 2)]], [(100, 9, 2.5), (200, 15, 1.5)], supply={(0, 1): 50})
BEN_TAL_5 = pooling(
    [[(6, 3, 1), (16, 1, 3), (15, 1.2, 5), (12, 1.5, 2.5)]] * 3 + [[(10, 2, 2.5)]],
    [(100, 18, 2.5, 2), (200, 15, 1.5, 2.5), (100, 19, 2, 2.6), (100, 16, 2, 2), (100, 14, 2, 2)],
)
FOULDS_2 = pooling(
    [[(6, 3), (16, 1)], [(10, 2)], [(3, 3.5), (13, 1.5)], [(7, 2.5)]],
    [(100, 9, 2.5), (200, 15, 1.5), (100, 6, 3), (200, 12, 2)],
)
FOULDS_3 = pooling(
    [[(20 - k, 1 + k / 10) for k in range(first, first + 4)] for first in range(8)],
    [(1, 20 - k / 2, 1.05 + k / 20) for k in range(16)],
)

PROBLEMS = {
    "Haverly 1": (haverly(16, 100), 400),
    "Haverly 2": (haverly(16, 600), 600),
    "Haverly 3": (haverly(13, 100), 750),
    "Foulds 2": (FOULDS_2, 1100),
    "Foulds 3": (FOULDS_3, 8),
    "Ben-Tal 4": (BEN_TAL_4, 450),
    "Ben-Tal 5": (BEN_TAL_5, 3500),
    "Adhya 1": (adhya(2, 4), 549.80305),
    "Adhya 2": (adhya(2, 6), 549.80305),
    "Adhya 3": (adhya(3, 6), 561.044687),
    "Adhya 4": (ADHYA_4, 877.64574),
}

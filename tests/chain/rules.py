"""The rules of the chain in plain Python, written apart from the engine, to audit whole plans."""

import numpy as np

SLACK = 1e-3


def audit(scenario, realisation, plan):
    """Asserts that the plan is feasible. Gives its discounted profit and the tonnes rejected."""
    mines, piles, processes, clients = (scenario[key] for key in ("mines", "piles", "processes", "clients"))
    width = len(scenario["elements"])
    ground = [[layer["tonnes"] for layer in mine["layers"]] for mine in mines.values()]
    stock = np.array([pile.get("stock", 0.0) for pile in piles.values()], float)
    metal = stock[:, None] * [pile.get("grade", [0] * width) for pile in piles.values()]
    sold, profit, rejected = np.zeros(len(clients)), 0.0, 0.0
    assert len(plan["days"]) == scenario["days"]
    for day, flows in enumerate(plan["days"]):
        dug, fed, sent = (np.array(flows[key]) for key in ("mine_to_pile", "pile_to_process", "process_to_client"))
        assert min(dug.min(), fed.min(), sent.min()) >= 0
        cash = 0.0
        for m, mine in enumerate(mines.values()):
            if not dug[m].any():
                continue
            assert all(name in mine["piles"] for name, tonnes in zip(piles, dug[m], strict=True) if tonnes)
            top = next(k for k, left in enumerate(ground[m]) if left > SLACK)
            assert dug[m].sum() <= min(mine["daily_cap"], ground[m][top]) + SLACK
            ground[m][top] -= dug[m].sum()
            cash -= dug[m].sum() * mine["layers"][top]["cost"]
            stock += dug[m]
            metal += np.outer(dug[m], realisation["layer_grade"][day][m][top])
        grade = metal / np.maximum(stock, 1e-300)[:, None]
        assert (fed.sum(axis=1) <= stock + SLACK).all()
        stock = np.maximum(stock - fed.sum(axis=1), 0)
        metal = grade * stock[:, None]
        assert (stock <= [pile["capacity"] + SLACK for pile in piles.values()]).all()
        cash -= stock @ [pile.get("holding_cost", 0) for pile in piles.values()]
        for r, process in enumerate(processes.values()):
            feed = fed[:, r].sum()
            assert feed <= process["daily_cap"] + SLACK
            assert sent[r].sum() <= feed * realisation["process_yield"][day][r] + SLACK
            cash -= feed * process["cost"]
            for c, (name, client) in enumerate(clients.items()):
                if sent[r, c]:
                    assert name in process["clients"]
                    product = fed[:, r] @ grade / feed * realisation["process_factor"][day][r]
                    inside = (product + 1e-6 >= client.get("grade_min", 0)) & (product - 1e-6 <= client["grade_max"])
                    if inside.all() and sent[r, c] >= client.get("min_shipment", 0) - SLACK:
                        sold[c] += sent[r, c]
                        cash += sent[r, c] * client["price"]
                    else:
                        rejected += sent[r, c]
        assert (sent.sum(axis=0) <= [client["daily_cap"] + SLACK for client in clients.values()]).all()
        assert (sold <= [client["contract"] + SLACK for client in clients.values()]).all()
        profit += scenario.get("gamma", 1) ** day * cash

    closing = stock @ [pile.get("end_value", 0) for pile in piles.values()]
    for mine, left in zip(mines.values(), ground, strict=True):
        closing += np.dot(left, [layer.get("end_value", 0) for layer in mine["layers"]])
    for client, tonnes in zip(clients.values(), sold, strict=True):
        closing -= client.get("shortfall_penalty", 0) * (client["contract"] - tonnes)
    return profit + scenario.get("gamma", 1) ** day * closing, rejected

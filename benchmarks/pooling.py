"""Solves pooling problems in the JSON form of github.com/cog-imperial/pooling-network, each as a one-day chain.

python benchmarks/pooling.py FOLDER [--branches N] [--gap SHARE] [--write FOLDER]
"""

import argparse
import json
import time
from pathlib import Path

import tomli_w

from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.episode import play, world_shocks
from haulwise.chain.planners.greedy import usual_branches
from haulwise.chain.scenario import ChainScenario
from haulwise.chain.solving.one_day.solver import DaySolver, Effort
from haulwise.chain.solving.one_day.tonne_values import cash_values

MUST = 1000  # dollars for a tonne short of a product's least demand


def as_chain(problem):
    """A component is a mine, a pool a pile that keeps nothing, and a product a client that blends."""
    elements = list(problem["components"][0]["quality"])
    arcs = [
        *((arc["component"], arc["pool"], arc) for arc in problem["component_to_pool_fraction"]),
        *((arc["pool"], arc["product"], arc) for arc in problem["pool_to_product_bound"]),
        *((arc["component"], arc["product"], arc) for arc in problem["component_to_product_bound"]),
    ]
    assert all(arc.get("fraction", 1) == 1 for *_, arc in arcs)
    assert not any(component["lower"] for component in problem["components"])

    def mine(component):
        grade = [component["quality"][element] for element in elements]
        layer = {"tonnes": component["upper"], "cost": component["price"], "grade_mean": grade}
        return {"daily_cap": component["upper"], "layers": [layer]}

    def client(product):
        least = {"contract_min": product["lower"], "shortfall_penalty": MUST} if product["lower"] else {}
        window = {"grade_min": product["quality_lower"] or {}, "grade_max": product["quality_upper"] or {}}
        tonnes = {"daily_cap": product["upper"], "contract": product["upper"]}
        return {"price": product["price"], "blend": True} | tonnes | least | window

    def link(source, target, arc):
        cap = {"daily_cap": arc["bound"]} if "bound" in arc else {}
        return {"from": source, "to": target, "cost": arc.get("cost", 0)} | cap

    return {
        "kind": "chain",
        "name": problem["name"],
        "days": 1,
        "elements": elements,
        "mines": {component["name"]: mine(component) for component in problem["components"]},
        "piles": {name: {"capacity": 0, "reclaim_rate": size} for name, size in problem["pool_size"].items()},
        "clients": {product["name"]: client(product) for product in problem["products"]},
        "links": {f"{source} to {target}": link(source, target, arc) for source, target, arc in arcs},
    }


def solve(scenario, gap, branches):
    """As `greedy` does. Gives the profit that the engine pays for the flows, and the solver's bound on any."""
    chain = build_chain(ChainScenario(**scenario))
    state, solver = opening_state(chain), DaySolver(chain)
    effort = Effort(gap, branches or usual_branches(solver), thorough=True)
    day = solver.solve(state, cash_values(chain, solver.strands, solver.edges, state), effort)
    profit = play(chain, state, lambda _: day.flows, world_shocks(chain, state, 0, 0), "greedy").profit
    return profit, day.bound - chain.owed @ chain.shortfall_penalty


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--branches", type=int)
    parser.add_argument("--gap", type=float, default=0.004)
    parser.add_argument("--write", type=Path, help="a folder for the problems as scenarios")
    options = parser.parse_args()
    print("| Problem | Profit | Bound | Gap (%) | CPU seconds |\n|---|---|---|---|---|")
    for file in sorted(options.folder.glob("*.json")):
        scenario, started = as_chain(json.loads(file.read_text())), time.process_time()
        if options.write:
            (options.write / f"{file.stem}.toml").write_text(tomli_w.dumps(scenario))
        profit, bound = solve(scenario, options.gap, options.branches)
        figures = f"{profit:,.2f} | {bound:,.2f} | {100 * (1 - profit / bound):.1f}"
        print(f"| {file.stem} | {figures} | {time.process_time() - started:.1f} |", flush=True)

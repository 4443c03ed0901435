"""Measures the supply chain's planners on one thread. Times are CPU seconds.

python benchmarks/chain.py phosphate | budgets | generated | ships | pooling | large  [--runs N] [--policy NAME ...]
"""

import argparse
import runpy
import time
from pathlib import Path

import numpy as np

import haulwise
from haulwise.chain.build.arrays import build_chain
from haulwise.chain.generate import generate_chain, generate_port_chain
from haulwise.chain.runs import foresight_bound, play_run, record
from haulwise.chain.scenario import ChainScenario
from haulwise.contract.results import estimate
from haulwise.experiment.policies import read_policy
from haulwise.scenarios.documents import load_scenario

SEED = 0
TESTS = Path(__file__).parents[1] / "tests/chain"


def profits(chain, label, runs):
    """Each run's profit in millions, and the time of a decision."""
    if label == "bound":
        return np.array([foresight_bound(chain, SEED, run) for run in range(runs)]) / 1e6, np.nan
    policy, started = read_policy(label, "chain"), time.process_time()
    found = np.array([play_run(chain, policy, SEED, run).profit for run in range(runs)]) / 1e6
    return found, (time.process_time() - started) / runs / chain.days


def against_greedy(labels, runs):
    chain = build_chain(load_scenario(ChainScenario, "phosphate"))
    for label in ("greedy", "random", "mcts"):  # compile before timing
        record("phosphate", label, settings={"days": 1})
    print("| Policy | Profit ($M) | Over greedy ($M) | Seconds a decision |\n|---|---|---|---|")
    greedy = None
    for label in ["greedy", *labels]:
        found, seconds = profits(chain, label, runs)
        greedy = found if greedy is None else greedy
        gain = estimate(found - greedy).text(2, "+")
        print(f"| `{label}` | {estimate(found).text(2)} | {gain} | {seconds:.3f} |", flush=True)


def phosphate(runs, policies):
    against_greedy(policies or ["lookahead", "greedy-mcts", "mcts", "random", "bound"], runs or 24)


def budgets(runs, policies):
    labels = [f"{name}:iterations={count}" for count in (4, 16, 64, 256) for name in ("greedy-mcts", "mcts")]
    against_greedy(policies or labels, runs or 24)


def generated(runs, policies):
    print("| Chain | Mines, piles, processes, clients | Noise | `greedy` ($M) | Gain of `lookahead` ($M) | Wins |")
    print("|---|---|---|---|---|---|")
    shapes = [(3, 4, 3, 4), (2, 3, 2, 3), (4, 5, 3, 5), (3, 3, 2, 4), (3, 5, 3, 3)]
    for seed in range(1, 11):
        shape, noise = shapes[(seed - 1) % len(shapes)], 3 if seed > 6 else 1
        chain = build_chain(ChainScenario(**generate_chain(seed, *shape, noise=noise)))
        greedy, ours = (profits(chain, label, runs or 3)[0] for label in ("greedy", *(policies or ["lookahead"])))
        figures = f"{greedy.mean():.2f} | {estimate(ours - greedy).text(2, '+')} | {sum(ours > greedy)} of {len(ours)}"
        print(f"| {seed} | {', '.join(map(str, shape))} | {noise} | {figures} |", flush=True)


def ships(runs, policies):
    """Every episode is also checked by the tests' own books."""
    audit = runpy.run_path(str(TESTS / "rules.py"))["audit"]
    print("| Chain | `greedy` ($M) | Gain of `lookahead` ($M) | Wins | Below the first ceiling ($M) | Rejected (t) |")
    print("|---|---|---|---|---|---|")
    for seed in range(1, 31):
        scenario, found, rejected = generate_port_chain(seed, days=14), [], 0
        for label in ("greedy", *(policies or ["lookahead"])):
            for run in range(runs or 3):
                episode = record(scenario, label, seed=SEED, run=run)
                books = audit(scenario, episode.realisation(), episode.plan())
                assert abs(books.profit - episode.profit) < 1
                found.append(episode.profit / 1e6)
                rejected += books.rejected
        greedy, ours = np.reshape(found, (2, -1))
        below = foresight_bound(episode.chain, SEED, 0) / 1e6 - ours[0]
        figures = f"{greedy.mean():.1f} | {estimate(ours - greedy).text(1, '+')} | {sum(ours > greedy)} of {len(ours)}"
        print(f"| {seed} | {figures} | {below:.1f} | {rejected:,.0f} |", flush=True)


def pooling(runs, policies):
    print("| Problem | Proven optimum | `greedy` | Seconds |\n|---|---|---|---|")
    problems = runpy.run_path(str(TESTS / "pooling_problems.py"))["PROBLEMS"]
    record(problems["Haverly 1"][0], "greedy")
    for name, (scenario, optimum) in problems.items():
        started = time.process_time()
        profit = record(scenario, "greedy").profit
        print(f"| {name} | {optimum:,.1f} | {profit:,.1f} | {time.process_time() - started:.3f} |")


def large(runs, policies):
    for seed in (1, 2):
        started = time.process_time()
        plan = haulwise.plan(generate_chain(seed, mines=10, piles=12, processes=6, clients=15, days=365), runs=runs)
        print(f"{time.process_time() - started:.0f} s: {plan.answer} {plan.notes[-1]}", flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (phosphate, budgets, generated, ships, pooling, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--policy", nargs="*")
    options = parser.parse_args()
    jobs[options.job](options.runs, options.policy)

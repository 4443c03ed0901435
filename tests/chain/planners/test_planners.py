import itertools

import numpy as np
import pytest
from chain.pooling_problems import PROBLEMS, pooling
from chain.rules import audit
from chain.small_chains import quarry, with_every_option
from scipy.optimize import linprog

import haulwise
from haulwise.chain.build.arrays import build_chain
from haulwise.chain.runs import foresight_bound, record
from haulwise.chain.scenario import ChainScenario

QUICK = {"mcts": {"iterations": 24}, "greedy-mcts": {"iterations": 24}}
PLANNERS = ["random", "greedy", "mcts", "greedy-mcts", "lookahead"]
BURIED = quarry([(200, 10, 5), (1000, 10, 30)], days=8)


@pytest.mark.parametrize("name", PROBLEMS)
def test_greedy_solves_published_pooling_problems(name):
    scenario, optimum = PROBLEMS[name]
    episode = record(scenario, "greedy")
    assert 0.995 * optimum <= episode.profit <= 1.00001 * optimum
    assert not episode.notes


@pytest.mark.parametrize("seed", range(4))
def test_greedy_matches_a_search_over_the_pools_mix_and_the_clients_served(seed):
    rng = np.random.default_rng(seed)
    cost, sulphur = np.array([6, 16, 10]) + rng.uniform(-2, 2, 3), np.array([3, 1, 2]) + rng.uniform(-0.4, 0.4, 3)
    products = [(100, 11, 2.5), (200, 16, 1.6)]
    sources = list(zip(cost.tolist(), sulphur.tolist(), strict=True))
    scenario = pooling([sources[:2], sources[2:]], products)
    scenario["processes"] = {"mill": {"daily_cap": 250, "cost": 0, "clients": list(scenario["clients"])}}
    best = 0
    for share, served in itertools.product(np.linspace(0, 1, 26), ([0], [1], [0, 1])):
        mix = np.array([[share, 1 - share, 0], [0, 0, 1]])
        limit = min(products[k][2] for k in served)
        rows = [[*(mix @ sulphur - limit), 0, 0], [-1, -1, 1, 1], [1, 1, 0, 0]]
        bounds = [(0, None)] * 2 + [(0, products[k][0] * (k in served)) for k in (0, 1)]
        best = max(best, -linprog([*(mix @ cost), -11, -16], rows, [0, 0, 250], bounds=bounds).fun)
    assert 0.995 * best <= record(scenario, "greedy").profit <= 1.1 * best


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 8))])
def test_every_planner_is_feasible_is_paid_by_the_rules_and_stays_under_the_bound(seed):
    scenario = with_every_option(seed)
    bound = foresight_bound(build_chain(ChainScenario(**scenario)), seed, 0)
    for name, params in [*((name, QUICK.get(name, {})) for name in PLANNERS), ("lookahead", {"every": 3})]:
        episode = record(scenario, name, seed=seed, **params)
        books = audit(scenario, episode.realisation(), episode.plan())
        assert (books.profit, books.rejected) == (pytest.approx(episode.profit, abs=0.5), 0)
        assert books.profit <= bound + 1


@pytest.mark.parametrize("name", ["mcts", "greedy-mcts", "lookahead"])
def test_planners_that_look_ahead_strip_worthless_cover(name):
    assert record(BURIED, "greedy").profit == 0
    assert record(BURIED, name).profit > 10_000


def test_lookahead_keeps_one_of_two_piles_clear_of_waste():
    scenario = quarry([(400, 10, 5), (5000, 10, 30)], days=30, gamma=0.99, pile={"capacity": 250})
    scenario["piles"]["spare"] = {"capacity": 200}
    scenario["mines"]["pit"]["piles"].append("spare")
    assert record(scenario).accepted().sum() >= 2400


def test_lookahead_and_the_bound_find_the_optimum_of_a_buried_layer():
    # Two days of stripping. The 200 t of cover can be stored only where it would spoil the ore, so the best is
    # to mill it at 5 a tonne or blend it in at one part in five, while 100 t a day is sold for six days.
    profit, bound = record(BURIED, "lookahead").profit, foresight_bound(build_chain(ChainScenario(**BURIED)), 0, 0)
    assert -3000 + 6 * 3500 <= profit + 1e-6 <= bound + 1e-3 <= 6 * 4500


def test_lookahead_saves_scarce_ore_for_the_better_price():
    scenario = quarry([(300, 10, 30)], days=6)
    scenario["clients"]["prize"] = {"price": 200, "daily_cap": 50, "contract": 300, "grade_max": [40]}
    scenario["processes"]["mill"]["clients"].append("prize")
    assert record(scenario, "greedy").profit == pytest.approx(150 * 185 + 150 * 35)
    assert record(scenario, "lookahead").profit == pytest.approx(300 * 185)
    assert foresight_bound(build_chain(ChainScenario(**scenario)), 0, 0) == pytest.approx(300 * 185, rel=0.003)


def test_a_penalty_makes_a_losing_contract_worth_filling():
    losing = {"price": 10, "contract": 200}
    for name in ("greedy", "lookahead"):
        assert record(quarry(client=losing), name).profit == 0
        assert record(quarry(client=losing | {"shortfall_penalty": 20}), name).profit == pytest.approx(-1000)


def test_greedy_keeps_to_minimum_shipments():
    assert record(quarry([(130, 10, 30)], client={"min_shipment": 40}), "greedy").cash == pytest.approx([3500, 0, 0])


def test_full_piles_do_not_stall_a_short_search():
    full = {f"piles.{name}_pile.stock": 15_000 for name in ("north", "central", "south")}
    episode = record(
        "phosphate", "lookahead", settings=full | {"piles.common_pile.stock": 40_000, "days": 8}, branches=1
    )
    assert episode.accepted().sum(axis=1).min() > 4000


@pytest.mark.slow
def test_lookahead_beats_greedy_on_phosphate():
    assert record("phosphate", "lookahead", run=1).profit > 1.05 * record("phosphate", "greedy", run=1).profit


@pytest.mark.parametrize("name", PLANNERS[1:])
def test_a_solver_that_runs_out_of_time_gives_a_feasible_plan_and_says_so(name):
    scenario = PROBLEMS["Adhya 1"][0]
    episode = record(scenario, name, seconds=1e-9)
    books = audit(scenario, episode.realisation(), episode.plan())
    assert (books.profit, books.rejected) == pytest.approx((episode.profit, 0))
    assert "ran out of time" in episode.notes[0]


@pytest.mark.parametrize("name", ["greedy", "lookahead"])
def test_no_solve_outlasts_its_limit_or_passes_for_an_answer(name, monkeypatch):
    monkeypatch.setattr("haulwise.programme.warm.MOST_SECONDS", 0.0)
    assert "ran out of time" in record("phosphate", name, settings={"days": 2}).notes[0]


def test_a_planner_cannot_harm_its_rivals():
    def writes(chain, state):
        chain.price[0] = 0

    def meddles(chain, state):
        chain.scenario.clients["buyer"].grade_min[0] = 99
        state.left[:] = 0
        return {}

    with pytest.raises(haulwise.InputError, match="read-only"):
        record(quarry(), writes)
    beside = haulwise.run(quarry(), [meddles, "greedy"], runs=1, jobs=1).summary["profit"][1]
    assert beside == record(quarry(), "greedy").profit > 0


def test_greedy_says_when_it_stops_before_proving_the_optimum():
    assert "stopped at 3 branches" in record(PROBLEMS["Adhya 1"][0], "greedy", branches=3).notes[0]


def test_results_do_not_depend_on_threads():
    policies = ["random", "greedy", "greedy-mcts:iterations=20", "lookahead"]
    one, several = (haulwise.run("phosphate", policies, {"days": 3}, runs=4, jobs=jobs).runs for jobs in (1, 3))
    assert one.equals(several)

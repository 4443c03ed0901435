import numpy as np
import pytest
from chain.rules import audit
from chain.small_chains import port, tangled

from haulwise.chain.build.arrays import build_chain
from haulwise.chain.generate import generate_chain, generate_port_chain
from haulwise.chain.runs import foresight_bound, record
from haulwise.chain.scenario import ChainScenario

QUICK = {"random": {}, "greedy": {}, "lookahead": {}, "mcts": {"iterations": 16}, "greedy-mcts": {"iterations": 4}}


def check(scenario, episode):
    """The outside books agree with the engine's on money, tonnes and metal, and nothing is rejected."""
    books, last = audit(scenario, episode.realisation(), episode.plan()), episode.mornings[-1]
    assert (books.profit, books.rejected) == (pytest.approx(episode.profit, abs=0.5), 0)
    for lot, tonnes, grade in zip(books.piles.values(), last.stock, last.pile_grade, strict=True):
        assert lot == pytest.approx(tonnes * np.append(1, grade), rel=1e-6, abs=0.1)
    assert [lot[0] for lot in books.taken.values()] == pytest.approx(last.delivered)


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 16))])
def test_on_any_network_every_planner_keeps_the_rules_and_stays_under_the_bound(seed):
    scenario = tangled(seed)
    bound = foresight_bound(build_chain(ChainScenario(**scenario)), seed, 0)
    for name, params in [*QUICK.items(), ("lookahead", {"every": 3})]:
        episode = record(scenario, name, seed=seed, **params)
        check(scenario, episode)
        assert episode.profit <= bound + 1


@pytest.mark.parametrize("name", ["greedy", "lookahead", "mcts"])
def test_planners_rail_whole_trains_ahead_of_a_ship(name):
    scenario = port(rail={"transit_days": 1, "load_size": 50, "cost": 2})
    episode = record(scenario, name)
    assert episode.taken() == pytest.approx([200])
    assert name == "mcts" or episode.profit == pytest.approx(200 * 38)


def test_lookahead_builds_stock_before_a_shutdown():
    scenario = port(ship={"laycan": [3, 4], "tonnes": 300}, shutdowns=[{"at": "rail", "start": 3, "end": 5}])
    assert record(scenario, "greedy").profit == -300
    assert record(scenario, "lookahead").profit == pytest.approx(300 * 40)
    assert foresight_bound(build_chain(ChainScenario(**scenario)), 0, 0) == pytest.approx(300 * 40, rel=0.003)


def test_lookahead_blends_in_the_hold_two_ores_that_come_on_different_days():
    scenario = port(days=3, rail={"transit_days": 1}, yard={"stock": 100, "grade": [58.5]})
    scenario["berths"]["quay"]["loading_rate"] = 100
    scenario["ships"]["Aster"] |= {"laycan": [0, 1], "max_wait": 0, "shortfall_penalty": 20}
    episode = record(scenario, "lookahead")
    assert episode.mornings[1].cargo_grade.ravel() == pytest.approx([58.5])
    assert episode.profit == pytest.approx(200 * 50 - 100 * 10)


def test_a_bonus_is_worth_dearer_ore_only_when_it_pays_for_it():
    scenario = port(days=3, rail={"from": ["pit", "rich"]})
    scenario["mines"]["rich"] = {"daily_cap": 100, "layers": [{"tonnes": 1000, "cost": 13, "grade_mean": [64]}]}
    for bonus, grade in ((1, 62), (2, 64)):
        scenario["ships"]["Aster"]["quality"] = {"Fe": {"below": 62, "penalty": 2, "bonus": bonus}}
        assert record(scenario).mornings[-1].cargo_grade.ravel() == pytest.approx([grade])


@pytest.mark.slow
def test_lookahead_does_not_sell_on_spot_what_a_contract_with_a_high_penalty_may_need():
    scenario = generate_chain(5, 2, 3, 2, 2, days=15)
    firm = scenario["clients"]["client 2"]
    firm |= {"price": 40, "contract": firm["daily_cap"] * 8, "shortfall_penalty": 1000}
    for run in range(4):
        greedy, lookahead = (record(scenario, name, run=run).taken()[1] for name in ("greedy", "lookahead"))
        assert lookahead >= 0.99 * greedy > 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_lookahead_beats_greedy_from_pit_to_ship(seed):
    scenario = generate_port_chain(seed, days=12)
    greedy, lookahead = (record(scenario, name) for name in ("greedy", "lookahead"))
    check(scenario, greedy)
    check(scenario, lookahead)
    assert lookahead.profit > greedy.profit
